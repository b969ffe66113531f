"""Decodes the binary frame index that `test_media` draws in each frame."""

import io

import numpy as np
from PIL import Image

from support.test_media import FRAME_HEIGHT, FRAME_WIDTH, INDEX_BIT_COUNT, SQUARE_SIZE

FRAME_RATE = 30_000 / 1001


def read_frame_index(jpeg_bytes):
    luma_plane = np.array(
        Image.open(io.BytesIO(jpeg_bytes)).convert("L").resize((FRAME_WIDTH, FRAME_HEIGHT))
    )
    bit_levels = luma_plane[SQUARE_SIZE // 2, SQUARE_SIZE // 2 :: SQUARE_SIZE][:INDEX_BIT_COUNT]
    return sum(int(level > 128) << bit_index for bit_index, level in enumerate(bit_levels))
