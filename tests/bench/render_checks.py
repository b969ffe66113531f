"""Checks the frame count and measures the quality of rendered files."""

import math
import re
import subprocess
from pathlib import Path

from bench.config import OUTPUT_DIRECTORY
from bench.render_commands import RenderJob, make_concat_graph, make_ffmpeg_inputs
from bench.source import FFMPEG, run_ffprobe
from bench.timing import require_count


def count_frames(path: Path) -> int:
    return len(run_ffprobe(path, "V:0", "packet=size")["packets"])


def validate_frame_count(jobs: list[RenderJob]) -> None:
    """Raises CommandError unless the MP4 files in the output directory total the frames of `jobs`.

    The files may have any names, since `medit batch` and `medit study` choose their own.
    """
    frame_count = sum(count_frames(path) for path in OUTPUT_DIRECTORY.rglob("*.mp4"))
    require_count("frames", frame_count, sum(job.get_frame_count() for job in jobs))


def measure_psnr(job: RenderJob) -> list[float]:
    """Returns the luma PSNR in dB of each output frame that differs from its source frame."""
    index_as_pts = "settb=1,setpts=N"
    graph = (
        f"{make_concat_graph(job, has_audio=False)},{index_as_pts}[expected];"
        f"[{len(job.edit)}:V:0]{index_as_pts}[actual];"
        "[actual][expected]psnr=stats_file=-:shortest=1"
    )
    inputs = [*make_ffmpeg_inputs(job), "-i", str(job.output_path)]
    command = [*FFMPEG, *inputs, "-filter_complex", graph, "-an", "-f", "null", "-"]
    statistics = subprocess.check_output(command, text=True)
    return list(filter(math.isfinite, map(float, re.findall(r"psnr_y:(\S+)", statistics))))
