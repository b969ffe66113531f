"""Tests that GST_DEBUG='medit*:5' logs plans, fallbacks, cache hits and retries."""

import os
import re

from support.programs import run_command, write_cuts

API_KEY = "sk-secret-0123456789"


def collect_log(*arguments):
    """Runs medit, and returns the text of each debug category's messages."""
    environment_variables = {
        "GST_DEBUG": "medit*:5",
        "GST_DEBUG_NO_COLOR": "1",
        "MEDIT_API_KEY": API_KEY,
    }
    result = run_command("medit", *arguments, env=os.environ | environment_variables)
    assert result.returncode == 0, result.stderr
    assert API_KEY not in result.stderr
    log_by_category = {}
    for category, message in re.findall(r" (medit-\w+) \S+ (.*)", result.stderr):
        log_by_category[category] = f"{log_by_category.get(category, '')}{message}\n"
    return log_by_category


def test_render_logs_splice_plan(source):
    log_by_category = collect_log("render", source, write_cuts([[1.5, 8]]), "-o", "out.mp4")
    assert {
        "medit-timeline",
        "medit-splice",
        "medit-audio",
        "medit-render",
    } <= log_by_category.keys()
    assert "copy" in log_by_category["medit-plan"]
    assert "encode" in log_by_category["medit-plan"]


def test_render_logs_reencode_reason(source):
    log_by_category = collect_log("render", source, write_cuts([[1.5, 2]]), "-o", "out.webm")
    assert "H.264" in log_by_category["medit-splice"]
    assert "VP9" in log_by_category["medit-splice"]


def test_sampler_logs_cache_misses_and_hits(source):
    arguments = ["sample", source, "--frames", 2, "-o", "frames"]
    assert "cache miss" in collect_log(*arguments)["medit-sampling"]
    assert "cache hit" in collect_log(*arguments)["medit-sampling"]


def test_prediction_logs_retries_without_the_api_key(source, server):
    server.scripted_responses = [
        lambda handler: handler.send_api_error(503, f"Busy {API_KEY}", Retry_After=0)
    ]
    predict_options = ["--message", "x", "-o", "out.json", *server.get_cli_options()]
    assert "Busy" in collect_log("predict", source, *predict_options)["medit-mllm"]
