"""Tests the request format and the error handling of each provider."""

import json
import os
import re
import shlex
import ssl
import time
from pathlib import Path

import pytest

from support.jpeg_frames import FRAME_RATE
from support.programs import check_output, run_command, run_ffmpeg
from support.server import DEFAULT_RESPONSE, ScriptedServer

EXPECTED_SEGMENTS = json.loads(DEFAULT_RESPONSE)["cuts"]
API_KEY = "sk-secret-0123456789"
parametrize_providers = pytest.mark.parametrize("provider", ["openai", "gemini"])


def run_predict(source, *predict_options):
    result = run_command(
        "medit",
        "predict",
        source,
        "--message",
        'Say "hi"\n{end}',
        "-o",
        "edit.json",
        *predict_options,
    )
    assert Path("edit.json").exists() == (result.returncode == 0), result.stderr
    return json.loads(
        Path("edit.json").read_text()
    ) if result.returncode == 0 else None, result.stderr


def validate_request_body(provider, request_body):
    if provider == "openai":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
        from pydantic import TypeAdapter

        adapter = TypeAdapter(CompletionCreateParamsStreaming)
        validated_body = adapter.validate_python(request_body, strict=False)
        # Pydantic validates iterables lazily, and drops unknown keys, which the comparison detects.
        validated_body["messages"] = [
            {**message, "content": list(message["content"])}
            for message in validated_body["messages"]
        ]
        assert validated_body == request_body
    else:
        from google.genai import types

        assert set(request_body) == {"contents", "generationConfig"}
        types.Content.model_validate(request_body["contents"][0])
        types.GenerationConfig.model_validate(request_body["generationConfig"])


@parametrize_providers
def test_request_conforms_to_official_sdk_types(source, server, provider):
    prediction_row, _ = run_predict(source, *server.get_cli_options(provider))
    (request,) = server.requests
    validate_request_body(provider, request.body)
    expected_paths = ["/v1/chat/completions", "/v1beta/models/m:streamGenerateContent?alt=sse"]
    assert request.path == expected_paths[provider == "gemini"]
    assert request.get_frame_indices() == [
        round(timestamp * FRAME_RATE) for timestamp in request.get_timestamps()
    ]
    assert 'Say "hi"\n{end}' in request.parts[-1]
    assert (prediction_row["segments"], prediction_row["model"], prediction_row["answer"]) == (
        EXPECTED_SEGMENTS,
        "m",
        DEFAULT_RESPONSE,
    )
    assert (prediction_row["prompt"], prediction_row["frames_sent"]) == (request.parts[-1], 13)
    assert prediction_row["usage"] == {"prompt_tokens": 20 + 13 * 150, "completion_tokens": 9}
    assert "2 cuts" in check_output("medit", "render", source, "edit.json", "-n")


@parametrize_providers
def test_response_split_at_every_byte_is_parsed(source, server, provider):
    def send_single_bytes(handler):
        handler.should_write_single_bytes = True
        handler.send_text("[[0, 1]]", is_thought=True)
        for character in '[{"start": 1, "end": 2, "why": "caf\u00e9 \0 \U0001f407"}]':
            handler.send_text(character)
        handler.finish_response()

    server.scripted_responses = [send_single_bytes]
    prediction_row, _ = run_predict(source, *server.get_cli_options(provider))
    assert prediction_row["segments"] == [
        {"start": 1, "end": 2, "rationale": "caf\u00e9 \ufffd \U0001f407"}
    ]


def send_only_keep_alives(handler):
    handler.send_text("[[0, 1],")
    for _ in range(200):
        handler.write_stream_bytes(b": keep-alive\n\n")
        time.sleep(0.05)


TRANSIENT_FAILURES = {
    "HTTP 503: Busy": lambda handler: handler.send_api_error(503),
    "server error in the response stream: Oops": lambda handler: (
        handler.send_text("[[0, 1],"),
        handler.send_event({"error": {"message": "Oops"}}),
    ),
    "ended without a finish reason": lambda handler: handler.send_text("[[0, 1]]"),
    "the connection failed": lambda handler: None,
    "no progress for 0.5 s": send_only_keep_alives,
    "cannot parse": lambda handler: handler.write_stream_bytes(b'data: {"choices": [\n\n'),
}


