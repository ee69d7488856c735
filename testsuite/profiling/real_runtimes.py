# SPDX-License-Identifier: GPL-2.0-or-later
"""Profiles Debian's own programs, for `make check-runtimes`. A JVM alone takes many seconds to start in a guest."""

import re
import sys

import pytest

from harness.batch import Batch
from harness.kernels import MAIN
from harness.support import BIN, FIXTURES, TOP, succeed

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("runtimes")]

JVMS = ["contained", "no_frame_pointer", "unwilling", "embedded", "ended"]


def test_stacks_are_whole_and_named():
    """The benchmark fails if a program misses its target."""
    table = succeed(sys.executable, TOP / "bench/runtimes.py", env={"SPILE_BIN": str(BIN)}, timeout=3000).stdout
    print(table)
    assert len(re.findall(r"^\| \w+ \| [\d,]+ \|", table, re.M)) == 7


@pytest.fixture(scope="module")
def jvms(tmp_path_factory, warm):
    warm(MAIN)
    batch = Batch(MAIN, tmp_path_factory.mktemp("jvms"))
    succeed("javac", "-d", ".", TOP / "bench/runtimes/Orders.java", cwd=batch.folder)
    succeed("spile", "-r", MAIN, "-p4", "-m", "cpu", "--example", "cpu", cwd=batch.folder)
    for name in JVMS:
        batch.add(name, lambda: [f"exec sh {FIXTURES / 'jvm.sh'} {name}"])
    batch.run()
    return lambda name: (batch.result(name, f"{name}.folded").read_text(), batch.outcome(name))


@pytest.mark.shares("jvms")
class TestJvm:
    def test_another_users_in_a_container_is_asked(self, jvms):
        folded, outcome = jvms("contained")
        assert ";int Orders.price(int)" in folded and "JVM" not in outcome.stderr

    def test_one_without_frame_pointers_gets_the_flag(self, jvms):
        folded, outcome = jvms("no_frame_pointer")
        assert "int Orders.price(int)" in folded
        assert outcome.stderr.count("run its JVM with -XX:+PreserveFramePointer") == 1

    def test_one_that_takes_no_commands_gets_no_signal(self, jvms):
        folded, outcome = jvms("unwilling")
        assert "wrote no map of its code: it runs with -XX:+DisableAttachMechanism" in outcome.stderr
        assert "Orders" not in folded and "Full thread dump" not in outcome.stdout

    def test_a_program_that_embeds_one_and_keeps_its_signals_gets_none(self, jvms):
        outcome = jvms("embedded")[1]
        assert "takes no signal to open one" in outcome.stderr and outcome.stdout == "ready\n"

    def test_one_that_ends_during_the_run_keeps_its_names(self, jvms):
        assert ";int Orders.price(int)" in jvms("ended")[0]
