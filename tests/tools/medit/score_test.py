"""Compares `medit score` with a brute-force implementation, SciPy and the manual's example."""

import csv
import io
import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from support.datasets import make_row, write_rows
from support.programs import check_output, run_command

THRESHOLDS = ["0.3", "0.5", "0.7"]
INJECTION_PAYLOAD = '=1+1 | <b>$x_1$ \\input{y} & "z" [a](b)'


def run_score(*score_options, prediction_paths=("predictions.jsonl",)):
    return check_output(
        "medit",
        "score",
        "--references",
        "rows.jsonl",
        "--predictions",
        *prediction_paths,
        *score_options,
    )


def run_score_json(*score_options, **keyword_arguments):
    return json.loads(run_score("--json", *score_options, **keyword_arguments))


def make_prediction(video_id, message, segments, model="m", **extra_columns):
    return {
        "video_id": video_id,
        "message": message,
        "model": model,
        "segments": segments,
        **extra_columns,
    }


def get_covered_ticks(cuts):
    return {tick for start_tick, end_tick in cuts for tick in range(start_tick, end_tick)}


def compute_iou(first_cuts, second_cuts):
    return Fraction(
        len(get_covered_ticks(first_cuts) & get_covered_ticks(second_cuts)),
        len(get_covered_ticks(first_cuts) | get_covered_ticks(second_cuts)),
    )


def compute_metrics_by_brute_force(predicted_cuts, reference_cuts):
    metrics = {"mIoU": compute_iou(predicted_cuts, reference_cuts)}
    for threshold in THRESHOLDS:
        metrics[f"R@{threshold}"] = metrics["mIoU"] >= Fraction(threshold)
        unmatched_predictions = list(predicted_cuts)
        unmatched_references = list(reference_cuts)
        match_count = 0
        while pairs := [
            pair
            for pair in itertools.product(unmatched_predictions, unmatched_references)
            if compute_iou([pair[0]], [pair[1]]) >= Fraction(threshold)
        ]:
            best_pair = max(pairs, key=lambda pair: compute_iou([pair[0]], [pair[1]]))
            unmatched_predictions.remove(best_pair[0])
            unmatched_references.remove(best_pair[1])
            match_count += 1
        metrics[f"F1@{threshold}"] = Fraction(
            2 * match_count, len(predicted_cuts) + len(reference_cuts)
        )
    return metrics


def average_metrics(metric_sets):
    return {
        metric_name: sum(Fraction(metrics[metric_name]) for metrics in metric_sets)
        / len(metric_sets)
        for metric_name in metric_sets[0]
    }


