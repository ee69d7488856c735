# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests how several examples are built into one module. profiling/test_disks.py runs some."""

import re

import pytest

from harness.kernels import MAIN
from harness.support import TOP, refuse, succeed

BUILD = ["spile", "-r", MAIN]


def examples(*names):
    return [word for name in names for word in ("--example", name)]


@pytest.mark.usefixtures("runtimes")
def test_all_profilers_and_summaries_build_together():
    names = [path.stem for folder in ("profile", "system", "python")
             for path in (TOP / "examples" / folder).glob("*.stp")]
    built = succeed(*BUILD, "-p4", "-m", "every", *examples(*names), "syscall.fsync", "syscall.fsync.return")
    assert built.stderr == ""
    refuse("cannot set 'cpu.json': the script has no scalar global", "spile-run", "every.ko", "-G", "cpu.json=1")
    refuse("did you mean 'cputop.top'?", "spile-run", "every.ko", "-G", "cputop.tops=1")
    refuse("cannot set 'memtop.top' to 'few'", "spile-run", "every.ko", "-G", "memtop.top=few")


def test_each_has_its_own_copy_of_the_tapset():
    program = succeed(*BUILD, "-p2", *examples("irqstats", "syscallstats")).stdout
    for name in ("only", "ticks", "times"):
        assert len(re.findall(rf"^private global {name}\b", program, re.M)) == 2


@pytest.mark.parametrize("words", ["--example=cpu --example=memtop", "cpu --example --example memtop",
                                   "--example -w cpu --example memtop"])
def test_ways_to_name_them(words):
    assert succeed(*BUILD, "-p1", *words.split()).stdout == succeed(*BUILD, "-p1", *examples("cpu", "memtop")).stdout


def test_example_that_is_named_twice_runs_once():
    twice = succeed(*BUILD, "-p2", *examples("memtop", "system/memtop.stp"))
    assert twice.stdout == succeed(*BUILD, "-p2", *examples("memtop")).stdout
    assert twice.stderr == "spile: warning: the example system/memtop.stp is named twice, and runs once\n"
    refuse("--example needs a name", *BUILD, "--example", "cpu", "--example")


def test_default_triggers_hold_for_all_with_a_warning():
    mixed = succeed(*BUILD, "-p3", "--stop-on=signal", *examples("memtop", "sys-prof"))
    assert mixed.stderr == ("spile: warning: memtop will start on key:enter:2, as sys-prof does; "
                            "--start-on chooses for all\n")
    assert "start_on=key:enter:2" in mixed.stdout and "stop_on=signal" in mixed.stdout
    assert succeed(*BUILD, "-p2", *examples("exec-log", "sys-prof")).stderr == ""


def test_help_describes_each():
    described = succeed("spile", *examples("cpu", "memtop"), "--help").stdout
    assert re.findall(r"^Usage: spile --example (\S+)", described, re.M) == ["cpu", "memtop"]
