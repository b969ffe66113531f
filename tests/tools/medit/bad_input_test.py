"""Tests that the command and the elements report invalid input with an error and exit status."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.programs import make_splice_command, probe_packets, run_command, run_ffmpeg, write_cuts

RENDER_COMMAND = ["medit", "render", "{source}", "edit.json", "-o", "out.mp4"]
PLAYBACK_COMMAND = "gst-launch-1.0 meditsrc location={source} cuts=edit.json name=e e.video ! fakesink e.audio ! fakesink"  # noqa: E501
CUTS = [[0.5, 2], [4.5, 9]]


def make_command(interface_name, source):
    if interface_name == "meditsplice":
        return make_splice_command(source)
    return [
        argument.format(source=source)
        for argument in (RENDER_COMMAND if interface_name == "medit" else PLAYBACK_COMMAND.split())
    ]


@pytest.fixture(params=["medit", "meditsplice", "meditsrc"])
def run_failing_command(request):
    """Returns a function that runs the command or element, asserts failure and returns stderr."""

    def run_interface(source, **subprocess_options):
        initial_file_names = set(os.listdir())
        result = run_command(*make_command(request.param, source), **subprocess_options)
        assert result.returncode in ([1] if request.param == "medit" else [1, 255]), result.stderr
        if request.param == "medit":
            assert set(os.listdir()) == initial_file_names
            assert result.stdout == ""
        return result.stderr

    return run_interface


def corrupt_packet(source, stream_selector, start_time, replacement_bytes, byte_offset=0):
    """Returns a copy of `source` with `replacement_bytes` at `byte_offset` in one packet.

    The packet is the largest that matches `stream_selector` in the 1 s from `start_time`.
    """
    packets = probe_packets(source, stream_selector)
    first_pts = min(float(packet["pts_time"]) for packet in packets)
    candidate_packets = [
        packet for packet in packets if 0 <= float(packet["pts_time"]) - first_pts - start_time < 1
    ]
    file_offset = (
        int(max(candidate_packets, key=lambda packet: int(packet["size"]))["pos"]) + byte_offset
    )
    file_bytes = bytearray(source.read_bytes())
    file_bytes[file_offset : file_offset + len(replacement_bytes)] = replacement_bytes
    corrupt_source = Path("corrupt").with_suffix(source.suffix)
    corrupt_source.write_bytes(file_bytes)
    return corrupt_source


def test_missing_unrecognized_or_audio_only_source_is_rejected(run_failing_command, source):
    write_cuts(CUTS)
    assert "absent.mp4: cannot be read: No such file" in run_failing_command("absent.mp4")
    Path("noise.mp4").write_bytes(random.Random(1).randbytes(100_000))
    assert "noise.mp4: not a video file" in run_failing_command("noise.mp4")
    run_ffmpeg("-i", source, "-vn", "-c", "copy", "audio-only.mp4")
    assert "audio-only.mp4: the file has no video" in run_failing_command("audio-only.mp4")


@pytest.mark.parametrize(
    ("file_name", "ffmpeg_options"), [("default.nut", ""), ("default.gif", "-c:v gif -t 1")]
)
def test_container_whose_demuxer_may_hang_is_rejected(
    run_failing_command, media_factory, file_name, ffmpeg_options
):
    write_cuts(CUTS)
    assert "cannot be cut" in run_failing_command(
        media_factory.make_video(file_name, ffmpeg_options)
    )


@pytest.mark.parametrize(
    ("file_name", "ffmpeg_options"),
    [
        ("default.mp4", ""),
        ("faststart.mp4", "-movflags faststart"),
        ("default.mkv", ""),
        ("default.avi", ""),
    ],
)
def test_truncated_source_is_rejected(
    run_failing_command, media_factory, file_name, ffmpeg_options
):
    file_bytes = media_factory.make_video(file_name, ffmpeg_options).read_bytes()
    Path(file_name).write_bytes(file_bytes[: len(file_bytes) // 2])
    write_cuts(CUTS)
    assert f"{file_name}: the file is truncated" in run_failing_command(file_name)


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(
    "replacement_bytes", [bytes(6000), random.Random(2).randbytes(6000)], ids=len
)
def test_corruption_inside_cut_is_reported(
    run_failing_command, media_factory, container, replacement_bytes
):
    corrupt_source = corrupt_packet(
        media_factory.make_video(f"default.{container}"), "v", 7, replacement_bytes, byte_offset=100
    )
    write_cuts(CUTS)
    assert f"edit.json: cut 2: {corrupt_source}: " in run_failing_command(corrupt_source)


def test_corruption_error_names_affected_cut_when_cuts_share_gop(
    run_failing_command, media_factory
):
    source = media_factory.make_video("one-gop.mp4", "-g 999 -bf 0")
    corrupt_source = corrupt_packet(
        source, "v", 7, random.Random(2).randbytes(3000), byte_offset=100
    )
    write_cuts([[1, 2], [3, 4], [6.5, 9]])
    assert "edit.json: cut 3: corrupt.mp4: " in run_failing_command(corrupt_source)


@pytest.mark.parametrize("fill_byte", [b"\x00", b"\xff"])
def test_constant_byte_run_in_copied_packet_is_detected(run_failing_command, source, fill_byte):
    write_cuts(CUTS)
    corrupt_source = corrupt_packet(source, "v", 7, fill_byte * 200, byte_offset=300)
    assert "edit.json: cut 2: corrupt.mp4: corrupt data at 0:07.0" in run_failing_command(
        corrupt_source
    )


def test_verify_option_detects_random_bytes_in_copied_packet(source):
    corrupt_source = corrupt_packet(
        source, "v", 7, random.Random(3).randbytes(200), byte_offset=300
    )
    result = run_command(
        "medit", "render", corrupt_source, write_cuts(CUTS), "-o", "out.mp4", "--verify"
    )
    assert result.returncode == 1
    assert "cut 2: corrupt.mp4: corrupt data at 0:07.0" in result.stderr


def test_corrupt_audio_packet_is_reported(run_failing_command, source):
    write_cuts(CUTS)
    corrupt_source = corrupt_packet(source, "a", 7, random.Random(4).randbytes(200))
    assert "cut 2: corrupt.mp4: corrupt audio at 0:07" in run_failing_command(corrupt_source)


@pytest.mark.parametrize("sample_expression", ["1e30", "sqrt(-1)"])
def test_nan_or_out_of_range_audio_samples_are_reported(
    run_failing_command, media_factory, sample_expression
):
    ffmpeg_options = (
        f"-af \"aeval='if(between(t,7.05,7.1),{sample_expression},val(ch))':c=same\" -c:a pcm_f32le"
    )
    source = media_factory.make_video(f"invalid-samples-{sample_expression[0]}.mkv", ffmpeg_options)
    write_cuts(CUTS)
    assert f"cut 2: {source}: corrupt audio at 0:07.0" in run_failing_command(source)


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
def test_corruption_outside_cuts_does_not_affect_render(media_factory, container):
    corrupt_source = corrupt_packet(
        media_factory.make_video(f"default.{container}"), "v", 5, bytes(3000), byte_offset=100
    )
    result = run_command(
        "medit", "render", corrupt_source, write_cuts([[0.5, 2], [9.5, 11]]), "-o", "out.mp4"
    )
    assert ", 90 frames" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("cut_list_text", "expected_error"),
    [
        ("[[1, 2]\n[3, 4]]", "edit.json: line 2: not valid JSON"),
        ("[" * 200_000, "edit.json: line 1: nested deeper than"),
        ("[" + "[1,2]," * 3_000_000, "edit.json: file size exceeds"),
        ("[[1, 2], [50, 60]]", "edit.json: cut 2: start time 0:50.000 is past the end"),
    ],
    ids=["malformed", "too-deeply-nested", "too-large", "out-of-range"],
)
def test_invalid_cut_list_is_rejected(run_failing_command, source, cut_list_text, expected_error):
    Path("edit.json").write_text(cut_list_text)
    assert expected_error in run_failing_command(source)


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
def test_write_failure_preserves_existing_output(source, extension):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    output_path = Path(f"out.{extension}")
    output_path.write_text("old")
    cut_list_path = write_cuts(CUTS)
    result = run_command(
        "medit", "render", source, cut_list_path, "-o", output_path, preexec_fn=limit_file_size
    )
    assert result.returncode == 1
    assert result.stderr == f"medit: error: {output_path}: cannot be written: File too large\n"
    assert output_path.read_text() == "old"
    assert sorted(os.listdir()) == [cut_list_path, output_path.name]


def test_full_disk_fails_pipeline(source):
    write_cuts(CUTS)
    Path("out.mp4").symlink_to("/dev/full")
    result = run_command(*make_splice_command(source))
    assert result.returncode != 0
    assert "No space left" in result.stderr


@pytest.mark.parametrize("interface_name", ["medit", "meditsplice"])
def test_sigint_fails_render(source, interface_name):
    write_cuts([[0.5, 11]] * 2000)
    command = make_command(interface_name, source)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while (
            process.poll() is None and sum(os.path.getsize(path) for path in os.listdir()) < 500_000
        ):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        stderr = process.communicate(timeout=60)[1]
    assert process.returncode > 0
    assert "edit.json: cut " in stderr
    assert "interrupted" in stderr
    if interface_name == "medit":
        assert os.listdir() == ["edit.json"]


def test_output_does_not_overwrite_source(source):
    shutil.copy(source, "in.mp4")
    result = run_command("medit", "render", "in.mp4", write_cuts(CUTS), "-o", "./in.mp4")
    assert result.returncode == 1
    assert "would overwrite the input file in.mp4" in result.stderr
    assert Path("in.mp4").read_bytes() == source.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    ["", "render", "render a b", "render a b -o out.gif", "render a b -o o.mp4 -q super", "cut"],
)
def test_usage_error_exits_with_status_2(arguments):
    result = run_command("medit", *arguments.split())
    assert result.returncode == 2
    assert "--help" in result.stderr


@pytest.mark.parametrize("byte_offset", range(50_000, 70_000, 4_000))
def test_zeroed_matroska_range_is_reported_as_corruption(media_factory, byte_offset):
    file_bytes = media_factory.make_video("default.mkv").read_bytes()
    Path("in.mkv").write_bytes(
        file_bytes[:byte_offset] + bytes(40_000) + file_bytes[byte_offset + 40_000 :]
    )
    result = run_command(
        "medit", "render", "in.mkv", write_cuts([[0, 12]]), "--no-audio", "-o", "out.mp4"
    )
    assert (result.returncode, "corrupt data at" in result.stderr) == (1, True)
