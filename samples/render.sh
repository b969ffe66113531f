#!/usr/bin/env bash
# Renders an edit to MP4 with smart rendering: complete GOPs are stream-copied.
# usage: render.sh SOURCE CUTS OUT.mp4
set -euo pipefail

gst-launch-1.0 meditsplice location="$1" cuts="$2" name=e  mp4mux name=m ! filesink location="$3" \
  e.video ! queue ! m.  e.audio ! queue ! m.
