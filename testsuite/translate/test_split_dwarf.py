# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that a script means the same with split DWARF as with whole DWARF, and what is said if a part is lost."""

from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import refuse, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

EVERYTHING = """
probe process("PROGRAM").statement("*@*split_*:*"), process("PROGRAM").function("*@*split_*") {
    println(pp(), $$vars$$)
}
probe process("PROGRAM").function("weigh").inline, process("PROGRAM").function("stack_up").label("*")?,
        process("PROGRAM").function("ship").callees? {
    println(pp(), $first_crate$$, @var("tally@split_main.cc"), $per_thread, $today->crates[1]->sides[1]->height)
    println(@cast(0, "manifest")$$, @cast(0, "yard::crate")->label)
}
"""


def compile_both(compiler, flags, link=""):
    shell(f"rm -f *.dwo *.dwp; cp $FIXTURES/split_* .; {compiler} {flags} -c split_main.cc split_other.cc;"
          f"{compiler} {flags} {link} -Wl,--build-id=0x5b1e5b1e5b1e5b1e split_main.o split_other.o -o program")


def translated(program="./program"):
    """The C for EVERYTHING, which has each probe's address and each variable's place."""
    result = succeed("spile", "-r", MAIN, "-p3", "-e", EVERYTHING.replace("PROGRAM", program))
    assert result.stderr == "" and result.stdout.count("weigh@") >= 2
    return result.stdout


def refuse_script(message, script):
    return refuse(message, "spile", "-r", MAIN, "-p2", "-e", script)


@pytest.mark.parametrize("compiler, flags, split, packers", [
    ("g++", "-O0 -gdwarf-5", "-gsplit-dwarf", []),
    ("g++", "-O2 -gdwarf-4", "-gsplit-dwarf", ["dwp", "llvm-dwp"]),
    ("g++", "-O2 -gdwarf-5", "-gsplit-dwarf", ["llvm-dwp"]),
    ("g++", "-O2 -gdwarf-4", "-gsplit-dwarf -fdebug-types-section", ["dwp"]),
    ("g++", "-O2 -gdwarf-5", "-gsplit-dwarf -fdebug-types-section -gz", []),
    ("g++", "-O2 -gdwarf-4", "-fdebug-types-section", []),
    ("clang++", "-O2 -gdwarf-4", "-gsplit-dwarf -fsplit-dwarf-inlining", ["dwp", "llvm-dwp"]),
    ("clang++", "-O2 -gdwarf-5", "-gsplit-dwarf -fsplit-dwarf-inlining -fdebug-types-section", ["llvm-dwp"]),
    ("clang++", "-O2 -gdwarf-5 -ffunction-sections", "-gsplit-dwarf=single", ["llvm-dwp"]),
    ("clang++", "-O2 -gdwarf-5 -flto -fuse-ld=lld", "-gsplit-dwarf", []),
    ("clang++", "-O2 -gdwarf-4 -flto=thin -fuse-ld=lld", "-gsplit-dwarf", ["llvm-dwp"]),
])
def test_split_dwarf_gives_what_whole_dwarf_does(compiler, flags, split, packers):
    compile_both(compiler, flags)
    whole = translated()
    compile_both(compiler, f"{flags} {split}")
    assert translated() == whole
    for packer in packers:
        shell(f"timeout 20 {packer} -e program -o {packer}.package")
    shell("rm -rf *.dwo *.o program_dwo")
    for packer in packers:
        shell(f"mv {packer}.package program.dwp")
        assert translated() == whole
