"""Trains a 170,000-parameter Qwen3-VL model on a synthetic task with TRL's GRPO on the CPU.

The run tests the reward and the exported rows end to end; it does not reproduce MEDitor.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import transformers
from trl import GRPOConfig
from trl.data_utils import prepare_multimodal_messages

import synthetic_task
import tiny_model
from medit_training import reward, rewards
from medit_training.for_trl import load_rows
from medit_training.train_trl import TrainingInputs, make_trainer

Row = dict[str, Any]
MAX_COMPLETION_TOKENS = 8
WARMUP_STEP_COUNT = 200
MIN_REWARD_GAIN = 0.2


def export_task(output_directory: Path, seed: int) -> tuple[str, str]:
    """Exports the task to `output_directory`, and returns the training and validation paths."""
    synthetic_task.write_dataset(
        output_directory / "videos", output_directory / "edits.jsonl", seed
    )
    # The default prompt is long enough to dominate the time of each training step.
    (output_directory / "prompt.txt").write_text("{message}")
    command = "medit export edits.jsonl --videos videos --trainer trl --prompt-file prompt.txt -o ."
    subprocess.run(command.split(), cwd=output_directory, check=True, capture_output=True)
    return str(output_directory / "trl-train.jsonl"), str(output_directory / "trl-validation.jsonl")


def encode_batch(processor: Any, rows: list[Row], completions: list[str] | None = None) -> Any:
    conversations = [prepare_multimodal_messages(row["prompt"], row["images"]) for row in rows]
    prompt_texts = processor.apply_chat_template(conversations, add_generation_prompt=True)
    if completions:
        prompt_texts = [
            text + completion + processor.tokenizer.eos_token
            for text, completion in zip(prompt_texts, completions, strict=True)
        ]
    images = [row["images"] for row in rows]
    return processor(
        text=prompt_texts, images=images, padding=True, padding_side="left", return_tensors="pt"
    )


def write_initial_model(output_directory: Path, rows: list[Row]) -> None:
    """Fine-tunes a model on random completions for `rows`, and saves it in `output_directory`.

    Random completions train only the output format, so the model substitutes for a pretrained
    model that generates valid cut lists.
    """
    prompt_texts = [
        part["text"] for row in rows for part in row["prompt"][0]["content"] if part.get("text")
    ]
    processor = tiny_model.make_processor([*prompt_texts, *synthetic_task.SHOT_CUT_LISTS])
    model = tiny_model.make_model(processor)
    completion_token_count = len(processor.tokenizer.encode(synthetic_task.SHOT_CUT_LISTS[0])) + 1
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3)
    for _ in range(WARMUP_STEP_COUNT):
        batch = encode_batch(
            processor, random.sample(rows, 16), random.choices(synthetic_task.SHOT_CUT_LISTS, k=16)
        )
        label_token_ids = batch["input_ids"].clone()
        label_token_ids[:, :-completion_token_count] = -100
        model(**batch, labels=label_token_ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(output_directory)
    processor.save_pretrained(output_directory)


def compute_mean_reward(model: Any, processor: Any, rows: list[Row]) -> float:
    """Returns the mean reward over `rows` with greedy decoding."""
    batch = encode_batch(processor, rows)
    with torch.no_grad():
        token_ids = model.generate(**batch, do_sample=False, max_new_tokens=MAX_COMPLETION_TOKENS)
    completions = processor.batch_decode(
        token_ids[:, batch["input_ids"].shape[1] :], skip_special_tokens=True
    )
    return fmean(
        rewards(completions, [row["solution"] for row in rows], [row["duration"] for row in rows])
    )


def compute_best_constant_reward(rows: list[Row]) -> float:
    """Returns the highest mean reward over `rows` of any constant completion.

    The candidates are all lists of 1 to 3 cuts whose boundaries are integer seconds.
    """
    candidate_cuts = list(itertools.combinations(range(synthetic_task.SHOT_COUNT + 1), 2))
    candidate_completions = [
        json.dumps(cut_list)
        for cut_count in (1, 2, 3)
        for cut_list in itertools.combinations(candidate_cuts, cut_count)
    ]
    return max(
        fmean(reward(completion, row["solution"]).reward for row in rows)
        for completion in candidate_completions
    )


def make_grpo_config(output_directory: Path, step_count: int, seed: int) -> GRPOConfig:
    return GRPOConfig(
        output_dir=str(output_directory),
        max_steps=step_count,
        per_device_train_batch_size=64,
        num_generations=8,
        max_completion_length=MAX_COMPLETION_TOKENS,
        learning_rate=5e-4,
        # Dividing by a small group's standard deviation would favour selecting the entire video,
        # whose reward is low but has no variance.
        scale_rewards="none",
        lr_scheduler_type="constant",
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
        report_to="none",
        seed=seed,
    )


class ValidationRewardCallback(transformers.TrainerCallback):  # type: ignore[misc]
    """Records the mean reward over `validation_rows` every `step_interval` training steps."""

    def __init__(self, validation_rows: list[Row], step_interval: int) -> None:
        self.validation_rows, self.step_interval = validation_rows, step_interval
        self.reward_by_step: dict[int, float] = {}

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.global_step % self.step_interval == 0 or state.global_step == state.max_steps:
            mean_reward = compute_mean_reward(
                kwargs["model"], kwargs["processing_class"], self.validation_rows
            )
            self.reward_by_step[state.global_step] = mean_reward
            print(f"step {state.global_step:4}: validation reward {mean_reward:.3f}", flush=True)

    on_train_begin = on_step_end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    output_directory, seed = arguments.output_directory, arguments.seed
    transformers.set_seed(seed)
    # More threads do not speed up this small model, and would change the floating-point results.
    torch.set_num_threads(1)

    train_path, validation_path = export_task(output_directory, seed)
    write_initial_model(output_directory / "untrained", list(load_rows(train_path)))
    validation_rows = list(load_rows(validation_path))
    baseline_reward = compute_best_constant_reward(validation_rows)
    print(f"best constant completion: validation reward {baseline_reward:.3f}", flush=True)

    training_inputs = TrainingInputs(str(output_directory / "untrained"), train_path)
    trainer = make_trainer(
        training_inputs, make_grpo_config(output_directory / "trained", arguments.steps, seed)
    )
    reward_callback = ValidationRewardCallback(validation_rows, step_interval=50)
    trainer.add_callback(reward_callback)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    trainer.save_model()
    (output_directory / "curve.json").write_text(
        json.dumps(
            {"best_constant": baseline_reward, "curve": reward_callback.reward_by_step}, indent=2
        )
    )
    final_reward = reward_callback.reward_by_step[arguments.steps]
    min_reward = max(reward_callback.reward_by_step[0], baseline_reward) + MIN_REWARD_GAIN
    if final_reward < min_reward:
        sys.exit(
            f"final validation reward {final_reward:.3f} is below the minimum {min_reward:.3f}"
            f" (the higher of the initial and best constant rewards, plus {MIN_REWARD_GAIN})"
        )


if __name__ == "__main__":
    main()
