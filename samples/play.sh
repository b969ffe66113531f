#!/usr/bin/env bash
# Plays an edit with audio, without rendering it to a file.
# usage: play.sh SOURCE CUTS
set -euo pipefail

gst-launch-1.0 meditsrc location="$1" cuts="$2" name=e \
  e.video ! videoconvert ! autovideosink  e.audio ! audioconvert ! autoaudiosink
