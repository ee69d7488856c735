# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that a script means the same with split DWARF as with whole DWARF, and what is said if a part is lost."""

import random
import re
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import refuse, run, shell, succeed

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


@pytest.mark.parametrize("move", [
    "mv build elsewhere; ln -s elsewhere/bin/program moved",
    "mkdir flat; mv build/bin/program build/objects/*.dwo flat; ln -s flat/program moved",
    "dwp build/objects/*.dwo -o package; mkdir -p sent/.debug; cd sent; mv ../package .debug/program.dwp;"
    "objcopy --only-keep-debug ../build/bin/program .debug/program.debug; rm -r ../build/objects;"
    "objcopy -g --add-gnu-debuglink=.debug/program.debug ../build/bin/program program; ln -s sent/program ../moved",
], ids=["build_folder", "beside_the_program", "package_beside_the_debug_file"])
def test_files_are_found_after_a_move(move):
    shell("mkdir -p build/objects build/bin; cd build; for unit in main other; do"
          " g++ -O2 -gdwarf-4 -gsplit-dwarf -c $FIXTURES/split_$unit.cc -o objects/$unit.o; done;"
          "g++ objects/*.o -o bin/program")
    shell(move)
    translated("./moved")


def test_split_and_whole_units_together():
    compile_both("g++", "-O2 -g")
    whole = translated()
    shell("g++ -O2 -g -gsplit-dwarf -c split_main.cc;"
          "g++ -Wl,--build-id=0x5b1e5b1e5b1e5b1e split_main.o split_other.o -o program")
    assert translated() == whole


@pytest.mark.parametrize("harm, reason", [
    ("rm split_other.dwo", r"split_other\.dwo is missing"),
    ("sed -i s/fee/toll/ split_other.cc; g++ -O2 -gdwarf-4 -gsplit-dwarf -c split_other.cc",
     r"split_other\.dwo is of another build: its DWO id is [0-9a-f]{16}, not [0-9a-f]{16}"),
    ("rm split_other.dwo; mkfifo split_other.dwo", r"split_other\.dwo cannot be read: it is not a regular file"),
    ("ln -sf /dev/zero split_other.dwo", r"split_other\.dwo cannot be read: it is not a regular file"),
    ("truncate -s 500 split_other.dwo", r"split_other\.dwo cannot be read: it holds no split DWARF, or is truncated"),
    ("dwp split_main.dwo -o program.dwp; rm *.dwo",
     r"split_other\.dwo is missing, and \S+/program\.dwp is of another build"),
], ids=["missing", "stale", "fifo", "device", "truncated", "package_without_it"])
def test_unit_that_cannot_be_read_is_named(harm, reason):
    compile_both("g++", "-O2 -gdwarf-4 -gsplit-dwarf")
    shell(harm)
    for body in ['function("ship") { print($load) }', 'function("ship@split_other.cc:22") {}',
                 'function("main") { print($today->number) }', 'function("main") { print(@var("today")->number) }',
                 'function("main") { print(@cast(0, "manifest")->number) }']:
        refused = refuse("error", "spile", "-w", "-r", MAIN, "-p2", "-e", f'probe process("./program").{body}')
        assert re.search(reason, refused.stderr), body
    warned = succeed("spile", "-r", MAIN, "-p2", "-e", 'probe process("./program").function("weigh") { print($extra) }')
    assert "may miss inlined copies" in warned.stderr and re.search(reason, warned.stderr)


def test_cached_index_follows_the_files_that_are_there():
    # Only the index of over a megabyte of DWARF is cached.
    shell("cp $FIXTURES/split_* .; seq 80000 | sed 's/.*/int filler&;/' >filler.c;"
          "gcc -O2 -g -gsplit-dwarf -c split_main.cc split_other.cc; gcc -g -gsplit-dwarf -c filler.c;"
          "gcc *.o -o program; mv split_other.dwo away")
    assert int(shell("size -A filler.dwo | grep debug_info").stdout.split()[1]) > 1 << 20
    listing = ["spile", "-r", MAIN, "-l", 'process("./program").function("ship@split_other.cc")']
    assert run(*listing).stdout == ""
    shell("mv away split_other.dwo")
    assert "ship@" in succeed(*listing).stdout
    assert "ship@" in succeed(*listing).stdout


def test_corrupt_packages_never_crash():
    compile_both("clang++", "-O2 -gdwarf-5 -gsplit-dwarf -fdebug-types-section")
    shell("llvm-dwp *.dwo -o whole.dwp; rm *.dwo")
    whole, chance = Path("whole.dwp").read_bytes(), random.Random(1)
    statuses = set()
    for _ in range(40):
        broken = bytearray(whole)
        for _ in range(chance.choice([2, 20])):
            broken[chance.randrange(len(broken))] = chance.choice([0, 255, chance.randrange(256)])
        Path("program.dwp").write_bytes(broken)
        result = run("spile", "-r", MAIN, "-p2", "-e", EVERYTHING.replace("PROGRAM", "./program"), timeout=60)
        assert result.returncode == 0 or (result.returncode == 1 and "error" in result.stderr)
        statuses.add(result.returncode)
    assert statuses == {0, 1}
