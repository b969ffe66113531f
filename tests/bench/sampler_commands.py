"""Builds the commands with which the peers sample given frames as JPEG."""

import json
import sys
from pathlib import Path

from bench.config import OUTPUT_DIRECTORY
from bench.peers.samplers import SAMPLERS, SampleRequest
from bench.render_commands import format_sum
from bench.source import FFMPEG, Source
from bench.timing import Command, measure_single_run, require_count

SAMPLE_WIDTH = 512
SAMPLER_PACKAGES = [*SAMPLERS, "torch", "Pillow"]


def get_sample_height(source: Source) -> int:
    return 2 * round(SAMPLE_WIDTH * source.height / source.width / 2)


def write_sample_request(path: str, source: Source, frame_indices: list[int]) -> str:
    """Writes a SampleRequest as JSON to `path`, and returns `path`."""
    request = SampleRequest(
        path=str(source.path),
        width=SAMPLE_WIDTH,
        height=get_sample_height(source),
        frame_indices=frame_indices,
        timestamps=[source.timestamps[index] for index in frame_indices],
    )
    Path(path).write_text(json.dumps(request))
    return path


def make_library_commands(source: Source, frame_indices: list[int]) -> dict[str, Command]:
    arguments = [write_sample_request("request.json", source, frame_indices), str(OUTPUT_DIRECTORY)]
    return {
        name: [sys.executable, "-m", "bench.peers.samplers", name, *arguments] for name in SAMPLERS
    }


def make_ffmpeg_sample_command(source: Source, frame_indices: list[int]) -> Command:
    """Returns a command that decodes every frame, and scales and encodes the selected ones."""
    selection = format_sum([f"eq(n,{index})" for index in frame_indices])
    graph = f"select='{selection}',scale={SAMPLE_WIDTH}:{get_sample_height(source)}:flags=bilinear"
    options = f"-an -fps_mode passthrough -frames:v {len(frame_indices)} -q:v 3".split()
    return [*FFMPEG, "-i", str(source.path), "-vf", graph, *options, f"{OUTPUT_DIRECTORY}/%d.jpg"]


def warm_up_libraries(source: Source) -> None:
    """Runs each library once, so that its files are in the page cache when it is timed."""
    for command in make_library_commands(source, [0]).values():
        measure_single_run(command)


def validate_jpeg_count(expected_count: int) -> None:
    require_count("JPEG files", len(list(OUTPUT_DIRECTORY.rglob("*.jpg"))), expected_count)
