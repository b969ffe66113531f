#!/usr/bin/env bash
# Prints statistics for data-set.jsonl, and renders its nine synthetic edits of a generated video.
# usage: batch.sh OUTPUT_DIRECTORY
set -euo pipefail
samples_directory=$(dirname "$0")

mkdir -p "$1/videos"
[[ -f $1/videos/source.mp4 ]] || "$samples_directory/generate-test-video.sh" "$1/videos/source.mp4"
medit stats "$samples_directory/data-set.jsonl" --videos "$1/videos"
medit batch "$samples_directory/data-set.jsonl" --videos "$1/videos" -o "$1/references"
