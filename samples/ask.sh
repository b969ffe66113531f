#!/usr/bin/env bash
# Requests an edit of SOURCE from MODEL, decoding only the sampled frames.
# usage: ask.sh SOURCE ENDPOINT MODEL MESSAGE OUT.json
set -euo pipefail

gst-launch-1.0 meditsamplesrc location="$1" \
  ! meditmllmsink endpoint="$2" model="$3" message="$4" location="$5"
