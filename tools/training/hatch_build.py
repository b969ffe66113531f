"""Builds libmedit-reward from the project's sources, and adds it to the wheel."""

import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

PACKAGE_DIRECTORY = Path(__file__).parent
# A source distribution contains the C++ sources in native/.
SOURCE_DIRECTORY = (
    PACKAGE_DIRECTORY / "native"
    if (PACKAGE_DIRECTORY / "native").is_dir()
    else PACKAGE_DIRECTORY.parents[1]
)
LIBRARY_NAME = "libmedit-reward.so.1"


class VersionHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = re.findall(
            r"\bversion: '(.+?)'", (SOURCE_DIRECTORY / "meson.build").read_text()
        )[0]


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]  # Generic in some versions.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included_files = build_data["force_include"]
        self.temporary_directory = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            for relative_path in ["gst", "meson.build", "meson.options", "LICENSE"]:
                included_files[str(SOURCE_DIRECTORY / relative_path)] = f"native/{relative_path}"
            return
        build_directory = Path(self.temporary_directory.name)
        subprocess.run(
            ["meson", "setup", "-Dgstreamer=disabled", build_directory, SOURCE_DIRECTORY],
            check=True,
        )
        subprocess.run(["meson", "compile", "-C", build_directory], check=True)
        library_path = (build_directory / "gst/medit/eval/reward" / LIBRARY_NAME).resolve()
        if version == "editable":
            (PACKAGE_DIRECTORY / "medit_training" / LIBRARY_NAME).write_bytes(
                library_path.read_bytes()
            )
        else:
            included_files[str(library_path)] = f"medit_training/{LIBRARY_NAME}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.temporary_directory.cleanup()
