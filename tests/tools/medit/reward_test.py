"""Tests that `medit reward` matches `medit score` and writes one output line per input row."""

import json
import random
import subprocess

import pytest

from support.datasets import make_row, write_rows
from support.programs import check_output, run_command

EXACT_MATCH_ROW = {"completion": "[[4, 9]]", "segments": [[4, 9]]}


def run_reward(stdin_text, *reward_options):
    result = run_command("medit", "reward", *reward_options, input=stdin_text)
    return [json.loads(line) for line in result.stdout.splitlines()], result


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7])
def test_reward_equals_score_metrics_for_valid_completions(threshold):
    rng = random.Random(threshold)

    def generate_cuts():
        start_ticks = rng.sample(range(0, 300, 5), rng.randint(1, 12))
        return [
            [start_tick / 10, (start_tick + rng.randint(1, 40)) / 10] for start_tick in start_ticks
        ]

    reference_cuts = [[start_time, start_time + 2.5] for start_time in range(0, 30, 4)]
    predicted_cut_lists = [generate_cuts() for _ in range(60)]
    write_rows([make_row(segments=reference_cuts)])
    write_rows(
        (
            make_row(segments=cuts, model=f"m{model_index}")
            for model_index, cuts in enumerate(predicted_cut_lists)
        ),
        "predictions.jsonl",
    )
    scores = json.loads(
        check_output(
            "medit",
            "score",
            "--references",
            "rows.jsonl",
            "--predictions",
            "predictions.jsonl",
            "--json",
        )
    )
    metrics_by_model = {
        model_scores["model"]: model_scores["metrics"] for model_scores in scores["models"]
    }
    input_lines = [
        json.dumps({"completion": json.dumps(cuts), "segments": reference_cuts})
        for cuts in predicted_cut_lists
    ]
    reward_records, _ = run_reward("\n".join(input_lines), "--threshold", threshold)
    assert [
        (reward_record["coverage"], reward_record["cut_f1"]) for reward_record in reward_records
    ] == [
        (
            metrics_by_model[f"m{model_index}"]["mIoU"],
            metrics_by_model[f"m{model_index}"][f"F1@{threshold}"],
        )
        for model_index in range(60)
    ]
    assert any(reward_record["cut_f1"] for reward_record in reward_records)


def test_alternative_row_formats_produce_same_reward():
    rows = [
        EXACT_MATCH_ROW | {"completion": "\0\ud83d <answer>0:04 - 0:09</answer>"},
        EXACT_MATCH_ROW | {"duration": "1:00", "model": "m"},
        EXACT_MATCH_ROW | {"duration": float("nan")},
        EXACT_MATCH_ROW | {"segments": "[[4, 9]]"},
        EXACT_MATCH_ROW | {"segments": [["00:00:04:00", "00:00:09:00"]]},
        {"Completion": "[[4, 9]]", "SEGMENTS": [{"start": "0:04", "end": 9}]},
    ]
    reward_records, result = run_reward("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    assert (reward_records, result.returncode) == (
        [{"coverage": 1, "cut_f1": 1, "reward": 1}] * 6,
        0,
    )


def test_invalid_row_produces_error_at_same_output_index():
    rows = [
        '{"completion": ',
        json.dumps({"segments": []}),
        json.dumps(EXACT_MATCH_ROW | {"segments": [[2, 1]]}),
        json.dumps(EXACT_MATCH_ROW),
    ]
    reward_records, result = run_reward("\n".join(rows))
    assert [reward_record.get("reward") for reward_record in reward_records] == [
        None,
        None,
        None,
        1,
    ]
    assert result.returncode == 1
    assert 'stdin: line 2: "completion" is missing' in result.stderr
    assert "stdin: line 3: cut 1: end time" in result.stderr


def test_reward_is_flushed_after_each_input_row():
    pipe_options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["timeout", "60", "medit", "reward"], **pipe_options) as process:
        for _ in range(2):
            print(json.dumps(EXACT_MATCH_ROW), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["reward"] == 1
