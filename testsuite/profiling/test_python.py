# SPDX-License-Identifier: GPL-2.0-or-later
"""Compares Python's stacks with its own tracebacks, and tests the scripts that use them, in one boot of each kernel."""

import functools
import os
import re
import shutil
import struct
from collections import namedtuple
from pathlib import Path

import pytest

from harness.kernels import MAIN, RUNS_EVERYTHING
from harness.support import FIXTURES, run, succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("python")]

SYSTEM_PYTHON = Path("/usr/bin/python3")
EVERY_VERSION = "2.7 3.8 3.9 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15".split()  # "t" marks a free-threaded build
# The parts of interpreter.sh that the usual tests run, for each version from conda-forge.
USUAL_PARTS = {"2.7": "frames threads", "3.10": "frames tasks", "3.12": "frames tasks",
               "3.14t": "frames threads no_gil", "3.15": "frames tasks"}


def every_part(version):
    return "frames threads" + " tasks" * (version != "2.7") + " no_gil" * version.endswith("t")


# `make check-python` names the versions that get every part.
CHOSEN = os.environ.get("PYTHONS", "").replace("all", " ".join(EVERY_VERSION)).split()
VERSIONS = {version: every_part(version) for version in CHOSEN} or USUAL_PARTS
PARTS = {(MAIN, version): parts for version, parts in VERSIONS.items()}
PARTS |= {(kernel, "system"): every_part("3.11") for kernel in RUNS_EVERYTHING}
WITH_FRAMES, WITH_THREADS, WITH_TASKS, WITHOUT_GIL = ([key for key, parts in PARTS.items() if part in parts.split()]
                                                      for part in ("frames", "threads", "tasks", "no_gil"))
# The steps of tools.sh, by the stems of the files that they leave.
TOOL_STEPS = {"top": "top", "cpu": "profilers", "slow": "profilers", "offcpu": "profilers", "idle": "attached",
              "native": "attached", "terminal": "attached",
              **{step: step for step in ("states", "no_python", "contained", "future", "unusual", "ended", "unruly")}}
Row = namedtuple("Row", "own_percent total_percent own_seconds total_seconds")


