"""Adapts the reward and the exported rows to TRL.

Usage: `GRPOTrainer(reward_funcs=EditReward(), train_dataset=load_rows(path), ...)`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from medit_training import CutList, Settings, rewards

Conversation = Sequence[Mapping[str, Any]]


def _extract_text(completion: str | Conversation) -> str:
    content = completion if isinstance(completion, str) else completion[-1].get("content") or ""
    return (
        content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
    )


@dataclass
class EditReward:
    """Implements TRL's reward function as a class, which unlike a closure can be pickled."""

    settings: Settings | None = None
    __name__ = "medit"  # TRL logs the reward under this name.

    def __call__(
        self,
        completions: Sequence[str | Conversation],
        solution: Sequence[CutList],
        duration: Sequence[float | None] | None = None,
        **_: object,
    ) -> list[float]:
        completion_texts = [_extract_text(completion) for completion in completions]
        return rewards(completion_texts, solution, duration, self.settings)


def load_rows(path: str) -> Any:
    """Loads the `medit export` file at `path` as a Dataset that decodes its images lazily."""
    import datasets

    dataset = datasets.Dataset.from_json(path)
    return dataset.cast_column("images", datasets.List(datasets.Image()))
