"""Tests that edge-case source formats render frame-exactly, with stream copy where possible."""

import collections
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from support import oracle
from support.marks import requires_av1_codec, requires_av1_decoder, requires_hevc_encoder
from support.programs import (
    check_output,
    make_splice_command,
    probe_frames,
    probe_packets,
    probe_streams,
    render_edit,
    run_command,
    run_ffmpeg,
    run_ffprobe,
    write_cuts,
)
from support.test_media import AV1_OPTIONS, HEVC_OPTIONS, VP9_OPTIONS

CUTS = [[6.5, 11.3], [0.7, 5.2], [4.6, 6.1]]
HDR_OPTIONS = (
    "-pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
)
MASTERING_DISPLAY = (
    "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)"
)
FULL_RANGE_BT709_OPTIONS = (
    "-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709"
)
LOOKAHEAD_OPTIONS = "-lag-in-frames 25 -auto-alt-ref 1 -g 60"

# Maps each file name to its FFmpeg options and the minimum ratio of stream-copied frames.
SOURCE_FORMATS = {
    "baseline.mp4": ("-profile:v baseline -x264-params sps-id=1", 0.8),
    "b-pyramid.mp4": ("-x264-params bframes=7:b-adapt=0:ref=5", 0.7),
    "slices.mp4": ("-x264-params slices=4:cqm=jvt", 0.8),
    "all-intra.mp4": ("-g 1", 1),
    "one-gop.mp4": ("-g 9999", 0),
    "open-gop.mp4": ("-x264-params open-gop=1:b-adapt=0", 0),
    "intra-refresh.mp4": ("-x264-params intra-refresh=1", 0),
    "444.mp4": ("-pix_fmt yuv444p", 0.8),
    "422-10bit-pcm.mov": ("-pix_fmt yuv422p10le -c:a pcm_s24le", 0.8),
    "full-range.mp4": (FULL_RANGE_BT709_OPTIONS, 0.8),
    "anamorphic.mp4": ("-vf setsar=4/3", 0.8),
    "variable-bitrate.mp4": ("-x264-params zones=0,180,q=45/181,360,q=8", 0.8),
    "milliseconds.mkv": ("-r 24000/1001 -c:a libopus", 0.7),
    "timescale-600.mov": ("-r 30 -video_track_timescale 600", 0.8),
    "variable-rate.mp4": ("-vf select='lt(mod(t\\,4)\\,3)+not(mod(n\\,15))' -fps_mode vfr", 0.6),
    "fragmented.mp4": ("-movflags frag_keyframe+empty_moov", 0.8),
    "timestamp-offset.ts": ("-output_ts_offset 3600", 0.8),
    "pts-wraparound.ts": ("-output_ts_offset 95437", 0.8),
    "interlaced.ts": ("-vf setfield=tff -flags +ildct+ilme -c:a ac3", 0.8),
    "bottom-field-first.mkv": ("-vf setfield=bff -flags +ildct+ilme", 0.8),
    "short-audio.mp4": ("-af atrim=1:8", 0.8),
    "hevc-closed.mp4": (f"{HEVC_OPTIONS}:open-gop=0", 0.8),
    "hevc-open.mp4": (f"{HEVC_OPTIONS}:open-gop=1:b-adapt=0", 0.7),
    "hevc-open.ts": (f"{HEVC_OPTIONS}:open-gop=1:temporal-layers=1", 0.7),
    "hevc-camera.mkv": (
        f"{HEVC_OPTIONS}:ctu=64:min-cu-size=8:slices=2:radl=2:open-gop=0 -s 184x104",
        0.6,
    ),
    "hevc-hdr.mov": (
        f"{HEVC_OPTIONS}:hdr10=1:max-cll=1000,400:{MASTERING_DISPLAY} {HDR_OPTIONS} -tag:v hvc1",
        0.7,
    ),
    "hevc-full-range.mp4": (f"{HEVC_OPTIONS} {FULL_RANGE_BT709_OPTIONS}", 0.7),
    "vp9.webm": (f"{VP9_OPTIONS} -c:a libopus", 0.8),
    "vp9-hdr.mp4": (f"{VP9_OPTIONS} {HDR_OPTIONS}", 0.8),
    "vp9-full-range.mkv": (f"{VP9_OPTIONS} {FULL_RANGE_BT709_OPTIONS}", 0.8),
    "vp9-hidden-frames.webm": (
        f"{VP9_OPTIONS} -deadline good -cpu-used 5 {LOOKAHEAD_OPTIONS} -an",
        0.4,
    ),
    "av1.mp4": (AV1_OPTIONS, 0.8),
    "av1-full-range.webm": (f"{AV1_OPTIONS} {FULL_RANGE_BT709_OPTIONS} -c:a libopus", 0.8),
    "av1-hidden-frames.mp4": ("-c:v libsvtav1 -preset 12 -g 64 -an", 0.2),
    "av1-hdr.mp4": (f"{AV1_OPTIONS} {HDR_OPTIONS}", 0),
    "mpeg2-interlaced.ts": ("-c:v mpeg2video -q:v 2 -bf 2 -flags +ildct+ilme -top 1 -c:a mp2", 0),
    "program-stream.mpg": ("-c:v mpeg2video -q:v 2 -bf 2 -c:a mp2", 0),
    "mp3.mp4": ("-c:a libmp3lame", 0.8),
    "flac.mkv": ("-c:a flac", 0.8),
    "no-pts.avi": ("-bf 2 -an", 0),
    "prores.mov": ("-c:v prores_ks -c:a pcm_s16le", 0),
    "vp8-no-index.webm": ("-c:v libvpx -deadline realtime -b:v 1M -live 1 -c:a libopus", 0),
}
DISPLAY_PROPERTIES = [
    "width",
    "height",
    "color_space",
    "color_transfer",
    "color_primaries",
    "interlaced_frame",
    "top_field_first",
]
COLOR_SPACE_ALIASES = {"bt470bg": "smpte170m"}
ALTERNATIVE_DECODERS = {
    "h264": "h264parse ! openh264dec",
    "hevc": "libde265dec",
    "vp9": "vp9dec",
    "av1": "av1dec",
}


