# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that each word of a command line is honoured, refused or warned of."""

import gzip
import re
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import TESTSUITE, refuse, succeed

SAVED = next((TESTSUITE / "released").rglob("cpu.pb.gz"))
SCRIPT = ["-e", "probe begin {}"]


def warnings(*arguments):
    return succeed("spile", "-r", MAIN, *arguments).stderr.replace("spile: warning: ", "").splitlines()


@pytest.mark.parametrize("arguments, warning", [
    ("-p1 -p2", "-p takes one value, so '1' is ignored for the later one"),
    ("-p2 --compatible=4.0 --compatible=5.0", "--compatible takes one value, so '4.0' is ignored for the later one"),
    ("-p2 -T 5 -G a=1 -o out -T 5", "-T, -G and -o have no effect with -p2"),
    ("-p3 --report x.svg", "--report has no effect with -p3"),
    ("-p3 --container web", "--container has no effect with -p3"),
    ("-p3 -m name", "-m has no effect with -p3"),
    ("-p2 --vm", "--vm has no effect with -p2"),
    ("-p2 --start-on=signal", "--start-on has no effect with -p2"),
    ("-p2 -x 1 --exec true", "-x and --exec have no effect with -p2"),
    ("-p2 --tmpdir=here", "SystemTap's option --tmpdir is ignored: -k keeps the temporary folder"),
    ("-p2 -W word", "the script never reads its argument 'word'"),
    ("-p2 top=5", "the script never reads its argument 'top=5'; -G sets a global"),
    ("--dump-probe-types", "-e has no effect with --dump-probe-types"),
])
def test_unused_word_is_warned_of(arguments, warning):
    assert warnings(*SCRIPT, *arguments.split()) == [warning]
    assert warnings(*SCRIPT, "-w", *arguments.split()) == []


@pytest.mark.parametrize("arguments, warning", [
    ("-l begin -c true", "-c has no effect with -l"),
    ("-L begin -T 1", "-T has no effect with -L"),
    ("--examples", "-r has no effect with --examples"),
    ("--dump-functions --dump-probe-types", "--dump-functions has no effect with --dump-probe-types"),
    ("-p2 --example cpu offcpu",
     "the script never reads its argument 'offcpu'; each example needs an --example of its own"),
])
def test_unused_word_beside_another_action(arguments, warning):
    assert warnings(*arguments.split()) == [warning]


@pytest.mark.parametrize("arguments", [
    ["-p2", "-p2", *SCRIPT],
    ["-p3", "--start-on=signal", *SCRIPT],
    ["-p2", "-c", "true", "-e", "probe process.plt {}"],
    ["-p2", "-e", "probe begin { println($1, @2) }", "1", "two"],
    ["-p2", "-e", "probe begin { println(argv[2]) }", "1", "two"],
    ["-p2", "-e", "probe begin { println($#) }", "1", "two"],
])
def test_word_that_is_used_gets_no_warning(arguments):
    assert warnings(*arguments) == []


def test_replaced_run_option_is_warned_of():
    stderr = refuse("cannot read no.ko", "spile-run", *"-T 1 -T 2 -G a=1 -G ab=1 no.ko a=2 ab=1".split()).stderr
    assert re.findall("warning: (.*)", stderr) == [
        "a=1 is ignored for the later a=2", "-T takes one value, so '1' is ignored for the later one"]


@pytest.mark.parametrize("arguments, message", [
    ("--from a.pb.gz --report a.svg -G top=1 -T 1", "-G and -T cannot go with --from, which runs no module"),
    ("--from a.pb.gz b.pb.gz --report a.svg", "--from takes no module, but was given 'b.pb.gz'; repeat the option"),
    ("--list -o out", "-o cannot go with --list"),
    ("--list --stop name", "--stop cannot go with --list"),
    ("--list name", "--list takes no module, but was given 'name'"),
    ("--stop name --vm", "--vm cannot go with --stop"),
    ("--stop one --stop other", "is named 'one'"),
    ("--stop one --stop other", "is named 'other'"),
])
def test_action_that_runs_no_module(arguments, message):
    refuse(message, "spile-run", *arguments.split())


def folded_weights(*saved):
    succeed("spile-run", *(f"--from={path}" for path in saved), "--report", "sum.folded")
    return {stack: int(weight) for stack, weight in re.findall(r"(.*) (\d+)", Path("sum.folded").read_text())}


def test_saved_profiles_are_summed():
    once = folded_weights(SAVED)
    assert once and folded_weights(SAVED, SAVED) == {stack: 2 * weight for stack, weight in once.items()}


def test_saved_profiles_in_other_units_are_not_summed():
    Path("other.pb.gz").write_bytes(gzip.compress(gzip.decompress(SAVED.read_bytes()).replace(b"samples", b"seconds")))
    refuse("other.pb.gz has the profile 'cpu' in seconds, but an earlier file has it in samples",
           "spile-run", "--from", SAVED, "--from", "other.pb.gz", "--report", "sum.svg")
    assert not Path("sum.svg").exists()
