"""Probes source videos, and generates cached variants of them."""

import bisect
import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from bench.config import CACHE_DIRECTORY

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]


@dataclass(frozen=True)
class Source:
    path: Path
    codec_name: str
    width: int
    height: int
    frame_rate: Fraction
    channel_count: int
    """The number of channels in the first audio stream, or 0 if there is no audio."""
    timestamps: list[float]
    """Each frame's PTS in seconds from the first frame, followed by the end time of the last."""

    def get_frame_count(self) -> int:
        return len(self.timestamps) - 1

    def get_duration(self) -> float:
        return self.timestamps[-1]

    def get_time_range(self, cut: range) -> tuple[float, float]:
        """Returns the start and end of the frame indices `cut`, in seconds."""
        return self.timestamps[cut.start], self.timestamps[cut.stop]

    def find_frame_index(self, timestamp: float) -> int:
        """Returns the index of the frame whose PTS is nearest to `timestamp`."""
        next_index = bisect.bisect(self.timestamps, timestamp, 1, self.get_frame_count() - 1)
        return min(
            next_index - 1, next_index, key=lambda index: abs(self.timestamps[index] - timestamp)
        )


def run_ffprobe(path: Path, stream_specifier: str, entries: str) -> Any:
    options = ["-select_streams", stream_specifier, "-show_entries", entries, "-of", "json"]
    return json.loads(subprocess.check_output(["ffprobe", "-v", "quiet", *options, path]))


def probe_source(path: Path) -> Source:
    entries = "stream=codec_name,width,height,r_frame_rate:packet=pts_time,flags"
    video = run_ffprobe(path, "V:0", entries)
    (stream,) = video["streams"]
    audio_streams = run_ffprobe(path, "a:0", "stream=channels")["streams"]
    frame_rate = Fraction(stream["r_frame_rate"])
    # The flag D marks packets that the edit list discards.
    timestamps = sorted(
        float(packet["pts_time"]) for packet in video["packets"] if "D" not in packet["flags"]
    )
    timestamps.append(timestamps[-1] + 1 / float(frame_rate))
    return Source(
        path=path,
        codec_name=stream["codec_name"],
        width=stream["width"],
        height=stream["height"],
        frame_rate=frame_rate,
        channel_count=audio_streams[0]["channels"] if audio_streams else 0,
        timestamps=[timestamp - timestamps[0] for timestamp in timestamps],
    )


def generate_source(input_path: Path, duration: float, ffmpeg_options: str) -> Source:
    """Returns `duration` seconds of `input_path`, looped if it is shorter, from the cache if there.

    `ffmpeg_options` are the output options that encode or copy the streams.
    """
    status = input_path.stat()
    cache_key = repr((str(input_path), status.st_size, status.st_mtime, duration, ffmpeg_options))
    path = CACHE_DIRECTORY / "sources" / f"{hashlib.sha256(cache_key.encode()).hexdigest():.16}.mp4"
    if not path.exists():
        print(f"generating {duration:g} s with {ffmpeg_options}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = path.with_suffix(".partial.mp4")
        command = [*FFMPEG, "-stream_loop", "-1", "-i", str(input_path), "-t", str(duration)]
        subprocess.run([*command, *ffmpeg_options.split(), temporary_path], check=True)
        temporary_path.rename(path)
    return probe_source(path)
