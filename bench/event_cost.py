# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the instructions that each tracer adds to an event, in one guest. Arguments choose some of the events."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from counting import build_load, cost_in, run_counted
from events import COUNT, EVENTS, Event
from guest import traced, tracer_output
from tools import FETCHED, HERE, PEERS, describe_peers, find_headers, prepare_peer, prepare_spile, work_folder


def build_floor(work: Path) -> str:
    """Builds the module floor.ko, and returns the file offset of the function that its uprobe goes on."""
    shutil.copytree(HERE / "floor", work / "floor")
    subprocess.run(["make", "-s", "-C", find_headers(), f"M={work}/floor"], check=True,
                   env={"PATH": f"{FETCHED}/bookworm/usr/bin:/usr/bin:/bin"}, capture_output=True)
    listing = subprocess.check_output(["objdump", "-F", "--disassemble=probed", work / "load"], text=True)
    return str(re.findall(r"<probed> \(File Offset: (\w+)\)", listing)[0])


def plan(work: Path, events: list[Event]) -> dict[tuple[str, str], str]:
    """Builds each tracer's modules, and returns the shell that measures each pair of an event and a tracer."""
    offset = build_floor(work)
    steps = {}
    for number, event in enumerate(events):
        load = f"./load {event.load} {COUNT}"
        steps[event.name, "bare"] = load
        if event.floor is not None:
            steps[event.name, "Floor"] = (f"insmod floor/floor.ko {event.floor.format(offset=offset)}; {load}; "
                                          "rmmod floor; dmesg | tail -n 1")
        steps[event.name, "Spile"] = traced(prepare_spile(work, f"ours{number}", "-e", event.script).command, load)
        for peer in PEERS:
            steps[event.name, peer] = traced(prepare_peer(work, peer, event).command, load)
    return steps


def print_row(event: Event, outputs: dict[str, str]) -> None:
    bare = cost_in(outputs.pop("bare"))
    costs = {tool: cost_in(output) - bare for tool, output in outputs.items()}
    faults = {tool: event.check(tracer_output(output), COUNT) for tool, output in outputs.items()}
    if "Floor" in outputs:
        faults["Floor"] = "" if re.search(r"floor counted \d{5}", outputs["Floor"]) else "counts too few"
    if faults["Spile"]:
        sys.exit(f"in '{event.name}', Spile {faults['Spile']}:\n{outputs['Spile'][:1000]}")
    cells = [f"{costs[tool]:,.0f}" + (f" ({faults[tool]})" if faults[tool] else "") if tool in costs else ""
             for tool in ("Floor", "Spile", "SystemTap", "bpftrace")]
    sound = [costs[peer] for peer in ("SystemTap", "bpftrace") if peer in costs and not faults[peer]]
    ratio = f"{min(sound) / costs['Spile']:.1f}" if sound else ""
    print(f"| {event.name} | {' | '.join(cells)} | {ratio} | {f'{event.target:,}' if event.target else ''} |")


def main() -> None:
    events = [event for event in EVENTS if event.name in sys.argv[1:] or not sys.argv[1:]]
    with work_folder() as work:
        build_load(work)
        steps = plan(work, events)
        outputs = dict(zip(steps, run_counted(work, list(steps.values()))))
    print(describe_peers())
    print("| Event | Floor | Spile | SystemTap | bpftrace | Best sound peer / Spile | Target |")
    print("|---" + "|--:" * 6 + "|")
    for event in events:
        print_row(event, {tool: output for (of, tool), output in outputs.items() if of == event.name})


if __name__ == "__main__":
    main()
