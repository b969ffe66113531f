"""Tests that TRL, ms-swift and verl accept the recipes, load exported rows and call the reward.

Each trainer needs several gigabytes, so its test runs only if TRL_VENV, SWIFT_VENV or VERL_VENV
names a virtual environment with that trainer and medit-training installed. The model has the
Qwen3-VL architecture and random weights.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.datasets import add_video, make_row, write_rows
from support.programs import REPOSITORY_ROOT, check_output

RECIPES_DIRECTORY = REPOSITORY_ROOT / "tools/training/recipes"
MAKE_MODEL_SCRIPT = """
import tiny_model
processor = tiny_model.make_processor(["user"])
processor.save_pretrained("model")
model = tiny_model.make_model(processor)
# Random weights may generate an image token, for which ms-swift would then require an image.
model.generation_config.suppress_tokens = [model.config.image_token_id, model.config.video_token_id]
model.save_pretrained("model")
"""
# ms-swift hard-codes the IDs of Qwen's control tokens, which differ in the test model.
SWIFT_TOKEN_PATCH = """
import tiny_model
from swift.template.templates.qwen import Qwen2VLTemplate
Qwen2VLTemplate.image_token_id = tiny_model.CONTROL_TOKENS.index("<|image_pad|>")
"""
SINGLE_STEP_OPTIONS = [
    "--max_steps",
    1,
    "--max_completion_length",
    8,
    "--logging_steps",
    1,
    "--save_steps",
    1,
    "--report_to",
    "none",
]


def set_up_trainer(venv_variable_name, source):
    """Creates the exported rows and the model, and returns the trainer's environment variables."""
    if venv_variable_name not in os.environ:
        pytest.skip(f"{venv_variable_name} is not set")
    add_video(source, "a.mp4")
    write_rows(
        make_row(annotator_index=annotator_index, split=split)
        for annotator_index, split in enumerate(["train", "validation"] * 2)
    )
    check_output(
        "medit", "export", "rows.jsonl", "--videos", "videos", "-o", "export", "--frames", 3
    )
    search_path = f"{os.environ[venv_variable_name]}/bin:{os.environ['PATH']}"
    environment = os.environ | {
        "PATH": search_path,
        "ON_CPU": "1",
        "PYTHONPATH": str(REPOSITORY_ROOT / "tools/training/demo"),
    }
    check_output("python", "-c", MAKE_MODEL_SCRIPT, env=environment)
    return environment


def read_first_log_entry():
    (state_path,) = Path("out").glob("**/checkpoint-1/trainer_state.json")
    return json.loads(state_path.read_text())["log_history"][0]


def test_trl_recipe_runs_one_training_step(source):
    environment = set_up_trainer("TRL_VENV", source)
    check_output(
        RECIPES_DIRECTORY / "trl.sh",
        "model",
        "export",
        "out",
        *SINGLE_STEP_OPTIONS,
        env=environment,
    )
    assert 0 <= read_first_log_entry()["rewards/medit/mean"] <= 1


@pytest.mark.skipif(not shutil.which("sbatch"), reason="Slurm is not installed")
def test_ms_swift_recipe_runs_one_step_in_two_processes_under_slurm(source):
    environment = set_up_trainer("SWIFT_VENV", source) | {"NPROC_PER_NODE": "2"}
    job_command = [
        "timeout",
        200,
        "sbatch",
        "--wait",
        REPOSITORY_ROOT / "tools/cluster/train.sbatch",
        RECIPES_DIRECTORY / "ms-swift.sh",
    ]
    recipe_arguments = [
        Path("model").resolve(),
        "export",
        "out",
        "--model_type",
        "qwen3_vl",
        *SINGLE_STEP_OPTIONS,
    ]
    Path("token_patch.py").write_text(SWIFT_TOKEN_PATCH)
    recipe_arguments += ["--custom_register_path", "token_patch.py"]
    check_output(
        REPOSITORY_ROOT / "tools/cluster/with-local-slurm",
        *job_command,
        *recipe_arguments,
        env=environment,
        timeout=300,
    )
    assert 0 <= read_first_log_entry()["rewards/EditReward/mean"] <= 1


def test_verl_loads_exported_rows_and_calls_reward(source):
    environment = set_up_trainer("VERL_VENV", source)
    Path("config.yaml").write_text(
        check_output(
            RECIPES_DIRECTORY / "verl.sh", "model", "export", "out", "--cfg", "job", env=environment
        )
    )
    stdout = check_output(
        "python", Path(__file__).with_name("verl_without_rollout.py"), env=environment
    )
    assert json.loads(stdout.splitlines()[-1]) == {"rows": 2, "images": 3, "rewards": [1, 0]}
