"""Adapts the reward to verl: `reward.custom_reward_function.path=pkg://medit_training.for_verl`.

The settings are read from the function's `reward_kwargs`.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from medit_training import CutList, Settings, reward


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: CutList,
    extra_info: Mapping[str, Any] | None = None,
    **reward_kwargs: Any,
) -> dict[str, float]:
    # verl also passes its own keyword arguments, so select only the fields of Settings.
    settings = Settings(
        **{
            field.name: reward_kwargs[field.name]
            for field in fields(Settings)
            if field.name in reward_kwargs
        }
    )
    reward_terms = reward(solution_str, ground_truth, (extra_info or {}).get("duration"), settings)
    return {
        "score": reward_terms.reward,
        "coverage": reward_terms.coverage,
        "cut_f1": reward_terms.cut_f1,
    }
