# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks the translator where it would put the probes on a program's functions."""

import json
import re
from pathlib import Path

from harness.kernels import MAIN
from harness.support import succeed


def offsets_of(program, names, suffix=""):
    """Maps each name to the offsets in the file that `.function(name)` probes. There are none if it matches nothing."""
    names = list(names)
    Path("sites.stp").write_text(f"probe begin {{ println({len(names)}) }}\n" + "".join(
        f'probe process("{program}").function({json.dumps(name, ensure_ascii=False)}){suffix}? '
        f"{{ println({number}) }}\n"
        for number, name in enumerate(names)))
    code = succeed("spile", "-r", MAIN, "-p3", "sites.stp").stdout
    numbers = dict(re.findall(r"^static void (h\d+)_.*?spile_put_number\(\w+, (\d+)", code, re.M | re.S))
    offsets = re.findall(r"^\t{ \.watch = .*? \.offset = (\w+)", code, re.M)
    found = {name: [] for name in names}
    for handler, index in re.findall(r"\.handler = (h\d+)_process.*&details\d+\[(\d+)\]", code):
        found[names[int(numbers[handler])]].append(int(offsets[int(index)], 16))
    return found


def listed_names(program, pattern, suffix=""):
    """The arguments of `.function` in what `spile -l` prints."""
    listing = succeed("spile", "-r", MAIN, "-l", f'process("{program}").function("{pattern}"){suffix}').stdout
    return [json.loads(name) for name in re.findall(r'\.function\((".*")\)', listing)]
