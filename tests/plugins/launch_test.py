"""Tests meditmllmsink and meditlivesrc in gst-launch-1.0 pipelines."""

import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

import pytest

from support import oracle
from support.datasets import CUTS
from support.jpeg_frames import FRAME_RATE
from support.programs import REPOSITORY_ROOT, check_output, run_command, run_ffmpeg
from support.server import DEFAULT_RESPONSE

MODEL_PROPERTIES = 'endpoint={endpoint} model=M message="The rabbit\'s revenge"'
SINK_PIPELINE = (
    "filesrc location={source} ! decodebin ! videoconvert ! meditmllmsink "
    + MODEL_PROPERTIES
    + " location=edit.json"
)
LIVE_SOURCE_DESCRIPTION = "meditlivesrc location={source} " + MODEL_PROPERTIES
API_KEY = "sk-secret-0123456789"


def launch_pipeline(pipeline_description, source, server, *launch_options):
    arguments = shlex.split(
        pipeline_description.format(source=source, endpoint=server.get_endpoint())
    )
    return run_command("gst-launch-1.0", *launch_options, *arguments, errors="replace")


def read_saved_prediction():
    return json.loads(Path("edit.json").read_text())


@pytest.mark.parametrize("file_name", ["default.mp4", "default.ts"])
def test_sink_labels_each_frame_with_its_timestamp(media_factory, server, file_name):
    assert (
        launch_pipeline(SINK_PIPELINE, media_factory.make_video(file_name), server).returncode == 0
    )
    (request,) = server.requests
    assert request.get_timestamps() == list(range(12))
    assert request.get_frame_indices() == [round(second * FRAME_RATE) for second in range(12)]
    assert (read_saved_prediction()["video_id"], read_saved_prediction()["segments"]) == (
        "default",
        json.loads(DEFAULT_RESPONSE)["cuts"],
    )


def test_sink_sends_every_frame_from_meditsamplesrc(source, server):
    pipeline_description = "meditsamplesrc location={source} ! meditmllmsink " + MODEL_PROPERTIES
    assert launch_pipeline(pipeline_description, source, server).returncode == 0
    (request,) = server.requests
    assert request.get_frame_indices() == [
        round(timestamp * FRAME_RATE) for timestamp in request.get_timestamps()
    ]
    assert len(request.get_timestamps()) == 13


def test_sink_does_not_resample_frames_sampled_from_trimmed_source(source, server):
    run_ffmpeg("-ss", "0.8", "-i", source, "-c", "copy", "trimmed.mp4")
    for frame_count in (4, 40):
        pipeline_description = (
            f"meditsamplesrc location=trimmed.mp4 frames={frame_count} width=600 ! videoconvert"
        )
        assert (
            launch_pipeline(
                f"{pipeline_description} ! meditmllmsink {MODEL_PROPERTIES}", None, server
            ).returncode
            == 0
        )
        request = server.requests[-1]
        assert request.get_frame_indices() == [
            24 + round(timestamp * FRAME_RATE) for timestamp in request.get_timestamps()
        ]
        assert len(request.get_timestamps()) == frame_count


def test_sink_samples_entire_stream_when_duration_is_underestimated(media_factory, server):
    pipeline_description = (
        "pushfilesrc location={source} ! matroskademux ! avdec_h264 ! meditmllmsink frames=8 "
    )
    assert (
        launch_pipeline(
            pipeline_description + MODEL_PROPERTIES,
            media_factory.make_video("live.mkv", "-an -live 1"),
            server,
        ).returncode
        == 0
    )
    (request,) = server.requests
    assert 6 <= len(request.get_timestamps()) <= 8
    assert request.get_timestamps()[-1] > 9


def test_live_source_plays_repeated_cut_list_once(source, server):
    server.scripted_responses = ["[[1, 1.5]] That is:\n```json\n[[1, 1.5]]\n```"]
    result = launch_pipeline(
        LIVE_SOURCE_DESCRIPTION + " ! fakesink silent=false", source, server, "-v"
    )
    assert (result.returncode, result.stdout.count("last-message = chain")) == (0, 15)


def test_sink_applies_rotation_metadata(source, server):
    run_ffmpeg("-i", source, "-c", "copy", "-metadata:s:v", "rotate=90", "rotated.mp4")
    assert launch_pipeline(SINK_PIPELINE + " frames=1", "rotated.mp4", server).returncode == 0
    check_output("medit", "sample", "rotated.mp4", "--frames", "1", "-o", "out")
    assert server.requests[0].get_images() == [Path("out/frame-000000.jpg").read_bytes()]


def test_sink_sends_one_request_per_window_of_live_input(server):
    server.scripted_responses = ["[[0.1, 0.2]]", "[]", "[[1.1, 1.2]]"]
    pipeline_description = (
        "videotestsrc is-live=true num-buffers=45 ! meditmllmsink fps=4 window=500000000 "
    )
    assert (
        launch_pipeline(
            pipeline_description + MODEL_PROPERTIES + " location=edit.json", None, server
        ).returncode
        == 0
    )
    assert [len(request.get_timestamps()) for request in server.requests] == [2, 2, 2]
    assert [cut["start"] for cut in read_saved_prediction()["segments"]] == [0.1, 1.1]


