"""Tests the selection and preservation of tracks and metadata, and edits with several sources."""

import re
import resource
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import oracle
from support.programs import (
    check_output,
    probe_streams,
    render_edit,
    run_command,
    run_ffmpeg,
    run_ffprobe,
    write_cuts,
)
from support.test_media import VP9_OPTIONS

FRAME_DURATION = 1001 / 30_000
CUTS = [[210 * FRAME_DURATION, 300 * FRAME_DURATION], [30 * FRAME_DURATION, 120 * FRAME_DURATION]]
SRT_TEXT = """1
00:00:00,500 --> 00:00:02,000
One & <i>two</i> < 3

2
00:00:05,000 --> 00:00:06,000
Cut away

3
00:00:08,000 --> 00:00:11,000
Zwölf
"""


def read_cues(media_path, track_index=0):
    srt_text = check_output(
        "ffmpeg",
        "-v",
        "error",
        "-copyts",
        "-i",
        media_path,
        "-map",
        f"0:s:{track_index}",
        "-f",
        "srt",
        "-",
    )
    cue_matches = re.findall(
        r"00:00:(\d+),(\d+) --> 00:00:(\d+),(\d+)\n(.*)", re.sub("</?font.*?>", "", srt_text)
    )
    return [
        (
            round(float(f"{start_seconds}.{start_ms}"), 2),
            round(float(f"{end_seconds}.{end_ms}"), 2),
            cue_text,
        )
        for start_seconds, start_ms, end_seconds, end_ms, cue_text in cue_matches
        if cue_text.strip()
    ]


def make_multitrack_source(media_factory, extension, subtitle_codec=None):
    """Returns a video with English stereo, German 5.1, French subtitles and a location tag."""
    video_path = media_factory.output_directory / f"multitrack-{subtitle_codec}.{extension}"
    if not video_path.exists():
        Path("in.srt").write_text(SRT_TEXT)
        surround_filter = "anoisesrc=seed=7:d=12,lowpass=2000,pan=5.1|FL=c0|FC=0.5*c0|BR=0.25*c0"
        ffmpeg_options = f"""-map 0:v -map 0:a -map 1 -map 2 -c:v copy -c:a aac
            -c:s {subtitle_codec or ("mov_text" if extension == "mp4" else "srt")}
            -metadata:s:a:0 language=eng -metadata:s:a:1 language=ger -metadata:s:s language=fre
            -metadata location=+48.8577+002.2950/ -metadata title=Holiday"""
        input_options = [
            "-i",
            media_factory.make_video("default.mp4"),
            "-f",
            "lavfi",
            "-i",
            surround_filter,
            "-i",
            "in.srt",
        ]
        run_ffmpeg(
            *input_options, *ffmpeg_options.split(), "-avoid_negative_ts", "disabled", video_path
        )
    return video_path


@pytest.mark.parametrize("source_container", ["mkv", "mp4", "mov"])
def test_video_track_title_and_language_are_preserved(media_factory, source_container):
    metadata_options = "-metadata title=Holiday -metadata:s:v title=Wide -metadata:s:v language=ita"
    render_edit(
        media_factory.make_video(f"titled.{source_container}", metadata_options), CUTS, "out.mkv"
    )
    output_tags = probe_streams("out.mkv", "v")[0]["tags"]
    assert (output_tags["TITLE"], output_tags["language"]) == ("Wide", "ita")
    assert b"Holiday" not in Path("out.mkv").read_bytes()


@pytest.mark.requires_element("theoradec")
def test_ogg_file_title_is_not_copied_as_track_title(media_factory):
    source = media_factory.make_video(
        "titled.ogv", "-c:v libtheora -c:a libvorbis -metadata title=Holiday"
    )
    render_edit(source, CUTS, "out.mkv")
    assert b"Holiday" not in Path("out.mkv").read_bytes()


