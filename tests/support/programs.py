"""Runs medit, gst-launch-1.0 and the FFmpeg tools as subprocesses."""

import json
import os
import shlex
import subprocess
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
BUILD_DIRECTORY = REPOSITORY_ROOT / os.environ.get("MEDIT_BUILD", "build")
MESON_PATH = REPOSITORY_ROOT / "tools/meson"
SPLICE_COMMAND_TEMPLATE = (
    "gst-launch-1.0 meditsplice location={source} cuts=edit.json name=e mp4mux name=m"
    " ! filesink location=out.mp4 e.video ! queue ! m. e.audio ! queue ! m."
)


def run_command(*command, timeout=120, **subprocess_options):
    arguments = [str(argument) for argument in command]
    return subprocess.run(
        arguments, capture_output=True, text=True, timeout=timeout, **subprocess_options
    )


def check_output(*command, **subprocess_options):
    result = run_command(*command, **subprocess_options)
    assert result.returncode == 0, result.stderr or result.stdout
    return result.stdout


def run_ffmpeg(*arguments):
    check_output("ffmpeg", "-nostdin", "-v", "error", "-y", *arguments)


def run_ffprobe(media_path, *arguments):
    return json.loads(check_output("ffprobe", "-v", "quiet", "-of", "json", *arguments, media_path))


def probe_streams(media_path, stream_selector):
    return run_ffprobe(media_path, "-select_streams", stream_selector, "-show_streams")["streams"]


def probe_packets(media_path, stream_selector):
    return run_ffprobe(media_path, "-select_streams", stream_selector, "-show_packets")["packets"]


def write_cuts(cuts):
    Path("edit.json").write_text(json.dumps(cuts))
    return "edit.json"


def render_edit(source, cuts, output_path="out.mp4", *render_options):
    """Runs `medit render` and returns its parsed JSON report."""
    command = [
        "medit",
        "render",
        source,
        write_cuts(cuts),
        "-o",
        output_path,
        "--json",
        *render_options,
    ]
    return json.loads(check_output(*command))


def probe_frames(media_path, *entry_names):
    arguments = ["-select_streams", "V:0", "-show_entries", f"frame={','.join(entry_names)}"]
    return run_ffprobe(media_path, *arguments)["frames"]


def make_splice_command(source):
    return shlex.split(SPLICE_COMMAND_TEMPLATE.format(source=shlex.quote(str(source))))


def install_build():
    """Installs the build under the directory `root`, and returns its absolute path."""
    install_root = Path("root").resolve()
    check_output(
        MESON_PATH, "install", "-C", BUILD_DIRECTORY, "--no-rebuild", "--destdir", install_root
    )
    return install_root
