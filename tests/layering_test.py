"""Tests the dependency order of the components, and which of them include external headers."""

import re

import pytest

from support.programs import REPOSITORY_ROOT

LIBRARY_DIRECTORY = REPOSITORY_ROOT / "gst/medit"
# The components are listed in dependency order. Those before gstutil do not use GStreamer.
COMPONENTS = [
    *["util", "timeline", "dataset", "response", "eval", "plan", "mllm"],
    *["gstutil", "codec", "demux", "decode", "session", "mux"],
    *["splice", "audio", "subtitles", "playback", "sampling", "element"],
    *["render", "batch", "tasks", "train"],
]
GSTREAMER_COMPONENTS = COMPONENTS[COMPONENTS.index("gstutil") :]
# Maps the directory of an external header to the source directories that may include it.
ALLOWED_INCLUDE_DIRECTORIES = {
    "gst": [
        *(f"gst/medit/{component}" for component in GSTREAMER_COMPONENTS),
        "plugins",
        "tools/medit",
    ],
    "json-glib": ["gst/medit/util/json"],
    "boost": ["gst/medit/eval"],
    "curl": ["gst/medit/mllm/curl"],
    "CLI": ["tools/medit/cli"],
}


def find_includes(directory, pattern):
    """Returns (relative path, group 1 of `pattern`) for each matching include under `directory`."""
    return {
        (source_path.relative_to(REPOSITORY_ROOT), included_name)
        for source_path in (REPOSITORY_ROOT / directory).rglob("*")
        if source_path.suffix in {".cpp", ".h"}
        for included_name in re.findall(
            f"^#include {pattern}", source_path.read_text(), re.MULTILINE
        )
    }


def find_product_includes(pattern):
    return set().union(
        *(find_includes(directory, pattern) for directory in ["gst", "plugins", "tools/medit"])
    )


def test_every_component_is_listed():
    assert {path.name for path in LIBRARY_DIRECTORY.iterdir() if path.is_dir()} == set(COMPONENTS)


def test_unit_test_directories_mirror_components():
    assert {path.name for path in (REPOSITORY_ROOT / "tests/gst").iterdir()} <= set(COMPONENTS)


@pytest.mark.parametrize("component", COMPONENTS)
def test_component_includes_only_lower_layers(component):
    includes = find_includes(f"gst/medit/{component}", r'"medit/(\w+)/')
    allowed_components = COMPONENTS[: COMPONENTS.index(component) + 1]
    assert includes
    assert {
        (path, included_component)
        for path, included_component in includes
        if included_component not in allowed_components
    } == set()


@pytest.mark.parametrize("library", ALLOWED_INCLUDE_DIRECTORIES)
def test_external_library_is_included_only_from_allowed_directories(library):
    source_paths = {path for path, _ in find_product_includes(f"<({library})/")}
    assert source_paths
    for directory in ALLOWED_INCLUDE_DIRECTORIES[library]:
        source_paths = {path for path in source_paths if not path.is_relative_to(directory)}
    assert source_paths == set()


def test_no_include_path_is_relative_to_a_parent_directory():
    assert find_product_includes(r'"(.*\.\./.*)"') == set()
