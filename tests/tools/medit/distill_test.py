"""Tests that `medit distill` accepts only the teacher's valid edits and sends each request once."""

import json
import subprocess
import threading
from pathlib import Path

from support.datasets import CUTS, add_video, make_row, read_rows, run_batch, write_rows
from support.programs import check_output, run_command

MESSAGES_BY_VIDEO_ID = {
    "a": ["Accepted", "Entire video", "Reversed"],
    "b": ["Accepted", "Out of range", "Clamped end"],
    "c": ["Accepted", "Repeated cut", "Too short"],
}
CUTS_BY_MESSAGE = {
    "Accepted": CUTS,
    "Clamped end": [[1, 2], [9, 11.5]],
    "Entire video": [[0, 5], [5.5, 12]],
    "Reversed": [[1, 2], [6, 4]],
    "Out of range": [[1, 2], [20, 22]],
    "Repeated cut": [[1, 2], [5, 6], [1, 2]],
    "Too short": [[1, 2], [5, 5.01]],
}


def send_teacher_response(handler):
    prompt = handler.chat_request.parts[-1]
    if "three editing messages" in prompt:
        # The videos differ only in duration, so the image count identifies the video.
        response = {
            "messages": MESSAGES_BY_VIDEO_ID["cba"[len(handler.chat_request.get_images()) - 10]]
        }
    else:
        response = next(
            cuts for message, cuts in CUTS_BY_MESSAGE.items() if f"\n{message}\n" in prompt
        )
    handler.finish_response(json.dumps(response))


def set_up_videos_and_teacher(media_factory, server):
    add_video(media_factory.make_video("12-seconds.mp4", "-t 11.9"), "a.mp4")
    add_video(media_factory.make_video("11-seconds.mp4", "-t 10.9"), "Title [b].mp4")
    add_video(media_factory.make_video("10-seconds.mp4", "-t 9.9"), "nested/c.mp4")
    server.default_response = send_teacher_response


def make_distill_command(server, *distill_options):
    return [
        "medit",
        "distill",
        "videos",
        "-o",
        "dataset",
        "--json",
        *server.get_cli_options(),
        *distill_options,
    ]


def run_distill(server, *distill_options):
    return json.loads(check_output(*make_distill_command(server, *distill_options)))


def read_accepted_rows():
    return read_rows("dataset/train.jsonl") + read_rows("dataset/validation.jsonl")


def test_killed_run_resumes_and_accepts_exactly_the_valid_edits(media_factory, server):
    set_up_videos_and_teacher(media_factory, server)
    for response_count in [2, 5]:
        request_event = threading.Event()

        def block_response_until_disconnected(handler, event=request_event):
            event.set()
            handler.wait_until_disconnected()

        server.scripted_responses = [send_teacher_response] * response_count + [
            block_response_until_disconnected
        ]
        with subprocess.Popen(make_distill_command(server, "--jobs", "1")) as process:
            assert request_event.wait(timeout=60)
            process.kill()
    request_counts = run_distill(server)
    assert (request_counts["known"], request_counts["answered"], len(server.requests)) == (7, 5, 14)

    assert sorted((row["video_id"], row["message"]) for row in read_accepted_rows()) == [
        ("a", "Accepted"),
        ("b", "Accepted"),
        ("b", "Clamped end"),
        ("c", "Accepted"),
    ]
    assert all(row["model_labelled"] and row["teacher"] == "m" for row in read_accepted_rows())
    assert all(
        cut["end"] <= row["duration"] for row in read_accepted_rows() for cut in row["segments"]
    )
    train_video_ids, validation_video_ids = (
        {row["video_id"] for row in read_rows(f"dataset/{split}.jsonl")}
        for split in ["train", "validation"]
    )
    assert (
        len(train_video_ids),
        len(validation_video_ids),
        train_video_ids & validation_video_ids,
    ) == (2, 1, set())
    rejection_reasons = {
        row["message"]: row["reasons"][0] for row in read_rows("dataset/distill-rejected.jsonl")
    }
    expected_reasons = {
        "Entire video": "too long",
        "Reversed": "precedes start time",
        "Out of range": "past the end",
        "Repeated cut": "repeat",
        "Too short": "shorter",
    }
    assert rejection_reasons.keys() == expected_reasons.keys()
    assert all(
        expected_reason in rejection_reasons[message]
        for message, expected_reason in expected_reasons.items()
    )

    assert run_batch(dataset_path="dataset")[0] == (4, 0, 0)
    check_output("medit", "export", "dataset", "--videos", "videos", "-o", "export")
    assert (
        len(read_rows("export/verl-train.jsonl") + read_rows("export/verl-validation.jsonl")) == 4
    )
    scores_json = check_output(
        "medit",
        "score",
        "--references",
        "dataset",
        "--predictions",
        "dataset/distill-edits.jsonl",
        "--json",
    )
    assert json.loads(scores_json)["metrics"]["F1@0.7"] == 1


