#!/usr/bin/env bash
# Plays an edit in gst-play-1.0, where the arrow keys seek.
# usage: play-uri.sh SOURCE CUTS
set -euo pipefail

escape_uri_component() {
  local escaped_text=${1//'%'/%25}
  echo "${escaped_text//'?'/%3F}"
}
gst-play-1.0 "medit://$(escape_uri_component "$1")?cuts=$(escape_uri_component "$2")"