def make_source(media_factory, file_name):
    return media_factory.make_video(file_name, SOURCE_FORMATS[file_name][0])


def make_playback_param(file_name):
    """Returns `file_name` as a test parameter that is skipped if its decoder is missing."""
    return pytest.param(
        file_name, marks=requires_av1_decoder if file_name.startswith("av1") else ()
    )


def make_render_param(file_name):
    """Returns `file_name` as a test parameter that is skipped if a codec element is missing."""
    if file_name == "av1-hdr.mp4":  # 10-bit AV1 is re-encoded as HEVC.
        return pytest.param(file_name, marks=[requires_av1_decoder, requires_hevc_encoder])
    if file_name.startswith("av1"):
        return pytest.param(file_name, marks=requires_av1_codec)
    return pytest.param(
        file_name, marks=requires_hevc_encoder if file_name.startswith("hevc") else ()
    )


def probe_display_properties(media_path):
    """Returns the distinct tuples of DISPLAY_PROPERTIES and colour range in `media_path`."""
    return {
        (
            *(
                COLOR_SPACE_ALIASES.get(
                    frame_record.get(property_name), frame_record.get(property_name)
                )
                for property_name in DISPLAY_PROPERTIES
            ),
            frame_record.get("color_range") == "pc",
        )
        for frame_record in probe_frames(media_path, *DISPLAY_PROPERTIES, "color_range")
    }


def probe_sample_aspect_ratio(media_path):
    return probe_streams(media_path, "V:0")[0].get("sample_aspect_ratio", "1:1")


@pytest.mark.parametrize(
    "file_name", [make_render_param(file_name) for file_name in SOURCE_FORMATS]
)
def test_render_is_frame_exact_and_preserves_display_properties(media_factory, file_name):
    source = make_source(media_factory, file_name)
    output_path = "out" + (source.suffix if source.suffix in (".mov", ".mkv", ".webm") else ".mp4")
    render_report = render_edit(source, CUTS, output_path)
    assert oracle.check_render(source, CUTS, output_path) >= render_report["copied_share"] - 1e-9
    assert render_report["copied_share"] >= SOURCE_FORMATS[file_name][1]
    assert render_report["copied_share"] > 0 or render_report["reencode_reason"]
    assert probe_display_properties(output_path) == probe_display_properties(source)
    assert probe_sample_aspect_ratio(output_path) == probe_sample_aspect_ratio(source)


