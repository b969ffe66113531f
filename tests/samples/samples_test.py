"""Runs each script in samples/ with the arguments of its usage line."""

from pathlib import Path

import pytest

from support import oracle
from support.programs import (
    REPOSITORY_ROOT,
    check_output,
    probe_packets,
    probe_streams,
    run_command,
    write_cuts,
)

SAMPLES_DIRECTORY = REPOSITORY_ROOT / "samples"
CUTS = [[5, 5.5], [1, 1.5]]


def test_sample_cut_list_renders_from_generated_source():
    check_output(SAMPLES_DIRECTORY / "generate-test-video.sh", "source.mp4")
    stdout = check_output(
        "medit", "render", "source.mp4", SAMPLES_DIRECTORY / "edit.json", "-o", "out.mp4"
    )
    assert "0:25.967 long, 3 cuts, 779 frames" in stdout
    assert len(probe_packets("out.mp4", "v")) == 779


def test_batch_sample_renders_all_edits():
    stdout = check_output(SAMPLES_DIRECTORY / "batch.sh", "out")
    assert "1 video, 3 messages, 9 edits, 20 cuts" in stdout
    assert 'annotator "2": timecodes are read at 60' in stdout
    assert "9 edits rendered, 0 up to date, 0 failed" in stdout


def test_evaluate_sample_predicts_judges_and_writes_report(server):
    server.scripted_responses = ["[[0.5, 6], [10, 15]]"] * 3
    server.default_response = "B"
    stdout = check_output(SAMPLES_DIRECTORY / "evaluate.sh", "out", server.get_endpoint(), "m")
    for expected_text in [
        "3 answered",
        "3 edits rendered",
        "Human",
        "18 answered",
        "3 cases, 1 model",
    ]:
        assert expected_text in stdout
    assert '"win_rate": 0.5' in Path("out/report.html").read_text()


def test_render_sample_is_frame_exact(source):
    check_output(SAMPLES_DIRECTORY / "render.sh", source, write_cuts(CUTS), "out.mp4")
    oracle.check_render(source, CUTS, "out.mp4")


def test_render_tracks_sample_writes_rationale_subtitle(source):
    cut_list_path = write_cuts([{"start": 5, "end": 5.5, "rationale": "Why"}, CUTS[1]])
    check_output(SAMPLES_DIRECTORY / "render-tracks.sh", source, cut_list_path, "out.mkv")
    oracle.check_render(source, CUTS, "out.mkv")
    assert [packet["size"] for packet in probe_packets("out.mkv", "s")] == ["3"]


def test_transcode_sample_writes_all_frames_and_opus_audio(source):
    check_output(SAMPLES_DIRECTORY / "transcode.sh", source, write_cuts(CUTS), "out.webm")
    assert len(probe_packets("out.webm", "v")) == 30
    assert [stream["codec_name"] for stream in probe_streams("out.webm", "a")] == ["opus"]


@pytest.mark.parametrize(
    ("script_name", "eos_message"),
    [("play.sh", "Got EOS"), ("play-uri.sh", "Reached end of play list")],
)
def test_playback_sample_reaches_eos(source, script_name, eos_message):
    result = run_command(SAMPLES_DIRECTORY / script_name, source, write_cuts(CUTS), input="")
    assert eos_message in result.stdout
    assert "ERROR" not in result.stdout + result.stderr


def test_minimal_playback_pipeline_reaches_eos(source):
    pipeline_description = (
        f"meditsrc location={source} cuts={write_cuts(CUTS)} ! videoconvert ! autovideosink"
    )
    assert "Got EOS" in check_output("gst-launch-1.0", *pipeline_description.split())
