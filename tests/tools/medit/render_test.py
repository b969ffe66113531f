"""Tests that `medit render` outputs the expected frames and audio for any cuts and container."""

import json
import os
import pty
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import oracle
from support.programs import (
    check_output,
    make_splice_command,
    probe_packets,
    probe_streams,
    render_edit,
    run_command,
    run_ffmpeg,
    write_cuts,
)

FRAME_DURATION = 1001 / 30_000
CUTS = [[6.5, 11.3], [0.7, 5.2], [4.6, 6.1]]


def make_cuts(*frame_ranges):
    return [
        [start_index * FRAME_DURATION, end_index * FRAME_DURATION]
        for start_index, end_index in frame_ranges
    ]


CUT_LISTS = {
    "reordered and overlapping": CUTS,
    "repeated": make_cuts((40, 100), (40, 100), (40, 100)),
    "single frames": make_cuts(
        (0, 1), (30, 31), (30, 31), (31, 32), (59, 60), (359, 360), (90, 120)
    ),
    "on keyframes": make_cuts((60, 120), (0, 30), (330, 360)),
    "inside one GOP": make_cuts((33, 50), (125, 145)),
    "unordered cuts in one GOP": make_cuts(
        (33, 36), (50, 55), (40, 44), (57, 63), (31, 33), (42, 46), (46, 47)
    ),
    "contiguous": make_cuts((10, 47), (47, 95)),
    "entire source": [[0, 1000]],
}


@pytest.mark.parametrize("case_name", CUT_LISTS)
def test_render_is_frame_exact(source, case_name):
    render_report = render_edit(source, CUT_LISTS[case_name])
    assert oracle.check_render(source, CUT_LISTS[case_name], "out.mp4") == pytest.approx(
        render_report["copied_share"]
    )


def test_audio_remains_synchronized_over_200_cuts(source):
    rng = random.Random(1)
    start_times = [rng.uniform(0, 11.5) for _ in range(200)]
    cuts = [[start_time, start_time + rng.uniform(0.05, 0.3)] for start_time in start_times]
    render_edit(source, cuts)
    oracle.check_render(source, cuts, "out.mp4")


@pytest.mark.parametrize("output_container", ["mp4", "mov", "mkv", "ts"])
@pytest.mark.parametrize("source_container", ["mp4", "mov", "mkv", "ts"])
def test_h264_is_stream_copied_between_all_containers(
    media_factory, source_container, output_container
):
    source = media_factory.make_video(f"default.{source_container}")
    render_edit(source, CUTS, f"out.{output_container}")
    assert oracle.check_render(source, CUTS, f"out.{output_container}") > 0.8


@pytest.mark.parametrize("file_name", ["default.mp4", "video-only.mp4"])
def test_documented_splice_pipeline_is_frame_exact(media_factory, file_name):
    source = media_factory.make_video(file_name, "-an" if file_name == "video-only.mp4" else "")
    write_cuts(CUTS)
    check_output(*make_splice_command(source))
    assert oracle.check_render(source, CUTS, "out.mp4") > 0.8


def test_constant_frame_rate_is_preserved(source):
    render_edit(source, CUT_LISTS["single frames"])
    assert len(set(np.diff([packet["dts"] for packet in probe_packets("out.mp4", "v")]))) == 1
    assert probe_streams("out.mp4", "v")[0]["avg_frame_rate"] == "30000/1001"


def test_fade_removes_audio_discontinuity_at_cut_boundary(media_factory):
    source = media_factory.make_video("tone.mp4", "-af aeval=0.8*sin(2*PI*53*t):c=same")
    cuts = make_cuts((10, 41), (100, 127), (200, 230))

    def measure_max_sample_delta(*render_options):
        render_edit(source, cuts, "out.mp4", *render_options)
        return np.abs(np.diff(oracle.read_audio("out.mp4", 0)[800:-800])).max()

    assert measure_max_sample_delta() < 0.06
    assert measure_max_sample_delta("--fade", "0") > 0.2


def test_mp4_has_moov_before_mdat(source):
    render_edit(source, CUTS)
    file_bytes = Path("out.mp4").read_bytes()
    assert file_bytes.index(b"moov") < file_bytes.index(b"mdat")


def test_reencode_copies_no_frame_and_psnr_increases_with_quality(source):
    psnr_values = []
    for quality in ["draft", "standard", "high", "best"]:
        render_report = render_edit(
            source, make_cuts((30, 90)), "out.mp4", "--reencode", "--quality", quality
        )
        assert render_report["copied_frames"] == 0
        expected_frames = oracle.read_source_video(source).frames[30:90]
        psnr_values.append(
            oracle.compute_psnr(oracle.read_video("out.mp4").frames, expected_frames)
        )
    assert np.diff(psnr_values).min() > 1


def test_verify_option_preserves_stream_copy(source):
    render_edit(source, CUTS, "out.mp4", "--verify")
    assert oracle.check_render(source, CUTS, "out.mp4") > 0.8