@pytest.mark.parametrize("sample_rate", [48_000, 96_000])
@pytest.mark.parametrize(
    "sample_format", ["s16le", "s24le", "s24be", "s32le", "s32be", "f32le", "f64le"]
)
def test_every_quicktime_pcm_format_is_decoded(media_factory, sample_format, sample_rate):
    source = media_factory.make_video(
        f"{sample_format}-{sample_rate}.mov", f"-c:a pcm_{sample_format} -ar {sample_rate}"
    )
    render_edit(source, CUTS)
    oracle.check_audio(source, CUTS, "out.mp4")


@pytest.mark.parametrize(
    ("file_name", "ffmpeg_options"), [("opus.ts", "-c:a libopus"), ("aac-96k.mkv", "-ar 96000")]
)
def test_audio_with_inaccurate_demuxer_caps_is_decoded(media_factory, file_name, ffmpeg_options):
    source = media_factory.make_video(file_name, ffmpeg_options)
    render_edit(source, CUTS)
    oracle.check_audio(source, CUTS, "out.mp4")


def test_stereo_channels_have_no_crosstalk(media_factory):
    source = media_factory.make_video(
        "tones.mov", "-af 'aeval=sin(2000*t)/3|sin(2700*t)/3' -c:a pcm_s16le"
    )
    render_edit(source, [[0, 4]])
    output_samples, source_samples = (
        np.frombuffer(oracle.decode_media(media_path, "-f", "f32le").stdout, np.float32)[
            20_000:300_000
        ]
        for media_path in ("out.mp4", source)
    )
    assert (output_samples - source_samples).std() < source_samples.std() / 300


def probe_languages(media_path, stream_selector):
    language_codes = [
        stream["tags"]["language"] for stream in probe_streams(media_path, stream_selector)
    ]
    return [
        {"ger": "deu", "fre": "fra"}.get(language_code, language_code)
        for language_code in language_codes
    ]


@pytest.mark.parametrize("output_container", ["mp4", "mkv"])
@pytest.mark.parametrize(
    ("source_container", "subtitle_codec"), [("mp4", None), ("mkv", None), ("mkv", "ass")]
)
def test_all_tracks_are_preserved_and_retimed(
    media_factory, source_container, subtitle_codec, output_container
):
    source, output_path = (
        make_multitrack_source(media_factory, source_container, subtitle_codec),
        f"out.{output_container}",
    )
    render_edit(source, CUTS, output_path)
    oracle.check_render(source, CUTS, output_path)
    oracle.check_audio(source, CUTS, output_path, track_index=1)
    assert [stream["channel_layout"] for stream in probe_streams(output_path, "a")] == [
        "stereo",
        "5.1",
    ]
    assert probe_languages(output_path, "a") + probe_languages(output_path, "s") == [
        "eng",
        "deu",
        "fra",
    ]
    assert read_cues(output_path) == [(0.99, 3.0, "Zwölf"), (3.0, 4.0, "One & two < 3")]
    assert float(run_ffprobe(output_path, "-show_format")["format"]["duration"]) == pytest.approx(
        6.006, abs=0.03
    )


@pytest.mark.parametrize(
    ("channel_layout", "channel_count"),
    [("5.0", 5), ("5.1", 6), ("5.1(side)", 6), ("6.1", 7), ("7.1", 8)],
)
@pytest.mark.parametrize("output_path", ["out.mp4", "out.webm"])
def test_channel_order_is_preserved(media_factory, channel_layout, channel_count, output_path):
    channel_gains = "|".join(
        f"c{channel_index}={(channel_index + 1) / 10}*c0" for channel_index in range(channel_count)
    )
    source = media_factory.make_video(
        f"{channel_layout}.mov",
        f"-af 'lowpass=100,volume=4,pan={channel_layout}|{channel_gains}' -c:a pcm_s16le",
    )
    render_edit(source, CUTS, output_path)
    samples = np.frombuffer(oracle.decode_media(output_path, "-f", "f32le").stdout, np.float32)
    channel_levels = samples.reshape(-1, channel_count).std(axis=0)
    assert channel_levels / channel_levels[0] == pytest.approx(
        np.arange(channel_count) + 1, rel=0.1
    )
    oracle.check_audio(source, CUTS, output_path)


