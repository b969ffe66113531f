"""Prints results and versions as Markdown, in the form that docs/performance.md uses."""

import math
import platform
import subprocess
from importlib import metadata

from bench.config import SMARTCUT_PYTHON
from bench.timing import Command, Measurement, Validator, find_best_peer, measure_command

COMPARISON_COLUMNS = ["Work", "medit, s", "Element, s", "Peak MB", "Best peer", "Peer, s", "Ratio"]
PYPI_NAMES = {"PyAV": "av"}


def format_significant(value: float, digit_count: int = 3) -> str:
    """Formats `value`, which is positive, with `digit_count` significant digits and no exponent."""
    rounded_value = float(f"{value:.{digit_count}g}")
    decimal_count = max(0, digit_count - 1 - math.floor(math.log10(rounded_value)))
    return f"{rounded_value:.{decimal_count}f}"


def format_megabytes(byte_count: int) -> str:
    return f"{byte_count / 1e6:.0f}"


def format_count(count: int, item_name: str) -> str:
    return f"{count:,} {item_name}{'' if count == 1 else 's'}"


def print_row(cells: list[str]) -> None:
    print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)


def print_header(columns: list[str] = COMPARISON_COLUMNS) -> None:
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_comparison(
    row_label: str,
    command: Measurement | None,
    element: Measurement | None,
    best_peer: tuple[str, Measurement],
) -> None:
    """Prints a row. Its peak memory and its ratio are those of `command`, or else of `element`."""
    baseline = command or element
    if baseline is None:
        raise ValueError(f'command and element are both None in the row "{row_label}"')
    peer_name, peer = best_peer
    print_row(
        [
            row_label,
            *(format_significant(run.wall_seconds) if run else "" for run in (command, element)),
            format_megabytes(baseline.peak_rss_bytes) if baseline.peak_rss_bytes else "",
            peer_name,
            format_significant(peer.wall_seconds),
            format_significant(peer.wall_seconds / baseline.wall_seconds, 2),
        ]
    )


def compare_commands(
    row_label: str,
    peers: dict[str, Command],
    command: Command | None = None,
    element: Command | None = None,
    validate_output: Validator | None = None,
) -> None:
    """Times medit's `command`, the pipeline `element` and `peers`, and prints their row."""
    print_comparison(
        row_label,
        measure_command(command, validate_output) if command else None,
        measure_command(element, validate_output) if element else None,
        find_best_peer(row_label, peers, validate_output),
    )


def get_version(name: str) -> str:
    """Returns the installed version of the program or PyPI package `name`."""
    match name:
        case "medit":
            return subprocess.check_output(["medit", "--version"], text=True).split()[1]
        case "FFmpeg":
            version = subprocess.check_output(["ffmpeg", "-version"], text=True).split()[2]
            return version.partition("-")[0]
        case "Python":
            return platform.python_version()
        case "smartcut":
            script = (
                "from importlib.metadata import version;"
                "print(version('smartcut'), 'with PyAV', version('av'))"
            )
            return subprocess.check_output([SMARTCUT_PYTHON, "-c", script], text=True).strip()
        case _:
            return metadata.version(PYPI_NAMES.get(name, name))


def print_versions(*peer_names: str) -> None:
    versions = ", ".join(f"{name} {get_version(name)}" for name in ["medit", *peer_names])
    print(f"\nVersions: {versions}.\n", flush=True)
