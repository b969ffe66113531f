"""Tests `medit convert` and timeline input against the OpenTimelineIO Python package."""

import json
from pathlib import Path

import opentimelineio as otio
import pytest
from opentimelineio.opentime import RationalTime, TimeRange

from support import oracle
from support.programs import check_output, run_command, run_ffmpeg, write_cuts

NTSC_RATE = 30_000 / 1001
FRAME_RANGES = [(200, 310), (17, 95), (17, 18)]
RATIONALES = ['Sets up the "trap", slowly', "", "=Pay-off"]


def make_time_range(start_index, end_index, frame_rate):
    return TimeRange(
        RationalTime(start_index, frame_rate), RationalTime(end_index - start_index, frame_rate)
    )


def make_timeline(frame_rate, start_frame_index=0, media_url="in.mov"):
    track = otio.schema.Track()
    for start_index, end_index in FRAME_RANGES:
        media_reference = otio.schema.ExternalReference(
            media_url, make_time_range(start_frame_index, start_frame_index + 360, frame_rate)
        )
        track.append(
            otio.schema.Clip(
                f"Shot {start_index}",
                media_reference,
                make_time_range(
                    start_frame_index + start_index, start_frame_index + end_index, frame_rate
                ),
            )
        )
    return otio.schema.Timeline("Test", [track])


def read_clips_and_frame_ranges(timeline_path, frame_rate):
    adapter_options = {"rate": frame_rate} if timeline_path.endswith("edl") else {}
    clips = list(otio.adapters.read_from_file(timeline_path, **adapter_options).find_clips())
    time_ranges = [clip.source_range for clip in clips]
    return clips, [
        (round(time_range.start_time.value), round(time_range.end_time_exclusive().value))
        for time_range in time_ranges
    ]


@pytest.mark.parametrize("frame_rate", [24_000 / 1001, 25, NTSC_RATE, 60])
@pytest.mark.parametrize("extension", ["otio", "edl"])
def test_opentimelineio_reads_converted_timeline(extension, frame_rate):
    cuts = [
        {"start": start_index / frame_rate, "end": end_index / frame_rate, "rationale": rationale}
        for (start_index, end_index), rationale in zip(FRAME_RANGES, RATIONALES, strict=True)
    ]
    check_output(
        "medit", "convert", write_cuts(cuts), "-o", f"out.{extension}", "--fps", f"{frame_rate:.3f}"
    )
    clips, frame_ranges = read_clips_and_frame_ranges(f"out.{extension}", frame_rate)
    assert frame_ranges == FRAME_RANGES
    assert clips[0].source_range.duration.rate == pytest.approx(frame_rate)
    assert "Pay-off" in str(clips[2].metadata)


@pytest.mark.parametrize("frame_rate", [24_000 / 1001, 25, NTSC_RATE, 60])
@pytest.mark.parametrize("extension", ["otio", "edl"])
def test_convert_reads_timeline_written_by_opentimelineio(extension, frame_rate):
    adapter_options = {"rate": frame_rate} if extension == "edl" else {}
    otio.adapters.write_to_file(make_timeline(frame_rate), f"in.{extension}", **adapter_options)
    result = run_command(
        "medit", "convert", f"in.{extension}", "-o", "out.json", "--fps", f"{frame_rate:.3f}"
    )
    assert (result.stdout, result.stderr) == ("out.json: 3 cuts\n", "")
    cuts = json.loads(Path("out.json").read_text())["segments"]
    assert [(cut["start"] * frame_rate, cut["end"] * frame_rate) for cut in cuts] == [
        pytest.approx(frame_range) for frame_range in FRAME_RANGES
    ]


@pytest.mark.parametrize("extension", ["otio", "edl"])
@pytest.mark.parametrize("container", ["mov", "mkv"])
def test_timeline_is_resolved_against_source_start_timecode(source, extension, container):
    run_ffmpeg("-i", source, "-an", "-c", "copy", "-timecode", "01:00:00;00", f"in.{container}")
    adapter_options = {"rate": NTSC_RATE} if extension == "edl" else {}
    otio.adapters.write_to_file(
        make_timeline(NTSC_RATE, start_frame_index=107_892), f"in.{extension}", **adapter_options
    )
    check_output("medit", "render", f"in.{container}", f"in.{extension}", "-o", "out.mp4")
    oracle.check_video(
        source,
        [
            (start_index / NTSC_RATE, end_index / NTSC_RATE)
            for start_index, end_index in FRAME_RANGES
        ],
        "out.mp4",
    )


