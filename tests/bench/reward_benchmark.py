"""Times the reward on one core: the command, the Python package and a plain Python script."""

import json
import os
import random
import subprocess
import time
from collections.abc import Callable

from bench.config import Config
from bench.peers.scripts import Cuts, compute_reward
from bench.synthetic_cuts import VIDEO_SECONDS, generate_cuts
from bench.tables import print_comparison, print_header, print_versions
from bench.timing import Measurement
from medit_training import rewards

COMPLETION_COUNT = 100_000


def format_json_completion(cuts: Cuts) -> str:
    return json.dumps({"cuts": [{"start": start, "end": end} for start, end in cuts]})


def format_reasoning_completion(cuts: Cuts) -> str:
    reasoning = "The shot at 12.5 seconds sets up the trap, so it should come first. " * 15
    return f"<think>{reasoning}</think><answer>{json.dumps(cuts)}</answer>"


def measure_call(function: Callable[[], object]) -> Measurement:
    start_time = time.perf_counter()
    function()
    return Measurement(time.perf_counter() - start_time)


def compare_rewards(name: str, format_completion: Callable[[Cuts], str], config: Config) -> None:
    """Prints the rows of the command and of the package for one form of completion."""
    count = config.scale_count(COMPLETION_COUNT)
    command_label = f"`reward`, {count:,} completions, {name}"
    package_label = f"Python package, {count:,} completions, {name}"
    if not config.is_selected(command_label) and not config.is_selected(package_label):
        return
    rng = random.Random(config.seed)
    completions = [format_completion(generate_cuts(rng)) for _ in range(count)]
    references = [generate_cuts(rng) for _ in range(count)]
    solutions = [json.dumps(cuts) for cuts in references]
    rows = "\n".join(
        json.dumps({"completion": completion, "segments": cuts, "duration": VIDEO_SECONDS})
        for completion, cuts in zip(completions, references, strict=True)
    ).encode()

    def run_command() -> None:
        subprocess.run(["medit", "reward"], input=rows, stdout=subprocess.DEVNULL, check=True)

    def call_package() -> None:
        rewards(completions, solutions, [VIDEO_SECONDS] * count)

    best_peer = "Script", measure_call(lambda: list(map(compute_reward, completions, solutions)))
    for row_label, function in (command_label, run_command), (package_label, call_package):
        if config.is_selected(row_label):
            print_comparison(row_label, measure_call(function), None, best_peer)


def run_benchmark(config: Config) -> None:
    original_cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(original_cpus)})
    try:
        print_header()
        compare_rewards("JSON only", format_json_completion, config)
        compare_rewards("1 kB of reasoning", format_reasoning_completion, config)
        print_versions("Python")
    finally:
        os.sched_setaffinity(0, original_cpus)
