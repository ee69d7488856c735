# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the fuzzers and replays their known inputs. make check-fuzz searches for new ones."""

import os
import sys

import pytest

from harness.support import TESTSUITE, succeed


@pytest.mark.packaging
def test_fuzzers_pass_their_seeds_and_the_inputs_that_once_failed(runtimes):
    output = succeed(sys.executable, "-B", TESTSUITE / "fuzz/run.py", "fuzzers", 0, timeout=1800,
                     env={"SPILE_BIN": os.environ["PATH"].partition(":")[0]}).stdout
    assert output.count("none failed") == 10
