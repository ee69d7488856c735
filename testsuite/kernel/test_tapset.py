# SPDX-License-Identifier: GPL-2.0-or-later
"""The tapset as a whole. The kernel cases named tapset_* check its values."""

import itertools
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.cases import holds
from generators.scripts import callable_functions
from harness.kernels import KERNELS, MAIN, version_of
from harness.support import TESTSUITE, TOP, refuse, run, succeed

sys.path.insert(0, str(TOP / "scripts"))
from tapset_comments import read_families  # noqa: E402

ENTRIES = [entry for family in read_families(TOP / "tapset") for entry in family.entries]
NEED_MODULE_TYPES = ("nfs.", "nfsd.", "scsi.", "sunrpc.")
FUNCTIONS_ON_MODULE_TYPES = {"NFS_I", "NFS_PROTO", "get_devstate_from_req"}
UNCAUSED = "Tested only as far as"


def names_of(kind, entries=ENTRIES):
    return {entry.name for entry in entries if entry.kind == kind}


def without_braces(point):
    return map("".join, itertools.product(*(part.split(",") for part in re.split("[{}]", point))))


def test_every_name_is_used_in_a_guest():
    scripts = [*(TESTSUITE / "kernel").glob("*.stp"), *(TOP / "examples").rglob("*.stp")]
    cases = "".join(path.read_text() for path in scripts)
    caused = [entry for entry in ENTRIES if UNCAUSED not in " ".join(entry.text.split())]
    assert names_of("function", caused) - set(re.findall(r"(\w+)\(", cases)) == set()
    points = re.findall(r"(?:[\w.]|\{[\w,]+\})+", re.sub(r"\.\w+\(", "(", cases))
    written = {name for point in points for name in without_braces(point)}
    assert names_of("probe", caused) - written == set()


# On the main kernel, the cases already build and run nearly every alias.
@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("kernel", [pytest.param(kernel, marks=[pytest.mark.slow] * (kernel == MAIN))
                                    for kernel in KERNELS])
def test_every_alias_builds_with_all_its_variables(kernel):
    """What a kernel lacks is in the table of docs/platforms.md, and must be refused by name."""
    lacking = {}
    if version_of(kernel) >= (6, 16):
        lacking["ioblock_trace.bounce"] = "ioblock_trace.bounce"
    if not holds("NFSD_V2", kernel):
        lacking |= {name: "nfsd_proc_" for name in names_of("probe") if name.startswith("nfsd.proc2.")}
    if not holds("module-types", kernel):
        lacking |= {name: "has no debuginfo: install linux-image-" for name in names_of("probe")
                    if name.startswith(NEED_MODULE_TYPES)}
    script = "".join(f"probe {name} {{}}\n" for name in sorted(names_of("probe") - set(lacking)))
    assert succeed("spile", "-r", kernel, "-u", "-p4", "-", stdin=script).stderr == ""
    for name in {"ioblock_trace.bounce", "nfs.fop.open", "nfsd.read", "nfsd.proc2.read", "scsi.ioentry"} & set(lacking):
        refuse(lacking[name], "spile", "-r", kernel, "-u", "-p2", "-e", f"probe {name} {{}}")


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if kernel != MAIN])
def test_every_function_is_there_as_on_the_main_kernel(kernel):
    missing = {name for name, _, _ in callable_functions(MAIN)} - {name for name, _, _ in callable_functions(kernel)}
    assert missing == (set() if holds("module-types", kernel) else FUNCTIONS_ON_MODULE_TYPES)
    if missing:
        refuse("has no BTF to describe its modules' types: install linux-image-",
               "spile", "-r", kernel, "-p2", "-e", "probe begin { println(NFS_I(0)) }")


def test_open_without_openat_is_warned_of_once():
    def warnings(points):
        return succeed("spile", "-r", MAIN, "-p2", "-e", f"probe {points} {{ println(name) }}").stderr

    assert warnings("syscall.open, nd_syscall.open.return").count("opens files with openat") == 1
    assert warnings("syscall.open, syscall.openat") == warnings("syscall.*") == ""


@pytest.mark.parametrize("call", ['panic("x")', "raise(9)", "mdelay(1)", 'printk(1, "x")', "dump_stack()"])
def test_acting_on_the_machine_needs_guru_mode(call):
    refuse("needing guru mode", "spile", "-r", MAIN, "-p2", "-e", f"probe begin {{ {call} }}")


@pytest.mark.usefixtures("runtimes")
def test_every_function_translates_by_itself():
    """One that shares a global with others must not need them to give it a type."""
    def complaint(function):
        name, _, parameters = function
        call = f"{name}({', '.join('pid()' if kind == 'long' else 'execname()' for kind in parameters)})"
        return run("spile", "-r", MAIN, "-w", "-p2", "-e", f"probe timer.s(1) {{ {call} }}").stderr

    with ThreadPoolExecutor(2) as pool:
        assert "".join(pool.map(complaint, callable_functions(MAIN))) == ""
