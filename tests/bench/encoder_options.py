"""medit's encoder settings at `--quality standard`, as libavcodec options for the peers.

They repeat the settings in gst/medit/codec and gst/medit/audio, except for threading, which each
peer chooses for itself.
"""

from bench.source import Source

ENCODER_NAMES = {"h264": "libx264", "hevc": "libx265", "vp9": "libvpx-vp9", "av1": "libaom-av1"}
AUDIO_BITS_PER_CHANNEL = 64_000
X264_PARAMS = (
    "stitchable=1:bframes=0:scenecut=0"
    ":deblock=0,0:8x8dct=1:fast-pskip=0:dct-decimate=0:deadzone-inter=14"
)
X265_PARAMS = (
    "log-level=none:qp=22:info=0:open-gop=0:bframes=0:scenecut=0:rc-lookahead=0"
    ":psy-rd=0:aq-mode=0:cutree=0:max-merge=1:rd=1:temporal-mvp=0:max-tu-size=16"
)
# libvpx and libaom hold a constant quantiser in CBR mode, at a bit rate that is never reached.
CONSTANT_QUANTIZER_OPTIONS = {
    "qmin": "14",
    "qmax": "14",
    "b": "1000M",
    "minrate": "1000M",
    "maxrate": "1000M",
    "lag-in-frames": "0",
    "g": "250",
    "row-mt": "1",
}


def get_video_options(source: Source) -> dict[str, str]:
    """Returns the options of the encoder in ENCODER_NAMES for the codec of `source`."""
    match source.codec_name:
        case "h264":
            return {"preset": "ultrafast", "qp": "22", "x264-params": X264_PARAMS}
        case "hevc":
            cu_size_param = ":min-cu-size=32" if min(source.width, source.height) >= 720 else ""
            return {"preset": "ultrafast", "x265-params": X265_PARAMS + cu_size_param}
        case "vp9":
            return {"deadline": "realtime", "cpu-used": "8", **CONSTANT_QUANTIZER_OPTIONS}
        case "av1":
            return {"usage": "realtime", "cpu-used": "6", **CONSTANT_QUANTIZER_OPTIONS}
        case _:
            raise ValueError(
                f'codec "{source.codec_name}" of {source.path} is not in {list(ENCODER_NAMES)}'
            )


def make_ffmpeg_encoder_arguments(source: Source) -> list[str]:
    """Returns FFmpeg's output options for the video and the audio of `source`."""
    arguments = []
    for name, value in get_video_options(source).items():
        arguments += [f"-{name}:v", value]
    arguments += ["-c:v", ENCODER_NAMES[source.codec_name]]
    if source.channel_count:
        bit_rate = AUDIO_BITS_PER_CHANNEL * source.channel_count
        arguments += f"-c:a aac -aac_coder fast -aac_ms 0 -b:a {bit_rate}".split()
    return arguments
