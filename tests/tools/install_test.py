"""Tests the command and the plugins from the build directory and from an installation prefix."""

import os
import shutil
from pathlib import Path

from support import oracle
from support.programs import (
    BUILD_DIRECTORY,
    MESON_PATH,
    REPOSITORY_ROOT,
    check_output,
    install_build,
    write_cuts,
)


def make_clean_environment():
    return {
        variable_name: variable_value
        for variable_name, variable_value in os.environ.items()
        if variable_name != "GST_PLUGIN_PATH"
    } | {
        "PATH": "/usr/bin:/bin",
        "GST_REGISTRY": str(Path("registry.bin").resolve()),
    }


def test_installed_command_finds_installed_plugins(source):
    install_root = install_build()
    (medit_path,) = install_root.glob("**/bin/medit")
    check_output(
        medit_path,
        "render",
        source,
        write_cuts([[1.5, 4]]),
        "-o",
        "out.mp4",
        env=make_clean_environment(),
    )
    oracle.check_render(source, [[1.5, 4]], "out.mp4")


def test_installed_plugins_find_the_library_without_their_own_directory():
    """The loader expands $ORIGIN to the directory of the link that tools/install creates."""
    install_root = install_build()
    (library_path,) = install_root.glob("**/libmedit.so")
    plugin_paths = list(install_root.glob("**/libgstmedit*.so"))
    assert len(plugin_paths) == 2
    for plugin_path in plugin_paths:
        dynamic_section = check_output("readelf", "--dynamic", plugin_path)
        assert f":/{library_path.parent.relative_to(install_root)}]" in dynamic_section


def test_meson_devenv_provides_plugins_and_command():
    shell_script = f"medit --version && {shutil.which('gst-inspect-1.0')} meditsplice"
    stdout = check_output(
        MESON_PATH,
        "devenv",
        "-C",
        BUILD_DIRECTORY,
        "sh",
        "-c",
        shell_script,
        env=make_clean_environment(),
    )
    assert stdout.startswith("medit 0.")
    assert str(BUILD_DIRECTORY / "plugins/medit/libgstmedit.so") in stdout


def test_man_page_lists_every_subcommand_and_option():
    install_root = install_build()
    (man_page_path,) = install_root.glob("**/share/man/man1/medit.1")
    assert list(install_root.glob("**/bash-completion/completions/medit"))
    sections = {
        section.split()[0]: section
        for section in man_page_path.read_text().replace("\\-", "-").split(".SS medit ")[1:]
    }
    assert sections
    assert list(sections) == get_completions("medit ")[2:]
    for subcommand, section in sections.items():
        option_names = set(get_completions(f"medit {subcommand} --")) - {"--help"}
        assert option_names, subcommand
        assert [option_name for option_name in option_names if option_name not in section] == [], (
            subcommand
        )


def get_completions(command_line):
    arguments = command_line.split(" ")
    shell_script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))'
    shell_script += '; _complete_medit medit; echo "${COMPREPLY[@]}"'
    return check_output(
        "bash", "-c", shell_script, REPOSITORY_ROOT / "tools/medit/completion.bash", *arguments
    ).split()


def test_bash_completes_subcommands_options_and_values():
    assert get_completions("medit re") == ["render", "report", "reward"]
    assert get_completions("medit render --re") == ["--reencode"]
    assert get_completions("medit render -q ") == ["draft", "standard", "high", "best"]
    assert get_completions("medit export --trainer m") == ["ms-swift"]
    assert get_completions("medit render --quality = b") == ["best"]
    assert get_completions("medit predict --provider ") == ["openai", "gemini"]
    assert get_completions("medit render -o ") == []


def test_changelog_versions_match_command_version():
    version = check_output("medit", "--version").split()[1]
    assert (REPOSITORY_ROOT / "debian/changelog").read_text().startswith(f"gst-medit ({version})")
    assert f"\n## {version}" in (REPOSITORY_ROOT / "CHANGELOG.md").read_text()
