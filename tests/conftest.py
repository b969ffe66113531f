"""Runs each test in a temporary directory, with the build on PATH and GST_PLUGIN_PATH."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.llama import start_llama_server
from support.programs import BUILD_DIRECTORY, run_command
from support.server import ScriptedServer
from support.test_media import MediaFactory

pytest.register_assert_rewrite("support.oracle")


@functools.cache
def is_element_installed(element_name):
    result = run_command("gst-inspect-1.0", "--exists", element_name)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0


@pytest.fixture(autouse=True)
def _required_elements(request, _build_environment):
    """Skips the test if an element named by one of its `requires_element` markers is missing."""
    for marker in request.node.iter_markers("requires_element"):
        for element_name in marker.args:
            if not is_element_installed(element_name):
                pytest.skip(f"GStreamer element {element_name} is not installed")


@pytest.fixture(autouse=True)
def _working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEDIT_API_KEY", raising=False)


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    """Sets XDG_CACHE_HOME to an empty directory, and returns the path of its frame cache."""
    cache_home = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_home))
    return cache_home / "gst-medit/stills"


@pytest.fixture(autouse=True, scope="session")
def _build_environment():
    os.environ["PATH"] = (
        f"{BUILD_DIRECTORY}/tools/medit:{os.environ['PATH']}:{Path(sys.executable).parent}"
    )
    os.environ["GST_PLUGIN_PATH"] = (
        f"{BUILD_DIRECTORY}/plugins/medit:{BUILD_DIRECTORY}/plugins/meditmllm"
    )
    os.environ["GST_REGISTRY"] = f"{BUILD_DIRECTORY}/registry.bin"
    os.environ["GST_PLUGIN_FEATURE_RANK"] = "fakevideosink:MAX,fakeaudiosink:MAX"
    os.environ["G_DEBUG"] = "fatal-criticals"
    # Builds the registry once: the scan takes seconds and may warn about third-party plugins.
    subprocess.run(["gst-inspect-1.0", "meditsrc"], check=True, capture_output=True)


@pytest.fixture(scope="session")
def media_factory(tmp_path_factory):
    return MediaFactory(tmp_path_factory.mktemp("media"))


@pytest.fixture(scope="session")
def source(media_factory):
    """Returns the path of a typical web video: H.264 with B-frames and AAC in MP4."""
    return media_factory.make_video("default.mp4")


@pytest.fixture
def server():
    with ScriptedServer() as scripted_server:
        yield scripted_server


@pytest.fixture(scope="session")
def llama_endpoint(tmp_path_factory):
    """Yields the endpoint URL of a llama-server whose vision model has random weights."""
    with start_llama_server(tmp_path_factory.mktemp("llama")) as endpoint_url:
        yield endpoint_url
