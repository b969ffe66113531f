"""Tests that `medit export` writes, for each trainer, the prompts that `medit predict` sends."""

import json
from pathlib import Path

import pytest

from support.datasets import CUTS, add_video, make_row, read_rows, write_rows
from support.programs import check_output, run_command

EXPORT_COMMAND = ["medit", "export", "rows.jsonl", "--videos", "videos", "-o", "out"]


def get_prompt_parts(example):
    """Returns the prompt of `example` as a list of `str` for text and `bytes` for images."""
    (user_message,) = example.get("prompt") or example["messages"]
    image_paths = [
        image if isinstance(image, str) else image["image"] for image in example["images"]
    ]
    assert all(Path(file_path).is_absolute() for file_path in image_paths)
    images = [Path(file_path).read_bytes() for file_path in image_paths]
    if isinstance(user_message["content"], list):
        return [
            part["text"] if part["type"] == "text" else images.pop(0)
            for part in user_message["content"]
        ]
    *timestamp_labels, prompt = user_message["content"].split("<image>")
    return [part for pair in zip(timestamp_labels, images, strict=True) for part in pair] + [prompt]


@pytest.mark.parametrize(
    "prompt_options", [[], ["--frames", "5", "--width", "96", "--prompt-file", "prompt.txt"]]
)
def test_exported_prompt_equals_predict_request_for_every_trainer(source, server, prompt_options):
    message = 'A "message" with {duration},\nand 兎'
    Path("prompt.txt").write_text("{duration} s: {message}")
    add_video(source, "-a.mp4")
    write_rows([make_row("-a", message)])
    check_output(*EXPORT_COMMAND, *prompt_options)
    check_output(
        "medit",
        "predict",
        source,
        "--message",
        message,
        "-o",
        "edit.json",
        *server.get_cli_options(),
        *prompt_options,
    )
    for trainer_name in ["trl", "ms-swift", "verl"]:
        (example,) = read_rows(f"out/{trainer_name}-train.jsonl")
        assert get_prompt_parts(example) == server.requests[0].parts
        assert (
            json.loads(example.get("solution") or example["reward_model"]["ground_truth"]) == CUTS
        )
        assert example.get("extra_info", example)["duration"] == 12.012


def test_invalid_row_is_reported_and_does_not_fail_other_rows(source):
    add_video(source, "a.mp4")
    write_rows(
        [
            make_row(split="../Validation", segments=[["00:00:01:00", "00:00:02:00"]]),
            make_row(message="An <image> of it"),
            make_row(message="Ends <|im_end|>"),
            make_row(message="Out of range", segments=[[20, 30]]),
            make_row("absent"),
            make_row(split="测试"),
        ]
    )
    result = run_command(*EXPORT_COMMAND, "--trainer", "trl", "--json")
    assert (result.returncode, json.loads(result.stdout)) == (
        1,
        {"rows": {"out/trl-validation.jsonl": 1}},
    )
    for expected_error in [
        'line 2: the prompt contains the reserved token "<image>"',
        "line 3: the prompt contains",
        "line 4: a cut starts past",
        '"absent"',
    ]:
        assert expected_error in result.stderr
    assert read_rows("out/trl-validation.jsonl")[0]["solution"] == "[[1.001, 2.002]]"


def test_second_export_preserves_frames_of_first_export(source):
    add_video(source, "a.mp4")
    write_rows([make_row()])
    check_output(*EXPORT_COMMAND, "--trainer", "trl")
    original_parts = get_prompt_parts(read_rows("out/trl-train.jsonl")[0])
    check_output(*EXPORT_COMMAND, "--trainer", "verl", "--frames", "3")
    assert get_prompt_parts(read_rows("out/trl-train.jsonl")[0]) == original_parts


def test_reexport_does_not_leave_video_in_two_splits(source):
    for video_id in "ab":
        add_video(source, f"{video_id}.mp4")
    for rows in [
        [make_row("a", split="validation")],
        [make_row("b", split="test")],
        [make_row("a", segments=[[1, 99]])],
    ]:
        write_rows(rows)
        check_output(*EXPORT_COMMAND, "--trainer", "verl", "--frames", "2")
    assert sorted(file_path.name for file_path in Path("out").glob("*.jsonl")) == [
        "verl-test.jsonl",
        "verl-train.jsonl",
    ]
    assert read_rows("out/verl-train.jsonl")[0]["reward_model"]["ground_truth"] == "[[1.0, 12.012]]"


def test_output_directory_inside_dataset_is_rejected():
    Path("dataset").mkdir()
    assert (
        "within the data set"
        in run_command("medit", "export", "dataset", "--videos", ".", "-o", "dataset/x").stderr
    )
