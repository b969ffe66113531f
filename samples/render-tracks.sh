#!/usr/bin/env bash
# Renders an edit to Matroska with a chapter for each cut, and its rationale as a subtitle.
# usage: render-tracks.sh SOURCE CUTS OUT.mkv
set -euo pipefail

gst-launch-1.0 meditsplice location="$1" cuts="$2" name=e  matroskamux name=m ! filesink location="$3" \
  e.video ! queue ! m.  e.audio ! queue ! m.  e.rationale ! queue ! m.
