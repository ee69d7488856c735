# SPDX-License-Identifier: GPL-2.0-or-later
"""Times the report page in headless Chromium, on a large made-up capture, beside speedscope on the same samples."""

import base64
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from captures import judge
from tools import BIN, HERE, Tool, is_wanted

TESTSUITE = HERE.parent / "testsuite"
SAMPLES, THREADS, STACKS = 1000000, 500, 100000
MOST_SECONDS_TO_OPEN, MOST_MILLISECONDS_TO_ANSWER = 3, 200
ROUNDS = 5  # the median counts
SPEEDSCOPE = "speedscope@1.25.0"
PEER_SECONDS = 300

VIEWS: dict[str, dict[str, str]] = {
    "Top down": {}, "Inverted": {"view": "inverted"}, "Off-CPU": {"profile": "off-CPU"},
    "With the critical path": {"path": "1"}, "With a search": {"search": "function_1"},
    "By thread id": {"by": "tid"}}

# From the event that ends a drag or a click to the frame after the one that shows its result.
TIME_NEXT_RELEASE = """window.answered = new Promise(done => addEventListener("pointerup", ({timeStamp}) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp))), {once: true, capture: true}))"""


def load_harness() -> Any:
    """The tests' harness has no annotations, so it is loaded by name."""
    sys.path.append(str(TESTSUITE))
    return importlib.import_module("harness.browser")


def make_reports(work: Path) -> None:
    Tool([sys.executable, "-B", str(TESTSUITE / "generators/busy_server.py")], {"PYTHONPATH": str(TESTSUITE)}).run(
        "server.spile", str(SAMPLES), str(THREADS), str(STACKS), cwd=work)
    start = time.perf_counter()
    Tool([str(BIN / "spile-report")]).run("server.spile", "--report=server.html", cwd=work)
    print(f"spile-report wrote the page in {time.perf_counter() - start:.1f} s")
    Tool([str(BIN / "spile-report")]).run("server.spile", "cpu", "--report=server.folded", cwd=work)


def time_opening(page: Any, work: Path) -> float:
    page.open(work / "server.html")
    seconds = float(page.run("return performance.now()")) / 1000
    found = page.total, *page.run("return [shown.report.threads.byNumber.size, shown.scope.entries.count]")
    if found != (SAMPLES, THREADS, STACKS):
        sys.exit(f"the page has {found} samples, threads and stacks")
    return seconds


def time_range(page: Any, inset: int) -> float:
    """Drags over nearly all of the run, which leaves the most to sum."""
    strip, earlier = page.box_of("#overview"), page.total
    page.run(TIME_NEXT_RELEASE)
    page.drag(strip["x"] + inset, strip["y"] + 10, strip["width"] - 2 * inset)
    if page.total == earlier:
        sys.exit("the drag narrowed nothing")
    return float(page.run("return answered"))


def time_zoom(page: Any, depth: int) -> float:
    """Zooms into the widest box at that depth, and then out again."""
    frames = page.frames()
    row = sorted({frame["y"] for frame in frames})[depth]
    frame = max((frame for frame in frames if frame["y"] == row), key=lambda frame: float(frame["width"]))
    page.run(TIME_NEXT_RELEASE)
    page.click_at(frame["x"], frame["y"])
    if not {"zoom", "up"} & page.choices.keys():
        sys.exit("the click zoomed into nothing")
    milliseconds = float(page.run("return answered"))
    page.browser.back()
    page.settle()
    return milliseconds


def time_answers(page: Any, work: Path) -> list[str]:
    misses = []
    print("| View | A range | Slowest | A zoom | Slowest |\n|---|--:|--:|--:|--:|")
    for name, choices in VIEWS.items():
        page.open(work / "server.html", **choices)
        times = {"range": [time_range(page, 4 * each + 4) for each in range(ROUNDS)],
                 "zoom": [time_zoom(page, 1 + each % 2) for each in range(ROUNDS)]}
        cells = (f"{statistics.median(each):.0f} ms | {max(each):.0f} ms" for each in times.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        for action, each in times.items():
            misses += judge(f"{name}: a {action}'s milliseconds", statistics.median(each), MOST_MILLISECONDS_TO_ANSWER)
    return misses


def prepare_speedscope(work: Path) -> str:
    """Returns the address at which speedscope opens the folded stacks, as its own command would make it."""
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", work, SPEEDSCOPE], check=True)
    contents = base64.b64encode((work / "server.folded").read_bytes()).decode()
    (work / "server.js").write_text(f"speedscope.loadFileFromBase64('server.folded', {json.dumps(contents)})")
    return f"{(work / 'node_modules/speedscope/dist/release/index.html').as_uri()}#localProfilePath={work}/server.js"


def time_speedscope(page: Any, address: str) -> float:
    """speedscope puts a profile's name in its title once it has read it."""
    page.browser.get("about:blank")
    page.browser.set_script_timeout(PEER_SECONDS)
    page.browser.get(address)
    return float(page.run("""return new Promise(function check(done) {
        requestAnimationFrame(() => setTimeout(() =>
            document.title.includes("server") ? done(performance.now()) : check(done))); })""")) / 1000


def print_opening(name: str, path: Path, times: list[float]) -> None:
    print(f"| {name} | {path.stat().st_size / 2**20:.0f} MB | {statistics.median(times):.1f} s | {max(times):.1f} s |")


def main() -> None:
    harness = load_harness()
    with tempfile.TemporaryDirectory() as folder, harness.start_browser(Path(folder, "browser")) as browser:
        work, page = Path(folder), harness.Page(browser)
        print(f"Chromium {browser.capabilities['browserVersion']}")
        make_reports(work)
        openings = [time_opening(page, work) for _ in range(ROUNDS)]
        misses = judge("The seconds to open", statistics.median(openings), MOST_SECONDS_TO_OPEN)
        misses += time_answers(page, work)
        print("\n| Viewer | Its file | Opens in | Slowest |\n|---|--:|--:|--:|")
        print_opening("Spile", work / "server.html", openings)
        if is_wanted("speedscope"):
            address = prepare_speedscope(work)
            print_opening(SPEEDSCOPE, work / "server.folded", [time_speedscope(page, address) for _ in range(ROUNDS)])
    sys.exit("\n".join(misses) or 0)


if __name__ == "__main__":
    main()