def test_tracks_are_selected_by_index_or_language(media_factory):
    source = make_multitrack_source(media_factory, "mkv")
    render_edit(source, CUTS, "out.mp4", "--audio", "DE,0", "--subtitles", "none")
    assert probe_languages("out.mp4", "a") == ["deu", "eng"]
    assert probe_streams("out.mp4", "s") == []
    oracle.check_audio(source, CUTS, "out.mp4", track_index=1, output_track_index=0)
    result = run_command("medit", "render", source, "edit.json", "-o", "out.mp4", "--audio", "spa")
    assert 'no audio track matches "spa"; available tracks: 0 (en), 1 (de)' in result.stderr


def test_request_pads_output_additional_tracks(media_factory):
    source = make_multitrack_source(media_factory, "mp4")
    pipeline_description = f"""meditsplice location={source} cuts={write_cuts(CUTS)} name=e
        matroskamux name=m ! filesink location=out.mkv
        e.video ! queue ! m. e.audio_1 ! queue ! m. e.subtitle_0 ! queue ! m."""
    check_output("gst-launch-1.0", *pipeline_description.split())
    assert probe_languages("out.mkv", "a") == ["deu"]
    assert len(read_cues("out.mkv")) == 2
    result = run_command(
        "gst-launch-1.0", *pipeline_description.replace("audio_1", "audio_2").split()
    )
    assert "there is no audio track 2" in result.stderr


def test_subtitle_track_with_no_cue_in_cuts_produces_valid_output(media_factory):
    source = make_multitrack_source(media_factory, "mp4")
    render_edit(source, [[2.5, 4.5]])
    oracle.check_render(source, [[2.5, 4.5]], "out.mp4")
    assert read_cues("out.mp4") == []


def test_dropped_tracks_and_styling_are_reported_as_warnings(media_factory, source):
    warnings = " ".join(
        render_edit(make_multitrack_source(media_factory, "mkv", "ass"), CUTS, "out.mkv")[
            "warnings"
        ]
    )
    assert "the styling of subtitle track 0 is dropped" in warnings
    assert (
        "subtitles are dropped"
        in render_edit(make_multitrack_source(media_factory, "mp4"), CUTS, "out.ts")["warnings"][0]
    )

    second_source = media_factory.make_video("hflip.mp4", "-vf hflip")
    run_ffmpeg(
        "-i",
        source,
        "-i",
        second_source,
        *shlex.split("-map 0 -map 1:v -c copy -timecode 01:00:00:00 two-video-tracks.mov"),
    )
    warnings = " ".join(
        render_edit("two-video-tracks.mov", CUTS, "out.mov", "--video", "1")["warnings"]
    )
    assert "the timecode track is dropped" in warnings
    assert "every video track except the selected one is dropped" in warnings
    assert len(run_ffprobe("out.mov", "-show_streams")["streams"]) == 2
    oracle.check_video(second_source, CUTS, "out.mov")


def test_track_ignored_by_demuxer_is_reported_as_warning(media_factory):
    (warning,) = render_edit(media_factory.make_video("private-aac.m2ts"), CUTS)["warnings"]
    assert warning.endswith("track 0x1100, which GStreamer does not recognise, is dropped")
    assert render_edit(media_factory.make_video("default.ts"), CUTS)["warnings"] == []


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
def test_private_tags_are_copied_only_with_keep_metadata(media_factory, extension):
    def render_and_probe_tags(*render_options):
        render_edit(
            make_multitrack_source(media_factory, extension),
            CUTS,
            f"out.{extension}",
            *render_options,
        )
        return str(run_ffprobe(f"out.{extension}", "-show_format", "-show_streams"))

    assert not re.search("Holiday|48.85", render_and_probe_tags())
    assert "Holiday" in render_and_probe_tags("--keep-metadata")


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
def test_rationales_are_written_as_subtitles_and_chapters(source, extension):
    cuts = [
        {"start": 7.007, "end": 9.009, "rationale": "Sets up the trap"},
        [1.001, 2.002],
        {"start": 0, "end": 1.001, "rationale": "Pay-off"},
    ]
    render_edit(source, cuts, f"out.{extension}", "--rationales")
    assert read_cues(f"out.{extension}") == [(0, 2, "Sets up the trap"), (3, 4, "Pay-off")]
    if extension == "mkv":
        chapters = run_ffprobe("out.mkv", "-show_chapters")["chapters"]
        assert [(chapter["start_time"], chapter["tags"]["title"]) for chapter in chapters] == [
            ("0.000000", "Sets up the trap"),
            ("2.002000", "Cut 2"),
            ("3.003000", "Pay-off"),
        ]


