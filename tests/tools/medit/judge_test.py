"""Tests `medit judge` and `medit label`."""

import json
import re

import pytest

from support.datasets import add_video, make_row, read_rows, write_rows
from support.jpeg_frames import FRAME_RATE, read_frame_index
from support.programs import check_output, run_command

INPUT_OPTIONS = ["--references", "rows.jsonl", "--predictions", "predictions.jsonl"]
PREDICTED_CUTS = [[9, 11], [0.5, 0.6], [3, 4]]
REFERENCE_CUTS = [[5, 8], [1, 2]]


@pytest.fixture(autouse=True)
def _evaluation_set(source):
    add_video(source, "a.mp4")
    write_rows(
        make_row(message=message, annotator_index=annotator_index, segments=REFERENCE_CUTS)
        for message in "xy"
        for annotator_index in range(2)
    )
    write_rows(
        [make_row(message=message, model="test-vlm", segments=PREDICTED_CUTS) for message in "xy"],
        "predictions.jsonl",
    )


def run_judge(*judge_options):
    result = run_command(
        "medit",
        "judge",
        *INPUT_OPTIONS,
        "--videos",
        "videos",
        "-o",
        "judgments.jsonl",
        "--json",
        "--frames",
        "8",
        *judge_options,
    )
    summary = json.loads(result.stdout)
    assert result.returncode == (summary["failed"] > 0), result.stderr
    return summary["models"][0]


def parse_edits(request):
    """Returns the (timestamp, frame index) pairs of edit A and of edit B in `request`."""
    separator_index = request.parts.index("Edit B:")
    return [
        [
            (float(re.search(r"[\d.]+", timestamp_label)[0]), read_frame_index(jpeg_bytes))
            for timestamp_label, jpeg_bytes in zip(edit_parts[::2], edit_parts[1::2], strict=True)
        ]
        for edit_parts in (
            request.parts[1:separator_index],
            request.parts[separator_index + 1 : -1],
        )
    ]


def test_request_has_frames_of_each_edit_in_output_order_and_time(server):
    def choose_prediction(handler):
        handler.finish_response("A" if parse_edits(handler.chat_request)[0][0][1] > 200 else "B")

    server.default_response = choose_prediction
    summary = run_judge(*server.get_cli_options())
    assert [
        summary[metric_name]
        for metric_name in ("win_rate", "order_agreement", "position_bias", "pairs")
    ] == [
        1,
        1,
        0,
        4,
    ]
    assert len(server.requests) == 8
    for request in server.requests:
        assert not re.search(
            "test-vlm|editor|human|model",
            str([part for part in request.parts if isinstance(part, str)]),
        )
        for sent_frames, cuts in zip(
            sorted(parse_edits(request), reverse=True),
            (PREDICTED_CUTS, REFERENCE_CUTS),
            strict=True,
        ):
            expected_indices = [
                frame_index
                for start_time, end_time in cuts
                for frame_index in range(
                    round(start_time * FRAME_RATE), round(end_time * FRAME_RATE)
                )
            ]
            assert [frame_index for _, frame_index in sent_frames] == [
                expected_indices[round(timestamp * FRAME_RATE)] for timestamp, _ in sent_frames
            ]
            assert sent_frames == sorted(sent_frames)
            assert all(
                any(
                    start_time * FRAME_RATE - 1 < frame_index < end_time * FRAME_RATE
                    for _, frame_index in sent_frames
                )
                for start_time, end_time in cuts
            )


def test_judge_that_always_chooses_first_edit_has_position_bias_of_1(server):
    server.default_response = '{"choice": "A"}'
    server.scripted_responses = ["Both are fine."]
    assert run_judge(*server.get_cli_options())["unjudged_pairs"] == 1
    summary = run_judge(*server.get_cli_options())
    assert [
        summary[metric_name] for metric_name in ("win_rate", "order_agreement", "position_bias")
    ] == [0.5, 0, 1]
    assert len(server.requests) == 9
    assert "50.0%" in check_output(
        "medit", "score", *INPUT_OPTIONS, "--judgments", "judgments.jsonl"
    )

    # A changed prediction invalidates its judgments, and a missing prediction counts as a loss.
    write_rows([make_row(message="x", model="test-vlm", segments=[[1, 2]])], "predictions.jsonl")
    assert "%" not in check_output(
        "medit", "score", *INPUT_OPTIONS, "--judgments", "judgments.jsonl"
    )
    assert run_judge(*server.get_cli_options())["win_rate"] == 0.25


def test_empty_prediction_loses_and_new_timecode_rate_invalidates_judgments(server):
    write_rows(
        make_row(message=message, segments=[["00:00:01:20", "00:00:02:20"]]) for message in "xy"
    )
    prediction_rows = [
        make_row(message="x", segments=[[1, 2], [4, 3]]),
        make_row(message="y", segments=[[100, 110]]),
    ]
    write_rows(prediction_rows, "predictions.jsonl")
    server.default_response = "A"
    assert run_judge(*server.get_cli_options())["win_rate"] == 0.25
    assert "25.0%" in check_output(
        "medit", "score", *INPUT_OPTIONS, "--judgments", "judgments.jsonl"
    )
    run_judge(
        *server.get_cli_options(),
        "--rates",
        write_rows([{"video_id": "a", "timecode_rate": 60}], "rates.jsonl"),
    )
    assert len(server.requests) == 4
    assert "1 pair" in check_output(
        "medit", "study", *INPUT_OPTIONS, "--videos", "videos", "-o", "site"
    )


def test_only_missing_labels_are_requested_and_marked_model_labelled(server):
    write_rows(
        [make_row(message="x", ambiguity=1, contextfulness=1), make_row(message="y", ambiguity=2)]
    )
    server.default_response = "<think>ambiguity: 1</think>Ambiguity: 5, contextfulness: 4"
    check_output("medit", "label", "rows.jsonl", "-o", "labels.jsonl", *server.get_cli_options())
    (label_record,) = read_rows("labels.jsonl")
    assert (label_record["message"], label_record["ambiguity"], label_record["model_labelled"]) == (
        "y",
        5,
        True,
    )
    scores = json.loads(
        check_output("medit", "score", *INPUT_OPTIONS, "--labels", "labels.jsonl", "--json")
    )
    levels_by_label = {
        label_name: [level_stats["level"] for level_stats in label_stats["levels"]]
        for label_name, label_stats in scores["difficulty"].items()
    }
    assert (levels_by_label, scores["model_labelled_cases"]) == (
        {"ambiguity": [1, 2], "contextfulness": [1, 4]},
        1,
    )


def test_judge_and_label_accept_llama_server_responses(llama_endpoint):
    model_options = ["--endpoint", llama_endpoint, "--model", "tiny", "--jobs", "1"]
    assert run_judge(*model_options)["pairs"] == 4
    check_output("medit", "label", "rows.jsonl", "-o", "labels.jsonl", *model_options)
    assert [
        1 <= label_record["contextfulness"] <= 5 for label_record in read_rows("labels.jsonl")
    ] == [
        True,
        True,
    ]
