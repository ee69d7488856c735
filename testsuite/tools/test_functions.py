# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests funccount, funclatency, strace and why-errno. The tests that need a guest share one boot."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness.kernels import MAIN, RUNS_EVERYTHING, headers_of, root_of
from harness.support import FIXTURES, refuse, shell, succeed

FAILURE = ["-E", 'probe syscall.syncfs { error("enough") }']
MODULES = {
    "count_kernel": ["funccount", "sys_get[sp]*id", *FAILURE],
    "count_library": ["funccount", "c:getsid"],
    "count_module": ["funccount", "./failing.ko:o*"],
    "time_program": ["funclatency", "./known_calls:nap"],
    "time_kernel": ["funclatency", "sys_getsid", *FAILURE],
    "why": ["why-errno", *FAILURE],
    "strace": ["strace", *FAILURE],
    "count_ticks": ["funccount", "hrtimer_interrupt"],
}


def in_guest(test):
    return pytest.mark.guest(pytest.mark.shares("functions")(pytest.mark.parametrize("kernel", RUNS_EVERYTHING)(test)))


def add_steps(batch):
    shell("cc -O1 -D_GNU_SOURCE $FIXTURES/known_calls.c -o known_calls; cp known_calls bystander\n"
          "mkfs.ext4 -q ext4.img 2M", cwd=batch.folder)
    shutil.copy(FIXTURES / "failing_module.c", batch.folder / "failing.c")
    (batch.folder / "Kbuild").write_text("obj-m := failing.o\n")
    succeed("make", "-C", headers_of(batch.kernel), f"M={batch.folder}", "modules", "CONFIG_DEBUG_INFO_BTF_MODULES=",
            env={"PATH": f"{root_of(batch.kernel)}/usr/bin:{os.environ['PATH']}", "MAKEFLAGS": ""})
    for module, words in MODULES.items():
        succeed("spile", "-r", batch.kernel, "-p4", "-m", module, "--example", *words, cwd=batch.folder)
    for step in ("functions", "failures", "system", "narrowed"):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'functions.sh'} {step}"]))


@pytest.fixture(scope="session")
def results(batch_of):
    return lambda kernel, step, name: batch_of(kernel, add_steps).result(step, name).read_text()


def counts(text):
    return {row["function"]: row["count"] for row in json.loads(text)["calls"]}


def lines_of(text, call):
    return [line for line in map(json.loads, text.splitlines()) if line["call"] == call]


@in_guest
def test_funccount_counts_in_the_kernel_a_library_and_a_module(results, kernel):
    assert counts(results(kernel, "functions", "kernel.json")) == {"__x64_sys_getsid": 21, "__x64_sys_getpgid": 3}
    assert re.search(r"\ncalls\n +count  function\n +42  getsid\n\n$", results(kernel, "functions", "library.txt"))
    assert counts(results(kernel, "failures", "module.json")) == {"origin": 12, "other": 3}


@in_guest
def test_cgroup_narrows_each_tool_and_an_error_leaves_its_results(results, kernel):
    """Only `bystander` is inside the cgroup, and the same work is done outside it."""
    count, time, strace, why = ([json.loads(line) for line in results(kernel, "narrowed", f"{name}.cut").splitlines()]
                                for name in ("count_kernel", "time_kernel", "strace", "why"))
    assert {"function": "__x64_sys_getsid", "count": 21} in count[0]["calls"]
    assert [row["count"] for row in time[0]["latency"]] == [21]
    for log in (strace, why):
        assert {line["process"] for line in log[:-1]} == {"bystander"}
    assert [lines[-1]["partial"] for lines in (count, time, strace, why)] == [True] * 4


@in_guest
def test_calls_in_interrupts_count_only_without_a_filter(results, kernel):
    assert counts(results(kernel, "narrowed", "ticks.json"))["hrtimer_interrupt"] > 0
    assert counts(results(kernel, "narrowed", "own_ticks.json")) == {}
    assert re.search(r"WARNING: \d+ events were left out because their owner is not known",
                     results(kernel, "narrowed", "own_ticks.err"))


@in_guest
def test_funclatency_times_each_recursive_call_of_each_thread(results, kernel):
    summary = json.loads(results(kernel, "functions", "program.json"))
    bounds = sorted(tuple(map(int, line.split())) for line in results(kernel, "functions", "naps.txt").splitlines())
    times = sorted((case["tid"], round(case["time_us"] * 1000)) for case in summary["log"])
    assert [(row["kind"], row["count"]) for row in summary["latency"]] == [("nap", 9)]
    for (thread, least, most), (timed_thread, time) in zip(bounds, times, strict=True):
        assert thread == timed_thread and least <= time <= most


