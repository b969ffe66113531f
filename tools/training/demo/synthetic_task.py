"""Generates a synthetic task: select the red shot among six solid-colour shots of 1 s each.

Only the frames identify the red shot; the message is the same for every video.
"""

import json
import random
import subprocess
from pathlib import Path

SHOT_COUNT, FRAME_SIZE = 6, 32
TRAINING_VIDEO_COUNT, VALIDATION_VIDEO_COUNT = 120, 60
MESSAGE = "Only what is red"
SHOT_CUT_LISTS = [json.dumps([[shot_index, shot_index + 1]]) for shot_index in range(SHOT_COUNT)]
ENCODER_COMMAND = (
    "gst-launch-1.0 -q fdsrc"
    f" ! rawvideoparse format=rgb width={FRAME_SIZE} height={FRAME_SIZE} framerate=1/1"
    " ! videoconvert ! video/x-raw,format=I420 ! x264enc threads=1 ! matroskamux ! fdsink"
)


def write_video(video_path: Path, red_shot_index: int, rng: random.Random) -> None:
    """Writes a video to `video_path` in which the shot at `red_shot_index` is red.

    Colours are drawn from `rng`, so that no validation video duplicates a training video.
    """
    shot_colors = [rng.choices(range(60), k=3) for _ in range(SHOT_COUNT)]
    shot_colors[red_shot_index][0] = rng.randrange(190, 256)
    pixels = b"".join(bytes(color) * FRAME_SIZE * FRAME_SIZE for color in shot_colors)
    with video_path.open("wb") as video_file:
        subprocess.run(ENCODER_COMMAND.split(), input=pixels, stdout=video_file, check=True)


def write_dataset(video_directory: Path, dataset_path: Path, seed: int) -> None:
    video_directory.mkdir(parents=True, exist_ok=True)
    rng = random.Random(seed)
    with dataset_path.open("w") as dataset_file:
        for video_index in range(TRAINING_VIDEO_COUNT + VALIDATION_VIDEO_COUNT):
            red_shot_index = video_index % SHOT_COUNT
            write_video(video_directory / f"v{video_index}.mkv", red_shot_index, rng)
            dataset_row = {
                "video_id": f"v{video_index}",
                "message": MESSAGE,
                "segments": [[red_shot_index, red_shot_index + 1]],
                "split": "train" if video_index < TRAINING_VIDEO_COUNT else "validation",
            }
            print(json.dumps(dataset_row), file=dataset_file)
