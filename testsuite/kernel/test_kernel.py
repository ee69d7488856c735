# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the kernel cases. Their modules are built on the host, and all run in one boot of each kernel."""

import functools
import re
import shutil

import pytest

from generators.gdb import gdb_cases
from generators.tables import generated_case
from harness.batch import Batch
from harness.cases import agreeing, cases_in, read_case
from harness.kernels import KERNELS, MAIN, version_of
from harness.support import FIXTURES, TESTSUITE, TOP, shell, succeed

pytestmark = pytest.mark.guest

CASES = cases_in("kernel") + [generated_case(seed, TESTSUITE) for seed in range(2)] + gdb_cases()
# Before Linux 5.18, a run rightly gives this warning whenever an interrupt happens to land inside a kprobe.
NESTED_HITS = re.compile(r"^WARNING: probe .* missed \d+ hits that came inside another probe\n", re.M)


def without_chance_misses(case, stderr):
    """Keeps only those warnings of nested hits that the case brings about on purpose, and so expects."""
    return NESTED_HITS.sub(
        lambda line: line[0] if any(agreeing([wanted], line[0]) == line[0] for wanted in case.stderr) else "", stderr)


def build_programs(folder):
    for source in (TESTSUITE / "programs").glob("*.c"):
        narrow = ["-m32", "-nostdlib", "-fno-pie", "-fno-stack-protector"]
        succeed("cc", "-O1", "-static", "-D_GNU_SOURCE", "-pthread", source,
                "-o", folder / source.stem, *(narrow if source.stem.endswith("32") else []))
    shutil.copytree(TOP / "examples", folder / "examples")


def modules_in(folder):
    return {(path.name, path.stat().st_mtime_ns) for path in folder.glob("*.ko")}


def prepare_case(case, kernel, folder):
    """Builds the case's programs and module in the folder, and returns the shell that runs it in the guest."""
    others = modules_in(folder)
    for command in case.build:
        shell(command, kernel, cwd=folder)
    case.complete(folder)
    if not case.text:
        shutil.copy(case.path, folder)
    succeed("spile", "-r", kernel, "-p4", "-m", case.name, "-" if case.text else case.path.name,
            "-I", TESTSUITE / "library", *case.options, stdin=case.text, cwd=folder)
    assert not (lost := others - modules_in(folder)), f"it overwrote the modules of other cases: {lost}"
    return [f"MODULE={case.name}.ko", *(case.shell or [f'exec spile-run "$MODULE" {case.run}'])]


def run_cases(cases, kernel, folder):
    batch = Batch(kernel, folder)
    build_programs(folder)
    for case in (case.on(kernel) for case in cases):
        batch.add(case.name, functools.partial(prepare_case, case, kernel, folder))
    return batch.run()


@pytest.fixture(scope="session")
def boot(request, tmp_path_factory, warm):
    """Gives a function from a kernel to its finished Batch. Only the cases that pytest selected are built and run."""
    @functools.cache
    def run_chosen(kernel):
        chosen = [item.callspec.params for item in request.session.items
                  if item.function in (test_case, test_check_that_fails_or_never_runs_fails_its_case)]
        warm(kernel)
        return run_cases([each["case"] for each in chosen if each["kernel"] == kernel], kernel,
                         tmp_path_factory.mktemp(f"cases-{kernel}"))

    return run_chosen


@pytest.mark.shares("cases")
@pytest.mark.parametrize("kernel, case", [pytest.param(kernel, case, id=f"{kernel}-{case.name}")
                                          for kernel in KERNELS for case in CASES if case.runs_on(kernel)])
def test_case(boot, kernel, case):
    case = case.on(kernel)
    if case.refusal:
        assert case.refusal in boot(kernel).failures.get(case.name, "it was not refused")
    else:
        outcome = boot(kernel).outcome(case.name)
        stderr = without_chance_misses(case, outcome.stderr) if version_of(kernel) < (5, 18) else outcome.stderr
        case.check(outcome.status, outcome.stdout, stderr)


@pytest.mark.shares("cases")
@pytest.mark.parametrize("kernel, case", [pytest.param(MAIN, read_case(FIXTURES / "failing_checks.stp"), id=MAIN)])
def test_check_that_fails_or_never_runs_fails_its_case(boot, kernel, case):
    outcome = boot(kernel).outcome(case.name)
    with pytest.raises(AssertionError) as failure:
        case.check(outcome.status, outcome.stdout, outcome.stderr)
    assert str(failure.value).splitlines() == [
        "FAILED: unequal: got 2, wanted 3",
        "FAILED: not above: got 2, wanted more than 2",
        "FAILED: too few: got 1, wanted at least 2",
        "FAILED: not below: got 2, wanted less than 2",
        "FAILED: too many: got 3, wanted at most 2",
        "FAILED: under: got 0, wanted at least 1",
        "FAILED: over: got 4, wanted at most 3",
        "FAILED: prefix: got 'a', wanted 'ab'",
        "FAILED: no match: got 'abd', wanted a match for '^a.c$'",
        "NEVER RAN: never reached"]


@pytest.mark.shares("cases")
@pytest.mark.parametrize("kernel", KERNELS)
def test_guest_survived(boot, kernel):
    if not boot(kernel).boots:
        pytest.skip("none of this kernel's cases was run")
    first, *later = boot(kernel).boots
    assert first.stderr == ""
    assert first.returncode == 0
    assert later == [], "a case ended the first guest"


@pytest.mark.slow
@pytest.mark.usefixtures("runtimes")
def test_case_that_fails_to_build_or_crashes_the_guest_fails_alone(tmp_path):
    batch = Batch(MAIN, tmp_path)
    batch.add("unbuilt", lambda: succeed("spile", "-p2", "-e", "probe no.such {}"))
    batch.add("crash", lambda: ["echo c >/proc/sysrq-trigger"])
    batch.add("after", lambda: ["echo ran"])
    assert batch.run().outcome("after").stdout == "ran\n"
    assert "no.such" in batch.failures["unbuilt"]
    assert "the guest crashed" in batch.failures["crash"]
    assert "Kernel panic - not syncing: sysrq triggered crash" in batch.failures["crash"]
    assert batch.boots[0].returncode == 1
    assert batch.boots[0].stdout == ""


# The tests in testsuite/profiling/ and testsuite/tools/ run the examples of the other folders.
@pytest.mark.parametrize("example", [path for path in sorted((TOP / "examples").rglob("*.stp"))
                                     if path.parent.name in ("examples", "login")], ids=lambda p: p.stem)
def test_example_is_run_by_a_case(example):
    lines = [line for case in CASES for script in case.shell + case.build for line in script.splitlines()]
    assert any(example.stem in line and "example" in line for line in lines)