def create_random_evaluation_set(seed, video_count=20):
    """Writes random references and predictions, and returns the cases and their labels.

    Times are integer tenths of a second in a small range, so that ties and duplicates are common.
    """
    rng = random.Random(seed)

    def generate_cuts(min_cut_count, min_duration_ticks):
        start_ticks = [rng.randrange(12) for _ in range(rng.randint(min_cut_count, 4))]
        return [
            (start_tick, max(start_tick + rng.randint(min_duration_ticks, 10), 0))
            for start_tick in start_ticks
        ]

    def to_seconds(cuts):
        return [[start_tick / 10, end_tick / 10] for start_tick, end_tick in cuts]

    cases = {
        (f"v{video_index:02}", f"m{message_index}"): (
            [generate_cuts(1, 1) for _ in range(rng.randint(2, 3))],
            generate_cuts(0, -1),
            generate_cuts(1, 1),
        )
        for video_index in range(video_count)
        for message_index in range(3)
    }
    labels_by_case = {
        case_key: {"ambiguity": rng.randint(1, 5), "contextfulness": rng.randint(1, 2)}
        for case_key in cases
    }
    write_rows(
        make_row(*case_key, annotator_index, to_seconds(cuts), **labels_by_case[case_key])
        for case_key, (references, _, _) in cases.items()
        for annotator_index, cuts in enumerate(references)
    )
    prediction_rows = [
        make_prediction(*case_key, to_seconds(case_edits[edit_index]), model_name)
        for case_key, case_edits in cases.items()
        for edit_index, model_name in ((1, "m"), (2, "n"))
    ]
    write_rows(prediction_rows, "predictions.jsonl")
    return cases, labels_by_case


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_brute_force_computation(seed):
    cases, _ = create_random_evaluation_set(seed)
    scores = run_score_json("--per-case")
    expected_per_case = [
        average_metrics(
            [compute_metrics_by_brute_force(prediction, reference) for reference in references]
        )
        for references, prediction, _ in cases.values()
    ]
    assert any(
        compute_iou(prediction, reference) == Fraction(1, 2)
        for references, prediction, _ in cases.values()
        for reference in references
    )
    expected_human_per_case = [
        average_metrics(
            [
                compute_metrics_by_brute_force(*pair)
                for pair in itertools.permutations(references, 2)
            ]
        )
        for references, *_ in cases.values()
    ]
    model_scores = scores["models"][0]
    for actual_scores, expected_metrics in zip(
        [*model_scores["per_case"], model_scores, scores["human"]],
        [
            *expected_per_case,
            average_metrics(expected_per_case),
            average_metrics(expected_human_per_case),
        ],
        strict=True,
    ):
        assert {
            metric_name: actual_scores["metrics"][metric_name] for metric_name in expected_metrics
        } == pytest.approx(
            {
                metric_name: float(metric_value)
                for metric_name, metric_value in expected_metrics.items()
            },
            abs=1e-12,
        )

    def compute_mean_f1(pairs):
        return np.mean([float(2 * compute_iou(*pair) / (1 + compute_iou(*pair))) for pair in pairs])

    cross_annotator_f1 = [
        compute_mean_f1(itertools.combinations(references, 2)) for references, *_ in cases.values()
    ]
    cross_message_f1 = [
        compute_mean_f1(itertools.product(cases[first_case_key][0], cases[second_case_key][0]))
        for first_case_key, second_case_key in itertools.combinations(cases, 2)
        if first_case_key[0] == second_case_key[0]
    ]
    assert (scores["cross_annotator_f1"], scores["cross_message_f1"]) == pytest.approx(
        (np.mean(cross_annotator_f1), np.mean(cross_message_f1))
    )


def test_statistics_match_scipy():
    _, labels_by_case = create_random_evaluation_set(9, video_count=40)
    scores = run_score_json(
        "--per-case", "--compare", "m", "--against", "n", "--resamples", "50000"
    )
    first_model_ious, second_model_ious = (
        np.array([case_scores["metrics"]["mIoU"] for case_scores in model_scores["per_case"]])
        for model_scores in scores["models"]
    )
    for actual_statistics, iou_values in [
        (scores["models"][0], first_model_ious),
        (scores["comparison"], first_model_ious - second_model_ious),
    ]:
        video_means = iou_values.reshape(-1, 3).mean(axis=1)
        bootstrap_result = stats.bootstrap(
            [video_means], np.mean, method="percentile", n_resamples=50_000, random_state=1
        )
        assert actual_statistics["intervals"]["mIoU"] == pytest.approx(
            tuple(bootstrap_result.confidence_interval), abs=0.0015
        )
    distribution = bootstrap_result.bootstrap_distribution
    assert scores["comparison"]["p"]["mIoU"] == pytest.approx(
        2 * min(np.mean(distribution <= 0), np.mean(distribution >= 0)), abs=0.01
    )

    assert scores["models"][0]["difficulty"].keys() == {"ambiguity", "contextfulness"}
    for label_name, actual_statistics in scores["models"][0]["difficulty"].items():
        levels = np.array([case_labels[label_name] for case_labels in labels_by_case.values()])
        assert (actual_statistics["r"], actual_statistics["p"]) == pytest.approx(
            tuple(stats.pearsonr(levels, first_model_ious)), rel=1e-9
        )
        assert scores["difficulty"][label_name]["p"] == pytest.approx(
            stats.pearsonr(levels, first_model_ious + second_model_ious)[1]
        )
        assert [level_stats["level"] for level_stats in actual_statistics["levels"]] == sorted(
            set(levels)
        )
        for level_stats in actual_statistics["levels"]:
            iou_values = first_model_ious[levels == level_stats["level"]]
            assert (level_stats["mIoU"], level_stats["standard_error"]) == pytest.approx(
                (iou_values.mean(), stats.sem(iou_values))
            )


