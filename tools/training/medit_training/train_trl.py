"""Runs TRL's GRPO trainer on the rows of `medit export`. Accepts every option of GRPOConfig."""

from dataclasses import dataclass

from transformers import AutoProcessor
from trl import GRPOConfig, GRPOTrainer, TrlParser

from medit_training import Settings
from medit_training.for_trl import EditReward, load_rows


@dataclass
class TrainingInputs:
    model: str
    train_rows: str
    validation_rows: str | None = None


def make_trainer(
    training_inputs: TrainingInputs, config: GRPOConfig, reward_settings: Settings | None = None
) -> GRPOTrainer:
    return GRPOTrainer(
        model=training_inputs.model,
        processing_class=AutoProcessor.from_pretrained(training_inputs.model, padding_side="left"),
        reward_funcs=EditReward(reward_settings),
        args=config,
        train_dataset=load_rows(training_inputs.train_rows),
        eval_dataset=load_rows(training_inputs.validation_rows)
        if training_inputs.validation_rows
        else None,
    )


def main() -> None:
    training_inputs, config, reward_settings = TrlParser(
        (TrainingInputs, GRPOConfig, Settings)
    ).parse_args_and_config()
    trainer = make_trainer(training_inputs, config, reward_settings)
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
    trainer.save_model()


if __name__ == "__main__":
    main()
