# SPDX-License-Identifier: GPL-2.0-or-later
"""Only the arch/ folders may know a processor, and each port supplies what runtime/kernel/arch/README.md lists."""
import re
import shutil

import pytest

from harness.support import BIN, TOP, refuse, succeed

PARTS = ("lib", "translator", "runtime", "tapset", "examples")
SOURCE_SUFFIXES = {".c", ".h", ".def", ".l", ".y", ".stp", ".stpm", ".sh", ".mk"}
PORTS = TOP / "runtime/kernel/arch"

# Comments count too: one that names a processor explains code that depends on it.
OFFENCES = {
    "a processor's name": r"(?i)(?<![a-z0-9\\])(x86|x64|amd64|i386|ia32|aarch64|arm64)",
    "a register's name": r"(?i)\b([re]([a-d]x|[sd]i|[sbi]p|flags)|r([89]|1[0-5])|[xy]mm\d+|[fg]s_?base)\b",
    "a field of pt_regs": r"regs\w*(\([\w>-]*\))?(->|\.)[a-z]|offsetof\(struct pt_regs|(->|\.)orig_[a-z]x\b",
    "a register's number": r"\b\w*(REGISTERS?|REGISTER_COUNT|_[SBIF]P|_PC) = \d|_REGISTER, \d|@[ku]register\(\d"
                           r"|\bspile_(set_)?register(_in)?\([\w>-]+, \d|DW_OP_b?reg(?!0\b|31\b)\d",
    "the page size": r"(?i)^(?=.*page).*(\b(409[56]|0x1000|0xfff)|(>>|<<|shift)\W+12)\b",
    "assembly": r'\b(asm|__asm__)\b[\w ]*\((?!\\?"\\?")',
    "a processor's header": r"<asm/(?!ioctls\.h)|intrin\.h>|<cpuid\.h>",
    "an interface that not every processor has": r"\b(rd(tsc|msr)\w*|MSR_\w+|TIF_ADDR32|TS_COMPAT|user_64bit_mode"
                                                 r"|unwind_start|CONFIG_UNWINDER_\w+|MAP_32BIT|IST)\b"
                                                 r"|->thread\.|(mm|memory)->context\.",
    "the kernel's cycle counter": r"(?<!function )\bget_cycles\(\)[;),]",
}
# In user space the include path has the build machine's port, which need not be the target's.
PORT_HEADER = r'#include "arch_\w+\.\w+"'
PORT_NAME = r"\b(?:spile_)?arch_[a-z]\w+\b(?!\.(?:h|def))|\bARCH_[A-Z]\w+"
# These are the kernel's own, on every processor.
KERNEL_NAMES = {"arch_test_bit", "arch_prctl", "ARCH_OPTION", "ARCH_KMALLOC_MINALIGN"}


def sources(top, folder):
    for path in sorted((top / folder).rglob("*")):
        if path.suffix in SOURCE_SUFFIXES and "arch" not in path.relative_to(top).parts:
            yield path


def find_offences(top):
    found = []
    for path in (path for part in PARTS for path in sources(top, part)):
        name = path.relative_to(top).as_posix()
        rules = OFFENCES if name.startswith("runtime/kernel/") else OFFENCES | {"a port's header": PORT_HEADER}
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if path.suffix == ".mk":
                line = re.sub(r"\S*/arch/\S*", "", line)
            found += [f"{name}:{number}: {kind}" for kind, pattern in rules.items() if re.search(pattern, line)]
    return found


def listed_names():
    """The names in the README's tables, by the file that must define them."""
    sections = re.findall(r"^## `(\S+)`\n(.*?)(?=^## )", (PORTS / "README.md").read_text(), re.M | re.S)
    return {file: re.findall(r"`(\w+)[^`]*`", " ".join(re.findall(r"^\| (`.*?) \|", text, re.M)))
            for file, text in sections}


