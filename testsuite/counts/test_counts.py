# SPDX-License-Identifier: GPL-2.0-or-later
"""Compares the hits of probes with what a program, or a kernel module, counts for itself.

BUILDS is a pattern for the names of the builds to try, in place of the usual sample.
"""

import collections
import fnmatch
import functools
import os
import re

import pytest

from counts import builds
from harness.batch import Batch
from harness.kernels import MAIN
from harness.support import succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("counts")]

BUILDS = ([build for build in builds.BUILDS if fnmatch.fnmatch(str(build), os.environ["BUILDS"])]
          if "BUILDS" in os.environ else builds.SAMPLE)
REPORT = 'probe end { foreach ([kind, name] in hits) printf("%s %s %d\\n", kind, name, hits[kind, name]) }'


def function_probes(head, sources):
    """Entries are probed both by name and by wildcard."""
    by_name = ", ".join(f'{head}.function("{name}")' for name in builds.function_names(sources))
    lines = ", ".join(f'{head}.statement("{place}")' for place in builds.counting_lines().values())
    return ["global hits", REPORT, f'probe {by_name} {{ hits["named", ppfunc()]++ }}',
            f'probe {lines} {{ hits["statement", ppfunc()]++ }}',
            *(f'probe {head}.function("*"){suffix} {{ hits["{kind}", ppfunc()]++ }}' for kind, suffix in (
                ("function", ""), ("call", ".call"), ("inline", ".inline"), ("return", ".return")))]


def build_script(name, lines, folder):
    result = succeed("spile", "-r", MAIN, "-p4", "-m", name, "-", stdin="\n".join(lines), cwd=folder)
    assert result.stderr == ""


def prepare_program(build, folder):
    builds.make(build, folder)
    head, name = f'process("./{build.probed_file}")', str(build).replace("-", "_")
    build_script(name, [
        *function_probes(head, builds.SOURCES),
        f'probe {head}.mark("*") {{ hits["mark", $$name]++ }}',
        f'probe {head}.plt("getppid"), {head}.plt("getpgrp") {{ hits["plt", $$name]++ }}',
        f'probe {head}.plt("getppid").return, {head}.plt("getpgrp").return {{ hits["plt.return", $$name]++ }}'], folder)
    return [f"exec spile-run {name}.ko -c ./{build}"]


def prepare_module(folder):
    (folder / "module").mkdir()
    builds.make_module(MAIN, folder / "module")
    build_script("in_kernel", function_probes('module("module/counted.ko")', builds.C_SOURCES), folder)
    return ["spile-run in_kernel.ko -c 'insmod module/counted.ko' && rmmod counted && dmesg -t | grep '^own '"]


@pytest.fixture(scope="module")
def batch(request, tmp_path_factory, warm):
    """Runs, in one boot, the builds that pytest selected."""
    folder = tmp_path_factory.mktemp("counts")
    batch = Batch(MAIN, folder)
    warm(MAIN)
    for item in request.session.items:
        if item.function is test_program:
            build = item.callspec.params["build"]
            batch.add(str(build), functools.partial(prepare_program, build, folder))
        elif item.function is test_kernel_module:
            batch.add("module", functools.partial(prepare_module, folder))
    return batch.run()


def read_counts(outcome):
    """Returns the program's own counts and the probes', each by kind and by the name's last part."""
    assert (outcome.status, outcome.stderr) == (0, "")
    own, hits = (collections.defaultdict(collections.Counter) for _ in range(2))
    for is_own, kind, name, count in re.findall(r"^(own )?(\S+) (.*) (\d+)$", outcome.stdout, re.M):
        (own if is_own else hits)[kind][re.sub("<.*", "", name).split("::")[-1]] += int(count)
    return own, hits


def check_functions(own, hits, sources):
    wanted = {name: own["count"][name] for name in builds.function_names(sources)}
    called = {name: count for name, count in wanted.items() if "called_" in name}
    assert all(wanted.values())
    assert {name: hits["named"][name] for name in wanted} == wanted
    assert {name: hits["function"][name] for name in wanted} == wanted
    assert {name: hits["call"][name] + hits["inline"][name] for name in wanted} == wanted
    assert {name: hits["call"][name] for name in called} == called
    assert hits["statement"] == {name: wanted[name] for name in builds.counting_lines()}
    assert {name: hits["return"][name] for name in wanted} == {name: hits["call"][name] for name in wanted}


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_program(batch, build):
    own, hits = read_counts(batch.outcome(str(build)))
    check_functions(own, hits, builds.SOURCES)
    assert own["mark"] and hits["mark"] == own["mark"]
    assert own["plt"] and hits["plt"] == hits["plt.return"] == own["plt"]


def test_kernel_module(batch):
    check_functions(*read_counts(batch.outcome("module")), builds.C_SOURCES)
