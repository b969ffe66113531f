"""A Chat Completions server on the loopback address that responds without delay."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.config import OUTPUT_DIRECTORY

# The log is in the output directory, so that it covers exactly one timed run.
IMAGE_LOG_PATH = OUTPUT_DIRECTORY / "image-counts.log"


class MockModel(ThreadingHTTPServer):
    response_content: object = None
    """The value whose JSON text is the content of every response."""
    last_response_time = 0.0
    """The value of `time.perf_counter()` just before the last response was written."""

    def get_endpoint(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/v1"


class RequestHandler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if image_count := body.count(b";base64,"):
            with IMAGE_LOG_PATH.open("a") as log:
                print(image_count, file=log)
        self.send_response(200)
        self.end_headers()
        delta = {"content": json.dumps(self.server.response_content)}
        event = {"choices": [{"delta": delta, "finish_reason": "stop"}]}
        self.server.last_response_time = time.perf_counter()
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())


def count_received_images() -> int:
    """Returns the number of images in all requests since the output directory was emptied."""
    return sum(map(int, IMAGE_LOG_PATH.read_text().split())) if IMAGE_LOG_PATH.exists() else 0


@contextlib.contextmanager
def start_mock_model() -> Iterator[MockModel]:
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    with MockModel(("127.0.0.1", 0), RequestHandler) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
