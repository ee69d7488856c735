# SPDX-License-Identifier: GPL-2.0-or-later
"""The common scripts write no cache line that another CPU uses. bench/bouncing_lines.py counts those, in one boot.

The count does not depend on the host's speed. A line counts only if it bounces in 1,000 of each CPU's 4,000 events,
and what goes by the clock instead, such as the reader and the growth of arrays, comes far less often. The clock's lines
are left out. Two threads whose ids are close never share a stripe.
"""

import re
import sys
from pathlib import Path

import pytest

from harness.support import BIN, TOP, run

SHARING_NOTHING = ["counter", "latency", "keyed", "sys-prof", "syscallstats"]
SCRIPTS = {
    "shares.stp": """global last, switches
                     probe syscall.getppid { switches += last != tid(); last = tid() }
                     probe end { println(switches) }""",
    "idle.stp": "global n probe syscall.reboot { n++ } probe end { println(n) }",
}


@pytest.mark.guest
@pytest.mark.usefixtures("runtimes")
def test_only_a_script_that_must_share_a_line_does():
    for name, text in SCRIPTS.items():
        Path(name).write_text(text)
    result = run(sys.executable, "-B", TOP / "bench/bouncing_lines.py", *SHARING_NOTHING, "uprobe", *SCRIPTS,
                 env={"SPILE_BIN": str(BIN), "PEERS": "none"})
    report = result.stdout + result.stderr
    rows = re.findall(r"^\| (\S+) \| \w+ \| \d+ \| (\d+) \| (.*?) \|", result.stdout, re.M)
    kernels, own = {name: int(count) for name, count, _ in rows}, {name: count for name, _, count in rows}

    assert [own.get(name) for name in SHARING_NOTHING] == ["0"] * len(SHARING_NOTHING), report
    # The kernel looks a uprobe up under a lock, which is not Spile's.
    assert own["uprobe"] == "0" and kernels["uprobe"] > 0, report
    assert int(own["shares.stp"]) > 0 and re.search(r"^- .*g\d+_last\b.*: written by h\d+_", report, re.M), report
    # A 0 that comes of seeing no event is a failure.
    assert own["idle.stp"] == "0 (has no handler that runs at the events of both CPUs)", report
    assert result.returncode == 1, report
