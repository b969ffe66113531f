#!/usr/bin/env bash
# Parses the arguments and sets the hyperparameters of the three recipes. The paper publishes no
# hyperparameters, so these values are specific to this project.
# usage: RECIPE (4B | 8B | MODEL) EXPORT_DIRECTORY OUTPUT_DIRECTORY [TRAINER_OPTION...]
# shellcheck disable=SC2034  # The recipes that source this file use the variables.
set -euo pipefail
usage_message="usage: $0 (4B | 8B | MODEL) EXPORT_DIRECTORY OUTPUT_DIRECTORY [OPTION...]"

model_name_or_path=${1:?$usage_message}
[[ $model_name_or_path != [48]B ]] || model_name_or_path=Qwen/Qwen3-VL-$model_name_or_path-Instruct
export_directory=$(realpath "${2:?$usage_message}")
output_directory=$(realpath --canonicalize-missing "${3:?$usage_message}")
trainer_options=("${@:4}")

export NNODES=${NNODES:-1} NODE_RANK=${NODE_RANK:-0}
export MASTER_ADDR=${MASTER_ADDR:-127.0.0.1} MASTER_PORT=${MASTER_PORT:-29500}
export NPROC_PER_NODE=${NPROC_PER_NODE:-$(python -c 'import torch; print(torch.cuda.device_count() or 1)')}

learning_rate=1e-6
completions_per_prompt=8
kl_weight=0.01
# This limit fits 256 frames of 320x180 pixels and their timestamp labels.
max_prompt_tokens=24576
max_completion_tokens=1024
