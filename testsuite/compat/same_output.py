# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds Spile to SystemTap 5.6, by running both. `make check-systemtap` gives pytest this file, and nothing else does.

Each case of same_output.txt is built by both, and both modules run in one guest. They must print the same bytes.
"""

import itertools
import re
import shlex
import shutil
from pathlib import Path

import pytest

from compat.systemtap import stap_command, staprun_command
from harness.batch import Batch
from harness.cases import Case, read_case
from harness.kernels import MAIN
from harness.support import TESTSUITE, run, shell, succeed

# These are found now, since the fixtures hide the user's cache, which holds SystemTap and the kernel's debug files.
STAP, STAPRUN = stap_command(MAIN), staprun_command()
LISTED = re.findall(r"^\w+", Path(__file__).with_suffix(".txt").read_text(), re.M)


def format_matrix():
    """Returns a case that prints each conversion with each flag, for many widths, precisions and values."""
    values = {"s": ['""', '"ab"', '"abcdefg"'], "m": ["memory()"], "M": ["memory()"]}
    numbers = ["0", "65", "-3", "0x4142434445464748", "-9223372036854775808"]
    text = 'function memory() { return %{ (long)"abcdefghijklmnop" %} }\n'
    for number, (letter, flag) in enumerate(itertools.product("diuoxXpcsbmM", ["", *"-0+ #"])):
        if flag == "#" and letter in "mM":
            continue
        # SystemTap writes over the text after a %b whose precision is no size and whose width is too small.
        comparable = "p <= 4 || p == 8 || w < 1 || w > 2" if letter == "b" else "1"
        text += (f"function format{number}(v) {{\n"
                 f'print("{flag}{letter} ["); printf("%{flag}{letter}]\\n", v)\n'
                 "for (w = -2; w <= 11; w++) {\n"
                 f'printf("[%{flag}*{letter}]", w, v)\n'
                 f'try {{ printf("[%{flag}.*{letter}]", w, v) }} catch (e) {{ print(e) }}\n'
                 f'for (p = 0; p <= 9; p++) if ({comparable}) printf("[%{flag}*.*{letter}]%s", w, p, v, '
                 f'sprintf("[%{flag}*.*{letter}]", w, p, v))\n'
                 'print("\\n") } }\n'
                 f"probe begin({number}) {{ "
                 + "; ".join(f"format{number}({value})" for value in values.get(letter, numbers)) + " }\n")
    return Case(Path("format_matrix.stp"), options=["-g"], text=text + "probe begin(1000) { exit() }\n")


CASES = [read_case(TESTSUITE / f"kernel/{name}.stp") for name in LISTED] + [format_matrix()]


def prepare(case, folder, translator, runner):
    """Builds the case, and returns the shell that runs it. In that shell, `spile-run` stands for the runner."""
    for command in case.build:
        shell(command, MAIN, cwd=folder)
    (folder / case.path.name).write_text(case.text or case.path.read_text())
    built = succeed(*translator, "-w", "-p4", case.path.name, "-I", TESTSUITE / "library", *case.options, cwd=folder)
    module = Path(built.stdout.splitlines()[-1])
    shutil.copy(folder / module, folder / "modules")
    return [f"MODULE=modules/{module.name}", f"PATH=$PWD/{runner}:$PATH",
            *(case.shell or [f'exec spile-run "$MODULE" {case.run}'])]


@pytest.fixture(scope="module")
def batch(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("same-output")
    for name, command in ("spile", [shutil.which("spile-run")]), ("stap", STAPRUN):
        (folder / name).mkdir()
        (folder / name / "spile-run").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name / "spile-run").chmod(0o755)
    (folder / "modules").mkdir()
    steps = Batch(MAIN, folder)
    for case in (item.callspec.params["case"] for item in request.session.items if item.function is test_same_output):
        for name, translator in ("spile", ["spile", "-r", MAIN]), ("stap", STAP):
            steps.add(f"{case.name}.{name}", lambda: prepare(case, folder, translator, name))
    return steps.run()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_same_output(batch, case):
    ours, theirs = (batch.outcome(f"{case.name}.{name}") for name in ("spile", "stap"))
    printed = [(batch.folder / f"{case.name}.{name}.out").read_bytes().split(b"\n") for name in ("spile", "stap")]
    assert theirs.stdout, theirs.stderr
    assert printed[0] == printed[1]
    assert ours.status == theirs.status


def test_each_kind_of_probe_point_is_built_or_refused_as_not_built():
    theirs, ours = (set(succeed(*translator, "--dump-probe-types").stdout.split())
                    for translator in (STAP, ["spile", "-r", MAIN]))
    assert "kernel.tracepoint(string)" in theirs
    for form in sorted(theirs - ours):
        point = form.replace("(number)", "(1)").replace("(string)", '("x")')
        assert "not built yet in Spile" in run("spile", "-r", MAIN, "-p2", "-e", f"probe {point} {{}}").stderr, form
