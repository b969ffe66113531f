"""Builds the command with which each tool renders an edit, all at medit's encoder settings."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench.config import OUTPUT_DIRECTORY, SMARTCUT_PYTHON
from bench.edits import Edit
from bench.encoder_options import get_video_options, make_ffmpeg_encoder_arguments
from bench.source import FFMPEG, Source
from bench.timing import Command, make_parallel_command

SEEK_MARGIN_SECONDS = 0.002
"""FFmpeg seeks to this much before a cut, so that rounding cannot drop the cut's first frame."""


@dataclass(frozen=True)
class RenderJob:
    source: Source
    edit: Edit
    output_path: Path

    def get_frame_count(self) -> int:
        return sum(map(len, self.edit))

    def get_time_ranges(self) -> list[tuple[float, float]]:
        return [self.source.get_time_range(cut) for cut in self.edit]

    def write_cut_list(self) -> str:
        """Writes the edit as JSON in the working directory, and returns the file's name."""
        file_name = f"{self.output_path.stem}.json"
        Path(file_name).write_text(json.dumps(self.get_time_ranges()))
        return file_name


def make_jobs(source: Source, edits: list[Edit]) -> list[RenderJob]:
    return [
        RenderJob(source, edit, OUTPUT_DIRECTORY / f"edit-{index}.mp4")
        for index, edit in enumerate(edits)
    ]


def make_medit_command(job: RenderJob) -> Command:
    paths = [str(job.source.path), job.write_cut_list(), "-o", str(job.output_path)]
    return ["medit", "render", *paths]


def make_gst_launch_command(job: RenderJob, factory_name: str, downstream: str) -> Command:
    """Returns a pipeline of a `factory_name` element named e, and the description `downstream`."""
    properties = [f"location={job.source.path}", f"cuts={job.write_cut_list()}", "name=e"]
    return ["gst-launch-1.0", factory_name, *properties, *downstream.split()]


def make_meditsplice_command(job: RenderJob) -> Command:
    audio_branch = "e.audio ! queue ! m." if job.source.channel_count else ""
    muxer = f"mp4mux name=m ! filesink location={job.output_path}"
    return make_gst_launch_command(
        job, "meditsplice", f"e.video ! queue ! m. {audio_branch} {muxer}"
    )


def make_ffmpeg_input(source: Source, cut: range) -> list[str]:
    start, end = source.get_time_range(cut)
    seek_time = max(start - SEEK_MARGIN_SECONDS, 0)
    return ["-ss", f"{seek_time:.6f}", "-t", f"{end - start:.6f}", "-i", str(source.path)]


def make_ffmpeg_inputs(job: RenderJob) -> list[str]:
    """Returns the arguments for one input for each cut."""
    return [argument for cut in job.edit for argument in make_ffmpeg_input(job.source, cut)]


def make_concat_graph(job: RenderJob, has_audio: bool) -> str:
    """Returns the filter graph that concatenates the inputs of `make_ffmpeg_inputs`."""
    trim_filters = "".join(
        f"[{index}:V:0]trim=end_frame={len(cut)},setpts=PTS-STARTPTS[v{index}];"
        for index, cut in enumerate(job.edit)
    )
    pad_labels = "".join(
        f"[v{index}][{index}:a:0]" if has_audio else f"[v{index}]" for index in range(len(job.edit))
    )
    return f"{trim_filters}{pad_labels}concat=n={len(job.edit)}:a={int(has_audio)}"


def make_ffmpeg_decode_command(job: RenderJob) -> Command:
    """Returns a command that seeks to each cut and decodes it. The caller appends the output."""
    graph = make_concat_graph(job, has_audio=job.source.channel_count > 0)
    filter_arguments = ["-filter_complex", graph, "-fps_mode", "passthrough"]
    return [*FFMPEG, *make_ffmpeg_inputs(job), *filter_arguments]


def make_ffmpeg_command(job: RenderJob) -> Command:
    output_arguments = [*make_ffmpeg_encoder_arguments(job.source), str(job.output_path)]
    return make_ffmpeg_decode_command(job) + output_arguments


def format_sum(terms: list[str]) -> str:
    """Adds `terms` as a balanced tree, because FFmpeg limits the depth of an expression."""
    if len(terms) == 1:
        return terms[0]
    middle_index = len(terms) // 2
    return f"({format_sum(terms[:middle_index])}+{format_sum(terms[middle_index:])})"


def make_ffmpeg_select_command(job: RenderJob) -> Command:
    """Returns a command that decodes once, from the first cut to the last, and selects frames.

    It suits many cuts, or many in one GOP. It cuts the audio at packets rather than at samples.
    """
    decoded_range = range(job.edit[0].start, job.edit[-1].stop)
    first_index = decoded_range.start
    frame_terms = [f"between(n,{cut[0] - first_index},{cut[-1] - first_index})" for cut in job.edit]
    filters = ["-vf", f"select='{format_sum(frame_terms)}',setpts=N/FRAME_RATE/TB"]
    if job.source.channel_count:
        start_time = job.source.timestamps[first_index]
        time_terms = [
            f"between(t,{start - start_time:.4f},{end - start_time:.4f})"
            for start, end in job.get_time_ranges()
        ]
        filters += ["-af", f"aselect='{format_sum(time_terms)}',asetpts=N/SR/TB"]
    return [
        *FFMPEG,
        *make_ffmpeg_input(job.source, decoded_range),
        *filters,
        *make_ffmpeg_encoder_arguments(job.source),
        str(job.output_path),
    ]


def make_smartcut_arguments(job: RenderJob) -> list[str]:
    frame_ranges = ",".join(f"{cut[0]},{cut[-1]}" for cut in job.edit)
    return [str(job.source.path), str(job.output_path), "--frames", "--keep", frame_ranges]


def make_smartcut_command(job: RenderJob) -> Command:
    encoder_options = json.dumps(get_video_options(job.source))
    wrapper_command = [SMARTCUT_PYTHON, "-m", "bench.peers.smartcut_wrapper", encoder_options]
    return wrapper_command + make_smartcut_arguments(job)


def make_default_smartcut_command(job: RenderJob) -> Command:
    """Returns smartcut's own command, which uses x264's `medium` preset at CRF 18."""
    return [SMARTCUT_PYTHON, "-m", "smartcut", *make_smartcut_arguments(job)]


def make_parallel_peers(jobs: list[RenderJob]) -> dict[str, Command]:
    """Returns, by peer name, a command that renders all `jobs` with one process for each core."""
    return {
        "smartcut": make_parallel_command([make_smartcut_command(job) for job in jobs]),
        "FFmpeg": make_parallel_command([make_ffmpeg_command(job) for job in jobs]),
    }
