"""Verifies rendered output with the FFmpeg tools, which share no code with the splicer."""

import functools
import shlex
import subprocess
from dataclasses import dataclass

import numpy as np

from support.programs import probe_packets, probe_streams, run_ffprobe

SAMPLE_RATE = 16_000
MIN_PSNR_DB = 36


@dataclass
class DecodedVideo:
    first_pts: float
    """The container timestamp of the first frame, in seconds."""
    frame_times: np.ndarray
    """Each frame's start time relative to `first_pts`, followed by the last frame's end time."""
    frames: np.ndarray
    decoder_errors: str


def decode_media(media_path, *ffmpeg_options):
    command = [
        "ffmpeg",
        "-nostdin",
        "-v",
        "error",
        "-copyts",
        "-i",
        media_path,
        *ffmpeg_options,
        "-",
    ]
    return subprocess.run(command, capture_output=True, check=True)


def read_video(media_path):
    show_entries = "frame=best_effort_timestamp_time"
    frame_records = run_ffprobe(
        media_path, "-select_streams", "V:0", "-show_entries", show_entries
    )["frames"]
    timestamps = [
        float(frame_record.get("best_effort_timestamp_time", "nan"))
        for frame_record in frame_records
    ]
    frame_duration = np.nanmedian(np.diff(timestamps)) if len(timestamps) > 1 else 1001 / 30_000
    timestamps.append(np.nan)
    for frame_index in np.flatnonzero(np.isnan(timestamps)):
        timestamps[frame_index] = timestamps[frame_index - 1] + frame_duration
    result = decode_media(
        media_path, *shlex.split("-map 0:V:0 -fps_mode passthrough -pix_fmt yuv444p -f rawvideo")
    )
    pixels = np.frombuffer(result.stdout, np.uint8).reshape(len(frame_records), -1)
    return DecodedVideo(
        timestamps[0], np.array(timestamps) - timestamps[0], pixels, result.stderr.decode()
    )


read_source_video = functools.cache(read_video)


def read_audio(media_path, first_pts, track_index=0):
    """Returns mono samples at SAMPLE_RATE, aligned by PTS so that sample 0 is at `first_pts`."""
    resample_filter = f"aresample={SAMPLE_RATE}:async=1:min_hard_comp=0.003:first_pts=0"
    audio_filter = f"asetpts=PTS-{first_pts}/TB,{resample_filter}"
    result = decode_media(
        media_path, "-map", f"0:a:{track_index}", "-af", audio_filter, "-ac", "1", "-f", "f32le"
    )
    return np.frombuffer(result.stdout, np.float32)


def snap_cuts(cuts, frame_times):
    def snap_time(cut_time):
        cut_time = min(cut_time, frame_times[-1])
        nearest_boundary = frame_times[np.argmin(np.abs(frame_times - cut_time))]
        return nearest_boundary if abs(nearest_boundary - cut_time) <= 0.1 else cut_time

    return [(snap_time(start_time), snap_time(end_time)) for start_time, end_time in cuts]


def get_expected_frames(source, cuts):
    """Returns (source frame index, output time) for each frame that `cuts` selects."""
    frame_times = read_source_video(source).frame_times
    expected_frames, output_time = [], 0
    for start_time, end_time in snap_cuts(cuts, frame_times):
        for frame_index in np.flatnonzero(
            (frame_times[1:] > start_time) & (frame_times[:-1] < end_time)
        ):
            expected_frames.append(
                (frame_index, output_time + max(frame_times[frame_index] - start_time, 0))
            )
        output_time += end_time - start_time
    return expected_frames


def compute_psnr(actual_pixels, expected_pixels):
    mean_squared_error = np.mean((actual_pixels.astype(np.float32) - expected_pixels) ** 2)
    return np.inf if mean_squared_error == 0 else 10 * np.log10(255**2 / mean_squared_error)


