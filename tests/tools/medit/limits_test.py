"""Tests that input exceeding a limit in docs/limits.md is rejected in bounded memory and time."""

import json
import resource
import shlex
import struct
from pathlib import Path

import pytest

from support.datasets import make_row, write_rows
from support.programs import BUILD_DIRECTORY, run_command, run_ffmpeg

CONVERT_ARGUMENTS = ["convert", "-o", "out.json"]
OVERSIZED_INPUTS = {
    "16 MiB": ("in.json", lambda: " " * (17 << 20), CONVERT_ARGUMENTS),
    "100000": ("in.json", lambda: json.dumps([[1, 2]] * 100_001), CONVERT_ARGUMENTS),
    "1000000 values": ("in.json", lambda: "[" + "0," * 8_000_000 + "0]", CONVERT_ARGUMENTS),
    "64 levels": ("in.json", lambda: "[" * 8_000_000 + "]" * 8_000_000, CONVERT_ARGUMENTS),
    "20000 columns": ("in.csv", lambda: "start,end\n" + "," * 16_000_000, CONVERT_ARGUMENTS),
    "200000 rows": ("in.jsonl", lambda: "{}\n" * 10_000_000, ["stats"]),
}


def run_failing_command(*arguments, **subprocess_options):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if "sanitize" not in BUILD_DIRECTORY.name:  # Sanitizers reserve terabytes of address space.
            resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    result = run_command("medit", *arguments, preexec_fn=set_resource_limits, **subprocess_options)
    assert result.returncode in (1, 2)
    return result.stderr


@pytest.mark.parametrize("limit_text", OVERSIZED_INPUTS)
def test_file_exceeding_limit_is_rejected(limit_text):
    file_name, make_content, subcommand_arguments = OVERSIZED_INPUTS[limit_text]
    Path(file_name).write_text(make_content())
    stderr = run_failing_command(*subcommand_arguments, file_name)
    assert f"{file_name}: " in stderr
    assert f"limit of {limit_text}" in stderr


def test_infinite_input_is_rejected():
    assert "limit of 16 MiB" in run_failing_command(*CONVERT_ARGUMENTS, "/dev/zero")
    assert "limit of 256 MiB" in run_failing_command("stats", "/dev/zero")
    with open("/dev/zero") as zero_device:
        assert "line 1: line length exceeds the limit of 16 MiB" in run_failing_command(
            "reward", stdin=zero_device
        )


def test_cut_pair_count_above_limit_is_rejected():
    write_rows([make_row(segments=[[start_time, start_time + 1] for start_time in range(4000)])])
    assert "limit of 10000000 pairs" in run_failing_command(
        "score", "--references", "rows.jsonl", "--predictions", "rows.jsonl"
    )


def test_sample_count_or_frame_rate_above_limit_is_rejected():
    run_ffmpeg(*shlex.split("-f lavfi -i color=s=16x16:r=1/100:d=2000 low-frame-rate.mp4"))
    assert "limit of 1000000" in run_failing_command(
        "sample", "low-frame-rate.mp4", "--fps", 1000, "-o", "out"
    )
    assert "from 1 to 1000" in run_failing_command(*CONVERT_ARGUMENTS, "in.json", "--fps", 1001)


def test_track_count_above_limit_is_rejected():
    def make_box(box_type, payload=b""):
        return struct.pack(">I", 8 + len(payload)) + box_type + payload

    Path("in.mp4").write_bytes(
        make_box(b"ftyp", b"isom\0\0\0\0isom") + make_box(b"moov", make_box(b"trak") * 1_000_000)
    )
    assert "limit of 256 tracks" in run_failing_command("sample", "in.mp4", "--fps", 1, "-o", "out")


def test_prompt_size_above_limit_is_rejected(source, server):
    arguments = ["predict", source, "--message", "x", "-o", "out.json", *server.get_cli_options()]
    assert "limit of 1 MiB" in run_failing_command(*arguments, "--prompt-file", "/dev/zero")


def test_server_sent_event_size_above_limit_is_rejected(source, server):
    server.default_response = lambda handler: handler.write_stream_bytes(
        b"data: " + b"x" * (20 << 20)
    )
    arguments = [
        "predict",
        source,
        "--message",
        "x",
        "-o",
        "out.json",
        *server.get_cli_options(),
        "--retries",
        0,
    ]
    assert "8 MiB" in run_failing_command(*arguments)
