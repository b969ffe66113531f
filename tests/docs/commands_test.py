"""Runs each medit and GStreamer command in the manual verbatim, against a mock model server."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.datasets import add_video, make_row, write_rows
from support.programs import REPOSITORY_ROOT, check_output, run_ffmpeg, write_cuts

COMMAND_PATTERN = re.compile(
    r"^(?:\$ )?((?:\w+=\S+ )?(?:medit|gst-\w+-1\.0|echo) (?:.*\\\n)*.*)", re.MULTILINE
)
CODE_BLOCK_PATTERN = re.compile(r"```(?:sh|console)\n(.*?)```", re.DOTALL)
# This response is valid for message generation, prediction, judging and labelling requests.
MODEL_RESPONSE = {
    "messages": ["One", "Two", "Three"],
    "cuts": [[5, 7], [1, 3]],
    "choice": "A",
    "ambiguity": 1,
    "contextfulness": 1,
}


def extract_commands(page_path):
    return [
        command
        for code_block in CODE_BLOCK_PATTERN.findall(page_path.read_text())
        for command in COMMAND_PATTERN.findall(code_block)
    ]


def create_inputs(source):
    """Creates the input files that the documented commands read."""
    for file_name in ["in.mp4", "in.mov"]:
        run_ffmpeg("-stream_loop", 4, "-i", source, "-c", "copy", file_name)
    check_output(
        "medit",
        "convert",
        write_cuts([[5, 5.5], [1, 1.5]]),
        "--source",
        "in.mov",
        "-o",
        "rough-cut.edl",
    )
    add_video(Path("in.mp4"), "a.mp4")
    reference_rows = [make_row(message=f"Message {message_index}") for message_index in range(2)]
    Path("medit-bench").mkdir()
    shutil.copy(write_rows(reference_rows, "references.jsonl"), "medit-bench")
    write_rows([make_row("another")], "medit-bench.jsonl")
    write_rows([], "rates.jsonl")
    for model_name in ["gpt", "qwen"]:
        write_rows(
            [reference_row | {"model": model_name} for reference_row in reference_rows],
            f"{model_name}.jsonl",
        )


def write_study_responses():
    study_key = json.loads(Path("site.key.json").read_text())
    responses_json = (REPOSITORY_ROOT / "tests/formats/1/study-answers.json").read_text()
    stored_study_key = json.loads((REPOSITORY_ROOT / "tests/formats/1/study-key.json").read_text())
    for side_name in ["model", "editor"]:
        responses_json = responses_json.replace(
            stored_study_key["pairs"][0][side_name], study_key["pairs"][0][side_name]
        )
    Path("answers-1.json").write_text(
        responses_json.replace(stored_study_key["study"], study_key["study"])
    )


@pytest.mark.parametrize(
    "page_path",
    [
        page_path
        for page_path in [REPOSITORY_ROOT / "README.md", *sorted(REPOSITORY_ROOT.glob("docs/*.md"))]
        if extract_commands(page_path)
    ],
    ids=lambda page_path: page_path.name,
)
def test_documented_commands_succeed_in_page_order(page_path, source, server):
    create_inputs(source)
    server.default_response = json.dumps(MODEL_RESPONSE)
    for command in extract_commands(page_path):
        if "--tally" in command:
            write_study_responses()
        command = re.sub(r"http://127.0.0.1:8080/v1|\bURL\b", server.get_endpoint(), command)
        assert "ERROR" not in check_output(
            "bash", "-o", "pipefail", "-c", f"{{ {command}\n}} 2>&1", input=""
        )