@pytest.mark.parametrize(
    "file_name", [make_playback_param(file_name) for file_name in SOURCE_FORMATS]
)
def test_playback_is_frame_exact_through_last_frame(media_factory, file_name):
    source, cuts = make_source(media_factory, file_name), [[10.2, 99], [0, 1.5]]
    pipeline_description = (
        f"meditsrc location={source} cuts={write_cuts(cuts)} ! filesink location=frames.yuv"
    )
    check_output("gst-launch-1.0", *pipeline_description.split())
    raw_video = oracle.decode_media(
        source, *shlex.split("-map 0:V:0 -fps_mode passthrough -f rawvideo")
    ).stdout
    frame_count = len(oracle.read_source_video(source).frames)
    expected_frames = np.frombuffer(raw_video, np.uint8).reshape(frame_count, -1)
    expected_frames = expected_frames[
        [frame_index for frame_index, _ in oracle.get_expected_frames(source, cuts)]
    ]
    actual_frames = np.fromfile("frames.yuv", np.uint8).reshape(expected_frames.shape)
    assert np.abs(actual_frames.astype(int) - expected_frames).max() <= (
        1 if "mpeg2" in file_name else 0
    )


@pytest.mark.parametrize(
    "file_name",
    [
        pytest.param("baseline.mp4", marks=pytest.mark.requires_element("openh264dec")),
        pytest.param("hevc-open.mp4", marks=pytest.mark.requires_element("x265enc", "libde265dec")),
        "vp9.webm",
        pytest.param("av1.mp4", marks=requires_av1_codec),
    ],
)
def test_alternative_decoder_output_matches_ffmpeg(media_factory, file_name):
    render_edit(make_source(media_factory, file_name), CUTS, "out.mkv")
    decoder_description = ALTERNATIVE_DECODERS[probe_streams("out.mkv", "v")[0]["codec_name"]]
    pipeline_description = (
        f"filesrc location=out.mkv ! matroskademux ! {decoder_description}"
        " ! filesink location=frames.yuv"
    )
    check_output("gst-launch-1.0", *pipeline_description.split())
    expected_frames = oracle.decode_media(
        "out.mkv", *shlex.split("-an -fps_mode passthrough -f rawvideo")
    ).stdout
    assert Path("frames.yuv").read_bytes() == expected_frames


@pytest.mark.parametrize(
    "file_name",
    [
        make_render_param(file_name)
        for file_name in ["b-pyramid.mp4", "hevc-open.mp4", "vp9-hdr.mp4", "av1.mp4"]
    ],
)
def test_seek_to_each_segment_boundary_decodes_expected_frame(media_factory, file_name):
    render_report = render_edit(make_source(media_factory, file_name), CUTS)
    output_video = oracle.read_video("out.mp4")
    assert len(render_report["spans"]) > 1
    for frame_index in np.cumsum([segment["frames"] for segment in render_report["spans"]])[:-1]:
        run_ffmpeg(
            "-ss",
            output_video.frame_times[frame_index] - 0.001,
            "-i",
            "out.mp4",
            "-frames:v",
            1,
            "-pix_fmt",
            "yuv444p",
            "frame.yuv",
        )
        assert np.array_equal(np.fromfile("frame.yuv", np.uint8), output_video.frames[frame_index])


@pytest.mark.parametrize(
    ("file_name", "output_container", "expected_codec", "is_copied"),
    [
        pytest.param("hevc-open.mp4", "ts", "hevc", True, marks=requires_hevc_encoder),
        ("vp9.webm", "mp4", "vp9", True),
        pytest.param("av1.mp4", "webm", "av1", True, marks=requires_av1_codec),
        ("vp9.webm", "ts", "h264", False),
        ("baseline.mp4", "webm", "vp9", False),
        ("hevc-hdr.mov", "webm", "vp9", False),
        pytest.param(
            "av1-hdr.mp4", "mp4", "hevc", False, marks=[requires_av1_decoder, requires_hevc_encoder]
        ),
    ],
)
def test_codec_changes_only_when_container_or_encoder_requires_it(
    media_factory, file_name, output_container, expected_codec, is_copied
):
    source = make_source(media_factory, file_name)
    render_edit(source, CUTS, f"out.{output_container}")
    assert (oracle.check_render(source, CUTS, f"out.{output_container}") > 0.5) == is_copied
    output_stream, source_stream = (
        probe_streams(media_path, "v")[0] for media_path in (f"out.{output_container}", source)
    )
    assert (output_stream["codec_name"], output_stream["pix_fmt"]) == (
        expected_codec,
        source_stream["pix_fmt"],
    )
    assert output_stream.get("color_transfer") == source_stream.get("color_transfer")


