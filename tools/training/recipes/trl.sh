#!/usr/bin/env bash
# Trains MEDitor with TRL, launched by accelerate. See common.sh for the usage.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ ! -f $export_directory/trl-validation.jsonl ]] || trainer_options=(--validation_rows "$export_directory/trl-validation.jsonl" --eval_strategy epoch "${trainer_options[@]}")
if [[ -n ${ON_CPU:-} ]]; then
  launcher_options=(--cpu)
  trainer_options=(--use_cpu true --bf16 false "${trainer_options[@]}")
else
  launcher_options=(--mixed_precision bf16 --use_deepspeed --zero_stage 3 --zero3_save_16bit_model true
    --gradient_accumulation_steps "$completions_per_prompt" --deepspeed_multinode_launcher standard)
  trainer_options=(--use_vllm true --vllm_mode colocate --vllm_gpu_memory_utilization 0.4
    --vllm_max_model_length $((max_prompt_tokens + max_completion_tokens)) "${trainer_options[@]}")
fi

exec accelerate launch "${launcher_options[@]}" --num_machines "$NNODES" --machine_rank "$NODE_RANK" \
  --num_processes $((NNODES * NPROC_PER_NODE)) --main_process_ip "$MASTER_ADDR" --main_process_port "$MASTER_PORT" \
  --module medit_training.train_trl --model "$model_name_or_path" --train_rows "$export_directory/trl-train.jsonl" --output_dir "$output_directory" \
  --learning_rate $learning_rate --beta $kl_weight --num_train_epochs 1 --num_generations $completions_per_prompt \
  --per_device_train_batch_size 1 --gradient_accumulation_steps $completions_per_prompt \
  --max_completion_length $max_completion_tokens --save_steps 100 "${trainer_options[@]}"
