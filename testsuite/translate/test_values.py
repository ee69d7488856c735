# SPDX-License-Identifier: GPL-2.0-or-later
"""A value that cannot be read rightly is refused, with the reason. No module is run."""

import pytest

from harness.kernels import MAIN
from harness.support import refuse, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")


def refuse_script(script, *options):
    return refuse("semantic error", "spile", "-r", MAIN, "-p2", *options, "-e", script).stderr


def test_floats_that_cannot_be_read():
    shell("gcc -O2 -g $FIXTURES/floats.c -o floats")
    errors = refuse_script("""
        probe process("./floats").function("extended").return { print($return) }
        probe process("./floats").function("wide") { print($skipped) }
        probe process("./floats").function("moved") { print($overwritten) }""")
    assert "$return is a long double in an x87 register" in errors
    assert "this is long double, which is wider than a script's numbers" in errors
    assert "$overwritten is in a vector register that changes before the first place that can be probed" in errors
    listing = succeed("spile", "-r", MAIN, "-L", 'process("./floats").function("moved")').stdout
    assert listing.endswith('") $kept:double\n')
