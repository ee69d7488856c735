# SPDX-License-Identifier: GPL-2.0-or-later
"""The target chooses the processor, so a kernel or a program for an unknown one is refused by name."""

import struct
from pathlib import Path

import pytest

from harness.kernels import MAIN, headers_of, release_of
from harness.support import refuse, succeed, tree_like

EM_AARCH64 = 183
E_MACHINE_AT = 18


@pytest.mark.parametrize("option", ["CONFIG_ARM64", "CONFIG_X86_32"])
def test_kernel_for_another_processor_is_refused_before_anything_is_built(option, tmp_path):
    config = (headers_of(MAIN) / ".config").read_text().replace("CONFIG_X86_64=y", f"{option}=y")
    tree = tree_like(MAIN, tmp_path / "tree", {".config": config})
    result = refuse(f"kernel {release_of(MAIN)} is not built for x86-64",
                    "spile", "-r", tree, "-p4", "-e", "probe begin {}")
    assert "building" not in result.stderr


def test_program_for_another_processor_is_refused(tmp_path):
    image = bytearray(Path("/bin/true").read_bytes())
    struct.pack_into("<H", image, E_MACHINE_AT, EM_AARCH64)
    program = tmp_path / "program"
    program.write_bytes(image)
    refuse(f"{program} is not built for x86-64",
           "spile", "-r", release_of(MAIN), "-p2", "-e", f'probe process("{program}").plt {{ println(1) }}')


def test_script_sees_the_kernels_processor():
    script = 'probe begin { println(%( arch == "x86_64" %? "chosen" %: "other" %)) }'
    printed = succeed("spile", "-r", release_of(MAIN), "-p1", "-e", script).stdout
    assert "chosen" in printed and "other" not in printed


def test_option_a_takes_only_a_known_processor():
    refuse("SystemTap's option -a is not supported: Spile builds only for x86_64",
           "spile", "-a", "arm64", "-p1", "-e", "probe begin {}")