def make_two_source_cuts(second_source):
    return [[0.5, 3.5], {"start": 6.5, "end": 9.5, "source": str(second_source)}]


def test_compatible_sources_are_stream_copied(media_factory, source):
    second_source = media_factory.make_video("hflip.mkv", "-vf hflip")
    assert render_edit(source, make_two_source_cuts(second_source))["copied_share"] > 0.7
    expected_frames = [
        oracle.read_source_video(source).frames[15:105],
        oracle.read_source_video(second_source).frames[195:285],
    ]
    assert (
        oracle.compute_psnr(oracle.read_video("out.mp4").frames, np.concatenate(expected_frames))
        > 45
    )


def test_incompatible_source_is_converted_to_format_of_first_source(media_factory, source):
    second_source = media_factory.make_video(
        "square.webm", f"{VP9_OPTIONS} -vf scale=224:224,setsar=1 -r 25 -ac 1 -c:a libopus"
    )
    render_report = render_edit(
        media_factory.make_video("video-only.mp4", "-an"), make_two_source_cuts(second_source)
    )
    assert "square.webm differs in format" in render_report["reencode_reason"]
    output_video = oracle.read_video("out.mp4")
    assert (len(output_video.frames), output_video.decoder_errors) == (90 + 75, "")
    assert np.diff(output_video.frame_times[[0, 90, 164]]) == pytest.approx(
        [3.003, 2.96], abs=0.001
    )
    luma_plane = output_video.frames[-1].reshape(3, 112, 192)[0]
    assert luma_plane[:, :38].max() < 20 < luma_plane[:, 42:150].mean()
    audio_samples = oracle.read_audio("out.mp4", 0)
    assert audio_samples[:45_000].std() < 1e-4 < 0.01 < audio_samples[50_000:].std()


def test_rotation_is_applied_when_sources_differ_in_orientation(source):
    run_ffmpeg("-i", source, "-c", "copy", "-metadata:s:v", "rotate=180", "rotated-180.mp4")
    render_edit(source, make_two_source_cuts("rotated-180.mp4"))
    expected_frames = oracle.read_video("rotated-180.mp4").frames[195:285]
    assert oracle.compute_psnr(oracle.read_video("out.mp4").frames[90:], expected_frames) > 38


def test_per_cut_source_is_validated_and_not_overwritten(source):
    shutil.copy(source, "b.mp4")
    result = run_command(
        "medit", "render", source, write_cuts(make_two_source_cuts("b.mp4")), "-o", "b.mp4"
    )
    assert "would overwrite the input file" in result.stderr
    result = run_command(
        "medit", "render", source, write_cuts(make_two_source_cuts("c.mp4")), "-o", "out.mp4"
    )
    assert "edit.json: cut 2: c.mp4: cannot be read" in result.stderr


def test_open_file_count_does_not_grow_with_source_count(source):
    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    cuts = [
        {"start": 1.001, "end": 1.1, "source": shutil.copy(source, f"{source_index}.mp4")}
        for source_index in range(120)
    ]
    stdout = check_output(
        "medit", "render", source, write_cuts(cuts), "-o", "out.mp4", preexec_fn=limit_open_files
    )
    assert "360 frames" in stdout


def test_mp4_keeps_the_last_cue_when_the_first_cue_starts_late(source):
    cuts = [[1.001, 3.003], {"start": 7.007, "end": 9.009, "rationale": "Late"}]
    render_edit(source, cuts, "out.mp4", "--rationales")
    assert read_cues("out.mp4") == [(2, 4, "Late")]
    (subtitle_stream,) = probe_streams("out.mp4", "s")
    assert float(subtitle_stream["start_time"]) == 0
