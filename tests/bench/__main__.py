"""Times medit and its peers at equal settings, and prints the tables of docs/performance.md."""

import argparse
import contextlib
import importlib
import sys
import tempfile
import time
from pathlib import Path

from bench.config import Config
from bench.render_benchmark import DEFAULT_TOOL_NAMES, TOOL_NAMES

BENCHMARK_NAMES = ["render", "modes", "sources", "sampling", "subcommands", "preview", "reward"]


def parse_arguments() -> tuple[list[str], Config]:
    """Returns the names of the benchmarks to run, and their configuration."""
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    parser.add_argument("benchmark", choices=["all", *BENCHMARK_NAMES])
    parser.add_argument(
        "source",
        type=Path,
        nargs="?",
        help="H.264 with audio in MP4, at a constant frame rate; the reward benchmark needs none",
    )
    parser.add_argument(
        "--scale",
        type=float,
        default=1.0,
        help="multiplies counts and durations: above 0 and at most 1 (default: 1)",
    )
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="run only the rows whose Work column has TEXT"
    )
    parser.add_argument("--seed", type=int, default=1, help="seeds the random cuts (default: 1)")
    parser.add_argument(
        "--edit-count", type=int, default=3, help="edits to render and to batch (default: 3)"
    )
    parser.add_argument(
        "--edits", type=Path, help="JSON Lines of cut lists to use instead of synthetic edits"
    )
    parser.add_argument(
        "--tools",
        nargs="+",
        choices=TOOL_NAMES,
        default=DEFAULT_TOOL_NAMES,
        help="the rows of the render benchmark; ratios are relative to the first",
    )
    options = parser.parse_args()
    if not 0 < options.scale <= 1:
        parser.error(f"--scale must be above 0 and at most 1, got {options.scale}")
    if options.edit_count < 1:
        parser.error(f"--edit-count must be at least 1, got {options.edit_count}")
    if options.source is None and options.benchmark != "reward":
        parser.error(f"the {options.benchmark} benchmark requires a source")
    if options.source and not options.source.is_file():
        parser.error(f"source {options.source} is not a file")
    config = Config(
        source_path=options.source and options.source.resolve(),
        scale=options.scale,
        row_filter=options.only,
        seed=options.seed,
        edit_count=options.edit_count,
        edits_path=options.edits and options.edits.resolve(),
        tool_names=options.tools,
    )
    return BENCHMARK_NAMES if options.benchmark == "all" else [options.benchmark], config


def main() -> None:
    benchmark_names, config = parse_arguments()
    for name in benchmark_names:
        start_time = time.perf_counter()
        print(f"### `{name}`\n")
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            # Modules are imported on demand, because some load a peer or libmedit-reward.
            importlib.import_module(f"bench.{name}_benchmark").run_benchmark(config)
        print(f"{name}: finished in {time.perf_counter() - start_time:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
