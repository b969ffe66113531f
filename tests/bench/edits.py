"""The edits to time, as ranges of frame indices, which every tool can be given exactly.

Cuts are sorted, because smartcut cannot reorder them.
"""

import json
import math
import random
import subprocess
from pathlib import Path

from bench.config import Config
from bench.source import Source

Edit = list[range]

# These are the published statistics of MEDit-Bench's references.
CUTS_PER_EDIT = 12
MEDIAN_CUT_SECONDS = 5.09
MEAN_CUT_SECONDS = 11.40


def distribute_cuts(source: Source, frame_counts: list[int], rng: random.Random) -> Edit:
    """Returns non-overlapping cuts of `frame_counts` frames, at random offsets in `source`."""
    unused_frame_count = source.get_frame_count() - sum(frame_counts)
    offsets = sorted(rng.sample(range(unused_frame_count), len(frame_counts)))
    edit = []
    used_frame_count = 0
    for offset, frame_count in zip(offsets, frame_counts, strict=True):
        edit.append(range(offset + used_frame_count, offset + used_frame_count + frame_count))
        used_frame_count += frame_count
    return edit


def generate_uniform_edit(source: Source, cut_count: int, cut_duration: float, seed: int) -> Edit:
    """Returns `cut_count` cuts of `cut_duration` seconds each."""
    frame_count = math.ceil(cut_duration * source.frame_rate)
    return distribute_cuts(source, [frame_count] * cut_count, random.Random(seed))


def generate_edits(source: Source, edit_count: int, cut_count: int, seed: int) -> list[Edit]:
    """Returns edits whose cut durations are log-normal and total at most half of `source`."""
    rng = random.Random(seed)
    mu = math.log(MEDIAN_CUT_SECONDS * source.frame_rate)
    sigma = math.sqrt(2 * math.log(MEAN_CUT_SECONDS / MEDIAN_CUT_SECONDS))
    edits = []
    for _ in range(edit_count):
        variates = [rng.lognormvariate(mu, sigma) for _ in range(cut_count)]
        factor = min(1, source.get_frame_count() / 2 / sum(variates))
        frame_counts = [math.ceil(variate * factor) for variate in variates]
        edits.append(distribute_cuts(source, frame_counts, rng))
    return edits


def parse_edit(source: Source, cut_list: str) -> Edit:
    """Snaps the JSON text `cut_list` to frames, by the plan of `medit render --dry-run`."""
    Path("row.json").write_text(cut_list)
    command = ["medit", "render", str(source.path), "row.json", "--dry-run", "--json"]
    edit: Edit = []
    for span in json.loads(subprocess.check_output(command))["spans"]:
        span_start = source.find_frame_index(span["start"])
        cut_start = edit.pop().start if edit and edit[-1].stop == span_start else span_start
        edit.append(range(cut_start, span_start + span["frames"]))
    return sorted(edit, key=lambda cut: cut.start)


def load_edits(source: Source, config: Config, edit_count: int) -> list[Edit]:
    """Returns the first `edit_count` rows of `config.edits_path`, or else synthetic edits."""
    if config.edits_path is None:
        return generate_edits(source, edit_count, config.scale_count(CUTS_PER_EDIT), config.seed)
    rows = config.edits_path.read_text().splitlines()
    return [parse_edit(source, row) for row in rows[:edit_count]]
