"""Tests that `medit sample` outputs the expected frames and timestamps for each source format."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import oracle
from support.datasets import read_rows
from support.jpeg_frames import FRAME_RATE, read_frame_index
from support.marks import requires_av1_decoder
from support.programs import check_output, run_command, run_ffmpeg
from support.test_media import AV1_OPTIONS, HEVC_OPTIONS, VP9_OPTIONS

SOURCE_FORMATS = [
    ("default.mp4", ""),
    ("default.mkv", ""),
    ("default.ts", ""),
    ("sample.h264", "-an"),
    ("sample-open-gop.mp4", "-x264-params open-gop=1"),
    ("sample-one-gop.mp4", "-g 999"),
    ("sample-hevc.mp4", HEVC_OPTIONS + " -pix_fmt yuv420p10le"),
    ("sample-vp9.webm", VP9_OPTIONS + " -c:a libopus"),
    ("sample-vp8.webm", "-c:v libvpx -deadline realtime -b:v 500k -auto-alt-ref 1 -an"),
    pytest.param("sample-av1.mkv", AV1_OPTIONS, marks=requires_av1_decoder),
    ("sample.avi", "-c:v mpeg4 -q:v 2 -bf 2 -an"),
    ("sample.mpg", "-c:v mpeg2video -q:v 2 -bf 2 -flags +ildct+ilme -an"),
]


def run_sample(source, *sampling_options):
    check_output("medit", "sample", source, "-o", "out", *sampling_options)
    frame_records = read_rows("out/frames.jsonl")
    assert len(os.listdir("out")) == len(frame_records) + 1
    return [frame_record["time"] for frame_record in frame_records], [
        Path("out", frame_record["file"]) for frame_record in frame_records
    ]


@pytest.mark.parametrize(("file_name", "ffmpeg_options"), SOURCE_FORMATS)
def test_each_sampled_frame_matches_its_timestamp(media_factory, file_name, ffmpeg_options):
    source = media_factory.make_video(file_name, ffmpeg_options)
    for sampling_options, frame_count, interval_seconds, tolerance_seconds in [
        (["--fps", "3/2"], 19, 2 / 3, 1 / 6),
        (["--fps", "0.7", "--exact"], 9, 1 / 0.7, 0.5 / FRAME_RATE),
        (["--frames", "5"], 5, 12.012 / 5, 12.012 / 20),
    ]:
        timestamps, jpeg_paths = run_sample(source, *sampling_options, "--width", "96")
        assert len(timestamps) == frame_count
        assert (
            np.abs(timestamps - np.arange(frame_count) * interval_seconds)[:-1].max()
            <= tolerance_seconds + 0.002
        )
        assert [read_frame_index(jpeg_path.read_bytes()) for jpeg_path in jpeg_paths] == [
            round(timestamp * FRAME_RATE) for timestamp in timestamps
        ]
        assert Image.open(jpeg_paths[0]).size == (96, 56)


def test_one_hour_source_is_sampled_uniformly(media_factory):
    source = media_factory.make_video("sample-hour.mp4", "-vf setpts=N*10/TB -r 1/10 -an")
    timestamps, jpeg_paths = run_sample(source, "--frames", "720")
    assert timestamps == list(range(0, 3600, 10))
    assert [read_frame_index(jpeg_path.read_bytes()) for jpeg_path in jpeg_paths] == list(
        range(360)
    )


def test_sparse_samples_of_variable_frame_rate_source_are_displayed_frames(media_factory):
    ffmpeg_options = "-vf setpts=PTS*10+gte(N\\\\,100)*50/TB -fps_mode passthrough -an"
    source = media_factory.make_video("sample-variable-rate.mkv", ffmpeg_options)
    frame_times = oracle.read_source_video(source).frame_times
    timestamps, jpeg_paths = run_sample(source, "--fps", "1/20", "--exact")
    assert timestamps == pytest.approx(
        [frame_times[read_frame_index(jpeg_path.read_bytes())] for jpeg_path in jpeg_paths]
    )
    assert [round(timestamp) for timestamp in timestamps] == [0, 20, 33, 100, 120, 140, 160]


@pytest.mark.parametrize(
    "color_options",
    [
        "out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709",
        "out_color_matrix=bt601 -colorspace smpte170m",
        "out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc",
        "out_color_matrix=bt601:out_range=pc -colorspace smpte170m -color_range pc",
    ],
)
@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv444p10le"])
def test_sampled_colors_match_source(color_options, pixel_format):
    color_input = "-f lavfi -i color=0xE04020:d=1,format=rgb24"
    run_ffmpeg(*f"{color_input} -pix_fmt {pixel_format} -vf scale={color_options} in.mp4".split())
    (jpeg_path,) = run_sample("in.mp4", "--frames", "1")[1]
    assert Image.open(jpeg_path).getpixel((9, 9)) == pytest.approx((0xE0, 0x40, 0x20), abs=5)


@pytest.mark.parametrize("transfer_function", ["smpte2084", "arib-std-b67"])
def test_hdr_tone_mapping_preserves_saturation_and_brightness(transfer_function):
    hdr_filter = (
        "zscale=tin=iec61966-2-1:pin=bt709:min=gbr:rin=pc"
        f":t={transfer_function}:p=bt2020:m=bt2020nc:npl=203"
    )
    color_options = f"-color_trc {transfer_function} -color_primaries bt2020 -colorspace bt2020nc"
    color_input = "-f lavfi -i color=0xA05030:d=1,format=gbrp"
    run_ffmpeg(*f"{color_input} -vf {hdr_filter},format=yuv420p10le {color_options} in.mp4".split())
    (jpeg_path,) = run_sample("in.mp4", "--frames", "1")[1]
    assert Image.open(jpeg_path).getpixel((9, 9)) == pytest.approx((0xA0, 0x50, 0x30), abs=20)


def test_rotation_and_pixel_aspect_ratio_are_applied(media_factory):
    anamorphic_source = media_factory.make_video("sample-anamorphic.mp4", "-vf setsar=2")
    run_ffmpeg("-i", anamorphic_source, "-c", "copy", "-metadata:s:v", "rotate=90", "rotated.mp4")
    run_ffmpeg("-i", "rotated.mp4", "-frames:v", "1", "-s", "57x196", "expected.png")
    (jpeg_path,) = run_sample("rotated.mp4", "--frames", "1", "--width", "57")[1]
    actual_luma, expected_luma = (
        np.array(Image.open(path).convert("L")) for path in (jpeg_path, "expected.png")
    )
    assert oracle.compute_psnr(actual_luma, expected_luma) > 25


def test_cache_hit_requires_same_file_signature_and_intact_entry(source, cache_directory):
    def sample_jpegs(*sampling_options):
        return [
            jpeg_path.read_bytes()
            for jpeg_path in run_sample("in.mp4", "--fps", "2", *sampling_options)[1]
        ]

    def write_source(file_bytes, mtime):
        Path("in.mp4").write_bytes(file_bytes)
        os.utime("in.mp4", (mtime, mtime))

    source_bytes = source.read_bytes()
    write_source(source_bytes, 1)
    expected_jpegs = sample_jpegs()
    (cache_entry_path,) = cache_directory.iterdir()
    assert cache_directory.stat().st_mode & 0o077 == 0
    write_source(bytes(len(source_bytes)), 1)
    assert sample_jpegs() == expected_jpegs
    write_source(bytes(len(source_bytes)), 2)
    assert run_command("medit", "sample", "in.mp4", "--fps", "2", "-o", "out").returncode == 1
    write_source(source_bytes, 1)
    cache_entry_path.write_bytes(cache_entry_path.read_bytes()[:-9000] + bytes(9000))
    assert sample_jpegs() == expected_jpegs


def test_cache_is_size_limited_and_need_not_be_writable(source, cache_directory, monkeypatch):
    monkeypatch.setenv("MEDIT_CACHE_MIB", "1")
    for width in [500, 502, 504, 506, 4000]:
        run_sample(source, "--fps", "2", "--width", width)
    assert (
        300_000
        < sum(cache_entry_path.stat().st_size for cache_entry_path in cache_directory.iterdir())
        <= 1 << 20
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    assert len(run_sample(source, "--fps", "1")[0]) == 13


@pytest.mark.parametrize("file_name", ["default.mp4", "default.mkv", "default.ts"])
def test_corrupt_source_preserves_existing_output_frames(media_factory, file_name):
    _, existing_jpeg_paths = run_sample(media_factory.make_video(file_name), "--frames", "3")
    file_bytes = media_factory.make_video(file_name).read_bytes()
    Path(file_name).write_bytes(file_bytes[:60_000] + bytes(40_000) + file_bytes[100_000:])
    result = run_command("medit", "sample", file_name, "--fps", "5", "-o", "out")
    assert (result.returncode, file_name in result.stderr) == (1, True)
    assert sorted(Path("out").iterdir()) == [*existing_jpeg_paths, Path("out/frames.jsonl")]
