# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the note that names debug packages, with the real dpkg and with package managers that hang."""

import os
import select
import shutil
from pathlib import Path

import pytest

from harness.support import BIN, succeed

UNKNOWN = "install its package's debug symbols, or build it with -g"
OWN = "build it with -g, and do not strip it"


def advice(**tools):
    """Returns what is said of a system file and of one that root has built, when each tool is that line of shell."""
    for name, line in tools.items():
        tool = Path(name.replace("_", "-"))
        tool.write_text(f"#!/bin/sh\n{line}\n")
        tool.chmod(0o755)
    note = succeed(BIN / "package-hints", "/usr/bin/dash", "/home/mine", timeout=60,
                   env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}).stderr
    return [line.partition(": ")[2] for line in note.splitlines()[1:]]


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="this system has no dpkg")
def test_dpkg_names_the_package():
    # The real answer is replayed, so that the result does not depend on how busy the machine is.
    Path("answer").write_text(succeed("dpkg-query", "--search", "*/bin/dash").stdout)
    assert advice(dpkg_query="cat answer") == ["install dash-dbgsym", OWN]


def test_rpm_names_the_package():
    assert advice(dpkg_query="exit 1", rpm="printf dash") == ["install dash-debuginfo", OWN]


def test_file_of_no_package_is_to_be_rebuilt():
    assert advice(dpkg_query="exit 1", rpm="exit 1") == [OWN, OWN]


@pytest.mark.parametrize("tool, start", [("dpkg_query", ""), ("dpkg_query", "exec >&- 2>&-;"), ("rpm", "")])
def test_tool_that_hangs_is_killed_with_its_children(tool, start):
    os.mkfifo("held")
    held = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
    hang = f"trap '' TERM; {start} exec 3>held; sleep 600 & wait"
    assert advice(**{"dpkg_query": "exit 1", "rpm": "exit 1", tool: hang}) == [UNKNOWN, OWN]
    assert select.select([held], [], [], 60)[0] and os.read(held, 1) == b""
    os.close(held)
