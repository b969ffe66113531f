"""Times the latency from a known cut to its first decoded frame, with the source already open."""

import random
import statistics
import subprocess
import time
from typing import Any

from bench.config import Config
from bench.mock_model import MockModel, start_mock_model
from bench.peers.samplers import decode_frames, open_container
from bench.source import Source, probe_source
from bench.tables import format_count, print_comparison, print_header, print_versions
from bench.timing import CommandError, Measurement

CUT_COUNT = 40
CUT_SECONDS = 5
READ_BYTES = 4096


def measure_element_latency(model: MockModel, source: Source, start: float) -> float:
    """Returns the seconds from the model's response to the first frame at meditlivesrc's sink."""
    model.response_content = [[start, start + CUT_SECONDS], [1, 9]]
    description = (
        f"endpoint={model.get_endpoint()} model=m message=m frames=8 name=e"
        " e.video ! videoconvert ! fdsink sync=true e.audio ! fakesink sync=true"
    )
    command = ["gst-launch-1.0", "-q", "meditlivesrc", f"location={source.path}"]
    with subprocess.Popen(command + description.split(), stdout=subprocess.PIPE) as process:
        if not process.stdout or len(process.stdout.read(READ_BYTES)) < READ_BYTES:
            raise CommandError(f"meditlivesrc output no frame for the cut at {start:.3f} s")
        frame_time = time.perf_counter()
        process.kill()
    return frame_time - model.last_response_time


def measure_pyav_latency(container: Any, start: float) -> float:
    """Returns the seconds that the open `container` takes to seek to `start` and decode a frame."""
    start_time = time.perf_counter()
    next(decode_frames(container, [start]))
    return time.perf_counter() - start_time


def run_benchmark(config: Config) -> None:
    source = probe_source(config.get_source_path())
    cut_count = config.scale_count(CUT_COUNT)
    row_label = f"`meditlivesrc`, first frame, median of {format_count(cut_count, 'cut')}"
    print_header()
    if config.is_selected(row_label):
        rng = random.Random(config.seed)
        element_latencies, pyav_latencies = [], []
        with start_mock_model() as model, open_container(str(source.path)) as container:
            for _ in range(cut_count):
                random_time = rng.uniform(0, source.get_duration() - CUT_SECONDS)
                start = source.timestamps[source.find_frame_index(random_time)]
                element_latencies.append(measure_element_latency(model, source, start))
                pyav_latencies.append(measure_pyav_latency(container, start))
        element = Measurement(statistics.median(element_latencies))
        best_peer = "PyAV", Measurement(statistics.median(pyav_latencies))
        print_comparison(row_label, None, element, best_peer)
    print_versions("PyAV")