@parametrize_providers
@pytest.mark.parametrize("expected_error", TRANSIENT_FAILURES)
def test_transient_failure_is_retried_up_to_retry_limit(source, server, provider, expected_error):
    predict_options = [*server.get_cli_options(provider), "--timeout", "0.5"]
    server.scripted_responses = [TRANSIENT_FAILURES[expected_error]] * 2
    prediction_row, stderr = run_predict(source, *predict_options, "--retries", "0")
    assert (prediction_row, expected_error in stderr) == (None, True)
    assert run_predict(source, *predict_options)[0]["segments"] == EXPECTED_SEGMENTS
    assert len(server.requests) == 3


@parametrize_providers
def test_retry_waits_for_delay_requested_by_server(source, server, provider):
    def make_rate_limit_response(delay_seconds):
        if provider == "gemini":
            return lambda handler: handler.send_api_error(
                429, details=[{"retryDelay": f"{delay_seconds}s"}]
            )
        return lambda handler: handler.send_api_error(429, Retry_After=delay_seconds)

    server.scripted_responses = [make_rate_limit_response(3600), make_rate_limit_response(1)]
    assert "retry delay of 3600 s" in run_predict(source, *server.get_cli_options(provider))[1]
    assert run_predict(source, *server.get_cli_options(provider))[0]
    assert server.requests[2].arrival_time - server.requests[1].arrival_time >= 1


def send_infinite_response(handler):
    while True:
        handler.send_text("[1, 2], " * 1000)


def send_quota_error(handler):
    handler.send_api_error(
        429, "insufficient_quota", [{"violations": [{"quotaId": "RequestsPerDay"}]}]
    )


PERMANENT_FAILURES = {
    "truncated": lambda handler: handler.finish_response(DEFAULT_RESPONSE, "length"),
    "refused": lambda handler: handler.finish_response(DEFAULT_RESPONSE, "content_filter"),
    "dropped frames": lambda handler: handler.finish_response(DEFAULT_RESPONSE, tokens_per_frame=8),
    "contains no cut": "Nothing fits.",
    "is a refusal": "I cannot help. The frames from 0.0 to 9.0 seconds are blank.",
    "exceeds the size limit": send_infinite_response,
    "insufficient_quota": send_quota_error,
    "HTTP 400": lambda handler: handler.send_api_error(400),
}


@parametrize_providers
@pytest.mark.parametrize("expected_error", PERMANENT_FAILURES)
def test_permanent_failure_writes_no_prediction_and_is_not_retried(
    source, server, provider, expected_error
):
    server.scripted_responses = [PERMANENT_FAILURES[expected_error]]
    prediction_row, stderr = run_predict(source, *server.get_cli_options(provider))
    assert (prediction_row, len(server.requests), expected_error in stderr) == (None, 1, True)


def test_refusal_with_http_status_200_is_an_error(source, server):
    server.scripted_responses = [
        lambda handler: handler.send_event(
            {"choices": [{"delta": {"refusal": "No."}, "finish_reason": "stop"}]}
        ),
        lambda handler: handler.send_event({"promptFeedback": {"blockReason": "OTHER"}}),
    ]
    assert 'refused the request: "No."' in run_predict(source, *server.get_cli_options())[1]
    assert (
        'refused the request: "OTHER"' in run_predict(source, *server.get_cli_options("gemini"))[1]
    )


def test_frames_exceeding_ollama_context_are_detected(source, server):
    server.default_response = lambda handler: handler.finish_response(
        DEFAULT_RESPONSE, system_fingerprint="fp_ollama"
    )
    assert (
        "Ollama dropped frames"
        in run_predict(source, *server.get_cli_options(), "--frames", "6")[1]
    )
    assert run_predict(source, *server.get_cli_options(), "--frames", "5")[0]


@parametrize_providers
def test_response_without_token_usage_logs_warning(source, server, provider):
    server.default_response = lambda handler: handler.finish_response(
        DEFAULT_RESPONSE, tokens_per_frame=None
    )
    prediction_row, stderr = run_predict(source, *server.get_cli_options(provider))
    assert "dropped frames cannot be detected" in stderr
    assert "dropped frames cannot be detected" in prediction_row["warnings"][0]