def test_converted_timeline_is_offset_by_source_start_timecode(source):
    run_ffmpeg("-i", source, "-c", "copy", "-timecode", "01:00:00:00", "in.mov")
    cut_list_path = write_cuts(
        [
            (start_index / NTSC_RATE, end_index / NTSC_RATE)
            for start_index, end_index in FRAME_RANGES
        ]
    )
    for file_name in ["out.edl", "out.otio"]:
        check_output("medit", "convert", cut_list_path, "-o", file_name, "--source", "in.mov")
        clips, frame_ranges = read_clips_and_frame_ranges(file_name, NTSC_RATE)
        assert frame_ranges == [
            (108_000 + start_index, 108_000 + end_index) for start_index, end_index in FRAME_RANGES
        ]
        assert clips[0].name == "in.mov"


def test_start_timecode_override_applies_to_command_and_elements(source):
    Path("in.edl").write_text("001 AX V C 01:00:01:00 01:00:02:00 00:00:00:00 00:00:01:00\n")
    assert (
        "specify the start timecode"
        in run_command("medit", "render", source, "in.edl", "-n").stderr
    )
    plan_text = check_output(
        "medit", "render", source, "in.edl", "-n", "--start-timecode", "01:00:00:00"
    )
    assert "0:01.001     0:02.002" in plan_text
    pipeline_description = (
        f"meditsrc location={source} cuts=in.edl start-timecode=01:00:00:00 ! fakesink"
    )
    assert "source-start=(guint64)1001000000" in check_output(
        "gst-launch-1.0", "-m", *pipeline_description.split()
    )


def test_unsupported_features_warn_in_convert_and_fail_in_render(source):
    timeline = make_timeline(NTSC_RATE)
    track = timeline.tracks[0]
    track[0].effects.append(otio.schema.LinearTimeWarp(time_scalar=2))
    track.insert(
        1,
        otio.schema.Transition(
            in_offset=RationalTime(5, NTSC_RATE), out_offset=RationalTime(5, NTSC_RATE)
        ),
    )
    track.insert(3, otio.schema.Gap(source_range=make_time_range(0, 10, NTSC_RATE)))
    timeline.tracks.append(make_timeline(NTSC_RATE).tracks[0].deepcopy())
    otio.adapters.write_to_file(timeline, "in.otio")
    unsupported_features = [
        "item 1: a speed change to 2 times",
        "item 2: a dissolve",
        "item 4: a gap",
        "track 2: an additional video layer",
    ]

    convert_result = run_command("medit", "convert", "in.otio", "-o", "out.csv")
    render_result = run_command("medit", "render", source, "in.otio", "-o", "out.mp4")
    assert (convert_result.returncode, render_result.returncode) == (0, 1)
    for feature in unsupported_features:
        assert feature in convert_result.stderr
        assert feature in render_result.stderr
    assert "189 frames" in check_output(
        "medit", "render", source, "in.otio", "-o", "out.mp4", "--flatten"
    )
    assert "189 frames" in check_output("medit", "render", source, "out.csv", "-o", "out.mp4")


def test_edl_with_two_source_frame_rates_selects_same_frames(source, media_factory):
    second_source = media_factory.make_video("ntsc-24fps.mp4", "-r 24000/1001")
    cut_list_path = write_cuts([[1, 2], {"start": 1.5, "end": 3.3, "source": str(second_source)}])
    check_output("medit", "convert", cut_list_path, "--source", source, "-o", "out.edl")
    plans = [
        json.loads(check_output("medit", "render", source, file_name, "-n", "--json"))
        for file_name in (cut_list_path, "out.edl")
    ]
    assert plans[0]["spans"] == plans[1]["spans"]


def test_failed_conversion_writes_no_file():
    cut_list_path = write_cuts([[1, 2]])
    assert (
        "specify the timecode rate"
        in run_command("medit", "convert", cut_list_path, "-o", "out.edl").stderr
    )
    assert (
        "would overwrite the input file"
        in run_command("medit", "convert", cut_list_path, "-o", cut_list_path).stderr
    )
    assert run_command("medit", "convert", cut_list_path, "-o", "out.xml").returncode == 2
    assert [file_path.name for file_path in Path().iterdir()] == [cut_list_path]


def test_marker_name_preserves_utf8_bytes_that_are_latin1_whitespace():
    write_cuts([{"start": 1, "end": 2, "rationale": "Voilà\n入"}])
    check_output("medit", "convert", "edit.json", "--fps", 25, "-o", "out.otio")
    assert '"name": "Voilà 入"' in Path("out.otio").read_text()
