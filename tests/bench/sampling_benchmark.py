"""Times `medit sample` and peers that are given the indices of the frames that it selected."""

import json

from bench import sampler_commands
from bench.config import OUTPUT_DIRECTORY, Config
from bench.sampler_commands import SAMPLE_WIDTH, SAMPLER_PACKAGES
from bench.source import Source, generate_source, probe_source
from bench.tables import format_count, print_comparison, print_header, print_versions
from bench.timing import find_best_peer, measure_command

DENSE_SOURCE_SECONDS = 300
SPARSE_FRAME_COUNTS = [128, 32]


def compare_sampling(row_label: str, source: Source, rate_setting: str, is_exact: bool) -> None:
    """Prints one row. `rate_setting` is `fps=N` or `frames=N`."""
    options = f"--{rate_setting} --width={SAMPLE_WIDTH} --no-cache {'--exact' if is_exact else ''}"
    frame_directory = OUTPUT_DIRECTORY / "frames"
    command = ["medit", "sample", str(source.path), *options.split(), "-o", str(frame_directory)]
    command_measurement = measure_command(command)
    rows = (frame_directory / "frames.jsonl").read_text().splitlines()
    frame_indices = [source.find_frame_index(json.loads(row)["time"]) for row in rows]

    def validate_output() -> None:
        sampler_commands.validate_jpeg_count(len(frame_indices))

    description = (
        f"{rate_setting} width={SAMPLE_WIDTH} cache=false exact={str(is_exact).lower()}"
        f" ! image/jpeg ! multifilesink location={OUTPUT_DIRECTORY}/%d.jpg"
    )
    element = ["gst-launch-1.0", "meditsamplesrc", f"location={source.path}", *description.split()]
    peers = sampler_commands.make_library_commands(source, frame_indices)
    peers["FFmpeg"] = sampler_commands.make_ffmpeg_sample_command(source, frame_indices)
    print_comparison(
        row_label,
        command_measurement,
        measure_command(element, validate_output),
        find_best_peer(row_label, peers, validate_output),
    )


def run_benchmark(config: Config) -> None:
    source = probe_source(config.get_source_path())
    dense_duration = DENSE_SOURCE_SECONDS * config.scale
    dense_source = generate_source(source.path, dense_duration, "-c copy")
    cases = [(f"1 fps for {dense_duration:g} s", dense_source, "fps=1")]
    for frame_count in map(config.scale_count, SPARSE_FRAME_COUNTS):
        cases.append((format_count(frame_count, "frame"), source, f"frames={frame_count}"))
    sampler_commands.warm_up_libraries(source)
    print_header()
    for name, case_source, rate_setting in cases:
        for row_label, is_exact in (f"{name}, `--exact`", True), (f"{name}, default", False):
            if config.is_selected(row_label):
                compare_sampling(row_label, case_source, rate_setting, is_exact)
    print_versions(*SAMPLER_PACKAGES, "FFmpeg")
