# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates cases in which every variable, at every statement of a program, must be what gdb sees there."""

import itertools
import json

from harness.cases import Case
from harness.support import FIXTURES, TESTSUITE, succeed

# Far fewer would mean that gdb saw nothing to compare with.
FEWEST_VALUES = 150


class GdbCase(Case):
    def complete(self, folder):
        program = folder / self.name
        succeed("gdb", "-batch", "-nx", "-x", FIXTURES / "log_variables.py", program)
        hits = json.loads(program.with_suffix(".json").read_text())
        assert sum(len(values) for _, values in hits) >= FEWEST_VALUES
        # gdb can find a value at one hit and not at another, by looking at the caller.
        names = {}
        for address, values in hits:
            names[address] = [name for name in names.get(address, values) if name in values]
        self.text = "".join(
            f'probe process("{program}").statement({address}) {{ print("{address:#x}");'
            + "".join(f' printf(" {name}=%d", ${name});' for name in readable)
            + ' println("") }\n'
            for address, readable in names.items())
        self.stdout = [
            (False, f"{address:#x}" + "".join(f" {n}={values[n]}" for n in names[address]))
            for address, values in hits]


def gdb_cases():
    cases = []
    for compiler, level, version in itertools.product(["gcc", "clang"], "02", "45"):
        name = f"gdb_{compiler}_O{level}_dwarf{version}"
        build = f"{compiler} -O{level} -gdwarf-{version} -no-pie $FIXTURES/arithmetic.c -o {name}"
        cases.append(GdbCase(TESTSUITE / f"{name}.stp", "any", [build], run=f"-c ./{name}"))
    # test_split_dwarf.py shows that the other forms translate as whole DWARF does.
    # gdb 13 itself finds few values in clang's split DWARF 5.
    for compiler, version, packer in [("gcc", "4", "dwp"), ("gcc", "5", None), ("clang", "4", None)]:
        name = f"gdb_{compiler}_split_dwarf{version}"
        build = [f"{compiler} -O2 -gdwarf-{version} -gsplit-dwarf -c $FIXTURES/arithmetic.c -o {name}.o",
                 f"{compiler} -no-pie {name}.o -o {name}"]
        build += [f"{packer} {name}.dwo -o {name}.dwp; rm {name}.dwo"] if packer else []
        cases.append(GdbCase(TESTSUITE / f"{name}.stp", "any", build, run=f"-c ./{name}"))
    return cases
