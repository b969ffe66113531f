"""Runs verl's data set and reward manager from config.yaml, without rollout, which needs a GPU."""

import asyncio
import json

import numpy as np
import torch
from omegaconf import OmegaConf
from verl import DataProto
from verl.trainer.ppo.reward import load_reward_manager
from verl.utils import hf_processor
from verl.utils.dataset.rl_dataset import RLHFDataset


async def main():
    config = OmegaConf.load("config.yaml")
    processor = hf_processor(config.actor_rollout_ref.model.path)
    dataset = RLHFDataset(config.data.train_files, processor.tokenizer, config.data, processor)
    row = dataset[0]
    images, *_ = await dataset.process_vision_info(row["raw_prompt"], 16, config.data)
    reward_manager = load_reward_manager(config, processor.tokenizer)
    columns = {
        column_name: np.array([row[column_name]], object)
        for column_name in ["data_source", "reward_model", "extra_info"]
    }
    rewards = []
    for completion in [row["reward_model"]["ground_truth"], "[[100, 101]]"]:
        token_ids = torch.tensor([processor.tokenizer.encode(completion)])
        batch = DataProto.from_dict(
            {"responses": token_ids, "attention_mask": torch.ones_like(token_ids)}, columns
        )
        rewards.append((await reward_manager.run_single(batch))["reward_score"])
    print(json.dumps({"rows": len(dataset), "images": len(images), "rewards": rewards}))


asyncio.run(main())
