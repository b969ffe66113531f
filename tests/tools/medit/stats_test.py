"""Tests that `medit stats` computes the data set statistics that the paper reports."""

import json

import pytest

from support.datasets import add_video, make_row, read_rows, write_rows
from support.programs import check_output, run_command


def run_stats(*stats_options):
    return json.loads(check_output("medit", "stats", "rows.jsonl", "--json", *stats_options))


def test_statistics_match_precomputed_values(source):
    add_video(source, "a.mp4")
    write_rows(
        [
            make_row(segments=[[0, 1], [2, 4]]),
            make_row(annotator_index=1, segments=[[1, 7]]),
            make_row(message="Another", segments=[[3, 4], [5, 6], [8, 9]]),
        ]
    )
    statistics = run_stats("--videos", "videos")
    assert [statistics[count_name] for count_name in ("videos", "messages", "edits", "cuts")] == [
        1,
        2,
        3,
        6,
    ]
    assert statistics["cut_length"] == {"min": 1, "mean": 2, "median": 1, "max": 6}
    assert statistics["edit_length"] == {"min": 3, "mean": 4, "median": 3, "max": 6}
    assert statistics["source_length"]["mean"] == pytest.approx(12.012)
    assert statistics["compression_ratio"]["mean"] == pytest.approx(4 / 12.012)
    assert statistics["suspect_rows"] == []
    assert run_stats()["source_length"] is None
    assert "1 video, 2 messages, 3 edits, 6 cuts" in check_output("medit", "stats", "rows.jsonl")


def test_suspect_rows_are_listed(source):
    add_video(source, "a.mp4")
    row_by_expected_problem = {
        "precedes start time": make_row(annotator_index=1, segments=[[4, 3], [1, 2]]),
        "past the end of its video": make_row(annotator_index=2, segments=[[11, 14]]),
        "cuts overlap at source time": make_row(annotator_index=3, segments=[[1, 3], [2, 4]]),
        "no cuts": make_row(annotator_index=4, segments=[]),
        "row 0 has the same video": make_row(annotator_index=1),
        "no video has the id": make_row("b"),
        "is not a time": make_row(annotator_index=5, segments=[["x", 1]]),
    }
    write_rows(row_by_expected_problem.values())
    suspect_rows = run_stats("--videos", "videos")["suspect_rows"]
    assert [suspect_row["row"] for suspect_row in suspect_rows] == list(
        range(len(row_by_expected_problem))
    )
    for expected_problem, suspect_row in zip(row_by_expected_problem, suspect_rows, strict=True):
        assert expected_problem in suspect_row["problem"]


def test_saved_timecode_rates_produce_same_durations_without_videos(source):
    add_video(source, "a.mp4")
    write_rows([make_row(segments=[["00:00:00:00", "00:00:10:59"]])])
    result_without_videos = run_command("medit", "stats", "rows.jsonl")
    assert "0.1% error" in result_without_videos.stderr
    assert "read at 60:" in result_without_videos.stdout
    statistics_with_videos = run_stats("--videos", "videos", "--save-rates", "rates.jsonl")
    assert read_rows("rates.jsonl")[0]["timecode_rate"] == "60000/1001"
    assert (
        run_stats("--rates", "rates.jsonl")["edit_length"] == statistics_with_videos["edit_length"]
    )
    assert statistics_with_videos["edit_length"]["mean"] == pytest.approx(659 * 1001 / 60000)
