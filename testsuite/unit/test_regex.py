# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs regex_check.c, which fails at the first pattern on which Spile's matcher and regexec() differ."""

import re

import pytest

from harness.support import succeed


@pytest.mark.parametrize("seed", range(3))
def test_regular_expressions_agree_with_the_c_library(seed):
    matched, total = map(int, re.findall(r"\d+", succeed("regex-check", seed, 3000).stdout))
    # The comparison shows little unless some of the texts match and some do not.
    assert total / 4 < matched < total * 9 / 10
