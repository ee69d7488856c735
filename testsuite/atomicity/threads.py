# SPDX-License-Identifier: GPL-2.0-or-later
"""Translates a script, runs its C on threads under ThreadSanitizer, and checks the run against the model."""

import base64
import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from atomicity.model import Hit, check_run
from harness.kernels import MAIN
from harness.support import BIN, TOP, run, succeed

HITS_ON_EACH_CPU = 400
# Only a deadlock reaches this limit.
MOST_SECONDS = 120

RUNTIME = [*sorted(TOP.glob("runtime/kernel/containers/*.c")), *(TOP / name for name in [
    "runtime/kernel/library/string.c", "runtime/kernel/transport/ring.c"])]
HARNESS = [TOP / name for name in [
    "testsuite/atomicity/driver.c", "testsuite/atomicity/platform.c", "testsuite/unit/containers/list_sort.c",
    "runtime/user/session/rings.c", "runtime/common/format.c", "runtime/common/histogram.c", "runtime/common/writer.c"]]
FLAGS = ["-std=gnu11", "-g1", "-Og", "-fsanitize=thread", "-fno-strict-aliasing", "-fno-strict-overflow",
         "-ffunction-sections", "-D_GNU_SOURCE", f"-I{TOP}", f"-I{TOP}/runtime/kernel/arch/{os.uname().machine}",
         f"-I{TOP}/testsuite/unit/containers"]
# The code under test may lose its core in any basic block, and before any atomic write.
PREEMPTIBLE = ["-fsanitize-coverage=trace-pc", "-include", "preemption.h"]


@dataclass
class Conditions:
    """In a calm run no hit may be skipped. In a rough one hits pause and waits run out, and a skip changes nothing."""
    seed: int
    is_rough: bool = False
    hits: int = HITS_ON_EACH_CPU
    has_late_stripes: bool = False  # no memory changes under a hit, so the translator must foresee every key rightly
    reports_races: bool = True  # without this, only the model can fail the run


@dataclass
class Translation:
    c: str
    notes: str  # what -v says


def translate(text, is_rough=False):
    patience = ["-DMAXTRYLOCK=2", "-DTRYLOCKDELAY=5"] if is_rough else ["-DMAXTRYLOCK=100000"]
    result = succeed(BIN / "spile", "-r", MAIN, "-p3", "-w", "-v", "-DMAXACTION=100000", *patience, "-", stdin=text)
    return Translation(result.stdout, result.stderr)


def metadata(c, key):
    return [value.encode().decode("unicode_escape") for value in re.findall(rf'^\t"{key}=(.*)" "\\0";?$', c, re.M)]


def rendered(record, formats):
    """Yields the line of each item in a record."""
    at = 0
    while at < len(record):
        form, values = formats[struct.unpack_from("<I", record, at)[0]][1:], []
        at += 4
        for conversion in re.findall("%([ds])", form):
            value, = struct.unpack_from("<q" if conversion == "d" else "<I", record, at)
            at += 8 if conversion == "d" else 4 + value
            values.append(value if conversion == "d" else record[at - value:at].decode(errors="backslashreplace"))
        yield (form % tuple(values)).removesuffix("\n")


class Machine:
    """Holds the parts that are the same for every script, compiled in `folder`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.glib = succeed("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
        self.objects = [self.folder / f"{source.parent.name}-{source.stem}.o" for source in RUNTIME + HARNESS]

    def compile(self):
        for source, target in zip(RUNTIME + HARNESS, self.objects):
            succeed("cc", *FLAGS, "-Wall", "-Werror", *(PREEMPTIBLE if source in RUNTIME else self.glib),
                    "-c", source, "-o", target)
        return self

    def link(self, c, program):
        source = program.with_suffix(".c")
        source.write_text(c)
        succeed("cc", *FLAGS, *PREEMPTIBLE, "-include", TOP / "testsuite/atomicity/hooks.h", source, *self.objects,
                *self.glib, "-pthread", "-Wl,--gc-sections", "-o", program)

    def check(self, text, c, conditions, name):
        """Runs `c`, which must behave as the script `text`. Returns the hits that were not skipped, and the model."""
        program = self.folder / name
        self.link(c, program)
        options = f"halt_on_error=1 atexit_sleep_ms=0 report_bugs={conditions.reports_races:d}"
        # Before gcc 14, the sanitizers fail at random on a kernel that randomises addresses by 32 bits.
        result = run("setarch", "-R", program, conditions.seed, conditions.hits, int(conditions.is_rough),
                     timeout=MOST_SECONDS, env={"TSAN_OPTIONS": options})
        assert (result.returncode, result.stderr) == (0, ""), f"status {result.returncode}\n{result.stderr}"

        formats, points = metadata(c, "format"), [point.replace("kmem:", "") for point in metadata(c, "probe")]
        hits, lines, skipped, late = [], [], 0, 0
        for kind, first, *words in map(str.split, result.stdout.splitlines()):
            if kind == "record":
                lines += rendered(base64.b64decode(first), formats)
            elif kind == "late":
                late += int(first)
            elif first == "skipped":
                skipped += 1
            else:
                ticket, began, probe, cpu, tid, *arguments = map(int, words[:8])
                hits.append(Hit(ticket, began, points[probe], cpu, tid, arguments, words[8:], first == "failed"))
        assert conditions.is_rough or not skipped, f"{skipped} hits were skipped"
        assert bool(late) == conditions.has_late_stripes, f"{late} stripes were locked late"
        return hits, check_run(text, hits, lines)
