"""Generates test videos in which each frame encodes its index and the audio is aperiodic noise."""

import shlex

import numpy as np

from support.programs import run_ffmpeg

FRAME_WIDTH, FRAME_HEIGHT, FRAME_COUNT = 192, 112, 360
SQUARE_SIZE, INDEX_BIT_COUNT = 16, 10
SAMPLE_RATE = 44_100
H264_OPTIONS = "-c:v libx264 -preset veryfast -crf 20 -g 30 -sc_threshold 0 -c:a aac"
HEVC_OPTIONS = (
    "-c:v libx265 -preset ultrafast -x265-params log-level=error:keyint=30:scenecut=0:bframes=4"
)
VP9_OPTIONS = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 0"
AV1_OPTIONS = "-c:v libaom-av1 -usage realtime -cpu-used 8"


def generate_frame(frame_index):
    """Returns a YUV 4:4:4 sine pattern whose top row of squares encodes `frame_index` in binary."""
    row_indices, column_indices = np.mgrid[:FRAME_HEIGHT, :FRAME_WIDTH]
    planes = [
        128
        + 60
        * np.sin((column_indices + pixels_per_frame * frame_index) / 9)
        * np.cos((row_indices - frame_index) / vertical_scale)
        for pixels_per_frame, vertical_scale in ((2, 7), (1, 23), (-1, 31))
    ]
    for bit_index in range(INDEX_BIT_COUNT):
        planes[0][:SQUARE_SIZE, bit_index * SQUARE_SIZE : (bit_index + 1) * SQUARE_SIZE] = (
            235 if frame_index >> bit_index & 1 else 16
        )
    return np.array(planes, np.uint8).tobytes()


class MediaFactory:
    """Encodes one 12-second, 29.97 fps master video with any codec and container."""

    def __init__(self, output_directory):
        self.output_directory = output_directory
        self.master_path = output_directory / "master.mov"
        raw_video_path = output_directory / "frames.yuv"
        raw_video_path.write_bytes(
            b"".join(generate_frame(frame_index) for frame_index in range(FRAME_COUNT))
        )
        run_ffmpeg(
            *f"-f rawvideo -pix_fmt yuv444p -s {FRAME_WIDTH}x{FRAME_HEIGHT} -r 30000/1001".split(),
            "-i",
            raw_video_path,
            *f"-f lavfi -i anoisesrc=r={SAMPLE_RATE}:seed=1:d=12.012,lowpass=2000".split(),
            *shlex.split(
                "-pix_fmt yuv420p -c:v libx264 -preset ultrafast -qp 0 -c:a pcm_s16le -ac 2"
            ),
            self.master_path,
        )

    def make_video(self, file_name, ffmpeg_options=""):
        """Returns the path of the video `file_name`, and encodes it if it does not exist.

        `ffmpeg_options` are output options that override the default H.264 and AAC options.
        """
        video_path = self.output_directory / file_name
        if not video_path.exists():
            default_options = (
                H264_OPTIONS.replace(" -preset veryfast", "")
                if "-c:v" in ffmpeg_options
                else H264_OPTIONS
            )
            run_ffmpeg(
                "-i",
                self.master_path,
                *shlex.split(f"{default_options} {ffmpeg_options}"),
                video_path,
            )
        return video_path
