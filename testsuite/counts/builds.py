# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the program that counts its own events, in each way that a toolchain offers."""

import itertools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness.kernels import headers_of, root_of
from harness.support import succeed

HERE = Path(__file__).resolve().parent
C_SOURCES = [HERE / "calls.c", HERE / "inlined.c"]
SOURCES = [*C_SOURCES, HERE / "classes.cc"]
MODES = {"plain": [], "lto": ["-flto"], "split": ["-gsplit-dwarf"]}
ROUNDS = 8


@dataclass(frozen=True)
class Build:
    compiler: str
    level: str
    mode: str
    linker: str
    kind: str

    def __str__(self):
        return "-".join(vars(self).values())

    @property
    def probed_file(self):
        return f"lib{self}.so" if self.kind == "library" else str(self)


# lld cannot read gcc's intermediate code, so that pair is left out.
BUILDS = [build for build in itertools.starmap(Build, itertools.product(
              ("gcc", "clang"), ("O2", "O3"), MODES, ("bfd", "lld", "mold"), ("program", "library")))
          if (build.compiler, build.mode, build.linker) != ("gcc", "lto", "lld")]
# Each compiler meets each linker and each kind in these, which are all that the usual tests build.
SAMPLE = [Build(*name.split("-")) for name in (
    "gcc-O2-plain-bfd-program", "gcc-O3-plain-lld-library", "gcc-O2-lto-mold-library", "gcc-O3-lto-bfd-program",
    "gcc-O2-split-lld-program", "gcc-O3-split-mold-program",
    "clang-O2-plain-mold-library", "clang-O3-plain-lld-program", "clang-O2-lto-lld-library",
    "clang-O3-lto-mold-program", "clang-O2-split-bfd-program", "clang-O3-split-bfd-library")]


def names_in(macro, sources):
    text = "".join(source.read_text() for source in [HERE / "counted.h", *sources])
    return sorted(set(re.findall(rf"(?<!#define )\b{macro}\((\w+)", text)))


def function_names(sources):
    return [name.replace("destroy_", "~") for name in names_in("COUNT", sources)]


def counting_lines():
    """Maps some functions, whose code compilers copy or split, to the statements at which they count."""
    return {name: f"{name}@{source.name}:{number}" for source in C_SOURCES
            for number, line in enumerate(source.read_text().splitlines(), 1)
            for name in ("unrolled", "loop_condition", "unswitched", "threaded", "called_split_and_joined")
            if f"COUNT({name})" in line}


def counters_source(sources, kinds, printer):
    """Returns the C that defines each counter, and run(), which does the work and prints them."""
    macros = {"count": "COUNT", "mark": "MARK", "plt": "THROUGH_PLT"}
    counters = [(kind, name) for kind in kinds for name in names_in(macros[kind], sources)]
    return "\n".join([
        '#include "counted.h"',
        *(f"HIDDEN volatile long {kind}_{name};" for kind, name in counters),
        *(f'HIDDEN volatile unsigned short counted_{name}_semaphore __attribute__((section(".probes")));'
          for kind, name in counters if kind == "mark"),
        "int opaque(int value) { return value; }", "void sink(long value) {}", "void complain(int value) {}",
        "void run(void);", "void run(void) {",
        *(f"run_{source.stem}({ROUNDS});" for source in sources),
        *(f'{printer}("own {kind} {name.replace("destroy_", "~")} %ld\\n", {kind}_{name});' for kind, name in counters),
        "}", ""])


def compile_once(folder, name, *arguments):
    if not (folder / name).exists():
        succeed(*arguments, "-c", "-o", name, cwd=folder)
    return name


def make(build, folder):
    """Leaves the program in the folder, under the build's name. Builds that differ only in the linker share objects."""
    (folder / "counters.c").write_text(
        "#include <stdio.h>\n" + counters_source(SOURCES, ("count", "mark", "plt"), "printf"))
    (folder / "main.c").write_text("void run(void);\nint main(void) { run(); }\n")
    compiler = [build.compiler, f"-{build.level}", "-g", *MODES[build.mode], f"-I{HERE}",
                "-fPIC" if build.kind == "library" else "-fPIE"]
    objects = [compile_once(folder, f"{source.stem}-{build.compiler}-{build.level}-{build.mode}-{build.kind}.o",
                            *compiler, *(["-fno-rtti", "-fno-exceptions"] if source.suffix == ".cc" else []), source)
               for source in SOURCES]
    objects.append(compile_once(folder, "counters.o", "gcc", "-fPIC", f"-I{HERE}", "counters.c"))
    main = compile_once(folder, "main.o", "gcc", "main.c")
    link = [*compiler, f"-fuse-ld={build.linker}", *objects, "-o", build.probed_file]
    if build.kind == "program":
        succeed(*link, main, cwd=folder)
    else:
        succeed(*link, "-shared", cwd=folder)
        succeed("gcc", "-fuse-ld=lld", main, folder / build.probed_file, "-o", build, cwd=folder)


def make_module(kernel, folder):
    """Leaves counted.ko in the folder. It does its work when it is loaded, and prints its counters to the log."""
    for source in HERE / "counted.h", *C_SOURCES:
        shutil.copy(source, folder)
    (folder / "counters.c").write_text("#include <linux/printk.h>\n" + counters_source(C_SOURCES, ["count"], "pr_info"))
    (folder / "main.c").write_text(
        '#include <linux/module.h>\nMODULE_LICENSE("GPL");\nvoid run(void);\n'
        "static int start(void) { run(); return 0; }\nstatic void stop(void) {}\n"
        "module_init(start);\nmodule_exit(stop);\n")
    (folder / "Kbuild").write_text(
        "obj-m := counted.o\ncounted-y := main.o counters.o calls.o inlined.o\n"
        "ccflags-y := -g -std=gnu11 -fpartial-inlining -w\n")
    succeed("make", "-C", headers_of(kernel), f"M={folder}", "modules", "CONFIG_DEBUG_INFO_BTF_MODULES=",
            env={"PATH": f"{root_of(kernel)}/usr/bin:{os.environ['PATH']}", "MAKEFLAGS": ""})
