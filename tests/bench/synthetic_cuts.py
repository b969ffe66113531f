"""Random cut lists, in seconds, for the benchmarks that read no video."""

import random

from bench.edits import CUTS_PER_EDIT
from bench.peers.scripts import Cuts

VIDEO_SECONDS = 824.0


def generate_cuts(rng: random.Random) -> Cuts:
    """Returns sorted, non-overlapping cuts whose times are multiples of 0.1 s."""
    tenths = sorted(rng.sample(range(int(VIDEO_SECONDS * 10)), 2 * CUTS_PER_EDIT))
    return [[tenths[index] / 10, tenths[index + 1] / 10] for index in range(0, len(tenths), 2)]
