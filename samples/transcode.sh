#!/usr/bin/env bash
# Passes the decoded edit to other elements, which encode it as a 180p WebM for a web page.
# usage: transcode.sh SOURCE CUTS OUT.webm
set -euo pipefail

gst-launch-1.0 meditsrc location="$1" cuts="$2" name=e  webmmux name=m ! filesink location="$3" \
  e.video ! videoconvertscale ! video/x-raw,height=180,pixel-aspect-ratio=1/1 ! vp8enc deadline=1 ! queue ! m. \
  e.audio ! audioconvert ! audioresample ! opusenc ! queue ! m.
