"""The render benchmark detects incorrect output, and gives its peers medit's encoder settings."""

import re
import statistics
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bench.edits import generate_edits
from bench.render_checks import measure_psnr, validate_frame_count
from bench.render_commands import RenderJob, make_ffmpeg_command, make_jobs, make_medit_command
from bench.source import probe_source, run_ffprobe
from bench.timing import CommandError, find_best_peer, measure_single_run
from support.programs import REPOSITORY_ROOT, check_output, write_cuts


@pytest.fixture
def job(source: Path) -> RenderJob:
    probed_source = probe_source(source)
    edits = generate_edits(probed_source, edit_count=1, cut_count=12, seed=1)
    return make_jobs(probed_source, edits)[0]


def count_video_bytes(path: Path) -> int:
    return sum(int(packet["size"]) for packet in run_ffprobe(path, "V:0", "packet=size")["packets"])


def test_table_has_a_row_for_each_tool(source: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY_ROOT / "tests"))
    edits_path = write_cuts({"segments": [["00:00:05:00", "00:00:08:00"], [0.667, 3.003]]})
    options = ["--edits", edits_path, "--tools", "medit", "FFmpeg"]
    output = check_output(sys.executable, "-m", "bench", "render", source, *options)
    header, _, medit_row, ffmpeg_row = (line for line in output.splitlines() if line[:1] == "|")
    assert header in (REPOSITORY_ROOT / "docs/performance.md").read_text()
    medit_cells, ffmpeg_cells = (row.strip("| ").split(" | ") for row in (medit_row, ffmpeg_row))
    assert (medit_cells[0], medit_cells[2], medit_cells[5]) == ("medit", "1.0", "10")
    assert (ffmpeg_cells[0], ffmpeg_cells[5]) == ("FFmpeg", "160")
    assert re.search(r"^Versions: medit \S+, FFmpeg \S+\.$", output, re.MULTILINE)


def test_off_by_one_frames_have_low_psnr(job: RenderJob) -> None:
    measure_single_run(make_medit_command(job))
    assert min(measure_psnr(job)) > 36
    shifted_edit = [range(cut.start + 1, cut.stop + 1) for cut in job.edit]
    measure_single_run(make_medit_command(replace(job, edit=shifted_edit)))
    assert max(measure_psnr(job)) < 30


def test_peer_with_incorrect_frame_count_is_not_the_best(job: RenderJob) -> None:
    peers = {"truncated": make_ffmpeg_command(replace(job, edit=job.edit[:1]))}
    with pytest.raises(CommandError, match="no peer"):
        find_best_peer("edit", peers, lambda: validate_frame_count([job]))
    peers["complete"] = make_ffmpeg_command(job)
    assert find_best_peer("edit", peers, lambda: validate_frame_count([job]))[0] == "complete"


def test_ffmpeg_matches_the_size_and_psnr_of_medit(job: RenderJob) -> None:
    job = replace(job, edit=[range(120)])
    measure_single_run([*make_medit_command(job), "--reencode"])
    expected_bytes = count_video_bytes(job.output_path)
    expected_psnr = statistics.mean(measure_psnr(job))
    measure_single_run(make_ffmpeg_command(job))
    assert count_video_bytes(job.output_path) == pytest.approx(expected_bytes, rel=0.02)
    assert statistics.mean(measure_psnr(job)) == pytest.approx(expected_psnr, abs=0.1)
