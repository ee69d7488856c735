# SPDX-License-Identifier: GPL-2.0-or-later
"""Names the addresses of a guest's kernel and of a module in it, from what the guest's /proc and /sys showed."""

import bisect
import re
import subprocess
from pathlib import Path

# A prefix for a workload. It prints where the modules are, and keeps its process id for the workload.
SHOW_MODULES = """grep -s . /proc/modules /sys/module/row*/sections/.[a-z]* /sys/module/stap_*/sections/.[a-z]* >&2
exec "$@"
"""


class Symbols:
    """Symbols that follow each other without gaps, up to an end."""

    def __init__(self, symbols: list[tuple[int, str]], end: int) -> None:
        self.symbols, self.end = sorted(symbols), end

    def holds(self, address: int) -> bool:
        return bool(self.symbols) and self.symbols[0][0] <= address < self.end

    def index_of(self, address: int) -> int:
        return bisect.bisect(self.symbols, address, key=lambda symbol: symbol[0]) - 1

    def name(self, address: int) -> str:
        start, name = self.symbols[self.index_of(address)]
        return name if address == start else f"{name}+{address - start:#x}"

    def names_between(self, first: int, last: int) -> list[str]:
        return [self.name(first), *(name for _, name in self.symbols[self.index_of(first) + 1:self.index_of(last) + 1])]


def read_kernel(kallsyms: str) -> Symbols:
    symbols = [(int(address, 16), name) for address, name in re.findall(r"^(ffff\w+) \w (\S+)$", kallsyms, re.M)]
    return Symbols(symbols, max(symbols)[0])


def read_module_ranges(step_output: str) -> dict[str, range]:
    return {name: range(int(start, 16), int(start, 16) + int(size))
            for name, size, start in re.findall(r"^/proc/modules:(\w+) (\d+) .* (0x\w+)", step_output, re.M)}


def read_module(module: Path, step_output: str) -> Symbols:
    place = read_module_ranges(step_output).get(module.stem, range(0))
    sections = {name: int(start, 16) for name, start in re.findall(r"^/sys/.*/(\S+):(0x\w+)$", step_output, re.M)}
    table = subprocess.check_output(["objdump", "-t", module], text=True)
    symbols = [(sections[section] + int(offset, 16), name)
               for offset, section, name in re.findall(r"^(\w+) .{6}[FO] (\S+)\t\w+ (\S+)$", table, re.M)
               if section in sections]
    return Symbols([symbol for symbol in symbols if symbol[0] in place], place.stop)