@functools.cache
def from_conda_forge(version):
    """Gives the interpreter's path, or else why there is none."""
    prefix = Path.home() / ".cache/spile-tests/python" / version
    if not (prefix / "bin/python").exists():
        if not shutil.which("micromamba"):
            return f"Python {version} comes from conda-forge, and micromamba is not installed"
        wanted = f"{version[:-1]}=*_cp{version.replace('.', '')}" if version.endswith("t") else version
        result = run("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"python={wanted}")
        if result.returncode:
            return f"micromamba could not install Python {version}: {result.stderr.strip()[-200:]}"
    # The guest cannot write to the prefix, so it would compile these modules at every start.
    succeed(prefix / "bin/python", "-SEc", "import random, threading, traceback" + ", asyncio" * (version != "2.7"))
    return prefix / "bin/python"


def write_claiming_to_be(path, minor):
    """Writes a copy of the system's Python that states another version."""
    address = int(re.search(r"(\w+) \w Py_Version", succeed("nm", "-D", SYSTEM_PYTHON).stdout)[1], 16)
    listing = succeed("objdump", "-DF", f"--start-address={address}", f"--stop-address={address + 1}", SYSTEM_PYTHON)
    image = bytearray(SYSTEM_PYTHON.read_bytes())
    struct.pack_into("<I", image, int(re.search(r"File Offset: (\w+)", listing.stdout)[1], 16), 3 << 24 | minor << 16)
    path.write_bytes(image)
    path.chmod(0o755)


def add_steps(batch):
    kernel, folder = batch.kernel, batch.folder
    shutil.copytree(FIXTURES / "python", folder, dirs_exist_ok=True)
    write_claiming_to_be(folder / "future", 99)
    write_claiming_to_be(folder / "unusual", 12)
    succeed("spile", "-r", kernel, "-p4", "-m", "checkpoints", "checkpoints.stp", cwd=folder)
    for name in "pytop", "pydump", "pygil", "cpu", "offcpu", "slow-stacks":
        succeed("spile", "-r", kernel, "-p4", "-m", name.replace("-", "_"), "--example", name, cwd=folder)
    for name in (name for wanted, name in PARTS if wanted == kernel):
        path = SYSTEM_PYTHON if name == "system" else from_conda_forge(name)
        if isinstance(path, Path):
            batch.add(name, lambda: [f"exec sh interpreter.sh {name} {path} {PARTS[kernel, name]}"])
    for step in dict.fromkeys(TOOL_STEPS.values()):
        batch.add(step, lambda: [f"exec sh tools.sh {step}"])


@pytest.fixture(scope="session")
def results(batch_of):
    def read(kernel, name, ending=""):
        if name in VERSIONS and isinstance(from_conda_forge(name), str):
            pytest.skip(from_conda_forge(name))
        path = batch_of(kernel, add_steps).result(TOOL_STEPS.get(name.partition(".")[0], name), name + ending)
        return path if name.endswith(".gz") else path.read_text()

    return read


def as_traceback(found):
    """Turns " name (file:line) [path]" into "name path:line"."""
    return re.sub(r"^ (\S+) \((.*):(\d+)\)(?: \[(.*)\])?$", lambda m: f"{m[1]} {m[4] or m[2]}:{m[3]}",
                  re.sub(r"^mixed .*\n", "", found, flags=re.M), flags=re.M)


def weight_of(folded, pattern):
    return sum(int(line.rpartition(" ")[2]) for line in folded.splitlines() if re.search(pattern, line))


def states_in(dump):
    """Gives each thread's state, by its innermost function."""
    return {function: state for state, function in re.findall(r"^Thread \d+ [^:]+: (.*)\n (\w+) \(", dump, re.M)}


def tasks_in(dump):
    """Gives each task's heading and frames. A frame's path, which follows it in brackets, is dropped."""
    return sorted(re.findall(r"^Task .*\n(?: .*\n)*", re.sub(r" \[/.*\]$", "", dump, flags=re.M), re.M))


def table_of(text):
    """Returns the rows of pytop's table, by function."""
    rows = re.findall(r"^ *([\d.]+)% +([\d.]+)% +([\d.]+)s +([\d.]+)s  (.*?)\r?$", text, re.M)
    return {name: Row(*map(float, figures)) for *figures, name in rows}


@pytest.mark.parametrize("kernel, name", WITH_FRAMES + [(kernel, "contained") for kernel in RUNS_EVERYTHING])
def test_stacks_equal_the_tracebacks(results, kernel, name):
    expected = results(kernel, name, ".expected")
    assert expected.count("== ") > 40 and "== child" in expected
    assert as_traceback(results(kernel, name, ".found")) == expected


@pytest.mark.parametrize("kernel, name", WITH_FRAMES)
def test_frames_stand_among_the_native_ones(results, kernel, name):
    [frames] = [line.split(";") for line in re.findall(r"^mixed (.*)", results(kernel, name, ".found"), re.M)]
    at = {frame.split(" ")[0]: i for i, frame in enumerate(frames) if "(checkpoints.py:" in frame}
    assert list(at) == ["<module>", "by_key", "check"]
    assert frames[0] == "_start" or frames[0].startswith("python")
    assert at["<module>"] > 3 and at["by_key"] - at["<module>"] > 2 and at["check"] < len(frames) - 2
    assert "access" in frames[-1]
    assert ("PyEval_EvalFrameEx" if name == "2.7" else "_PyEval_EvalFrameDefault") not in ";".join(frames)


@pytest.mark.parametrize("kernel, name", WITH_THREADS)
def test_pydump_shows_every_thread_of_a_running_process(results, kernel, name):
    dump = results(kernel, name, ".dump")
    threads = states_in(dump)
    assert re.match(rf"Process \d+ python3?, Python {'3.11' if name == 'system' else name.rstrip('t')}\n", dump)
    assert set(threads) == {"hog", "nap", "poll"} and threads["nap"] == "sleeping"
    assert dump.count("holds the GIL") <= 1 and "stopped" not in dump
    names = dict(re.findall(r'^Thread \d+ .* "(.*)": .*\n (\w+) ', dump, re.M))
    assert names == ({} if name == "2.7" else {"MainThread": "hog", "the nap": "nap", "the poll": "poll"})
    assert "Task" not in dump and "asyncio" not in dump


@pytest.mark.parametrize("kernel, name", WITH_TASKS)
def test_pydump_shows_what_each_task_awaits(results, kernel, name):
    expected, dump = tasks_in(results(kernel, name, ".tasks.expected")), results(kernel, name, ".tasks")
    assert len(expected) == 55 and tasks_in(dump) == expected
    assert "\n[" not in dump


@pytest.mark.parametrize("kernel, name", WITH_TASKS)
def test_thread_names_are_found_wherever_the_attributes_are(results, kernel, name):
    names = re.findall(r'^Thread \d+ \S+ "(.*)":', results(kernel, name, ".tasks"), re.M)
    assert names == ["MainThread", "plain", "нить", r"\033[31m"]


@pytest.mark.parametrize("kernel", RUNS_EVERYTHING)
def test_a_task_that_keeps_running_is_never_shown_at_a_wrong_line(results, kernel):
    shown = [re.findall(r"(\w+) \(unruly_tasks.py:(\d+)", task) for task in tasks_in(results(kernel, "unruly.all"))
             if task.startswith('Task "busy": suspended')]
    assert len(shown) > 40
    for frames in shown:
        assert frames in ([("left", "11"), ("alternate", "20")], [("right", "15"), ("alternate", "22")],
                          [("alternate", "23")])


@pytest.mark.parametrize("kernel", RUNS_EVERYTHING)
def test_pydump_says_which_tasks_it_could_not_read(results, kernel):
    dump = results(kernel, "unruly.all")
    assert 'Task "circular": its coroutines cannot be read\n' in tasks_in(dump) and "Task:" not in dump
    assert results(kernel, "unruly.few").endswith("\n[Only 5 tasks were read: raise -G tasks=N]\n")
    assert results(kernel, "unruly.hidden").endswith("\n[Its asyncio tasks, if it has any, cannot be read]\n")


@pytest.mark.parametrize("kernel", RUNS_EVERYTHING)
@pytest.mark.parametrize("hog, nap", [("running", "sleeping"), ("stopped", "stopped")])
def test_pydump_gives_the_states_and_the_holder(results, kernel, hog, nap):
    """No other thread wants the GIL, so it is never changing hands."""
    assert states_in(results(kernel, f"states.{hog}")) == {"hog": f"{hog}, holds the GIL", "nap": nap}


@pytest.mark.parametrize("kernel, name", WITH_THREADS)
def test_pygil_names_the_waiter_and_the_holder(results, kernel, name):
    folded = results(kernel, name, ".gil.folded")
    behind_the_hog = weight_of(folded, r";poll \(workers.py:\d+\);\[behind\];hog \(")
    assert behind_the_hog > 0.8 * weight_of(folded, r";poll \([^;]*;\[behind") and behind_the_hog > 0
    assert name == "2.7" or 300000 < behind_the_hog < 2100000
    assert not weight_of(folded, "nap")
    assert re.match(r" +pid +tid +waited_ms  process\n +\d+ +\d+ +[\d.]+  python", results(kernel, name, ".gil"))
    assert name == "2.7" or weight_of(folded, r"^[^;]*the poll.*;\[behind\];hog \(") >= behind_the_hog


@pytest.mark.parametrize("kernel, name", WITH_THREADS)
def test_pygil_totals_the_waits_by_holder(results, kernel, name):
    waiters, holders = (re.findall(r"^ +(\d+) +(\S+) +([\d.]+)  (.*)", table, re.M)
                        for table in results(kernel, name, ".gil").split("\n\n")[:2])
    [(process, thread, caused, what)] = [row for row in holders if row[3].endswith(" hog (workers.py)")]
    assert thread == process and what.startswith('"python"' if name == "2.7" else '"MainThread"')
    behind_the_hog = weight_of(results(kernel, name, ".gil.folded"), r";\[behind\];hog \(")
    assert float(caused) == pytest.approx(behind_the_hog / 1000, abs=0.1)
    assert sum(float(row[2]) for row in holders) == pytest.approx(sum(float(row[2]) for row in waiters), abs=0.1)
    assert name == "2.7" or any(row[3].endswith(' "the poll"') for row in waiters)
    assert "GIL off" not in results(kernel, name, ".gil")


@pytest.mark.parametrize("kernel, name", WITHOUT_GIL)
def test_pygil_says_that_the_gil_is_off(results, kernel, name):
    assert re.search(r"^Process \d+ runs with the GIL off.\nNo thread waited for the GIL.$",
                     results(kernel, name, ".no_gil"), re.M)


@pytest.mark.parametrize("kernel", RUNS_EVERYTHING)
class TestScripts:
    def test_pygil_counts_no_wait_after_a_process_has_ended(self, results, kernel):
        began, ended = map(int, results(kernel, "ended.times").split())
        waits = re.findall(r"^ +\d+ +\d+ +([\d.]+)  python", results(kernel, "ended.txt"), re.M)
        assert waits and max(map(float, waits)) < ended - began

    def test_pytop_counts_cpu_time_and_prints_once(self, results, kernel):
        text = results(kernel, "top.txt")
        table = table_of(text)
        assert re.match(r"GIL: \d+%, Active: \d+%, Threads: 2\n\n +%Own +%Total +OwnTime +TotalTime  "
                        r"Function \(filename:line\)\n", text)
        assert text.count("%Own") == 1 and "\033" not in text
        # The thread that naps is on a CPU only on its way to sleep, which can take one sample or two.
        assert sum(row.total_seconds for name, row in table.items() if name.startswith("nap")) <= 0.02
        assert table["heavy (workers.py:17)"].total_seconds == pytest.approx(2.25, rel=0.15)
        assert table["light (workers.py:21)"].total_seconds == pytest.approx(0.75, rel=0.15)
        assert next(iter(table)) == "spin (workers.py:13)"

    def test_pytop_reports_only_python_frames(self, results, kernel):
        folded = results(kernel, "top.folded")
        assert weight_of(folded, r"^python3;<module> \(workers.py:\d+\);heavy \([^;]*;spin \([^;]*$") > 1900000
        assert "Py_" not in folded

    def test_pytop_labels_waiting_threads(self, results, kernel):
        table = table_of(results(kernel, "idle.txt"))
        assert table["nap (workers.py) [waiting] in python3/the nap"].own_percent == pytest.approx(100, abs=1)
        assert table["hog (workers.py) in python3/MainThread"].own_percent > 50
        assert "Threads: 3" in results(kernel, "idle.txt")

    def test_pytop_groups_by_the_names_of_threads(self, results, kernel):
        folded = results(kernel, "idle.folded")
        for thread, function in ("the nap", "nap"), ("MainThread", "hog"):
            in_function = weight_of(folded, rf";{function} \(")
            assert weight_of(folded, rf"^python3/{thread};.*;{function} \(") == in_function > 0

    def test_pytop_keeps_the_holder_with_native_frames(self, results, kernel):
        table = table_of(results(kernel, "native.txt"))
        assert table["Py_BytesMain"].total_percent > 50 and any(name.startswith("hog (") for name in table)
        assert not any(name.startswith("nap") for name in table)

    def test_pytop_redraws_a_terminal_and_takes_keys(self, results, kernel):
        _, first, *_, last = results(kernel, "terminal.txt").split("\033[H\033[J")
        assert "q quit" in first and any(re.fullmatch(r"hog \(workers.py:\d+\)", name) for name in table_of(first))
        totals = [row.total_seconds for row in table_of(last).values()]
        assert "hog (workers.py)" in table_of(last) and totals == sorted(totals, reverse=True)
        assert max(first.count("\n"), last.count("\n")) < 12

    def test_profilers_and_reports_show_python_frames(self, results, kernel):
        succeed("spile-run", "--from", results(kernel, "cpu.pb.gz"), "--report", "cpu.folded")
        assert weight_of(Path("cpu.folded").read_text(), r";Py_BytesMain;.*;heavy \(workers.py:17\);spin \(") > 150
        assert weight_of(results(kernel, "offcpu.folded"), r";nap \(workers.py:25\);.*nanosleep.*whole run") > 900000
        assert " <lambda> (<string>:1)\n <module> (<string>:1)\n 0x" in results(kernel, "slow.txt")

    def test_pydump_says_when_there_is_no_python(self, results, kernel):
        assert "process 1 and its children run no Python" in results(kernel, "no_python.txt")


@pytest.mark.parametrize("kernel", RUNS_EVERYTHING)
@pytest.mark.parametrize("name, warning", [
    ("future", r"Python 3\.99 in \S+/future: that version is unknown"),
    ("unusual", r"Python 3\.12 in \S+/unusual: its objects have an unusual layout")])
def test_unknown_interpreter_is_named_and_gets_native_frames(results, kernel, name, warning):
    assert re.search(warning, results(kernel, name, ".said"))
    found = results(kernel, name, ".found")
    assert ".py" not in found and ";_PyEval_EvalFrameDefault;" in found
