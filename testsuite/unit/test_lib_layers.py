# SPDX-License-Identifier: GPL-2.0-or-later
"""The folders of lib/ are layers, and includes point only down."""

import re

from harness.support import TOP

# A folder may include those before it. A processor's folder, lib/arch/NAME/, may include any, and none includes it.
LAYERS = ["base", "names", "go", "ctypes", "arch", "distribution", "cli", "elf", "dwarf", "python", "unwind", "kernel"]


def may_include(own, other):
    if other == own or other.startswith("runtime/common"):
        return True
    layers = [f"lib/{name}" for name in LAYERS]
    return other in (layers if own.startswith("lib/arch/") else layers[:layers.index(own)])


def test_includes_in_lib_point_down():
    includes = [(source.relative_to(TOP), folder) for source in (TOP / "lib").rglob("*.[ch]")
                for folder in re.findall(r'^#include "(.*)/[^/]*"', source.read_text(), re.M)]
    assert includes
    assert [f"{source} includes {folder}/" for source, folder in includes
            if not may_include(str(source.parent), folder)] == []