def test_output_has_no_audio_if_disabled_or_absent_from_source(source, media_factory):
    render_edit(source, CUTS, "out.mp4", "--no-audio")
    assert probe_streams("out.mp4", "a") == []
    render_edit(media_factory.make_video("video-only.mp4", "-an"), CUTS)
    assert probe_streams("out.mp4", "a") == []


def test_dry_run_prints_plan_and_writes_no_file(source):
    cut_list_path = write_cuts(make_cuts((20, 90)))
    plan_lines = check_output(
        "medit", "render", source, cut_list_path, "--dry-run", "-o", "out.mp4"
    ).splitlines()
    assert plan_lines[1].split() == ["1", "encode", "0:00.667", "0:01.001", "10"]
    assert plan_lines[2].split() == ["1", "copy", "0:01.001", "0:03.003", "60"]
    assert os.listdir() == [cut_list_path]


def test_summary_reports_duration_copy_ratio_and_elapsed_time(source):
    result = run_command(
        "medit", "render", source, write_cuts(make_cuts((20, 90), (5, 5))), "-o", "OUT.MP4"
    )
    summary_pattern = r"OUT.MP4: 0:02.336 long, 1 cut, 70 frames, 85.7% copied, in [\d.]+ s\n"
    assert re.fullmatch(summary_pattern, result.stdout)
    assert result.stderr.startswith("medit: warning: edit.json: cut 2: range contains no frame")


def test_progress_bar_is_printed_when_stderr_is_a_tty(source):
    master_fd, slave_fd = pty.openpty()
    command = ["medit", "render", source, write_cuts(CUTS), "-o", "out.mp4"]
    with subprocess.Popen(command, stderr=slave_fd, stdout=subprocess.DEVNULL):
        os.close(slave_fd)
        terminal_output = b""
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                terminal_output += os.read(master_fd, 4096)
    os.close(master_fd)
    assert re.search(rb"\r\[#* *\] +\d+%", terminal_output)


def test_special_characters_in_file_names_are_not_interpreted(source):
    file_stem = "a \"b' ! fakesink %s $(x) é\\"
    shutil.copy(source, f"{file_stem}.mov")
    render_report = render_edit(f"{file_stem}.mov", CUTS, f"{file_stem}.mp4")
    assert render_report["output"] == f"{file_stem}.mp4"
    oracle.check_render(source, CUTS, f"./{file_stem}.mp4")


def test_rendered_output_is_valid_source(source):
    render_edit(source, CUTS, "first-generation.mp4")
    second_cuts = [[3.1, 7.7], [0.2, 2]]
    render_edit("first-generation.mp4", second_cuts)
    assert oracle.check_render(Path("first-generation.mp4").resolve(), second_cuts, "out.mp4") > 0.6


def test_cut_list_is_read_from_pipe(source):
    command = ["medit", "render", source, "/dev/stdin", "-o", "out.mp4"]
    check_output(*command, input=json.dumps(CUTS))
    oracle.check_render(source, CUTS, "out.mp4")


def test_preroll_excluded_by_mp4_edit_list_is_not_rendered(source):
    run_ffmpeg("-ss", "0.6", "-i", source, "-c", "copy", "trimmed.mp4")
    cuts = [[9, 99], [0, 3]]
    render_edit("trimmed.mp4", cuts)
    assert oracle.check_render(Path("trimmed.mp4").resolve(), cuts, "out.mp4") > 0.7


@pytest.mark.parametrize(
    ("duration_seconds", "boundary_packet_indices"), [(10, [216]), (40, [512, 1024, 1536])]
)
def test_audio_noise_does_not_increase_at_encoder_chunk_boundaries(
    duration_seconds, boundary_packet_indices
):
    input_options = (
        "-f lavfi -i color=s=64x64:d=40 -f lavfi -i anoisesrc=r=44100:seed=1:d=40,lowpass=2000"
    )
    run_ffmpeg(*input_options.split(), *shlex.split("-preset ultrafast -c:a pcm_s16le long.mov"))
    render_edit("long.mov", [[0, duration_seconds]])
    output_samples = oracle.read_audio("out.mp4", 0, 0)
    source_samples = oracle.read_audio("long.mov", 0, 0)[: len(output_samples)]
    squared_error = ((output_samples[: len(source_samples)] - source_samples) ** 2)[
        oracle.SAMPLE_RATE : -oracle.SAMPLE_RATE
    ]
    block_errors = squared_error[: len(squared_error) // 400 * 400].reshape(-1, 400).mean(axis=1)
    boundary_errors = [
        block_errors[
            int((packet_index * 1024 / 44_100 - 1) * oracle.SAMPLE_RATE / 400) + block_offset
        ]
        for packet_index in boundary_packet_indices
        for block_offset in (-1, 0, 1)
    ]
    assert max(boundary_errors) < 2 * np.quantile(block_errors, 0.95) < source_samples.var() / 4


def test_matroska_render_prints_no_decoder_log(media_factory):
    result = run_command(
        "medit",
        "render",
        media_factory.make_video("default.mkv"),
        write_cuts(CUTS),
        "-o",
        "out.mp4",
    )
    assert (result.returncode, result.stderr) == (0, "")
