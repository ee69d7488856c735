# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests triggers and the login scripts from the host. The kernel cases named trigger_* and login_* test the rest."""

import csv
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import BIN, FIXTURES, GUEST_SECONDS, IN_GUEST, TOP, guest_with_keyboard, refuse, run, succeed

SCRIPTS = ["sys-prof", "profile", "slow-stacks", "exec-log", "open-log"]
BUILD = ["spile", "-r", MAIN, "-p4"]


@pytest.mark.parametrize("options, message", [
    ("--start-on=kye:enter", "--start-on: there is no trigger 'kye'; did you mean 'key'?"),
    ("--stop-on=", "there is no trigger ''"),
    ("--stop-on=key", "needs more, as in key:enter:2"),
    ("--stop-on=key:entre:2", "there is no key 'entre'"),
    ("--stop-on=key:enter:0", "the number of presses"),
    ("--stop-on=idle:soon", "'soon' is not a length of time"),
    ("--stop-on=after:-1s", "'-1s' is not a length of time"),
    ("--stop-on=after:1e3", "'1e3' is not a length of time"),
    ("--stop-on=signal:9", "nothing may follow the trigger 'signal'"),
    ("--stop-on=exec:/bin/", "has no name"),
    ("--stop-on=now --stop-on=never", "only once"),
    ("-F", "-F needs -o"),
    ("-F -o out --vm", "-F cannot go with --vm")])
@pytest.mark.parametrize("command", ["spile", "spile-run"])
def test_bad_options(command, options, message):
    refuse(message, command, *options.split(), "script")


@pytest.mark.usefixtures("runtimes")
def test_triggers_that_cannot_work():
    refuse("has no function 'no_such'", *BUILD, '--start-on=probe:kernel.function("no_such")', "-e", "probe end {}")
    refuse("begin is no event", *BUILD, "--start-on=probe:begin", "-e", "probe end {}")
    refuse("there is no trigger 'soon'", *BUILD, "-e", 'probe trigger.start("soon") {}')
    refuse("the default is now already", *BUILD, "-e", 'probe trigger.start("now"), trigger.start("signal") {}')
    succeed(*BUILD, "-m", "built", "--example", "sys-prof")
    refuse("must be built into the module", "spile-run", "--stop-on=probe:syscall.sync", "built.ko")
    refuse("the stop, key:enter:3, must come after the start", "spile-run", "--start-on=key:enter:3", "built.ko")
    refuse("no run in the background is named 'nothing'", "spile-run", "--stop", "nothing")
    refuse("give one name", "spile-mark")


def test_examples_are_listed_and_described():
    listed = dict(re.findall(r"^  (\S+) +(.*)", succeed("spile", "--examples").stdout, re.M))
    assert set(listed) == {path.stem for path in (TOP / "examples").rglob("*.stp")}
    assert all(purpose.endswith(".") for purpose in listed.values())
    described = succeed("spile", "--example", "slow-stacks", "--help").stdout
    assert listed["slow-stacks"] in described
    assert re.search(r"-G threshold_us=100000 +report the calls", described)
    refuse("did you mean 'sys-prof'", "spile", "--example=sysprof")
    refuse("--example needs a name", "spile", "--example")
    refuse("-g", "spile", "-p2", "--example", "guru-stacks")


def test_systemd_accepts_the_unit():
    unit = (TOP / "runtime/user/cli/spile@.service.in").read_text().replace("@bindir@", str(BIN))
    Path("spile@boot.service").write_text(unit)
    result = run("systemd-analyze", "verify", "--man=no", "./spile@boot.service")
    assert [line for line in result.stderr.splitlines() if "spile" in line] == []
    assert result.returncode == 0


@pytest.mark.guest
@pytest.mark.usefixtures("runtimes")
def test_signal_reaches_a_guest():
    argv = ["spile", *IN_GUEST, "--start-on=signal", "--stop-on=signal", "-e", "probe trigger.* { println(pn()) }"]
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as spile:
        for message in ["waiting for signal to start", "started on signal; waiting for signal to stop"]:
            assert spile.stderr.readline() == f"spile-run: {message}\n"
            spile.send_signal(signal.SIGUSR1)
        assert spile.communicate() == ("trigger.start\ntrigger.stop\n", "spile-run: stopped on signal\n")
    assert spile.returncode == 0


@pytest.mark.guest
@pytest.mark.usefixtures("runtimes")
def test_real_login():
    for name in SCRIPTS:
        succeed(*BUILD, "-m", name.replace("-", "_"), "--example", name)
    argv = ["spile", f"--vm={MAIN}", f"--vm-timeout={2 * GUEST_SECONDS}", "-e", "probe never {}",
            "--exec", "sh", FIXTURES / "login.sh"]
    with guest_with_keyboard(argv) as (spile, press):
        for prompt, keys in [("login:", "guest"), ("Password:", "sap"), ("ready", "")]:
            assert spile.stdout.readline() == f"{prompt}\n"
            press(*keys, "ret")
    assert spile.returncode == 0
    assert [line.split()[2] for line in Path("waiting.txt").read_text().splitlines()] == ["STATE"] + ["waiting"] * 5

    # exec-log kept its default triggers, so it ran on past the mark. It saw nothing from before the password.
    programs = re.findall(r" \d+ (\S+): ", Path("exec_log.txt").read_text())
    assert [Path(path).name for path in programs if Path(path).name in ("login", "ls", "date", "uname")][-3:] == [
        "ls", "date", "uname"]
    assert "/bin/login" not in programs
    assert Path("exec_log.txt.log").read_text() == (
        "spile-run: started on key:enter:2; waiting for key:enter:3 to stop\nspile-run: stopped on key:enter:3\n")

    totals = [int(re.fullmatch(r"sys_\w+ calls: \d+ avg time \(us\): \d+ total\(us\): (\d+)", line)[1])
              for line in Path("sys_prof.txt").read_text().splitlines()]
    assert len(totals) > 20 and totals == sorted(totals, reverse=True)

    header, *rows = csv.reader(Path("profile.txt").read_text().splitlines())
    assert header == ["Process", "PID", "System Call Name", "Count", "Time (us)"]
    assert rows == sorted(rows, key=lambda row: (row[0], int(row[1]), -int(row[4])))
    assert {"login", "ls", "date"} <= {row[0] for row in rows}
    assert not {"spile-run", "spile-mark"} & {row[0] for row in rows}

    assert re.search(r"^sleep:sys_clock_nanosleep 3\d{5} \(us\)\n 0x\w+ : clock_nanosleep\S+ at \S+\.c:\d+ \[",
                     Path("slow_stacks.txt").read_text(), re.M)
    opened = re.search(r"([\d.]+) sh\(\d+\) openat /home/guest/.profile = \d+\n", Path("open_log.txt").read_text())
    assert 0 < float(opened[1]) < 2 * GUEST_SECONDS