def test_changing_filters_and_exclusions_sends_no_new_request(media_factory, server):
    set_up_videos_and_teacher(media_factory, server)
    assert run_distill(server, "--dry-run")["requests"] == 12
    assert not Path("dataset").exists()
    run_distill(server)
    write_rows([make_row("B.mkv"), make_row("unknown")])
    run_distill(server, "--exclude", "rows.jsonl", "--max-length", "12", "--validation", "0")
    assert [row["message"] for row in read_rows("dataset/train.jsonl")] == [
        "Accepted",
        "Entire video",
        "Accepted",
    ]
    assert len(server.requests) == 12

    Path("rows.jsonl").write_text(json.dumps(make_row("a")) + '\n{"video_id": "b",\n')
    assert (
        "rows.jsonl: line 2"
        in run_command(*make_distill_command(server, "--exclude", "rows.jsonl")).stderr
    )


def test_exclusion_row_without_video_id_is_rejected(media_factory, server):
    set_up_videos_and_teacher(media_factory, server)
    Path("ids.json").write_text('{"youtube_id": "a", "segments": [[1, 2]]}')
    assert (
        '"video_id" is missing'
        in run_command(*make_distill_command(server, "--exclude", "ids.json")).stderr
    )
    assert server.requests == []


def test_response_with_too_few_messages_is_retried_on_next_run(media_factory, server):
    set_up_videos_and_teacher(media_factory, server)
    server.scripted_responses = ['{"messages": ["Same", "same.", "Other"]}']
    result = run_command(*make_distill_command(server))
    assert (result.returncode, "2 distinct messages, expected 3" in result.stderr) == (1, True)
    assert run_distill(server)["answered"] == 4


def test_unrelated_dataset_is_not_overwritten(media_factory, server):
    set_up_videos_and_teacher(media_factory, server)
    Path("dataset").mkdir()
    write_rows([make_row()], "dataset/train.jsonl")
    assert "not edits by teacher" in run_command(*make_distill_command(server)).stderr
    assert (read_rows("dataset/train.jsonl"), server.requests) == ([make_row()], [])


def test_distill_uses_llama_server_as_teacher(source, llama_endpoint):
    add_video(source, "a.mp4")
    # Suppresses non-ASCII byte tokens: random sequences of them are invalid UTF-8, which the
    # server rejects.
    extra_fields = json.dumps(
        {"seed": 1, "logit_bias": [[3 + byte, False] for byte in range(127, 256)]}
    )
    model_options = [
        "--endpoint",
        llama_endpoint,
        "--model",
        "m",
        "--extra",
        extra_fields,
        "--frames",
        "2",
    ]
    run_command("medit", "distill", "videos", "-o", "dataset", *model_options)
    (messages_row,) = read_rows("dataset/distill-messages.jsonl")
    assert len(messages_row["messages"]) == 3
    edit_rows = read_rows("dataset/distill-edits.jsonl")
    assert edit_rows
    assert all(row["usage"]["prompt_tokens"] > 0 for row in edit_rows)
    assert len(read_accepted_rows() + read_rows("dataset/distill-rejected.jsonl")) == 3
