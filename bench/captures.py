# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads what Spile and perf have recorded, and refuses a file that lost events."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from tools import BIN, Tool, is_wanted

# The critical path of the long capture needs more than the usual limit.
REPORT = Tool([str(BIN / "spile-report")], {"SPILE_MEMORY_GB": "4"})
PERF = Tool(["perf"]) if is_wanted("perf") else None
if PERF and not shutil.which("perf"):
    sys.exit("this needs perf: run 'scripts/install-packages linux-perf', or leave it out with PEERS=none")


def ask(capture: Path, *arguments: str) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(REPORT.run(str(capture), *arguments, "--json"))
    return answer


def count_in_capture(capture: Path, may_be_cut: bool = False) -> dict[str, int]:
    """Returns the number of events of each kind that was recorded, by the overview's names."""
    overview = ask(capture)
    if gaps := [gap for gap in overview.get("incomplete", []) if not (may_be_cut and "cut short" in gap)]:
        sys.exit(f"{capture.name} is incomplete: {gaps[0]}")
    return {fact["key"]: int(fact["value"]) for fact in overview["capture"] if fact["value"].isdigit()}


def count_in_perf_data(perf: Tool, data: Path) -> dict[str, int]:
    """Returns the number of events of each tracepoint."""
    statistics = perf.run("report", "-f", "-i", str(data), "--stats")
    if lost := re.search(r"LOST\w* events: +\d+", statistics):
        sys.exit(f"{data.name} is incomplete: {lost[0]}")
    return {name: int(count) for name, count in re.findall(r"^(\S+) stats:\n +SAMPLE events: +(\d+)", statistics, re.M)}


def judge(name: str, figure: float, most: float) -> list[str]:
    """Returns the miss, if there is one."""
    return [] if figure <= most else [f"{name}: {figure:,.2f} is more than {most:,.2f}"]
