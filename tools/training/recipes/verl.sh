#!/usr/bin/env bash
# Trains MEDitor with verl on Ray, which requires a validation split. See common.sh for the usage.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

if ((NODE_RANK > 0)); then
  exec ray start --address "$MASTER_ADDR:$MASTER_PORT" --block
elif ((NNODES > 1)); then
  ray start --head --port "$MASTER_PORT"
  export RAY_ADDRESS=$MASTER_ADDR:$MASTER_PORT
  until python -c "import ray, sys; ray.init(); sys.exit(len(ray.nodes()) < $NNODES)"; do sleep 5; done
fi

actor_key_prefix=actor_rollout_ref.actor rollout_key_prefix=actor_rollout_ref.rollout
exec python -m verl.trainer.main_ppo algorithm.adv_estimator=grpo \
  "data.train_files='$export_directory/verl-train.jsonl'" "data.val_files='$export_directory/verl-validation.jsonl'" \
  data.train_batch_size=$((NNODES * NPROC_PER_NODE)) \
  data.max_prompt_length=$max_prompt_tokens data.max_response_length=$max_completion_tokens \
  reward.custom_reward_function.path=pkg://medit_training.for_verl \
  "actor_rollout_ref.model.path='$model_name_or_path'" actor_rollout_ref.ref.log_prob_micro_batch_size_per_gpu=1 \
  $actor_key_prefix.optim.lr=$learning_rate $actor_key_prefix.use_kl_loss=true $actor_key_prefix.kl_loss_coef=$kl_weight \
  $actor_key_prefix.ppo_mini_batch_size=$((NNODES * NPROC_PER_NODE)) $actor_key_prefix.ppo_micro_batch_size_per_gpu=1 \
  $rollout_key_prefix.name=vllm $rollout_key_prefix.n=$completions_per_prompt $rollout_key_prefix.gpu_memory_utilization=0.4 \
  $rollout_key_prefix.log_prob_micro_batch_size_per_gpu=1 $rollout_key_prefix.max_num_batched_tokens=$((max_prompt_tokens + max_completion_tokens)) \
  trainer.nnodes="$NNODES" trainer.n_gpus_per_node="$NPROC_PER_NODE" trainer.total_epochs=1 trainer.save_freq=100 \
  trainer.logger=console "trainer.default_local_dir='$output_directory'" "${trainer_options[@]}"
