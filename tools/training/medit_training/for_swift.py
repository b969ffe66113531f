"""Registers the reward with ms-swift: `--external_plugins THIS_FILE --reward_funcs medit`.

A plugin takes no arguments, so the settings are read as JSON from the environment variable
MEDIT_REWARD, such as '{"threshold": 0.3}'.
"""

import json
import os
from collections.abc import Sequence

from swift.rewards import ORM, orms

from medit_training import CutList, Settings, rewards

_SETTINGS = Settings(**json.loads(os.environ.get("MEDIT_REWARD", "{}")))


class EditReward(ORM):  # type: ignore[misc]
    def __call__(
        self,
        completions: Sequence[str],
        solution: Sequence[CutList],
        duration: Sequence[float | None] | None = None,
        **_: object,
    ) -> list[float]:
        return rewards(completions, solution, duration, _SETTINGS)


orms["medit"] = EditReward
