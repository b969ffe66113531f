#!/usr/bin/env bash
# Trains MEDitor with ms-swift, which launches torchrun. See common.sh for the usage.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

plugin_path=$(python -c 'import importlib.util as u; print(u.find_spec("medit_training.for_swift").origin)')
[[ ! -f $export_directory/ms-swift-validation.jsonl ]] || trainer_options=(--val_dataset "$export_directory/ms-swift-validation.jsonl" "${trainer_options[@]}")
if [[ -n ${ON_CPU:-} ]]; then
  trainer_options=(--use_cpu true --torch_dtype float32 --ddp_backend gloo "${trainer_options[@]}")
else
  trainer_options=(--torch_dtype bfloat16 --deepspeed zero3 --use_vllm true --vllm_mode colocate
    --vllm_gpu_memory_utilization 0.4 --vllm_max_model_len $((max_prompt_tokens + max_completion_tokens))
    --vllm_limit_mm_per_prompt '{"image": 500}' "${trainer_options[@]}")
fi

exec swift rlhf --rlhf_type grpo --model "$model_name_or_path" --use_hf true --check_model false --tuner_type full --output_dir "$output_directory" \
  --dataset "$export_directory/ms-swift-train.jsonl" --external_plugins "$plugin_path" --reward_funcs medit \
  --learning_rate $learning_rate --beta $kl_weight --num_train_epochs 1 --num_generations $completions_per_prompt \
  --per_device_train_batch_size 1 --gradient_accumulation_steps $completions_per_prompt \
  --per_device_eval_batch_size $completions_per_prompt \
  --max_length $((max_prompt_tokens + max_completion_tokens)) --truncation_strategy delete --max_completion_length $max_completion_tokens \
  --save_steps 100 "${trainer_options[@]}"
