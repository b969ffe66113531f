"""Times batch rendering, full re-encoding and playback of the render benchmark's edits."""

import json
from pathlib import Path

from bench import render_commands
from bench.config import CPU_COUNT, OUTPUT_DIRECTORY, Config
from bench.edits import load_edits
from bench.render_checks import validate_frame_count
from bench.render_commands import RenderJob, make_jobs
from bench.source import probe_source
from bench.tables import (
    compare_commands,
    format_count,
    print_comparison,
    print_header,
    print_versions,
)
from bench.timing import Command, Measurement, measure_single_run

PLAYBACK_EDIT_COUNT = 2


def compare_batch(row_label: str, jobs: list[RenderJob]) -> None:
    source_path = jobs[0].source.path
    Path("videos").mkdir()
    Path(f"videos/video{source_path.suffix}").symlink_to(source_path)
    rows = [{"video_id": "video", "segments": job.get_time_ranges()} for job in jobs]
    Path("rows.json").write_text(json.dumps(rows))
    command = f"medit batch rows.json --videos videos --jobs {CPU_COUNT} -o {OUTPUT_DIRECTORY}"
    compare_commands(
        row_label,
        render_commands.make_parallel_peers(jobs),
        command=command.split(),
        validate_output=lambda: validate_frame_count(jobs),
    )


def compare_reencoding(row_label: str, jobs: list[RenderJob]) -> None:
    (job,) = jobs
    compare_commands(
        row_label,
        {"FFmpeg": render_commands.make_ffmpeg_command(job)},
        command=[*render_commands.make_medit_command(job), "--reencode"],
        validate_output=lambda: validate_frame_count(jobs),
    )


def make_meditsrc_command(job: RenderJob) -> Command:
    audio_branch = "e.audio ! fakesink" if job.source.channel_count else ""
    return render_commands.make_gst_launch_command(
        job, "meditsrc", f"e.video ! fakesink {audio_branch}"
    )


def sum_measurements(measurements: list[Measurement]) -> Measurement:
    return Measurement(
        sum(run.wall_seconds for run in measurements),
        max(run.peak_rss_bytes or 0 for run in measurements),
    )


def compare_playback(row_label: str, jobs: list[RenderJob]) -> None:
    element_runs, ffmpeg_runs = [], []
    for job in jobs:
        element_runs.append(measure_single_run(make_meditsrc_command(job)))
        ffmpeg_command = [*render_commands.make_ffmpeg_decode_command(job), "-f", "null", "-"]
        ffmpeg_runs.append(measure_single_run(ffmpeg_command))
    best_peer = "FFmpeg", sum_measurements(ffmpeg_runs)
    print_comparison(row_label, None, sum_measurements(element_runs), best_peer)


def run_benchmark(config: Config) -> None:
    source = probe_source(config.get_source_path())
    print_header()
    for label_format, edit_count, compare in [
        ("`batch`, {}", config.edit_count, compare_batch),
        ("`render --reencode`, {}", 1, compare_reencoding),
        ("`meditsrc` into `fakesink`, {}", PLAYBACK_EDIT_COUNT, compare_playback),
    ]:
        jobs = make_jobs(source, load_edits(source, config, edit_count))
        row_label = label_format.format(format_count(len(jobs), "edit"))
        if config.is_selected(row_label):
            compare(row_label, jobs)
    print_versions("smartcut", "FFmpeg")
