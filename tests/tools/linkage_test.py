"""Tests that the binaries share one private library and do not link the system's libstdc++."""

import os
import re

import pytest

from support import oracle
from support.programs import (
    BUILD_DIRECTORY,
    check_output,
    make_splice_command,
    run_command,
    write_cuts,
)

LIBRARY_PATH = "gst/medit/libmedit.so"
REWARD_LIBRARY_PATH = "gst/medit/eval/reward/libmedit-reward.so.1"
MEDIT_PLUGIN_PATH = "plugins/medit/libgstmedit.so"
MLLM_PLUGIN_PATH = "plugins/meditmllm/libgstmeditmllm.so"
EXECUTABLE_PATH = "tools/medit/medit"

pytestmark = pytest.mark.skipif(
    "sanitize" in BUILD_DIRECTORY.name, reason="a sanitizer requires the shared libstdc++"
)


def get_needed_libraries(binary_path):
    dynamic_section = check_output("readelf", "--dynamic", BUILD_DIRECTORY / binary_path)
    return set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", dynamic_section))


@pytest.mark.parametrize("binary_path", [MEDIT_PLUGIN_PATH, MLLM_PLUGIN_PATH, EXECUTABLE_PATH])
def test_binary_links_the_private_library(binary_path):
    assert "libmedit" in get_needed_libraries(binary_path)


def test_only_the_mllm_plugin_and_the_command_link_libcurl():
    binary_paths = [
        LIBRARY_PATH,
        REWARD_LIBRARY_PATH,
        MEDIT_PLUGIN_PATH,
        MLLM_PLUGIN_PATH,
        EXECUTABLE_PATH,
    ]
    curl_dependent_paths = [
        binary_path
        for binary_path in binary_paths
        if "libcurl" in get_needed_libraries(binary_path)
    ]
    assert curl_dependent_paths == [MLLM_PLUGIN_PATH, EXECUTABLE_PATH]


@pytest.mark.parametrize(
    "binary_path",
    [LIBRARY_PATH, REWARD_LIBRARY_PATH, MEDIT_PLUGIN_PATH, MLLM_PLUGIN_PATH, EXECUTABLE_PATH],
)
def test_binary_neither_imports_nor_exports_libstdcxx_symbols(binary_path):
    assert "libstdc++" not in get_needed_libraries(binary_path)
    symbol_table = check_output("nm", "--dynamic", BUILD_DIRECTORY / binary_path)
    assert re.findall(r" (_Z(?:T[ISV])?N?K?(?:St|S[abdios]|9__gnu_cxx)\w+)", symbol_table) == []


def test_plugin_reports_errors_and_renders_with_system_runtime_preloaded(source):
    package_files = check_output("dpkg", "--listfiles", "libstdc++6").split()
    (system_libstdcxx_path,) = [
        path for path in package_files if re.search(r"\.so\.6\.0\.\d+$", path)
    ]
    package_files = check_output("dpkg", "--listfiles", "libgcc-s1").split()
    (system_libgcc_path,) = [path for path in package_files if path.endswith(".so.1")]
    environment = os.environ | {"LD_PRELOAD": f"{system_libgcc_path} {system_libstdcxx_path}"}
    write_cuts([[100, 101]])
    assert "cut 1" in run_command(*make_splice_command(source), env=environment).stderr
    write_cuts([[1.5, 4]])
    check_output(*make_splice_command(source), env=environment)
    oracle.check_render(source, [[1.5, 4]], "out.mp4")