@in_guest
def test_funclatency_covers_only_the_named_process(results, kernel):
    assert re.search(r"\nlatency\n.*\n  __x64_sys_getsid +21 .*\n\n", results(kernel, "functions", "kernel.txt"))


def links_in(failure, module):
    return [(link["function"], link["error"], link["link"]) for link in failure["chain"] if link["module"] == module]


@in_guest
def test_why_errno_blames_only_the_functions_that_the_error_came_through(results, kernel):
    failures = lines_of(results(kernel, "failures", "why.json"), "ioctl")
    origin, own = ("origin", "EXDEV", "origin"), ("failing_ioctl", "EXDEV", "origin")
    passed = ("failing_ioctl", "EXDEV", "passed")
    assert {failure["process"] for failure in failures} == {"bystander"}
    assert [links_in(failure, "failing") for failure in failures[:-2]] == [
        [origin, ("as_pointer", "EXDEV", "passed"), passed],
        [("origin", "ENODATA", "origin"), ("changes", "EACCES", "changed"), ("failing_ioctl", "EACCES", "passed")],
        [own], [own], [own],
        [origin, passed],
        [origin, ("failing_ioctl", "EXDEV", "later")],
        [origin, *[("descend", "EXDEV", "passed")] * 3, passed]]
    for failure in failures[:-2]:
        assert failure["complete"] and failure["chain"][0]["module"] == "failing"
        assert ("__x64_sys_ioctl", failure["error"], "passed") in links_in(failure, "kernel")


@in_guest
def test_why_errno_says_where_a_chain_is_incomplete(results, kernel):
    long, too_deep = lines_of(results(kernel, "failures", "why.json"), "ioctl")[-2:]
    assert (long["complete"], long["chain"][0]["function"]) == (False, "origin")
    assert (too_deep["complete"], too_deep["chain"][0]["function"]) == (False, "descend")


@in_guest
def test_why_errno_follows_an_error_out_of_a_file_system(results, kernel):
    (failure,) = lines_of(results(kernel, "failures", "why.json"), "rmdir")
    assert (failure["error"], failure["arguments"]) == ("ENOTEMPTY", '"/dev/shm/ext4/full"')
    assert failure["chain"][0]["function"] == "ext4_rmdir" and failure["complete"]
    assert any(link["function"].startswith("vfs_rmdir") for link in failure["chain"])


@in_guest
def test_why_errno_prints_the_chosen_failure_as_text(results, kernel):
    assert re.fullmatch(r" +seconds +pid +tid process +call +error +arguments\n"
                        r" +[\d.]+ +\d+ +\d+ known_calls +ioctl +EACCES +3, .*\n"
                        r" +ENODATA +origin \[failing\]  \(arose here, .*\)\n"
                        r" +EACCES +changes \[failing\]  \(changed the error, .*\)\n"
                        r" +EACCES +failing_ioctl \[failing\]\n( +EACCES +\w+\n)+",
                        results(kernel, "failures", "why.txt"))


def traced(results, kernel, call):
    return lines_of(results(kernel, "system", "strace.json"), call)


def endings(lines):
    return [(line["arguments"], line["outcome"], line["result"], line["error"]) for line in lines]


@in_guest
def test_strace_shows_filled_buffers_and_interrupted_calls(results, kernel):
    filled, interrupted = [line for line in traced(results, kernel, "read") if line["arguments"][-3:] in (", 9", ", 8")]
    assert endings([filled]) == [(r'3, "a\"\033b", 9', "returned", 4, None)]
    assert (interrupted["result"], interrupted["error"]) == (-512, "ERESTARTSYS")
    assert results(kernel, "system", "strace.err") == ""


@in_guest
def test_strace_marks_a_long_argument_as_cut(results, kernel):
    (line,) = traced(results, kernel, "rmdir")
    assert re.fullmatch(r'"(\\"){240,}"\.\.\.', line["arguments"]) and line["error"] == "ENAMETOOLONG"


@in_guest
def test_strace_shows_execve_from_a_thread(results, kernel):
    line = traced(results, kernel, "execve")[-1]
    assert endings([line]) == [('/proc/self/exe exit "two words"', "returned", 0, None)]
    assert line["tid"] == line["pid"] and line["time_us"] > 0
    assert traced(results, kernel, "futex")[-1]["outcome"] == "killed"


@in_guest
def test_strace_shows_execve_that_takes_the_id_of_a_thread_which_it_never_saw(results, kernel):
    assert endings(lines_of(results(kernel, "system", "attached.json"), "execve")) == [
        ('/proc/self/exe exit "two words"', "returned", 0, None)]


