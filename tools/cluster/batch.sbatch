#!/usr/bin/env bash
# Renders a data set as a Slurm job array: each task is one shard of medit batch.
# usage: sbatch --array=1-N batch.sbatch N REFERENCES --videos DIR -o DIR [medit batch options...]
#
# The shard count N is passed separately from --array, so that one task can be rerun with --array=3.
#SBATCH --job-name=medit-batch
#SBATCH --cpus-per-task=4
#SBATCH --mem=2G
#SBATCH --time=2:00:00
#SBATCH --requeue
set -euo pipefail
shard_count=${1:?the first argument must be the number of shards}
task_id=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch --array=1-$shard_count}

exec medit batch --shard "$task_id/$shard_count" "${@:2}"
