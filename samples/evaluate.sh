#!/usr/bin/env bash
# Requests edits for the sample data set from MODEL, then renders, scores and judges them, and
# writes a report.
# usage: evaluate.sh OUTPUT_DIRECTORY ENDPOINT MODEL
set -euo pipefail
samples_directory=$(dirname "$0")
references_path=$samples_directory/data-set.jsonl
model_options=(--endpoint "$2" --model "$3" --frames 12)
evaluation_options=(--references "$references_path" --predictions "$1/predictions.jsonl" --videos "$1/videos")

mkdir -p "$1/videos"
[[ -f $1/videos/source.mp4 ]] || "$samples_directory/generate-test-video.sh" "$1/videos/source.mp4"
medit predict --dataset "$references_path" --videos "$1/videos" "${model_options[@]}" -o "$1/predictions.jsonl"
medit batch "$1/predictions.jsonl" --videos "$1/videos" -o "$1/edits"
medit score "${evaluation_options[@]}"
medit judge "${evaluation_options[@]}" "${model_options[@]}" -o "$1/judgments.jsonl"
medit report "${evaluation_options[@]}" --judgments "$1/judgments.jsonl" -o "$1/report.html"
