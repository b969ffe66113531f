"""Tests that files in format version 1 are read losslessly. The files in 1/ must not change."""

import json
import shutil
from pathlib import Path

import pytest

from support.datasets import add_video, read_rows, run_batch
from support.programs import check_output, run_command

CUTS = [(5, 8), (1, 2)]
EVALUATION_OPTIONS = ["--references", "data-set.jsonl", "--predictions", "predictions.jsonl"]


@pytest.fixture(autouse=True)
def _stored_files(_working_directory, media_factory):
    shutil.copytree(Path(__file__).with_name("1"), ".", dirs_exist_ok=True)
    add_video(media_factory.make_video("25fps.mp4", "-r 25"), "a.mp4")


@pytest.mark.parametrize("extension", ["json", "otio", "edl", "csv"])
def test_stored_cut_list_preserves_cuts_and_rationales(extension):
    check_output("medit", "convert", f"cut-list.{extension}", "--fps", 25, "-o", "out.json")
    cuts = json.loads(Path("out.json").read_text())["segments"]
    assert [(cut["start"], cut["end"]) for cut in cuts] == CUTS
    assert cuts[1]["rationale"] == "Why"


def test_predictions_judgments_labels_and_rates_are_scored():
    extra_input_options = [
        "--judgments",
        "judgments.jsonl",
        "--labels",
        "labels.jsonl",
        "--rates",
        "rates.jsonl",
    ]
    result = run_command("medit", "score", *EVALUATION_OPTIONS, *extra_input_options, "--json")
    (model_scores,) = json.loads(result.stdout)["models"]
    assert result.stderr == ""
    assert model_scores["metrics"]["mIoU"] == pytest.approx(2.6 / 4.4)
    assert model_scores["preference"]["win_rate"] == 0.5
    assert model_scores["difficulty"]["contextfulness"]["levels"][0]["level"] == 4


def test_stored_responses_are_not_requested_again(server):
    sampling_options = ["--videos", "videos", "--frames", 2]
    for command in [
        ["predict", "--dataset", "data-set.jsonl", *sampling_options, "-o", "predictions.jsonl"],
        ["judge", *EVALUATION_OPTIONS, *sampling_options, "-o", "judgments.jsonl"],
        ["label", "data-set.jsonl", "-o", "labels.jsonl"],
        ["distill", *sampling_options, "-o", "distilled"],
    ]:
        check_output("medit", *command, *server.get_cli_options())
    assert server.requests == []
    assert len(read_rows("distilled/train.jsonl")) == 3


def test_distilled_data_set_renders():
    assert run_batch(dataset_path="distilled")[0] == (3, 0, 0)


def test_manifest_is_resumed_with_the_same_output_names():
    (stored_record,) = read_rows("edits/manifest.jsonl")
    run_batch(dataset_path="data-set.jsonl", output_directory="edits")
    (new_record,) = read_rows("edits/manifest.jsonl")
    assert (new_record["output"], new_record["frames"]) == (
        stored_record["output"],
        stored_record["frames"],
    )
    assert stored_record.keys() <= new_record.keys()


def test_stored_frame_directory_is_replaced():
    for frame_record in read_rows("frames/frames.jsonl"):
        Path("frames", frame_record["file"]).touch()
    check_output("medit", "sample", "videos/a.mp4", "--frames", 1, "-o", "frames")
    assert [path.name for path in Path("frames").glob("*.jpg")] == ["frame-000000.jpg"]


def test_stored_study_is_aggregated():
    command = [
        "medit",
        "study",
        "--key",
        "study-key.json",
        "--tally",
        "study-answers.json",
        "--json",
    ]
    questions = json.loads(check_output(*command))["questions"]
    assert [
        questions[question_name]["editor"]["value"]
        for question_name in ["first_choice", "final_choice", "cut_order"]
    ] == [1, 0, 4]
