"""Tests encoder overrides (--encoder) and decoder selection by rank."""

import os

import pytest

from support import oracle
from support.marks import requires_hevc_encoder
from support.programs import probe_streams, render_edit, run_command, write_cuts
from support.test_media import HEVC_OPTIONS, VP9_OPTIONS

CUTS = [[6.5, 11.3], [0.7, 5.2], [4.6, 6.1]]
X264_ENCODER = "x264enc bframes=0 pass=quant quantizer=16 speed-preset=fast"
X265_ENCODER = "x265enc qp=16 speed-preset=ultrafast log-level=none option-string=bframes=0"


@pytest.mark.parametrize(
    "encoder_description",
    [
        X264_ENCODER,
        pytest.param(
            "openh264enc rate-control=off qp-min=14 qp-max=14",
            marks=pytest.mark.requires_element("openh264enc"),
        ),
    ],
)
def test_encoder_override_encodes_boundary_segments(source, encoder_description):
    render_edit(source, CUTS, "out.mp4", "--encoder", encoder_description)
    assert oracle.check_render(source, CUTS, "out.mp4") > 0.7


@requires_hevc_encoder
def test_encoder_override_reencodes_all_frames_only_if_codec_differs(source, media_factory):
    assert render_edit(source, CUTS, "out.mp4", "--encoder", X265_ENCODER)["copied_frames"] == 0
    assert probe_streams("out.mp4", "v")[0]["codec_name"] == "hevc"
    oracle.check_render(source, CUTS, "out.mp4")
    hevc_source = media_factory.make_video("hevc-override.mp4", HEVC_OPTIONS)
    render_edit(hevc_source, CUTS, "out.mp4", "--encoder", X265_ENCODER)
    assert oracle.check_render(hevc_source, CUTS, "out.mp4") > 0.6


@pytest.mark.parametrize(
    ("encoder_description", "expected_error"),
    [
        ("x264enc bframes=3 b-adapt=false", "disable its B-frames"),
        ("x264enc bfrmaes=0", 'no writable property "bfrmaes"'),
        ("x264enc bframes=99", 'invalid value "99" for property "bframes"'),
        ("x264enc ! filesink location=x", 'expected NAME=VALUE, got "!"'),
        ("jpegenc", "neither H.264 nor HEVC"),
        ("absentenc", "absentenc is missing"),
    ],
)
def test_invalid_encoder_override_is_rejected(source, encoder_description, expected_error):
    result = run_command(
        "medit",
        "render",
        source,
        write_cuts(CUTS),
        "-o",
        "out.mp4",
        "--encoder",
        encoder_description,
    )
    assert (result.returncode, os.path.exists("out.mp4")) == (1, False)
    assert expected_error in result.stderr


@pytest.mark.parametrize(
    ("decoder_name", "ffmpeg_options"),
    [
        pytest.param(
            "openh264dec", "-profile:v baseline", marks=pytest.mark.requires_element("openh264dec")
        ),
        pytest.param(
            "libde265dec",
            HEVC_OPTIONS,
            marks=pytest.mark.requires_element("libde265dec", "x265enc"),
        ),
        ("vp9dec", f"{VP9_OPTIONS} -crf 20"),
    ],
)
def test_highest_ranked_decoder_is_used(media_factory, decoder_name, ffmpeg_options):
    source = media_factory.make_video(f"{decoder_name}.mp4", ffmpeg_options)
    environment = os.environ | {
        "GST_PLUGIN_FEATURE_RANK": f"{decoder_name}:MAX",
        "GST_DEBUG": "GST_ELEMENT_FACTORY:4",
    }
    result = run_command(
        "medit", "render", source, write_cuts(CUTS), "-o", "out.mp4", env=environment
    )
    assert f'creating element "{decoder_name}"' in result.stderr
    assert result.returncode == 0, result.stderr[-300:]
    oracle.check_render(source, CUTS, "out.mp4")
