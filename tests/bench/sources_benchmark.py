"""Times one render for each of several durations, resolutions, GOP sizes, cut counts and codecs."""

from dataclasses import dataclass, replace

from bench import render_commands
from bench.config import Config
from bench.edits import generate_uniform_edit
from bench.render_checks import validate_frame_count
from bench.render_commands import make_jobs
from bench.source import generate_source
from bench.tables import compare_commands, format_count, print_header, print_versions

COPY = "-c copy"
H264 = "-c:a copy -c:v libx264 -preset veryfast -crf 23"
HEVC = "-c:a copy -c:v libx265 -preset veryfast -x265-params log-level=none"
VP9 = "-c:a copy -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1M"
AV1 = "-c:a copy -c:v libsvtav1 -preset 11"
MAX_FFMPEG_INPUT_COUNT = 50
"""With more cuts than this, an input and a decoder for each cut would need too much memory."""


@dataclass(frozen=True)
class Case:
    name: str
    ffmpeg_options: str
    """The output options that generate the case's source from the benchmark's source."""
    source_duration: float
    cut_count: int
    cut_duration: float

    def apply_scale(self, config: Config) -> "Case":
        """Returns a case whose source duration and total cut duration are scaled."""
        cut_count = config.scale_count(self.cut_count)
        return replace(
            self,
            source_duration=self.source_duration * config.scale,
            cut_count=cut_count,
            cut_duration=self.cut_duration * self.cut_count * config.scale / cut_count,
        )

    def format_label(self) -> str:
        cuts = f"{format_count(self.cut_count, 'cut')} of {self.cut_duration:.3g} s"
        return f"{self.name}: {cuts} from {self.source_duration:,g} s"


CASES = [
    Case("Short source", COPY, 5, 2, 1.2),
    Case("Long source", COPY, 7200, 4, 6),
    Case("Long cut", COPY, 360, 1, 300),
    Case("Many cuts", COPY, 240, 300, 0.1),
    Case("360p", f"{H264} -vf scale=-2:360 -g 150", 120, 6, 6),
    Case("1080p", f"{H264} -vf scale=-2:1080 -g 150", 40, 3, 6),
    Case("2160p", f"{H264} -vf scale=-2:2160 -g 60", 16, 2, 4),
    Case("Intra-only", f"{H264} -g 1", 40, 4, 4),
    Case("15-frame GOPs", f"{H264} -g 15", 40, 4, 4),
    Case("Single GOP", f"{H264} -g 9999 -sc_threshold 0", 60, 6, 2),
    Case("HEVC", f"{HEVC} -g 90", 40, 3, 6),
    Case("VP9", f"{VP9} -g 90", 40, 3, 6),
    Case("AV1", f"{AV1} -g 90", 40, 3, 6),
]


def compare_case(case: Case, config: Config) -> None:
    source = generate_source(config.get_source_path(), case.source_duration, case.ffmpeg_options)
    edit = generate_uniform_edit(source, case.cut_count, case.cut_duration, config.seed)
    (job,) = make_jobs(source, [edit])
    peers = {
        "FFmpeg": render_commands.make_ffmpeg_command(job),
        "FFmpeg, one pass": render_commands.make_ffmpeg_select_command(job),
        "smartcut": render_commands.make_smartcut_command(job),
    }
    if case.cut_count > MAX_FFMPEG_INPUT_COUNT:
        del peers["FFmpeg"]
    if case.cut_count == 1:
        # For one cut both FFmpeg commands do the same work.
        del peers["FFmpeg, one pass"]
    compare_commands(
        case.format_label(),
        peers,
        command=render_commands.make_medit_command(job),
        element=render_commands.make_meditsplice_command(job),
        validate_output=lambda: validate_frame_count([job]),
    )


def run_benchmark(config: Config) -> None:
    print_header()
    for case in (unscaled_case.apply_scale(config) for unscaled_case in CASES):
        if config.is_selected(case.format_label()):
            compare_case(case, config)
    print_versions("smartcut", "FFmpeg")