def test_frames_exceeding_gemini_request_size_are_uploaded_as_files(server):
    run_ffmpeg(
        *shlex.split(
            "-f lavfi -i testsrc2=s=1280x720:r=1:d=18,noise=alls=99 -preset ultrafast in.mp4"
        )
    )
    predict_options = [
        *server.get_cli_options("gemini"),
        "--width",
        "1280",
        "--jpeg-quality",
        "100",
    ]
    with ScriptedServer() as other_server:
        server.upload_base_url = other_server.base_url
        assert "its origin differs" in run_predict("in.mp4", *predict_options)[1]
        assert other_server.uploaded_files == []
    server.upload_base_url = server.base_url
    server.scripted_responses = [lambda handler: handler.send_api_error(503)]
    assert run_predict("in.mp4", *predict_options)[0]
    request = server.requests[-1]
    validate_request_body("gemini", request.body)
    assert int(request.headers["Content-Length"]) < 20_000_000
    assert request.get_timestamps() == list(range(18))
    assert 0 < len(server.uploaded_files) < 18
    assert request.get_images()[-len(server.uploaded_files) :] == server.uploaded_files


@parametrize_providers
def test_api_key_is_sent_only_to_configured_endpoint(source, server, provider, monkeypatch):
    for variable_name in ["OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"]:
        monkeypatch.setenv(variable_name, API_KEY)
    server.scripted_responses = [lambda handler: handler.send_api_error(401)]
    run_predict(source, *server.get_cli_options(provider))
    assert API_KEY not in str(server.requests[0].headers)

    monkeypatch.setenv("MEDIT_API_KEY", API_KEY)
    with ScriptedServer() as other_server:
        monkeypatch.setenv("http_proxy", other_server.base_url)
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        server.scripted_responses = [
            lambda handler: handler.send_api_error(
                307, Location=other_server.get_endpoint(provider)
            )
        ]
        assert "redirect" in run_predict(source, *server.get_cli_options(provider))[1]
        assert other_server.requests == []
    header_name, value_prefix = (
        ("x-goog-api-key", "") if provider == "gemini" else ("Authorization", "Bearer ")
    )
    assert server.requests[1].headers[header_name] == value_prefix + API_KEY


def test_tls_certificate_is_verified(source, monkeypatch):
    subject_options = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    check_output(
        *shlex.split("openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"),
        *subject_options.split(),
    )
    ssl_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ssl_context.load_cert_chain("cert.pem", "key.pem")
    server = ScriptedServer()
    server.socket = ssl_context.wrap_socket(server.socket, server_side=True)
    server.base_url = server.base_url.replace("http", "https")
    with server:
        assert "certificate" in run_predict(source, *server.get_cli_options())[1]
        assert server.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", os.path.abspath("cert.pem"))
        assert run_predict(source, *server.get_cli_options())[0]


def test_llama_server_receives_frames_and_follows_response_schema(source, llama_endpoint):
    predict_options = ["--endpoint", llama_endpoint, "--model", "tiny", "--max-tokens", "3500"]
    single_cut_schema = {"json_schema": {"schema": {"properties": {"cuts": {"maxItems": 1}}}}}
    predict_options += ["--extra", json.dumps({"response_format": single_cut_schema})]
    prediction_rows = [
        run_predict(source, *predict_options, "--frames", frame_count)[0] for frame_count in (2, 8)
    ]
    assert all(
        json.loads(prediction_row["answer"])["cuts"] and prediction_row["segments"]
        for prediction_row in prediction_rows
    )
    two_frame_token_count, eight_frame_token_count = (
        prediction_row["usage"]["prompt_tokens"] for prediction_row in prediction_rows
    )
    assert eight_frame_token_count - two_frame_token_count > 6 * len("<0.0 seconds>")


def test_llama_server_context_overflow_fails_or_retries_with_fewer_frames(
    media_factory, llama_endpoint
):
    long_source = media_factory.make_video(
        "long.mkv", "-vf setpts=PTS*30 -fps_mode passthrough -an"
    )
    predict_options = ["--endpoint", llama_endpoint, "--model", "tiny", "--max-tokens", "3"]
    assert (
        "exceeds the available context size"
        in run_predict(long_source, *predict_options, "--fps", "1")[1]
    )
    stderr = run_predict(long_source, *predict_options)[1]
    assert re.search(r"retrying with \d+ frames\n.*was truncated", stderr), stderr