@pytest.mark.parametrize(
    "pipeline_description",
    [SINK_PIPELINE, LIVE_SOURCE_DESCRIPTION + " save-location=edit.json ! fakesink"],
)
def test_truncated_response_fails_pipeline_and_saves_no_file(source, server, pipeline_description):
    server.default_response = lambda handler: handler.finish_response("[[1, 2], [3", "length")
    result = launch_pipeline(pipeline_description, source, server)
    assert (result.returncode != 0, "truncated" in result.stderr, os.listdir()) == (True, True, [])


def test_saved_cut_list_does_not_overwrite_source(source, server):
    Path("edit.json").write_bytes(source.read_bytes())
    for pipeline_description in [
        SINK_PIPELINE,
        LIVE_SOURCE_DESCRIPTION + " save-location=edit.json ! fakesink",
    ]:
        assert (
            "would overwrite the input file"
            in launch_pipeline(pipeline_description, "edit.json", server).stderr
        )
    assert (Path("edit.json").read_bytes(), server.requests) == (source.read_bytes(), [])


def send_delayed_response(handler):
    handler.send_text("[[5.2, 5.7]")
    time.sleep(1.5)
    handler.finish_response(", [1.3, 2.4]]")


def test_delayed_response_leaves_no_gap_in_output_file(source, server):
    server.scripted_responses = [send_delayed_response]
    video_branch = "e.video ! queue ! x264enc pass=quant quantizer=10 tune=zerolatency ! m."
    pipeline_description = (
        f"{LIVE_SOURCE_DESCRIPTION} name=e save-location=edit.json"
        f" {video_branch} e.audio ! queue ! m."
    )
    assert (
        launch_pipeline(
            pipeline_description + " matroskamux name=m ! filesink location=out.mkv", source, server
        ).returncode
        == 0
    )
    oracle.check_render(source, [[5.2, 5.7], CUTS[1]], "out.mkv")
    assert len(read_saved_prediction()["segments"]) == 2


def test_synchronized_sink_drops_no_frame_when_response_is_delayed(source, server):
    server.scripted_responses = [send_delayed_response]
    result = launch_pipeline(
        LIVE_SOURCE_DESCRIPTION + " ! fakesink sync=true max-lateness=500000000 silent=false",
        source,
        server,
        "-v",
    )
    assert len(re.findall("last-message = chain", result.stdout)) == 15 + 33


def test_preview_pipeline_reaches_eos(source, server):
    server.scripted_responses = ["[[1, 1.3]]"]
    assert (
        "Got EOS"
        in launch_pipeline(
            LIVE_SOURCE_DESCRIPTION + " ! videoconvert ! autovideosink", source, server
        ).stdout
    )


@pytest.mark.parametrize(
    "pipeline_description",
    [SINK_PIPELINE, LIVE_SOURCE_DESCRIPTION + " save-location=edit.json ! fakesink"],
)
def test_api_key_is_absent_from_logs_messages_and_files(
    media_factory, server, pipeline_description, monkeypatch
):
    for variable_name, variable_value in {
        "MEDIT_API_KEY": API_KEY,
        "GST_DEBUG": "9",
        "GST_DEBUG_DUMP_DOT_DIR": ".",
    }.items():
        monkeypatch.setenv(variable_name, variable_value)

    def echo_api_key(handler):
        handler.send_text("[[0, 0.1]] " + API_KEY[:9])
        handler.finish_response(API_KEY[9:])

    server.scripted_responses = [
        lambda handler: handler.send_api_error(500, f"Invalid key {API_KEY}"),
        echo_api_key,
    ]
    result = launch_pipeline(
        pipeline_description,
        media_factory.make_video("200ms.mp4", "-t 0.2 -an"),
        server,
        "-v",
        "-m",
    )
    assert (result.returncode, server.requests[1].headers["Authorization"]) == (
        0,
        f"Bearer {API_KEY}",
    )
    assert list(Path().glob("*.dot"))
    assert API_KEY not in result.stdout + result.stderr + "".join(
        file_path.read_text() for file_path in Path().iterdir()
    )


@pytest.mark.parametrize("script_name", ["ask.sh", "preview.sh"])
def test_sample_script_saves_prediction_with_verbatim_message(source, server, script_name):
    server.scripted_responses = ["[[1, 1.3]]"]
    command = [
        REPOSITORY_ROOT / "samples" / script_name,
        source,
        server.get_endpoint(),
        "M",
        'a "b" ! c',
        "edit.json",
    ]
    subprocess.run(command, check=True)
    assert (read_saved_prediction()["message"], len(read_saved_prediction()["segments"])) == (
        'a "b" ! c',
        1,
    )
