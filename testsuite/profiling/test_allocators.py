# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests `alloc` with each allocator, on programs that allocate known amounts. One module serves them all."""

import re
import shutil
from pathlib import Path

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import FIXTURES, shell, succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("allocators"),
              pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

# What each function of allocations.c allocates, and what it keeps.
IN_C = {"plain": (111111, 1), "aligned": (7400, 1000), "failing": (100, 100), "emptied": (300, 0)}
OPERATORS = {"operators": (22248, 200)}
IN_CXX = IN_C | OPERATORS | {"take": (70, 70)}
NATIVE = {"native": (5050, 50)}
PROGRAMS = {
    "glibc": IN_CXX, "jemalloc": IN_CXX | NATIVE, "tcmalloc": IN_CXX | NATIVE, "mimalloc": IN_C | OPERATORS | NATIVE,
    "static": IN_CXX, "musl": IN_C, "musl_static": IN_C, "contained": IN_C,
}
LIBRARIES = {"jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4", "mimalloc": "libmimalloc.so.?"}

BUILD = """
flags="-O0 -fno-builtin -w $FIXTURES/allocations.c"
c++ -std=c++17 -x c++ $flags -o glibc
c++ -std=c++17 -x c++ $flags -static -o static
strip static -o stripped
musl-gcc $flags -o musl
musl-gcc $flags -static -o musl_static
cc -O0 -pthread $FIXTURES/realloc_race.c -o realloc_race
cc $FIXTURES/stalling_fs.c -o stalling_fs
mkdir root
cc $flags -o root/contained
cp --parents $(ldd root/contained | grep -o '/[^ ]*') root
"""


def build(kernel, folder):
    programs = folder / "programs"
    programs.mkdir()
    shell(BUILD, cwd=programs)
    for name, library in LIBRARIES.items():
        shutil.copy(programs / "glibc", programs / name)
        (programs / f"{name}.so").symlink_to(next(path for place in ("lib*", "lib/*")
                                                  for path in Path("/usr").glob(f"{place}/{library}")))
    succeed("spile", "-r", kernel, "-p4", "-m", "alloc", "--example", "alloc", cwd=folder)


def add_steps(batch):
    build(batch.kernel, batch.folder)
    for step in ("started", "running"):
        batch.add(step, lambda step=step: [f"exec sh {FIXTURES / 'allocators.sh'} {step}"])


@pytest.fixture(scope="session")
def boot(batch_of):
    return lambda kernel: batch_of(kernel, add_steps)


def weights(path, program, functions):
    """Sums the bytes under each function, but for those that the C++ library takes to throw an exception."""
    rows = [line.rpartition(" ") for line in path.read_text().splitlines()
            if line.startswith(f"{program};") and "__cxa_allocate_exception" not in line]
    return {name: sum(int(weight) for stack, _, weight in rows if name in stack.split(";")) for name in functions}


def amounts(functions, column):
    return {name: pair[column] for name, pair in functions.items()}


def test_every_program_ran_to_its_end(boot, kernel):
    assert boot(kernel).result("started", "worked").exists(), boot(kernel).outcome("started").stderr


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_allocation_counts_once(boot, kernel, program):
    found = weights(boot(kernel).result("started", "allocated.folded"), program, PROGRAMS[program])
    assert found == amounts(PROGRAMS[program], 0)


@pytest.mark.parametrize("program", PROGRAMS)
def test_leaks_are_what_was_kept(boot, kernel, program):
    found = weights(boot(kernel).result("started", "leaks.folded"), program, PROGRAMS[program])
    assert found == amounts(PROGRAMS[program], 1)


def test_a_realloc_leaves_the_next_owner_of_its_old_address_alone(boot, kernel):
    text = boot(kernel).result("started", "leaks.folded").read_text()
    found = re.findall(r"^realloc_race;.*;(main|other_thread) (\d+)$", text, re.M)
    assert sorted(found) == [("main", "500"), ("other_thread", "70")]


def test_a_program_that_is_written_over_is_probed_anew(boot, kernel):
    found = weights(boot(kernel).result("started", "allocated.folded"), "rewritten", ["plain", "operators"])
    assert found == {"plain": 2 * 111111, "operators": 22248}


def test_only_a_stripped_static_program_and_one_on_fuse_get_warnings(boot, kernel):
    warnings = [line for line in boot(kernel).outcome("started").stderr.splitlines() if "warning" in line.lower()]
    assert warnings == [
        "spile-run: warning: no probes in /tmp/fuse/fine: it is on FUSE, or on a file system that a user mounted",
        *(f"WARNING: found no allocator to probe in {name}: it may be static and stripped, or have no malloc"
          for name in ("fine", "stripped"))]


def test_a_running_server_is_chosen_by_name_under_a_command(boot, kernel):
    found = weights(boot(kernel).result("running", "running.folded"), "jemalloc", PROGRAMS["jemalloc"])
    assert found == amounts(PROGRAMS["jemalloc"], 0)
