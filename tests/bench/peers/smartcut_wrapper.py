"""Runs smartcut with the encoder options OPTIONS_JSON, which its command and API do not accept.

usage: python -m bench.peers.smartcut_wrapper OPTIONS_JSON SMARTCUT_ARGUMENT...
"""

import importlib
import json
import sys
from typing import Any

# smartcut's splicing depends on these parameters, so they are appended to the given ones.
REQUIRED_PARAMS = {"x264-params": "sps-id=3", "x265-params": "repeat-headers=1"}


def main() -> None:
    options: dict[str, str] = json.loads(sys.argv.pop(1))
    for name in REQUIRED_PARAMS.keys() & options.keys():
        options[name] += f":{REQUIRED_PARAMS[name]}"
    cutter_class = importlib.import_module("smartcut.cut_video").VideoCutter
    original_init_encoder = cutter_class.init_encoder

    def init_encoder(cutter: Any) -> None:
        original_init_encoder(cutter)
        del cutter.encoding_options["crf"]
        cutter.encoding_options.update(options)

    cutter_class.init_encoder = init_encoder
    importlib.import_module("smartcut.__main__").main()


if __name__ == "__main__":
    main()
