# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs float_check.c, which compares the runtime's floating point in software with the processor's."""

import re

from harness.support import succeed


def test_floating_point_agrees_with_the_processor():
    assert re.fullmatch(r"\d{7} checks, 0 differ\n", succeed("float-check").stdout)
