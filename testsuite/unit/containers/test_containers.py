# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel runtime's containers, locks, ring and run state, in user space under the sanitizers."""

import re
from pathlib import Path

import pytest

from harness.support import BIN, run

CASES = [pytest.param(name, id=f"{source.stem}-{name}") for source in sorted(Path(__file__).parent.glob("*.c"))
         for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.M)]
# Only a hang reaches this limit.
MOST_SECONDS = 120


def run_case(sanitizer, name):
    """Before gcc 14, the sanitizers fail at random on a kernel that randomises addresses by 32 bits."""
    return run("setarch", "-R", BIN / f"containers-{sanitizer}", name, timeout=MOST_SECONDS,
               env={"TSAN_OPTIONS": "halt_on_error=1", "ASAN_OPTIONS": "detect_leaks=1"})


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
def test_case(sanitizer, name):
    result = run_case(sanitizer, name)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    assert re.fullmatch(r"[1-9]\d* checks passed\n", result.stdout)


def test_thread_sanitizer_works_here():
    """The harness must not order its threads by accident, or no case could show a race."""
    result = run_case("tsan", "deliberate_race")
    assert result.returncode != 0
    assert "ThreadSanitizer: data race" in result.stderr
