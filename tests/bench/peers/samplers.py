"""Samples given frames as JPEG with a Python library. Each library seeks between frames.

usage: python -m bench.peers.samplers LIBRARY REQUEST_JSON OUTPUT_DIRECTORY

The libraries are imported on demand, so that each is timed with its own start-up alone.
"""

import importlib
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

JPEG_QUALITY = 85
BATCH_SIZE = 32


class SampleRequest(TypedDict):
    path: str
    width: int
    height: int
    frame_indices: list[int]
    timestamps: list[float]
    """The PTS of each frame of `frame_indices`, in seconds from the first frame of the video."""


def split_batches(frame_indices: list[int]) -> Iterator[list[int]]:
    for offset in range(0, len(frame_indices), BATCH_SIZE):
        yield frame_indices[offset : offset + BATCH_SIZE]


def open_container(path: str) -> Any:
    container = importlib.import_module("av").open(path)
    container.streams.video[0].thread_type = "AUTO"
    return container


def read_gop(container: Any, pts: int) -> list[Any]:
    """Returns the packets of the GOP that contains `pts`, in decode order."""
    stream = container.streams.video[0]
    container.seek(pts, stream=stream)
    packets: list[Any] = []
    for packet in container.demux(stream):
        if packet.pts is None or (packets and packet.is_keyframe):
            break
        packets.append(packet)
    return packets


def decode_frames(container: Any, timestamps: list[float]) -> Iterator[Any]:
    """Yields the frames at `timestamps` from a PyAV `container` whose GOPs are closed.

    It skips non-reference frames, and the rest of each GOP after its last requested frame.
    """
    stream = container.streams.video[0]
    decoder = stream.codec_context
    pending_pts = {stream.start_time + round(time / stream.time_base) for time in timestamps}
    while pending_pts:
        next_pts = min(pending_pts)
        packets = read_gop(container, next_pts)
        selected_pts = pending_pts & {packet.pts for packet in packets}
        if next_pts not in selected_pts:
            raise ValueError(f"seeking to PTS {next_pts} gave a GOP without that frame")
        pending_pts -= selected_pts
        while packets[-1].pts not in selected_pts:
            packets.pop()
        # The final None drains the decoder.
        for packet in [*packets, None]:
            if packet is not None:
                decoder.skip_frame = "DEFAULT" if packet.pts in selected_pts else "NONREF"
            yield from (frame for frame in decoder.decode(packet) if frame.pts in selected_pts)


def sample_with_pyav(request: SampleRequest) -> Iterator[Any]:
    reformatter = importlib.import_module("av.video.reformatter").VideoReformatter()
    for frame in decode_frames(open_container(request["path"]), request["timestamps"]):
        yield reformatter.reformat(frame, request["width"], request["height"], "rgb24").to_image()


def sample_with_decord(request: SampleRequest) -> Iterator[Any]:
    to_image = importlib.import_module("PIL.Image").fromarray
    reader = importlib.import_module("decord").VideoReader(
        request["path"], width=request["width"], height=request["height"]
    )
    for batch in split_batches(request["frame_indices"]):
        yield from map(to_image, reader.get_batch(batch).asnumpy())


def sample_with_torchcodec(request: SampleRequest) -> Iterator[Any]:
    to_image = importlib.import_module("PIL.Image").fromarray
    transforms = importlib.import_module("torchcodec.transforms")
    # The approximate mode skips a scan of the file, and is exact at a constant frame rate.
    decoder = importlib.import_module("torchcodec.decoders").VideoDecoder(
        request["path"],
        seek_mode="approximate",
        num_ffmpeg_threads=0,
        dimension_order="NHWC",
        transforms=[transforms.Resize((request["height"], request["width"]))],
    )
    for batch in split_batches(request["frame_indices"]):
        yield from map(to_image, decoder.get_frames_at(batch).data.numpy())


SAMPLERS = {
    "PyAV": sample_with_pyav,
    "decord": sample_with_decord,
    "torchcodec": sample_with_torchcodec,
}


def sample_jpegs(library_name: str, request_path: str) -> Iterator[bytes]:
    """Yields the frames of the SampleRequest in the JSON file `request_path`."""
    for image in SAMPLERS[library_name](json.loads(Path(request_path).read_text())):
        buffer = io.BytesIO()
        image.save(buffer, "JPEG", quality=JPEG_QUALITY)
        yield buffer.getvalue()


def write_jpegs(library_name: str, request_path: str, output_directory: str) -> None:
    for index, jpeg in enumerate(sample_jpegs(library_name, request_path)):
        Path(output_directory, f"{index}.jpg").write_bytes(jpeg)


if __name__ == "__main__":
    write_jpegs(*sys.argv[1:])
