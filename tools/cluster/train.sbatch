#!/usr/bin/env bash
# Runs a training recipe once on each node, and sets MASTER_ADDR, MASTER_PORT, NNODES and NODE_RANK.
# usage: sbatch --nodes=N --gpus-per-node=8 train.sbatch RECIPE [ARGUMENT...]
#SBATCH --job-name=meditor
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=48:00:00
set -euo pipefail
: "${1:?the first argument must be the path of a recipe}"

# A Slurm node name is not necessarily a resolvable host name, so use NodeAddr.
MASTER_ADDR=$(scontrol show node "$SLURMD_NODENAME" | grep --only-matching --perl-regexp 'NodeAddr=\K\S+')
export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000)) NNODES=$SLURM_JOB_NUM_NODES
# shellcheck disable=SC2016  # Each node expands its own rank.
exec srun --kill-on-bad-exit --wait=600 bash -c 'NODE_RANK=$SLURM_NODEID exec "$@"' node "$@"