def test_no_file_outside_the_ports_knows_a_processor():
    assert all(list(sources(TOP, part)) for part in PARTS)
    assert find_offences(TOP) == []


@pytest.mark.parametrize("path, line, kind", [
    ("lib/a.c", "if (header.e_machine != EM_X86_64)", "a processor's name"),
    ("translator/a.c", '#define PREFIX "__x64_sys_"', "a processor's name"),
    ("runtime/common/a.h", "/* As on i386. */", "a processor's name"),
    ("runtime/kernel/local.mk", "flags = -DON_AMD64", "a processor's name"),
    ("tapset/a.stp", 'return register("rip")', "a register's name"),
    ("runtime/kernel/a.c", "return task_pt_regs(current)->ip;", "a field of pt_regs"),
    ("runtime/kernel/a.c", "regs->sp += 8;", "a field of pt_regs"),
    ("runtime/common/a.h", "UNWIND_SP = 7,", "a register's number"),
    ("translator/a.c", "formula_leaf(arena, FORMULA_REGISTER, 7)", "a register's number"),
    ("runtime/kernel/a.c", "*spile_register_in(c->registers, 5)", "a register's number"),
    ("lib/a.c", "case DW_OP_breg7:", "a register's number"),
    ("tapset/a.stp", "function mem_page_size:long() { return 4096 }", "the page size"),
    ("tapset/a.stp", "page_index = $pos >> 12", "the page size"),
    ("lib/a.c", "PAGE_BYTES = 4096,", "the page size"),
    ("runtime/kernel/a.h", '__asm__ volatile("pause");', "assembly"),
    ("lib/a.c", "#include <asm/bootparam.h>", "a processor's header"),
    ("runtime/kernel/a.c", "return memory->context.ctx_id;", "an interface that not every processor has"),
    ("runtime/kernel/a.c", "start = get_cycles();", "the kernel's cycle counter"),
    ("translator/a.c", '#include "arch_registers.h"', "a port's header"),
])
def test_each_kind_of_offence_is_caught_outside_a_port_only(tmp_path, path, line, kind):
    part, name = path.split("/")[0], path.split("/")[-1]
    for file in tmp_path / path, tmp_path / part / "arch/any" / name:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"\n{line}\n")
    assert find_offences(tmp_path) == [f"{path}:2: {kind}"]


def test_only_the_targets_folder_of_the_tapset_is_read(tmp_path):
    spile, tapset = tmp_path / "bin/spile", tmp_path / "share/spile/tapset"
    spile.parent.mkdir()
    shutil.copy(BIN / "spile", spile)
    shutil.copytree(TOP / "tapset", tapset)
    (tapset / "arch/other").mkdir()
    for port in (tapset / "arch").iterdir():
        (port / "extra.stp").write_text(f"\nfunction only_on_{port.name}() {{}}\n")
    succeed(spile, "-p2", "-e", "probe begin { only_on_x86_64() }")
    refuse("unknown function 'only_on_other'", spile, "-p2", "-e", "probe begin { only_on_other() }")


def test_each_port_supplies_what_is_listed():
    ports = [path for path in PORTS.iterdir() if path.is_dir()]
    assert ports
    for port in ports:
        assert (TOP / "lib/arch" / port.name).is_dir() and (TOP / "tapset/arch" / port.name).is_dir()
        assert {path.name for path in port.glob("arch_*.h")} == set(listed_names())
        for file, names in listed_names().items():
            defined = set(re.findall(r"\w+", (port / file).read_text()))
            assert names and set(names) - defined == set(), f"{port.name}/{file}"


def test_the_runtime_uses_of_a_port_exactly_what_is_listed():
    text = "".join(path.read_text() for path in sources(TOP, "runtime/kernel") if path.suffix != ".mk")
    listed = {name for names in listed_names().values() for name in names}
    assert set(re.findall(PORT_NAME, text)) - KERNEL_NAMES - listed == set()
    assert listed - set(re.findall(r"\w+", text)) == set()
