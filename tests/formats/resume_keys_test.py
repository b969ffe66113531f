"""Tests that the resume keys equal those of version 0.1.0, stored in 1/resume-keys.json.

A changed key invalidates stored results, so every render and billed request would be repeated.
"""

import json
import os
import struct
from pathlib import Path

import pytest

from support.datasets import add_video, make_row, read_rows, run_batch, write_rows
from support.programs import check_output

EXPECTED_KEYS = json.loads(Path(__file__).with_name("1").joinpath("resume-keys.json").read_text())
VIDEO_SIZE_BYTES = 8 << 20
VIDEO_MTIME_NS = 1_700_000_000_123_456_789
ROWS = [
    make_row(),
    make_row(),
    make_row(
        message='Größe "quoted"\\ \t\x01 日本語 😀', annotator_index="Zoë", segments=[[0.0001, 1e0]]
    ),
    make_row(
        annotator_index=100000.0, segments=[["00:00:01:05", "00:00:02:10"]], timecode_rate="29.97"
    ),
    make_row(annotator_index=1, segments=[{"start": "0:03.5", "end": 4, "rationale": "Why é"}]),
    make_row(model="org/model", segments=[[1, 2], [50, 60]]),
]
X264_ENCODER = "x264enc bframes=0"
BATCH_OPTIONS = {
    "default": [],
    "flags": ["--quality", "draft", "--reencode", "--verify", "--rationales", "--keep-metadata"],
    "values": ["--fade", "0.0001", "--no-audio", "--subtitles", "none", "--encoder", X264_ENCODER],
}
PREDICT_OPTIONS = {
    "default": [],
    "fps": ["--fps", "0.0001", "--width", "64", "--exact"],
    "extra": ["--frames", "2", "--extra", '{"a": 1e5, "b": [1.0, 1e-5, 100000, "é"], "c": null}'],
}


@pytest.fixture(autouse=True)
def _fixed_signature_video(source):
    """Adds a video with a fixed file size and mtime, which the batch fingerprint covers."""
    video_path = add_video(source, "a.mp4")
    padding_size = VIDEO_SIZE_BYTES - video_path.stat().st_size
    with video_path.open("ab") as video_file:
        video_file.write(struct.pack(">I4s", padding_size, b"free").ljust(padding_size, b"\0"))
    os.utime(video_path, ns=(VIDEO_MTIME_NS, VIDEO_MTIME_NS))


def assert_keys_unchanged(case_name, records_path, column_names):
    """Compares serialized values, so that 1 differs from 1.0 and member order is significant."""
    actual_keys = [
        json.dumps([record[column_name] for column_name in column_names])
        for record in read_rows(records_path)
    ]
    assert actual_keys == EXPECTED_KEYS[case_name]


@pytest.mark.parametrize("case_name", BATCH_OPTIONS)
def test_output_names_and_batch_fingerprints_are_unchanged(case_name):
    write_rows(ROWS)
    run_batch(*BATCH_OPTIONS[case_name])
    column_names = ["name", "source_stamp", "fingerprint"]
    assert_keys_unchanged(f"batch {case_name}", "out/manifest.jsonl", column_names)


@pytest.mark.parametrize("case_name", PREDICT_OPTIONS)
def test_prediction_settings_are_unchanged(server, case_name):
    input_options = ["--dataset", write_rows(ROWS[:1]), "--videos", "videos"]
    predict_options = [*PREDICT_OPTIONS[case_name], *server.get_cli_options()]
    check_output("medit", "predict", *input_options, "-o", "out.jsonl", *predict_options)
    assert_keys_unchanged(f"predict {case_name}", "out.jsonl", ["settings", "prompt"])


def test_window_prompt_is_unchanged(server):
    source_arguments = ["meditsamplesrc", "location=videos/a.mp4"]
    sink_arguments = ["meditmllmsink", f"endpoint={server.get_endpoint()}", "model=m", "message=x"]
    check_output(
        "gst-launch-1.0",
        *source_arguments,
        "!",
        *sink_arguments,
        "window=8000000000",
        "location=out.json",
    )
    write_rows([json.loads(Path("out.json").read_text())], "out.jsonl")
    assert_keys_unchanged("window", "out.jsonl", ["settings", "prompt"])


def test_judgment_keys_are_unchanged(server):
    server.default_response = '{"choice": "A"}'
    input_options = ["--references", write_rows(ROWS[3:5]), "--videos", "videos"]
    input_options += ["--predictions", write_rows(ROWS[5:], "predictions.jsonl")]
    check_output("medit", "judge", *input_options, "-o", "out.jsonl", *server.get_cli_options())
    assert_keys_unchanged("judge", "out.jsonl", ["annotator_index", "edits", "inputs", "settings"])
