"""The options and directories that all benchmarks share."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

CACHE_DIRECTORY = Path(os.getenv("MEDIT_BENCH_CACHE", Path(__file__).parents[2] / "build/bench"))
"""Persists between runs. It holds the peers' virtual environments and the generated sources."""

OUTPUT_DIRECTORY = Path("out")
"""Relative to a benchmark's temporary working directory. It is emptied before each timed run."""

SMARTCUT_PYTHON = str(CACHE_DIRECTORY / "smartcut-venv/bin/python")
CPU_COUNT = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Config:
    source_path: Path | None
    scale: float
    row_filter: str
    seed: int
    edit_count: int
    edits_path: Path | None
    tool_names: list[str]

    def get_source_path(self) -> Path:
        if self.source_path is None:
            raise ValueError("this benchmark requires a source, but source_path is None")
        return self.source_path

    def scale_count(self, count: int) -> int:
        """Returns `count` multiplied by `scale`, rounded up."""
        return math.ceil(count * self.scale)

    def is_selected(self, row_label: str) -> bool:
        return self.row_filter in row_label
