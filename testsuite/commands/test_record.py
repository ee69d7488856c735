# SPDX-License-Identifier: GPL-2.0-or-later
"""--record with --vm, and real runs that end badly.

The other tests of captures are in unit/stream/, and the kernel case capture.stp.
"""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import FIXTURES, IN_GUEST, run, succeed
from unit.stream.recording import eventually, replay

pytestmark = [pytest.mark.slow, pytest.mark.guest, pytest.mark.usefixtures("runtimes")]


def test_a_capture_comes_back_from_a_guest_to_any_folder(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "run.spile"
    live = succeed("spile", *IN_GUEST, "--record", elsewhere, "--report", "live.folded", "-c", "sync", "-e",
                   'probe kernel.function("ksys_sync") { println(execname()); profile_add("syncs", 3) }')
    assert succeed("spile-run", "--from", elsewhere, "--report", "again.folded").stdout == live.stdout == "sync\n"
    assert Path("again.folded").read_text() == Path("live.folded").read_text()
    records = succeed("record-stream", elsewhere).stdout
    assert re.search("\0kernel=\\d\\S+\0cpus=\\d+\0date=\\S+Z\0command=sync\0target=\\d+\0", records)


def test_the_flight_recorder_of_a_guest_is_on_the_host():
    script = 'global n probe timer.ms(100) { println(++n) } probe end { println("ended") }'
    with subprocess.Popen(["spile", *IN_GUEST, "--record=run.spile", "--keep-last=1s", "-e", script],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as live:
        assert [live.stdout.readline() for _ in range(40)][-1] == "40\n"
        assert not Path("run.spile").exists()
        live.send_signal(signal.SIGURG)
        eventually(Path("run.spile").exists)
        output, messages, status = replay()
        assert "is a snapshot" in messages and status == 0 and int(output.split()[0]) > 1
        live.send_signal(signal.SIGTERM)
        live.communicate()
    output, messages, status = replay()
    assert "dropped the older output" in messages and output.endswith("\nended\n") and status == live.returncode == 0


def test_a_start_that_never_fires_fails_the_replay_too():
    live = run("spile", *IN_GUEST, "--record=run.spile", "--start-on=mark:no", "-c", "true",
               "-e", "probe timer.s(1) {}")
    assert "the start, mark:no, never fired" in live.stderr and live.returncode == 1
    assert replay() == (
        "", "spile-run: the recorded run failed: the start, mark:no, never fired, so nothing was recorded\n", 1)


def test_a_capture_outlasts_a_kill_a_full_disk_and_a_stop_in_the_background():
    succeed("spile", "-r", MAIN, "-p4", "-m", "noisy", "-DMAXACTION=10000", "-e", """
        global noise
        probe begin { println("begun") }
        probe kernel.function("ksys_sync") { for (i = 0; i < noise; i++) println(randint(1000000), randint(1000000)) }
        probe end { println("ended") }""")
    output = succeed("spile", *IN_GUEST, "-e", "probe never {}",
                     "--exec", "sh", FIXTURES / "capture_endings.sh", "noisy.ko").stdout
    assert re.sub("was cut short.*", "was cut short", output).splitlines() == [
        "== killed", "begun", "spile-run: killed.spile was cut short",
        "== full disk", "spile-run: cannot write the capture small/full.spile: No space left on device", "status 1",
        "begun", "spile-run: small/full.spile was cut short",
        "== background", "begun", "ended"]
