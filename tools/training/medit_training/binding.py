"""Binds the C API of medit-reward.h with ctypes."""

import ctypes
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

CutList = str | Sequence[object] | Mapping[str, object]
"""A cut list is JSON text or its parsed value, such as `[[4, 9]]` or `{"segments": ...}`."""


class _NativeSettings(ctypes.Structure):
    _fields_ = tuple(
        (field_name, ctypes.c_double)
        for field_name in ["coverage_weight", "cut_f1_weight", "threshold"]
    )


class _NativeReward(ctypes.Structure):
    _fields_ = tuple(
        (field_name, ctypes.c_double) for field_name in ["coverage", "cut_f1", "reward"]
    )


# A wheel bundles the library. If the package is not installed, as in `meson devenv`, the dynamic
# loader finds the library in the build directory.
_BUNDLED_LIBRARY_PATH = Path(__file__).with_name("libmedit-reward.so.1")
_library = ctypes.CDLL(
    str(_BUNDLED_LIBRARY_PATH) if _BUNDLED_LIBRARY_PATH.exists() else _BUNDLED_LIBRARY_PATH.name
)
_library.medit_reward_default_settings.restype = _NativeSettings
_library.medit_reward.restype = ctypes.c_char_p
_library.medit_reward.argtypes = [
    ctypes.c_char_p,
    ctypes.c_size_t,
    ctypes.c_char_p,
    ctypes.c_size_t,
    ctypes.c_double,
    ctypes.POINTER(_NativeSettings),
    ctypes.POINTER(_NativeReward),
]
_DEFAULT_SETTINGS = _library.medit_reward_default_settings()


@dataclass(frozen=True)
class Settings:
    """Holds the weights of the two reward terms, and the minimum IoU at which two cuts match.

    The paper does not publish its values, so the defaults are specific to this project.
    """

    coverage_weight: float = _DEFAULT_SETTINGS.coverage_weight
    cut_f1_weight: float = _DEFAULT_SETTINGS.cut_f1_weight
    threshold: float = _DEFAULT_SETTINGS.threshold


class Reward(NamedTuple):
    """Holds `coverage`, `cut_f1` and their weighted mean `reward`, each in [0, 1]."""

    coverage: float
    cut_f1: float
    reward: float


def reward(
    completion: str,
    reference: CutList,
    duration: float | None = None,
    settings: Settings | None = None,
) -> Reward:
    """Scores `completion` against `reference`, for a source of `duration` seconds.

    Raises ValueError if `reference`, `duration` or `settings` is invalid. Any `completion` is
    accepted.
    """
    completion_bytes = completion.encode(errors="replace")
    reference_bytes = (reference if isinstance(reference, str) else json.dumps(reference)).encode()
    native_settings = settings and _NativeSettings(
        settings.coverage_weight, settings.cut_f1_weight, settings.threshold
    )
    duration_seconds = math.nan if duration is None else float(duration)
    native_reward = _NativeReward()
    error_message = _library.medit_reward(
        completion_bytes,
        len(completion_bytes),
        reference_bytes,
        len(reference_bytes),
        duration_seconds,
        native_settings,
        native_reward,
    )
    if error_message:
        raise ValueError(error_message.decode())
    return Reward(native_reward.coverage, native_reward.cut_f1, native_reward.reward)


def rewards(
    completions: Sequence[str],
    references: Sequence[CutList],
    durations: Sequence[float | None] | None = None,
    settings: Settings | None = None,
) -> list[float]:
    """Returns the total reward of each of `completions` against the reference at the same index."""
    row_durations = [None] * len(completions) if durations is None else durations
    return [
        reward(*reward_inputs, settings).reward
        for reward_inputs in zip(completions, references, row_durations, strict=True)
    ]