@pytest.mark.parametrize(
    "file_name",
    [
        make_render_param(file_name)
        for file_name in ["hevc-open.mp4", "vp9.webm", "av1-full-range.webm"]
    ],
)
def test_second_generation_render_preserves_codec_with_and_without_reencode(
    media_factory, file_name
):
    source = make_source(media_factory, file_name)
    render_edit(source, CUTS, "first-generation.mp4", "--quality", "high")
    second_cuts = [[3.1, 7.7], [0.2, 2]]
    for render_options in ([], ["--reencode"]):
        render_report = render_edit("first-generation.mp4", second_cuts, "out.mp4", *render_options)
        oracle.check_render(Path("first-generation.mp4").resolve(), second_cuts, "out.mp4")
        assert (render_report["copied_share"] > 0.5) == (not render_options)
        assert probe_streams("out.mp4", "v")[0]["codec_name"] == file_name[:4].strip(".-")
        assert probe_display_properties("out.mp4") == probe_display_properties(source)


@requires_hevc_encoder
def test_hevc_is_written_as_hvc1_with_hdr_metadata_on_every_keyframe(media_factory):
    render_edit(make_source(media_factory, "hevc-hdr.mov"), CUTS)
    assert probe_streams("out.mp4", "v")[0]["codec_tag_string"] == "hvc1"
    frame_records = run_ffprobe("out.mp4", "-select_streams", "v", "-show_frames")["frames"]
    keyframe_records = [frame_record for frame_record in frame_records if frame_record["key_frame"]]
    assert keyframe_records
    for frame_record in keyframe_records:
        side_data = {
            key: value
            for side_data_entry in frame_record["side_data_list"]
            for key, value in side_data_entry.items()
        }
        assert (side_data["max_content"], side_data["max_luminance"]) == (1000, "10000000/10000")


def parse_av1_gops(media_path):
    """Returns, for each GOP, the (order_hint, show_frame) pair of each coded frame."""
    trace_log = run_command(
        "ffmpeg", "-i", media_path, *shlex.split("-c copy -bsf:v trace_headers -f null -")
    ).stderr
    header_pattern = (
        r" frame_type .*= (\d)\n.* show_frame .*= (\d)\n(?:.*\n)*?.* order_hint .*= (\d+)"
    )
    gops = []
    for frame_type, show_frame, order_hint in re.findall(header_pattern, trace_log):
        gops += [[]] if frame_type == "0" else []
        gops[-1].append((int(order_hint), show_frame == "1"))
    return gops


@requires_av1_codec
@pytest.mark.parametrize("encoder_options", ["libsvtav1 -preset 12", "libaom-av1 -cpu-used 8"])
def test_av1_copy_stops_before_first_hidden_frame_displayed_after_cut(
    media_factory, encoder_options
):
    source = media_factory.make_video(
        f"{encoder_options[:6]}.mp4", f"-t 2.2 -c:v {encoder_options} -g 100 -an"
    )
    order_hints, frame_headers, copyable_frame_counts = [-1], parse_av1_gops(source)[0], []
    for order_hint, _ in frame_headers:
        order_hints.append(order_hint)
        copyable_frame_counts += (
            [max(order_hints) + 1] if len(set(order_hints)) == max(order_hints) + 2 else []
        )
    assert not all(is_displayed for _, is_displayed in frame_headers)
    for frame_count in (16, 17, 18, 40, 49):
        cuts = [[0, frame_count * 1001 / 30_000]]
        render_report = render_edit(source, cuts)
        assert round(render_report["copied_share"] * frame_count) == max(
            copyable_count
            for copyable_count in copyable_frame_counts
            if copyable_count <= frame_count
        )
        oracle.check_render(source, cuts, "out.mp4")


@requires_av1_codec
def test_av1_in_mp4_has_valid_av1c_marker_and_version(media_factory):
    write_cuts(CUTS)
    check_output(*make_splice_command(make_source(media_factory, "av1.mp4")))
    file_bytes = Path("out.mp4").read_bytes()
    assert file_bytes[file_bytes.rindex(b"av1C") + 4] == 0x81


def test_output_has_only_x264_sei_of_source(media_factory):
    source = make_source(media_factory, "444.mp4")
    render_edit(source, CUTS)
    sei_pattern = re.compile(rb"x264 - core[ -~]+")
    (source_sei,) = sei_pattern.findall(source.read_bytes())
    assert sei_pattern.findall(Path("out.mp4").read_bytes()) == [source_sei]


