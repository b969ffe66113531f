#!/usr/bin/env bash
# Generates 60 s of H.264 and AAC with a timestamp overlay, as a source for the other samples.
# usage: generate-test-video.sh OUT.mp4
set -euo pipefail

gst-launch-1.0 --quiet mp4mux name=m ! filesink location="$1" \
  videotestsrc num-buffers=1800 pattern=ball ! video/x-raw,format=I420,width=640,height=360,framerate=30/1 \
  ! timeoverlay ! x264enc speed-preset=veryfast key-int-max=60 bframes=3 pass=qual ! queue ! m. \
  audiotestsrc num-buffers=600 samplesperbuffer=4800 wave=ticks ! audio/x-raw,rate=48000 \
  ! audioconvert ! avenc_aac ! queue max-size-time=0 max-size-buffers=0 ! m.
