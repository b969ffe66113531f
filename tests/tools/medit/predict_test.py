"""Tests that `medit predict --dataset` stores each response and sends each request once."""

import json
import subprocess
import threading
from pathlib import Path

from support.datasets import add_video, make_row, read_rows, run_batch, write_rows
from support.programs import check_output, run_command
from support.server import DEFAULT_RESPONSE


def make_predict_command(server, *predict_options):
    io_options = [
        "--dataset",
        "rows.jsonl",
        "--videos",
        "videos",
        "-o",
        "predictions.jsonl",
        "--json",
    ]
    return ["medit", "predict", *io_options, *server.get_cli_options(), *predict_options]


def run_predict(server, *predict_options):
    result = run_command(*make_predict_command(server, *predict_options))
    request_counts = json.loads(result.stdout)
    assert result.returncode == (request_counts["failed"] > 0)
    return request_counts["answered"], request_counts["known"], request_counts["failed"]


def create_dataset(source, video_ids="ab"):
    for video_id in "ab":
        add_video(source, f"{video_id}.mp4")
    write_rows(
        make_row(video_id, f"Message {message_index}", annotator_index)
        for video_id in video_ids
        for message_index in range(3)
        for annotator_index in range(2)
    )


def test_rerun_sends_requests_only_for_recorded_failures(source, server, cache_directory):
    create_dataset(source, "abc")
    server.scripted_responses = [lambda handler: handler.finish_response("[[1, 2], [3", "length")]
    assert run_predict(server, "--jobs", "1") == (5, 0, 4)
    first_row, *_, last_row = read_rows("predictions.jsonl")
    assert (first_row["segments"], first_row["answer"]) == ([], "[[1, 2], [3")
    assert "truncated" in first_row["error"]
    assert "no video has the id" in last_row["error"]
    assert run_batch(dataset_path="predictions.jsonl", expected_status=1)[0] == (5, 0, 4)

    add_video(source, "c.mp4")
    assert run_predict(server) == (4, 5, 0)
    assert len(server.requests) == 10
    assert len(read_rows("predictions.jsonl")) == 9
    assert len(list(cache_directory.iterdir())) == 3


def test_killed_run_preserves_received_responses(source, server):
    create_dataset(source)
    barrier = threading.Barrier(3)
    server.scripted_responses = [DEFAULT_RESPONSE] * 3 + [
        lambda handler: (barrier.wait(), handler.wait_until_disconnected())
    ] * 2
    with subprocess.Popen(make_predict_command(server, "--jobs", "2")) as process:
        barrier.wait(timeout=60)
        process.kill()
    assert len(server.requests) == 5
    assert run_predict(server) == (3, 3, 0)
    assert not list(Path().glob(".*"))


def test_concurrent_runs_send_no_duplicate_request(source, server):
    create_dataset(source)
    processes = [subprocess.Popen(make_predict_command(server)) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(server.requests) == len(read_rows("predictions.jsonl")) == 6


def test_stored_responses_and_unrelated_files_are_not_overwritten(source, server):
    create_dataset(source)
    run_predict(server)
    stored_responses = Path("predictions.jsonl").read_text()
    assert "different settings" in run_command(*make_predict_command(server, "--fps", "2")).stderr
    write_rows([make_row("a", "Another")])
    assert "different settings" in run_command(*make_predict_command(server, "--fps", "2")).stderr
    single_video_options = [
        source,
        "--message",
        "x",
        "-o",
        "predictions.jsonl",
        *server.get_cli_options(),
    ]
    for file_content in [stored_responses, stored_responses.splitlines()[0]]:
        Path("predictions.jsonl").write_text(file_content)
        assert (
            "contains other rows" in run_command("medit", "predict", *single_video_options).stderr
        )
        assert Path("predictions.jsonl").read_text() == file_content
    for file_content in ["My notes\n", Path("rows.jsonl").read_text()]:
        Path("predictions.jsonl").write_text(file_content)
        assert "does not contain responses" in run_command(*make_predict_command(server)).stderr
        assert Path("predictions.jsonl").read_text() == file_content


def test_authentication_failure_stops_run_after_one_request(source, server):
    create_dataset(source)
    server.default_response = lambda handler: handler.send_api_error(401)
    assert run_predict(server, "--jobs", "1") == (0, 0, 6)
    assert len(server.requests) == 1


def test_dry_run_estimate_matches_sent_requests(source, server):
    create_dataset(source)
    Path("prompt.txt").write_text("Cut {duration} s for: {message}\r\n")
    predict_options = ["--prompt-file", "prompt.txt", "--frames", "4", "--video", "a"]
    request_estimate = json.loads(
        check_output(*make_predict_command(server, *predict_options, "--dry-run"))
    )
    assert (request_estimate["requests"], request_estimate["frames"], server.requests) == (
        3,
        12,
        [],
    )
    assert not Path("predictions.jsonl").exists()
    run_predict(server, *predict_options)
    sent_byte_count = sum(int(request.headers["Content-Length"]) for request in server.requests)
    assert 0.9 * sent_byte_count < request_estimate["bytes"] < sent_byte_count
    assert min(request.parts[-1] for request in server.requests) == "Cut 12.0 s for: Message 0"


def test_endpoint_option_is_required(source):
    result = run_command(
        "medit", "predict", source, "--message", "x", "--model", "m", "-o", "edit.json"
    )
    assert (result.returncode, "--endpoint is required" in result.stderr) == (2, True)