@in_guest
def test_call_that_seccomp_refuses_is_shown(results, kernel):
    assert endings(traced(results, kernel, "getpgid")) == [("5", "refused", -30, "EROFS")]
    (failure,) = lines_of(results(kernel, "failures", "why.json"), "getpgid")
    assert (failure["error"], failure["chain"], failure["seccomp"]) == ("EROFS", [], True)


@in_guest
def test_strace_shows_calls_that_never_return_and_each_fork_once(results, kernel):
    sleeps = traced(results, kernel, "nanosleep")
    assert endings(sleeps) == [("[77.000000000], 0x0", "killed", None, None),
                               ("[88.000000000], 0x0", "unfinished", None, None)]
    assert endings(traced(results, kernel, "exit_group")) == [("0", "exited", None, None)]
    assert [line["result"] for line in traced(results, kernel, "clone")] == [line["pid"] for line in sleeps]


@in_guest
def test_strace_prints_the_chosen_failures_as_text(results, kernel):
    assert re.fullmatch(r" +seconds +pid +tid process +time_us call\n"
                        r' +[\d.]+ +\d+ +\d+ bystander +[\d.]+ rmdir\(".*"\.\.\.\) = -36 \(ENAMETOOLONG\)\n'
                        r" +[\d.]+ +\d+ +\d+ bystander +[\d.]+ read\(3, 0x\w+, 8\) = -512 \(ERESTARTSYS\)\n",
                        results(kernel, "system", "strace.txt"))


@in_guest
def test_unknown_call_is_an_error(results, kernel):
    assert results(kernel, "system", "bad.status") == "1\n"
    assert "'opne' is no system call, such as openat, and no error" in results(kernel, "system", "bad.err")


@pytest.fixture
def cache_program():
    Path("cache.cc").write_text("namespace app { struct Cache { int get() { return 0; } }; }\n"
                                "int main() { return app::Cache().get(); }\n")
    shell("c++ cache.cc -o cache")


@pytest.mark.usefixtures("runtimes", "cache_program")
@pytest.mark.parametrize("name, wanted", [
    ("vfs_read", 'kernel.function("vfs_read'),
    ("p::vfs_read", 'kernel.function("vfs_read'),
    ("ext4_sync_file", 'module("ext4").function("ext4_sync_file'),
    ("loop:lo_ioctl", 'module("loop").function("lo_ioctl'),
    ("libc:malloc", 'libc.so.6").function("malloc'),
    ("pthread:pthread_create", 'libc.so.6").function("pthread_create'),
    ("bash:readline", 'bash").function("readline'),
    ("./cache:app::Cache::*", 'cache").function("app::Cache::get'),
    ("Cache::get", 'cache").function("app::Cache::get'),
    ("t:sched:sched_switch", 'kernel.trace("sched:sched_switch")'),
    (r'kprobe.function(\"vfs_read\")', 'kprobe.function("vfs_read").call'),
])
def test_name_stands_for_a_point(name, wanted):
    (point,) = succeed("spile", "-r", MAIN, "-l", f'function("{name}").call', "-c", "./cache").stdout.splitlines()
    assert wanted in point


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("words, message", [
    ([], "give one function's name or pattern"),
    (["vfs_read", "vfs_write"], "give one function's name or pattern"),
    (["c:"], "give one function's name or pattern"),
    (["/bin/sh"], "that is a file, so name its functions too, as in '/bin/sh:*'"),
    (["vfs_raed"], "the kernel has no function 'vfs_raed'; did you mean 'vfs_read'?"),
    (["c:maloc"], "libc.so.6 has no function 'maloc'"),
    (["nowhere:f"], "'nowhere' is no library, no module of kernel"),
    (["./nowhere:f"], "cannot read ./nowhere"),
    (['kernel.function("f'], "that is not one probe point"),
])
def test_bad_name_is_refused_before_the_build(words, message):
    for example in ("funccount", "funclatency"):
        refuse(message, "spile", "-r", MAIN, "-p2", "--example", example, *words)


@pytest.mark.usefixtures("runtimes")
def test_scripts_own_names_win_and_wildcards_pass_over_the_new_points():
    script = ('probe kernel.followed.return = begin {} function follow_calls() { print("own") }\n'
              "probe kernel.followed.return { follow_calls() }")
    program = succeed("spile", "-r", MAIN, "-p2", "-e", script).stdout
    assert "probe begin" in program and "spile_follow_calls" not in program
    for point in ('f*("vfs_read")', "kernel.*.return"):
        refuse("no probe point matches", "spile", "-r", MAIN, "-p2", "-e", f"probe {point} {{}}")