def test_metrics_match_documented_example():
    write_rows(
        [make_row(segments=[[0, 10], [20, 30]]), make_row(annotator_index=1, segments=[[20, 40]])]
    )
    write_rows(
        [make_prediction("a", "A message", [[20, 30], [5, 10], [50, 45]])], "predictions.jsonl"
    )
    expected_metrics = [
        1,
        0.5,
        0.5,
        (0.8 + 0.5) / 2,
        (0.8 + 0.5) / 2,
        (0.4 + 0) / 2,
        (0.75 + 0.4) / 2,
        0,
    ]
    assert list(run_score_json()["metrics"].values()) == pytest.approx(expected_metrics)


def test_missing_failed_duplicate_and_unmatched_predictions_are_counted():
    write_rows(make_row(message=message, segments=[[0, 1]]) for message in "abcd")
    prediction_rows = [
        make_prediction("a", message, cuts)
        for message, cuts in [("a", [[0, 1]]), ("a", [[5, 6]]), ("x", [[0, 1]])]
    ]
    prediction_rows += [
        make_prediction("a", "b", [[0, 1]], error="Truncated"),
        make_prediction("a", "c", [[0, 1], ["?", 1], [-1, 1]]),
    ]
    write_rows(prediction_rows, "predictions.jsonl")
    scores = run_score_json()
    assert [
        scores[count_name] for count_name in ("missing", "failed", "duplicates", "unmatched")
    ] == [1, 1, 1, 1]
    assert (scores["metrics"]["mIoU"], scores["metrics"]["F1@0.5"]) == (2 / 4, 1.5 / 4)
    assert len(scores["warnings"]) == 3


def test_invalid_reference_row_fails_run():
    write_rows([make_row(), make_row(annotator_index=1, segments=[["?", 1]])])
    result = run_command("medit", "score", "--references", "rows.jsonl")
    assert (result.returncode, "rows.jsonl: line 2" in result.stderr, "Human" in result.stdout) == (
        1,
        True,
        True,
    )


def test_random_baseline_is_seeded_and_near_chance_level():
    write_rows(
        make_row(f"v{video_index}", segments=[[0, 5], [495, 500], [995, 1000]])
        for video_index in range(200)
    )
    write_rows([make_row()], "predictions.jsonl")
    first_iou, same_seed_iou, other_seed_iou = (
        run_score_json("--seed", seed)["random"]["metrics"]["mIoU"] for seed in (1, 1, 2)
    )
    assert first_iou == same_seed_iou != other_seed_iou
    assert 0.004 < first_iou < 0.012


def test_text_is_escaped_in_every_table_format():
    write_rows([make_row(message=INJECTION_PAYLOAD + "\nx")])
    write_rows(
        [make_prediction("a", INJECTION_PAYLOAD + "\nx", [[5.2, 7.1]], INJECTION_PAYLOAD)],
        "predictions.jsonl",
    )
    (csv_row,) = csv.DictReader(io.StringIO(run_score("--format", "csv", "--per-case")))
    assert (csv_row["Model"], float(csv_row["mIoU"])) == ("'" + INJECTION_PAYLOAD, 19 / 30)
    assert r'| =1+1 \| &lt;b\>\$x\_1\$ \\input{y} &amp; "z" \[a\](b) | 1.000 |' in run_score(
        "--format", "markdown"
    )
    latex_text = run_score("--format", "latex", "--per-case")
    assert r"\$x\_1\$ \symbol{92}input\{y\} \&" in latex_text
    assert INJECTION_PAYLOAD + " x" in run_score("--per-case")


def test_model_name_defaults_to_predictions_file_name():
    write_rows([make_row()])
    Path("v2.5").mkdir()
    write_rows([make_row(segments=[[5.2, 7.1], ["x", 1], [1.3, 2.4]])], "v2.5/a.json")
    Path("rows.json").write_text(json.dumps([make_row()]))
    scores = run_score_json(prediction_paths=["rows.jsonl", "rows.json", "v2.5"])
    assert {
        model_scores["model"]: model_scores["metrics"]["mIoU"] for model_scores in scores["models"]
    } == {
        "rows": 1,
        "rows.json": 1,
        "v2.5": 1,
    }


def test_table_preserves_utf8_bytes_that_are_c1_control_codes():
    write_rows([make_row()])
    write_rows([make_row(model="通义\t入")], "predictions.jsonl")
    assert "通义 入" in run_score()
