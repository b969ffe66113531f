"""Provides the reward function for message-driven video editing, implemented by libmedit-reward."""

from medit_training.binding import CutList, Reward, Settings, reward, rewards

__all__ = ["CutList", "Reward", "Settings", "reward", "rewards"]
