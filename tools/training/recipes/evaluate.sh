#!/usr/bin/env bash
# Serves a trained model with vLLM, requests a prediction for each case of a data set, and scores them.
# usage: evaluate.sh MODEL REFERENCES VIDEOS PREDICTIONS [OPTION...]
# OPTION must repeat the sampling and prompt options that were passed to medit export.
set -euo pipefail
model_name_or_path=$1 references_path=$2 video_directory=$3 predictions_path=${4:?usage: $0 MODEL REFERENCES VIDEOS PREDICTIONS [OPTION...]}
port=${PORT:-8000}

vllm serve "$model_name_or_path" --host 127.0.0.1 --port "$port" --max-model-len 32768 --limit-mm-per-prompt '{"image": 500}' &
server_pid=$!
trap 'kill $server_pid' EXIT
until curl --silent --fail --noproxy '*' "http://127.0.0.1:$port/health"; do
  kill -0 $server_pid
  sleep 5
done

# A failed case scores 0, so run medit score even if medit predict fails.
exit_status=0
medit predict --dataset "$references_path" --videos "$video_directory" -o "$predictions_path" \
  --endpoint "http://127.0.0.1:$port/v1" --model "$model_name_or_path" --max-tokens 1024 "${@:5}" || exit_status=$?
medit score --references "$references_path" --videos "$video_directory" --predictions "$predictions_path"
exit $exit_status