def test_timescale_is_preserved(media_factory):
    render_edit(make_source(media_factory, "timescale-600.mov"), CUTS)
    assert probe_streams("out.mp4", "v")[0]["time_base"] == "1/600"
    assert set(np.diff([packet["dts"] for packet in probe_packets("out.mp4", "v")])) == {20}


def test_cut_inside_long_duration_frame_outputs_that_frame(media_factory):
    source = make_source(media_factory, "variable-rate.mp4")
    cuts = [[3.15, 3.35], [1, 3.8], [7.2, 7.8]]
    render_edit(source, cuts)
    oracle.check_render(source, cuts, "out.mp4")


def test_timecode_is_frame_exact_after_one_hour():
    filter_graph = "color=s=32x32:r=30000/1001:d=3700,geq=lum='16+mod(N,8)*30':cb=128:cr=128"
    run_ffmpeg(
        "-f",
        "lavfi",
        "-i",
        filter_graph.replace("32x32", "2x2") + ",scale=32:32",
        "-preset",
        "ultrafast",
        "long.mp4",
    )
    render_edit("long.mp4", [["01:00:00:03", "01:00:00:07"]])
    luma_values = oracle.read_video("out.mp4").frames[:, 0]
    assert list(np.round((luma_values - 16) / 30)) == [3, 4, 5, 6]


def patch_mp4_box(source, box_type, relative_offset, field_value):
    """Returns a copy of `source` with the 32-bit `field_value` at `relative_offset` in one box.

    The first box of type `box_type` is patched. A negative `relative_offset` counts from its end.
    """
    file_bytes = bytearray(Path(source).read_bytes())
    box_offset = file_bytes.index(box_type, file_bytes.index(b"moov")) - 4
    field_offset = box_offset + relative_offset % int.from_bytes(
        file_bytes[box_offset : box_offset + 4]
    )
    file_bytes[field_offset : field_offset + 4] = field_value.to_bytes(4)
    Path("patched.mp4").write_bytes(file_bytes)
    return Path("patched.mp4").resolve()


def test_frames_with_negative_cts_offset_are_preserved_at_end_of_edit_list(media_factory):
    ffmpeg_options = "-an -x264-params bframes=3:b-adapt=0 -movflags negative_cts_offsets+faststart"
    trimmed_source = patch_mp4_box(
        media_factory.make_video("negative-cts.mp4", ffmpeg_options), b"elst", 16, 11_560
    )
    assert render_edit(trimmed_source, [[11, 99]])["frames"] == 17
    oracle.check_video(
        media_factory.make_video("negative-cts.mp4"), [[11, 347 * 1001 / 30_000]], "out.mp4"
    )


def test_last_frame_with_zero_duration_is_preserved(media_factory):
    original_source = media_factory.make_video(
        "no-edit-list.mp4", "-an -bf 0 -use_editlist 0 -movflags faststart"
    )
    run_ffmpeg(
        "-i",
        original_source,
        "-c",
        "copy",
        "-bsf:v",
        "setts=duration=if(eq(N\\,359)\\,1\\,DURATION)",
        "-use_editlist",
        0,
        "short-last-frame.mp4",
    )
    source = patch_mp4_box(
        patch_mp4_box("short-last-frame.mp4", b"stts", -4, 0), b"mdhd", 24, 359 * 1001
    )
    render_edit(source, [[11, 99]])
    oracle.check_video(original_source, [[11, 99]], "out.mp4")


def concatenate_transport_streams(media_factory, *segments):
    """Concatenates `segments`, which are (file name, FFmpeg options) pairs, into one MPEG-TS file.

    Continuity counters are rewritten, because newer tsdemux drops a frame at a discontinuity.
    """
    file_bytes = bytearray(
        b"".join(
            media_factory.make_video(file_name, ffmpeg_options).read_bytes()
            for file_name, ffmpeg_options in segments
        )
    )
    continuity_counters = collections.Counter()
    for packet_offset in range(0, len(file_bytes), 188):
        pid = (file_bytes[packet_offset + 1] & 0x1F, file_bytes[packet_offset + 2])
        # Only packets with a payload increment the continuity counter.
        continuity_counters[pid] += file_bytes[packet_offset + 3] >> 4 & 1
        file_bytes[packet_offset + 3] = (
            file_bytes[packet_offset + 3] & 0xF0 | continuity_counters[pid] % 16
        )
    Path("concatenated.ts").write_bytes(file_bytes)
    return Path("concatenated.ts").resolve()


