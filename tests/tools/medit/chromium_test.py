"""Tests that Chromium displays the expected frame after a seek to a segment boundary."""

from pathlib import Path

import pytest

from support import oracle, test_media
from support.browser import start_chromium
from support.marks import requires_av1_codec
from support.programs import render_edit

CUTS = [[6.5, 9.3], [0.7, 3.2], [4.6, 4.64], [4.004, 6.1], [10.1, 10.5]]
READ_FRAME_INDICES_SCRIPT = """
const [url, seekTimes, squareSize, bitCount, onResult] = arguments;
const video = document.createElement("video");
const waitForEvent = eventName =>
  new Promise(resolve => video.addEventListener(eventName, resolve, {once: true}));
const context = document.createElement("canvas").getContext("2d");
video.onerror = () => onResult(video.error.message);
video.src = url;
waitForEvent("loadeddata").then(async () => {
  const frameIndices = [];
  for (const seekTime of seekTimes) {
    video.currentTime = seekTime;
    const presentationPromise = new Promise(resolve => video.requestVideoFrameCallback(resolve));
    await waitForEvent("seeked");
    await Promise.race([presentationPromise, new Promise(resolve => setTimeout(resolve, 500))]);
    context.drawImage(video, 0, 0);
    let frameIndex = 0;
    for (let bitIndex = 0; bitIndex < bitCount; ++bitIndex) {
      const pixelX = (bitIndex + 0.5) * squareSize;
      const [red, green, blue] = context.getImageData(pixelX, squareSize / 2, 1, 1).data;
      frameIndex |= (red + green + blue > 384) << bitIndex;
    }
    frameIndices.push(frameIndex);
  }
  video.muted = true;
  video.playbackRate = 16;
  video.currentTime = 0;
  await Promise.all([video.play(), waitForEvent("ended")]);
  onResult(frameIndices);
});
"""


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as driver:
        driver.set_script_timeout(100)
        yield driver


@pytest.mark.parametrize(
    ("file_name", "ffmpeg_options"),
    [
        ("default.mp4", ""),
        ("vp9.webm", f"{test_media.VP9_OPTIONS} -c:a libopus"),
        ("vp9.mp4", test_media.VP9_OPTIONS),
        pytest.param("av1.mp4", test_media.AV1_OPTIONS, marks=requires_av1_codec),
        pytest.param(
            "av1.webm", f"{test_media.AV1_OPTIONS} -c:a libopus", marks=requires_av1_codec
        ),
        pytest.param(
            "svt.mp4",
            "-c:v libsvtav1 -preset 12 -svtav1-params pred-struct=1",
            marks=requires_av1_codec,
        ),
    ],
)
def test_seek_to_each_segment_boundary_displays_expected_frame(
    browser, media_factory, file_name, ffmpeg_options
):
    source = media_factory.make_video(file_name, ffmpeg_options)
    output_path = Path("out").with_suffix(source.suffix).resolve()
    render_report = render_edit(source, CUTS, output_path)
    assert render_report["copied_share"] > 0.5

    expected_frames = oracle.get_expected_frames(source, CUTS)
    boundary_frames, frame_offset = [], 0
    for segment in render_report["spans"]:
        boundary_frames += [
            expected_frames[frame_offset],
            expected_frames[frame_offset + segment["frames"] - 1],
        ]
        frame_offset += segment["frames"]
    boundary_frames += boundary_frames[::-1]

    Path("page.html").write_text("<!doctype html>")
    browser.get(Path("page.html").resolve().as_uri())
    seek_times = [output_time + 0.016 for _, output_time in boundary_frames]
    displayed_indices = browser.execute_async_script(
        READ_FRAME_INDICES_SCRIPT,
        output_path.as_uri(),
        seek_times,
        test_media.SQUARE_SIZE,
        test_media.INDEX_BIT_COUNT,
    )
    assert displayed_indices == [frame_index for frame_index, _ in boundary_frames]
