"""Renders the same edits with each tool, and reports time, memory, size and quality."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from bench import render_commands
from bench.config import Config
from bench.edits import load_edits
from bench.render_checks import count_frames, measure_psnr
from bench.render_commands import RenderJob, make_jobs
from bench.source import probe_source
from bench.tables import (
    format_count,
    format_megabytes,
    format_significant,
    print_header,
    print_row,
    print_versions,
)
from bench.timing import Command, measure_single_run, require_count

COLUMNS = [
    "Tool",
    "Time, s",
    "Ratio",
    "Peak MB",
    "Output MB",
    "Re-encoded frames",
    "Mean PSNR, dB",
    "Min PSNR, dB",
]
COMMAND_FACTORIES: dict[str, Callable[[RenderJob], Command]] = {
    "medit": render_commands.make_medit_command,
    "meditsplice": render_commands.make_meditsplice_command,
    "smartcut": render_commands.make_smartcut_command,
    "FFmpeg": render_commands.make_ffmpeg_command,
    "smartcut-defaults": render_commands.make_default_smartcut_command,
}
TOOL_NAMES = list(COMMAND_FACTORIES)
DEFAULT_TOOL_NAMES = ["medit", "meditsplice", "smartcut", "FFmpeg"]


@dataclass
class ToolTotals:
    wall_seconds: float = 0
    peak_rss_bytes: int = 0
    output_bytes: int = 0
    psnr_values: list[float] = field(default_factory=list)

    def format_cells(self, baseline_seconds: float) -> list[str]:
        cells = [
            format_significant(self.wall_seconds),
            format_significant(self.wall_seconds / baseline_seconds, 2),
            format_megabytes(self.peak_rss_bytes),
            format_significant(self.output_bytes / 1e6),
        ]
        if not self.psnr_values:
            return [*cells, "", "", ""]
        return [
            *cells,
            f"{len(self.psnr_values):,}",
            f"{statistics.mean(self.psnr_values):.1f}",
            f"{min(self.psnr_values):.1f}",
        ]


def measure_render(tool_name: str, job: RenderJob, totals: ToolTotals) -> None:
    """Renders `job` with the tool `tool_name`, and adds the results to `totals`."""
    measurement = measure_single_run(COMMAND_FACTORIES[tool_name](job))
    print(f"{job.output_path.stem}: {tool_name}: {measurement.wall_seconds:.3f} s", file=sys.stderr)
    require_count(f"frames from {tool_name}", count_frames(job.output_path), job.get_frame_count())
    totals.wall_seconds += measurement.wall_seconds
    totals.peak_rss_bytes = max(totals.peak_rss_bytes, measurement.peak_rss_bytes or 0)
    totals.output_bytes += job.output_path.stat().st_size
    # Measuring PSNR takes longer than rendering, and meditsplice encodes as medit does.
    if tool_name != "meditsplice":
        totals.psnr_values += measure_psnr(job)


def run_benchmark(config: Config) -> None:
    source = probe_source(config.get_source_path())
    jobs = make_jobs(source, load_edits(source, config, config.edit_count))
    totals_by_tool = {name: ToolTotals() for name in config.tool_names}
    # The tools are interleaved, so that a change in the machine's load affects all of them.
    for job in jobs:
        for tool_name, totals in totals_by_tool.items():
            measure_render(tool_name, job, totals)

    frame_count = sum(job.get_frame_count() for job in jobs)
    print(f"Totals for {format_count(len(jobs), 'edit')} with {frame_count:,} frames.\n")
    print_header(COLUMNS)
    baseline_seconds = totals_by_tool[config.tool_names[0]].wall_seconds
    for tool_name, totals in totals_by_tool.items():
        print_row([tool_name, *totals.format_cells(baseline_seconds)])
    program_names = {name.removesuffix("-defaults") for name in config.tool_names}
    print_versions(*(name for name in ["smartcut", "FFmpeg"] if name in program_names))