def check_video(source, cuts, output_path):
    """Checks each frame's content and time, and returns the ratio of bit-identical frames."""
    source_video, output_video = read_source_video(source), read_video(output_path)
    source_indices, expected_times = zip(*get_expected_frames(source, cuts), strict=True)
    assert output_video.decoder_errors == ""
    assert len(output_video.frames) == len(source_indices)
    assert np.abs(output_video.frame_times[:-1] - expected_times).max() < 0.003
    # The PSNR between adjacent source frames is about 20 dB, so an off-by-one frame fails.
    psnr_values = [
        compute_psnr(output_video.frames[output_index], source_video.frames[source_index])
        for output_index, source_index in enumerate(source_indices)
    ]
    assert min(psnr_values) > MIN_PSNR_DB, (
        f"PSNR is too low at frame index {np.argmin(psnr_values)}"
    )
    return np.mean(np.isinf(psnr_values))


def check_audio_is_gapless(output_path, track_index):
    """Checks that PTS, which players use, matches the sample count, which editing software uses."""
    stream_selector = f"a:{track_index}"
    sample_rate = int(probe_streams(output_path, stream_selector)[0]["sample_rate"])
    show_entries = "frame=pts_time,nb_samples"
    frame_records = run_ffprobe(
        output_path, "-select_streams", stream_selector, "-show_entries", show_entries
    )["frames"]
    sample_offsets = np.cumsum(
        [0] + [frame_record["nb_samples"] for frame_record in frame_records[:-1]]
    )
    timestamps = np.array([float(frame_record["pts_time"]) for frame_record in frame_records])
    assert np.abs(timestamps - timestamps[0] - sample_offsets / sample_rate).max() < 0.002


def check_audio(
    source, cuts, output_path, track_index=0, output_track_index=None, tolerance_seconds=0.002
):
    output_track_index = track_index if output_track_index is None else output_track_index
    check_audio_is_gapless(output_path, output_track_index)
    source_video = read_source_video(source)
    source_samples = read_audio(source, source_video.first_pts, track_index)
    output_first_pts = min(
        float(packet["pts_time"]) for packet in probe_packets(output_path, "V:0")
    )
    output_samples = read_audio(output_path, output_first_pts, output_track_index)
    window_size, max_lag_samples, margin_samples = 1600, 800, 480
    padded_samples = np.pad(output_samples, (max_lag_samples, max_lag_samples + window_size))
    output_time, window_count = 0, 0
    for start_time, end_time in snap_cuts(cuts, source_video.frame_times):
        last_sample_offset = (
            round((end_time - start_time) * SAMPLE_RATE) - margin_samples - window_size
        )
        for sample_offset in (
            (margin_samples, last_sample_offset) if last_sample_offset >= margin_samples else ()
        ):
            expected_window = source_samples[round(start_time * SAMPLE_RATE) + sample_offset :][
                :window_size
            ]
            search_start_index = round(output_time * SAMPLE_RATE) + sample_offset
            search_window = padded_samples[search_start_index:][: window_size + 2 * max_lag_samples]
            if len(expected_window) < window_size or not expected_window.any():
                continue
            lag_samples = np.argmax(np.correlate(search_window, expected_window))
            assert abs(lag_samples - max_lag_samples) / SAMPLE_RATE <= tolerance_seconds, (
                f"audio lag exceeds the tolerance at {output_time + sample_offset / SAMPLE_RATE} s"
            )
            assert (
                np.corrcoef(
                    search_window[lag_samples : lag_samples + window_size], expected_window
                )[0, 1]
                > 0.8
            )
            window_count += 1
        output_time += end_time - start_time
    assert window_count > 0
    assert abs(len(output_samples) / SAMPLE_RATE - output_time) < 0.05


def check_render(source, cuts, output_path):
    """Checks the audio and video of `output_path`, and returns its bit-identical frame ratio."""
    if probe_streams(source, "a"):
        check_audio(source, cuts, output_path)
    return check_video(source, cuts, output_path)
