#!/usr/bin/env bash
# Plays a model's edit with audio while the response is streaming, and saves the cut list.
# usage: preview.sh SOURCE ENDPOINT MODEL MESSAGE OUT.json
set -euo pipefail

gst-launch-1.0 meditlivesrc location="$1" endpoint="$2" model="$3" message="$4" save-location="$5" name=e \
  e.video ! videoconvert ! autovideosink  e.audio ! audioconvert ! audioresample ! autoaudiosink
