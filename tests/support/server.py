"""Implements a loopback mock of the OpenAI and Gemini APIs that sends scripted responses."""

import base64
import contextlib
import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.jpeg_frames import read_frame_index

DEFAULT_RESPONSE = '{"cuts": [{"start": 5.2, "end": 7.1}, {"start": 1.3, "end": 2.4}]}'
# Maps each OpenAI finish reason to its Gemini equivalent.
GEMINI_FINISH_REASONS = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}


@dataclass
class ChatRequest:
    path: str
    headers: dict
    body: dict
    parts: list
    """The message parts in order: `str` for text and `bytes` for JPEG images."""
    arrival_time: float

    def get_images(self):
        return [part for part in self.parts if isinstance(part, bytes)]

    def get_frame_indices(self):
        return [read_frame_index(image) for image in self.get_images()]

    def get_timestamps(self):
        timestamp_labels = [
            self.parts[part_index - 1]
            for part_index, part in enumerate(self.parts)
            if isinstance(part, bytes)
        ]
        return [
            float(re.fullmatch(r"<(\d+\.\d+) seconds>", label)[1]) for label in timestamp_labels
        ]


class RequestHandler(BaseHTTPRequestHandler):
    """Records a request and sends the next scripted response in the format of its API."""

    disable_nagle_algorithm = True
    has_sent_headers = False
    should_write_single_bytes = False

    def log_message(self, *_):
        pass

    def send_json(self, status_code, body, **headers):
        body_bytes = json.dumps(body).encode()
        self.send_response(status_code)
        for header_name, header_value in {"Content-Length": len(body_bytes), **headers}.items():
            self.send_header(header_name.replace("_", "-"), header_value)
        self.end_headers()
        self.wfile.write(body_bytes)

    def send_api_error(self, status_code, message="Busy", details=(), **headers):
        self.send_json(
            status_code,
            {"error": {"code": status_code, "message": message, "details": details}},
            **headers,
        )

    def write_stream_bytes(self, stream_bytes):
        if not self.has_sent_headers:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
        self.has_sent_headers = True
        for chunk in (
            [bytes([byte]) for byte in stream_bytes]
            if self.should_write_single_bytes
            else [stream_bytes]
        ):
            self.wfile.write(chunk)

    def send_event(self, event):
        self.write_stream_bytes(f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode())

    def send_text(self, text, is_thought=False):
        if self.is_gemini:
            self.send_event(
                {"candidates": [{"content": {"parts": [{"text": text, "thought": is_thought}]}}]}
            )
        else:
            self.send_event(
                {"choices": [{"delta": {"reasoning" if is_thought else "content": text}}]}
            )

    def finish_response(self, text="", finish_reason="stop", tokens_per_frame=150, **extra_fields):
        self.send_text(text)
        image_count = len(self.chat_request.get_images())
        prompt_token_count = tokens_per_frame and 20 + tokens_per_frame * image_count
        if self.is_gemini:
            gemini_finish_reason = GEMINI_FINISH_REASONS[finish_reason]
            token_usage = {"promptTokenCount": prompt_token_count, "candidatesTokenCount": 9}
            self.send_event(
                {
                    "candidates": [{"finishReason": gemini_finish_reason}],
                    "usageMetadata": token_usage,
                }
            )
        else:
            self.send_event(
                {"choices": [{"delta": {}, "finish_reason": finish_reason}], **extra_fields}
            )
            self.send_event(
                {
                    "choices": [],
                    "usage": {"prompt_tokens": prompt_token_count, "completion_tokens": 9},
                }
            )
            self.write_stream_bytes(b"data: [DONE]\n\n")

    def wait_until_disconnected(self):
        self.rfile.read(1)

    def decode_part(self, part):
        if "text" in part:
            return part["text"]
        if "fileData" in part:
            return self.server.uploaded_files[int(part["fileData"]["fileUri"])]
        base64_image = part["inlineData"]["data"] if self.is_gemini else part["image_url"]["url"]
        return base64.b64decode(base64_image.removeprefix("data:image/jpeg;base64,"), validate=True)

    def handle_upload(self, body_bytes):
        if self.headers["X-Goog-Upload-Command"] == "start":
            return self.send_json(
                200, {}, X_Goog_Upload_URL=f"{self.server.upload_base_url}/upload/x?token=1"
            )
        self.server.uploaded_files.append(body_bytes)
        file_name = f"files/{len(self.server.uploaded_files) - 1}"
        return self.send_json(200, {"file": {"name": file_name, "state": "PROCESSING"}})

    def do_GET(self):
        if self.path == "/api/ps":
            return self.send_json(200, {"models": [{"name": "m:latest", "context_length": 4096}]})
        return self.send_json(200, {"state": "ACTIVE", "uri": self.path.split("/")[-1]})

    def do_POST(self):
        body_bytes = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.startswith("/upload/"):
            return self.handle_upload(body_bytes)
        body = json.loads(body_bytes)
        self.is_gemini = "contents" in body
        (message,) = body["contents" if self.is_gemini else "messages"]
        parts = [
            self.decode_part(part) for part in message["parts" if self.is_gemini else "content"]
        ]
        self.chat_request = ChatRequest(
            self.path, dict(self.headers), body, parts, time.monotonic()
        )
        with self.server.lock:
            self.server.requests.append(self.chat_request)
            response = (
                self.server.scripted_responses.pop(0)
                if self.server.scripted_responses
                else self.server.default_response
            )
        with contextlib.suppress(ConnectionError):
            return self.finish_response(response) if isinstance(response, str) else response(self)


class ScriptedServer(ThreadingHTTPServer):
    """Sends each item of `scripted_responses` once, in order, and then `default_response`.

    A response is either the complete response text or a function that takes the RequestHandler.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.base_url = self.upload_base_url = f"http://127.0.0.1:{self.server_port}"
        self.scripted_responses, self.requests, self.uploaded_files = [], [], []
        self.default_response = DEFAULT_RESPONSE
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def get_endpoint(self, provider="openai"):
        return self.base_url + {"openai": "/v1", "gemini": "/v1beta"}[provider]

    def get_cli_options(self, provider="openai"):
        return ["--endpoint", self.get_endpoint(provider), "--model", "m"]