def test_midstream_parameter_set_change_is_reencoded(media_factory):
    second_segment_options = (
        "-ss 6.006 -an -profile:v main -x264-params cabac=0 -output_ts_offset 6.0727"
    )
    source = concatenate_transport_streams(
        media_factory,
        ("first-half.ts", "-frames:v 180 -an"),
        ("second-half.ts", second_segment_options),
    )
    cuts = [[1.5, 4], [7.5, 10], [5, 7]]
    assert "redefined" in render_edit(source, cuts)["reencode_reason"]
    assert oracle.check_render(source, cuts, "out.mp4") > 0.3


def test_midstream_resolution_change_is_scaled_to_initial_resolution(media_factory, source):
    second_segment_options = "-ss 6.006 -an -s 384x224 -output_ts_offset 6.0727"
    concatenated_source = concatenate_transport_streams(
        media_factory,
        ("first-half.ts", "-frames:v 180 -an"),
        ("second-half-384x224.ts", second_segment_options),
    )
    assert "format changes" in render_edit(concatenated_source, [[4, 8]])["reencode_reason"]
    expected_frames = oracle.read_source_video(source).frames[120:240]
    assert oracle.compute_psnr(oracle.read_video("out.mp4").frames, expected_frames) > 30


def test_pts_in_decode_order_is_rejected(source):
    run_ffmpeg("-i", source, "-an", "-c", "copy", "-bsf:v", "setts=pts=DTS", "pts-equals-dts.mp4")
    result = run_command(
        "medit", "render", "pts-equals-dts.mp4", write_cuts([[1.5, 4]]), "-o", "out.mp4"
    )
    assert result.returncode == 1
    assert "out of order" in result.stderr


@pytest.mark.parametrize("rotation_degrees", [90, 180, 270])
@pytest.mark.parametrize("output_variant", ["mp4", "mkv", "pipeline"])
def test_rotation_is_preserved_as_metadata_or_applied_to_frames(
    source, rotation_degrees, output_variant
):
    run_ffmpeg(
        "-i", source, "-c", "copy", "-metadata:s:v", f"rotate={rotation_degrees}", "rotated.mp4"
    )
    rotated_source = Path("rotated.mp4").resolve()
    output_path = "out.mkv" if output_variant == "mkv" else "out.mp4"
    if output_variant == "pipeline":
        write_cuts(CUTS)
        check_output(*make_splice_command(rotated_source))
    else:
        warnings = render_edit(rotated_source, CUTS, output_path)["warnings"]
        assert any("display orientation" in warning for warning in warnings) == (
            output_variant == "mkv"
        )
    assert (oracle.check_render(rotated_source, CUTS, output_path) > 0.8) == (
        output_variant != "mkv"
    )


def test_playback_applies_rotation_metadata(source):
    run_ffmpeg("-i", source, "-c", "copy", "-metadata:s:v", "rotate=90", "rotated.mp4")
    pipeline_description = (
        f"meditsrc location=rotated.mp4 cuts={write_cuts([[0, 0.1]])}"
        " ! filesink location=frames.yuv"
    )
    check_output("gst-launch-1.0", *pipeline_description.split())
    expected_frames = oracle.decode_media(
        "rotated.mp4", "-an", "-frames:v", "3", "-f", "rawvideo"
    ).stdout
    assert Path("frames.yuv").read_bytes() == expected_frames


@pytest.mark.parametrize(
    ("file_name", "encoder_name"), [("leading.avi", "mpeg4"), ("leading.mpg", "mpeg2video")]
)
def test_cut_can_start_at_leading_pictures_without_pts(media_factory, file_name, encoder_name):
    source = media_factory.make_video(file_name, f"-c:v {encoder_name} -q:v 2 -bf 2 -an")
    cuts = [
        [start_index * 1001 / 30_000, (start_index + 2) * 1001 / 30_000]
        for start_index in range(146, 152)
    ]
    render_edit(source, cuts)
    oracle.check_video(source, cuts, "out.mp4")


def test_first_audio_packet_with_no_samples_does_not_shift_timestamps(media_factory):
    """FFmpeg's AAC decoder drops the packet that contains the libfaac version string."""
    patched_bytes, replacement_count = re.subn(
        rb"Lavc[\d.]{8}",
        b"\0libfaac 1.2",
        media_factory.make_video("default.ts").read_bytes(),
        count=1,
    )
    assert replacement_count == 1
    Path("faac.ts").write_bytes(patched_bytes)
    render_edit("faac.ts", [[0, 3]])
    oracle.check_audio(Path("faac.ts").resolve(), [[0, 3]], "out.mp4")
