"""Measures the wall time and the peak memory of commands."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.config import CPU_COUNT, OUTPUT_DIRECTORY

Command = list[str]
Validator = Callable[[], None]
"""Raises CommandError if the output of the last command is incorrect."""

DEFAULT_TIMEOUT_SECONDS = 900.0
TIMEOUT_EXIT_STATUS = 124
MAX_RUN_COUNT = 5
REPEAT_THRESHOLD_SECONDS = 1.0


class CommandError(Exception):
    """A command failed, or its output is incorrect."""


class CommandTimeoutError(CommandError):
    """A command was terminated at its timeout."""


@dataclass(frozen=True)
class Measurement:
    wall_seconds: float
    peak_rss_bytes: int | None = None
    """The maximum resident set size, or None if it was not measured."""


def require_count(item_name: str, actual_count: int, expected_count: int) -> None:
    if actual_count != expected_count:
        raise CommandError(f"expected {expected_count} {item_name}, got {actual_count}")


def make_parallel_command(commands: list[Command]) -> Command:
    """Returns a command that runs `commands`, at most CPU_COUNT concurrently."""
    arguments = shlex.join(shlex.join(command) for command in commands)
    return ["sh", "-c", f"printf '%s\\0' {arguments} | xargs -0 -n 1 -P {CPU_COUNT} sh -c"]


def measure_single_run(command: Command, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> Measurement:
    """Runs `command` with an empty output directory and an empty XDG_CACHE_HOME."""
    cache_home = Path("cache").resolve()
    for directory in OUTPUT_DIRECTORY, cache_home:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
    usage_path = Path("usage.txt")
    wrapper_command = ["time", "-o", str(usage_path), "-f", "%M", "timeout", f"{timeout:.3f}"]
    start_time = time.perf_counter()
    process = subprocess.run(
        wrapper_command + command,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=os.environ | {"XDG_CACHE_HOME": str(cache_home)},
    )
    wall_seconds = time.perf_counter() - start_time
    if process.returncode == TIMEOUT_EXIT_STATUS:
        raise CommandTimeoutError(f"exceeded the timeout of {timeout:.2f} s")
    if process.returncode != 0:
        raise CommandError(f"exit status {process.returncode}: {process.stderr.strip()[-400:]}")
    return Measurement(wall_seconds, peak_rss_bytes=int(usage_path.read_text()) * 1024)


def measure_command(
    command: Command,
    validate_output: Validator | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Measurement:
    """Returns the fastest run of `command`.

    Start-up times vary, so it runs up to MAX_RUN_COUNT times, until the total wall time reaches
    REPEAT_THRESHOLD_SECONDS.
    """
    measurements = [measure_single_run(command, timeout)]
    if validate_output:
        validate_output()
    while (
        len(measurements) < MAX_RUN_COUNT
        and sum(run.wall_seconds for run in measurements) < REPEAT_THRESHOLD_SECONDS
    ):
        measurements.append(measure_single_run(command))
    return min(measurements, key=lambda run: run.wall_seconds)


def find_best_peer(
    row_label: str, peers: dict[str, Command], validate_output: Validator | None = None
) -> tuple[str, Measurement]:
    """Returns the name and measurement of the fastest of `peers` that passes `validate_output`.

    The timeout of each command is 0.5 s + 1.2 * the lowest `wall_seconds` measured so far.
    """
    best_peer: tuple[str, Measurement] | None = None
    for name, command in peers.items():
        timeout = 0.5 + 1.2 * best_peer[1].wall_seconds if best_peer else DEFAULT_TIMEOUT_SECONDS
        try:
            measurement = measure_command(command, validate_output, timeout)
        except CommandTimeoutError as error:
            print(f"{row_label}: {name}: {error}", file=sys.stderr)
        except CommandError as error:
            print(f"{row_label}: {name}: FAILED: {error}", file=sys.stderr)
        else:
            print(f"{row_label}: {name}: {measurement.wall_seconds:.3f} s", file=sys.stderr)
            if not best_peer or measurement.wall_seconds < best_peer[1].wall_seconds:
                best_peer = name, measurement
    if not best_peer:
        raise CommandError(f'no peer of {list(peers)} completed the row "{row_label}"')
    return best_peer
