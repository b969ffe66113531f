"""Tests that the C API and the Python package compute the same rewards as `medit reward`."""

import ctypes
import importlib
import json
import os
import pickle
import shlex
import sys
from pathlib import Path

import pytest

from support.datasets import add_video, make_row, write_rows
from support.programs import (
    BUILD_DIRECTORY,
    REPOSITORY_ROOT,
    check_output,
    install_build,
)

COMPLETION, REFERENCE = "<answer>[[0, 12], [24, 40], [50, 58]]</answer>", "[[0, 10], [20, 30]]"
C_PROGRAM = r"""
#include <math.h>
#include <medit-reward.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  struct MeditReward result;
  const char* error_message =
      medit_reward(argv[1], strlen(argv[1]), argv[2], strlen(argv[2]), NAN, NULL, &result);
  return (error_message ? printf("%s", error_message) : printf("%g", result.reward)) < 0;
}
"""
pytestmark = pytest.mark.skipif(
    "sanitize" in BUILD_DIRECTORY.name,
    reason="only an instrumented program can load an instrumented library",
)


@pytest.fixture
def training_package(monkeypatch):
    ctypes.CDLL(BUILD_DIRECTORY / "gst/medit/eval/reward/libmedit-reward.so.1")
    monkeypatch.syspath_prepend(REPOSITORY_ROOT / "tools/training")
    for module_name in ["for_trl", "for_verl"]:
        importlib.import_module(f"medit_training.{module_name}")
    return sys.modules["medit_training"]


def test_c_program_builds_with_pkg_config_and_does_not_link_gstreamer():
    install_root = install_build()
    (pkg_config_path,) = install_root.glob("**/medit-reward-1.pc")
    search_path_variables = {
        "PKG_CONFIG_LIBDIR": str(pkg_config_path.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(install_root),
        "LD_LIBRARY_PATH": str(pkg_config_path.parents[1]),
    }
    environment = os.environ | search_path_variables
    compiler_flags = check_output(
        "pkg-config", "--cflags", "--libs", "medit-reward-1", env=environment
    )
    Path("main.c").write_text(C_PROGRAM)
    check_output("cc", "-std=c99", "-pedantic-errors", "main.c", *shlex.split(compiler_flags))
    assert check_output("./a.out", COMPLETION, REFERENCE, env=environment) == "0.4"
    assert "reference: cut 1" in check_output("./a.out", COMPLETION, "[[2, 1]]", env=environment)
    assert "libgst" not in check_output("ldd", "a.out", env=environment)


def test_c_api_rejects_a_null_result():
    library = ctypes.CDLL(BUILD_DIRECTORY / "gst/medit/eval/reward/libmedit-reward.so.1")
    library.medit_reward.restype = ctypes.c_char_p
    text_argument = [b"[[0, 1]]", ctypes.c_size_t(8)]
    duration = ctypes.c_double(60)
    error_message = library.medit_reward(*text_argument, *text_argument, duration, None, None)
    assert error_message == b"result must not be NULL"


def test_pip_install_bundles_reward_library():
    check_output(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--target",
        "site",
        REPOSITORY_ROOT / "tools/training",
        timeout=600,
    )
    python_script = (
        f"import medit_training as m; print(m.reward({COMPLETION!r}, {REFERENCE}).reward)"
    )
    assert check_output(sys.executable, "-c", python_script, env={"PYTHONPATH": "site"}) == "0.4\n"
    assert Path("site/medit_training/py.typed").exists()


def test_reward_accepts_any_completion_and_rejects_invalid_reference_or_settings(training_package):
    assert training_package.reward("\0\ud83d" + COMPLETION, json.loads(REFERENCE), 60) == (
        0.4,
        0.4,
        0.4,
    )
    with pytest.raises(
        ValueError, match=r"cut 2: start time .* is not less than the video duration"
    ):
        training_package.reward(COMPLETION, REFERENCE, 15)
    with pytest.raises(ValueError, match="the threshold must be"):
        training_package.reward(
            COMPLETION, REFERENCE, settings=training_package.Settings(threshold=2)
        )


def test_verl_compute_score_applies_settings(training_package):
    reward_kwargs = {"threshold": 0.3, "coverage_weight": 0, "reward_router_address": None}
    score = training_package.for_verl.compute_score(
        "medit", COMPLETION, REFERENCE, {"duration": 45}, **reward_kwargs
    )
    assert score == {"score": 0.8, "coverage": 0.5, "cut_f1": 0.8}


def test_trl_adapter_loads_images_and_computes_rewards(training_package, source):
    add_video(source, "a.mp4")
    write_rows([make_row(segments=[[4, 9]])])
    check_output(
        "medit", "export", "rows.jsonl", "--videos", "videos", "-o", "out", "--frames", "2"
    )
    dataset = training_package.for_trl.load_rows("out/trl-train.jsonl")
    assert [image.size for image in dataset[0]["images"]] == [(192, 112)] * 2
    message_contents = ["[[4, 9]]", [{"type": "text", "text": "4 to 9"}], None]
    completions = [
        "[[4, 9], [20, 30]]",
        *([{"role": "assistant", "content": content}] for content in message_contents),
    ]
    compute_rewards = pickle.loads(pickle.dumps(training_package.for_trl.EditReward()))
    assert compute_rewards(completions=completions, **dataset[[0] * 4]) == [
        pytest.approx(5 / 6),
        1,
        1,
        0,
    ]
