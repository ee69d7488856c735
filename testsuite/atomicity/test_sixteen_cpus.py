# SPDX-License-Identifier: GPL-2.0-or-later
"""Scripts in a guest with 16 CPUs, each of which has a pinned thread that makes events. They share one boot.

make check-many-cpus sets GUEST_SEEDS, and then more generated scripts run, and the other bundled scripts.
"""

import functools
import json
import os
import re
from pathlib import Path

import pytest

from atomicity.model import Hit, check_run
from generators.handlers import generated_script
from harness.batch import Batch
from harness.cases import read_case
from harness.kernels import RUNS_EVERYTHING
from harness.support import TESTSUITE, TOP, succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("many-cpus"), pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

CPUS = 16
TOTALS = read_case(Path(__file__).with_name("totals.stp"))
LONG_RUN = os.environ.get("GUEST_SEEDS")
FIRST_SEED, _, LAST_SEED = (LONG_RUN or "2-5").partition("-")
SEEDS = range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1)
# pydump wants a Python to attach to, and takes no events.
TOOLS = [path for path in sorted((TOP / "examples").rglob("*.stp"))
         if (path.stem != "pydump" if LONG_RUN else path.stem == "syscallstats")]
CALLS = {"totals": 5000, "seed": 150, "tool": 500}  # on each CPU
TOOL_OPTIONS = {"periods": ["syscall.pread", "syscall.pread.return"], "funccount": ["vfs_read"],
                "funclatency": ["vfs_read"]}
TOOL_SETTINGS = {"syscallstats": "json=1", "record": "--record /dev/shm/record.spile"}


def step_for(item):
    """Returns the name of the test's step, its script, the options that build it, and the settings that run it."""
    if "seed" in (chosen := item.callspec.params):
        script = generated_script(chosen["seed"], in_guest=True)
        return f"seed_{chosen['seed']}", script, ["-w", "-DMAXACTION=100000"], ""
    if tool := chosen.get("tool"):
        return (f"tool_{tool.stem.replace('-', '_')}", tool.read_text(), ["-g", *TOOL_OPTIONS.get(tool.stem, [])],
                TOOL_SETTINGS.get(tool.stem, ""))
    return "totals", TOTALS.path.read_text(), [*TOTALS.options, "-I", TESTSUITE / "library"], ""


def prepare(kernel, folder, name, script, options, settings):
    """An emulated CPU stands still while the others have their turns, which the overload check takes for work."""
    succeed("spile", "-r", kernel, "-p4", "-m", name, "-DSTP_NO_OVERLOAD", "-", *options, stdin=script, cwd=folder)
    return [f"exec spile-run {name}.ko {settings} --exec ./on_every_cpu {CALLS[name.partition('_')[0]]}"]


@pytest.fixture(scope="session")
def boot(request, tmp_path_factory, warm):
    @functools.cache
    def run_chosen(kernel):
        warm(kernel)
        folder = tmp_path_factory.mktemp(f"many-cpus-{kernel}")
        succeed("cc", "-O1", "-static", "-D_GNU_SOURCE", "-pthread", TESTSUITE / "programs/on_every_cpu.c",
                "-o", folder / "on_every_cpu")
        batch = Batch(kernel, folder, cpus=CPUS)
        for item in request.session.items:
            if item.path == Path(__file__) and item.callspec.params["kernel"] == kernel:
                batch.add(step_for(item)[0], functools.partial(prepare, kernel, folder, *step_for(item)))
        return batch.run()

    return run_chosen


@pytest.fixture
def outcome(request, boot, kernel):
    return boot(kernel).outcome(step_for(request.node)[0])


def test_invariants_hold_and_totals_are_exact(outcome):
    TOTALS.check(outcome.status, outcome.stdout, outcome.stderr)
    assert outcome.stdout.endswith(outcome.stderr), "the script's totals are not the program's"


def hits_in(lines):
    """A hit began after the last event on its CPU ended. A timer shows less, since it may come within a pause."""
    hits, last_event_on = [], {}
    for ticket, (_, point, *words) in enumerate((line.split() for line in lines if line.startswith("@")), 1):
        cpu, tid, *arguments = map(int, words[:5])
        began = ticket - 1 if point in ("begin", "end") else last_event_on.get(cpu, 1)
        hits.append(Hit(ticket, began, point, cpu, tid, arguments, words[5:]))
        if point.startswith("syscall"):
            last_event_on[cpu] = ticket
    return hits


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_script_agrees_with_the_model(outcome, seed):
    script, lines = generated_script(seed, in_guest=True), outcome.stdout.splitlines()
    print(f"The script of seed {seed}:\n{script}")
    assert re.fullmatch(rf"calls={CPUS * CALLS['seed']} offsets=\d+\n", outcome.stderr)
    assert outcome.status == 0
    check_run(script, hits := hits_in(lines), lines)
    assert len({hit.cpu for hit in hits if hit.point.startswith("syscall")}) == CPUS


@pytest.mark.parametrize("tool", TOOLS, ids=lambda path: path.stem)
def test_bundled_script_skips_no_hit(outcome, tool):
    assert outcome.status == 0, outcome.stderr
    assert f"calls={CPUS * CALLS['tool']} " in outcome.stderr
    assert "held a global too long" not in outcome.stderr
    if tool.stem == "syscallstats":
        rows = [row for row in json.loads(outcome.stdout)["calls"] if re.match("pread|pwrite", row["call"])]
        assert sum(row["count"] for row in rows) == CPUS * CALLS["tool"]
