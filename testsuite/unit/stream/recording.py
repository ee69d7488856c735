# SPDX-License-Identifier: GPL-2.0-or-later
"""Drives bin/record-stream, which saves made-up records in run.spile, and reads that back."""

import contextlib
import os
import subprocess
import time
from pathlib import Path
from struct import unpack_from

from harness.support import BIN, run
from unit.stream import streams as s

RECORDER = BIN / "record-stream"
SANITIZERS = {**os.environ, "ASAN_OPTIONS": "detect_leaks=1:exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
ARMED, STOPPED, SNAPSHOT = (s.record(kind) for kind in (0x1000, 0x1001, 0x1002))


@contextlib.contextmanager
def recording(*options, env=None):
    """Gives the running writer, and a function that sends it records. Its messages go to writer.txt."""
    with open("writer.txt", "w") as messages, subprocess.Popen(
            [RECORDER, "--record", "run.spile", *options], stdin=subprocess.PIPE, stderr=messages,
            env={**SANITIZERS, **(env or {})}) as writer:
        def send(*records):
            writer.stdin.write(b"".join(records))
            writer.stdin.flush()

        yield writer, send
    assert writer.returncode <= 0, Path("writer.txt").read_text()


def save(script, *records, options=(), env=None):
    with recording(*options, env=env) as (writer, send):
        send(script, ARMED, *records)
    assert writer.returncode == 0
    return Path("run.spile").read_bytes()


def read_back():
    """Gives the capture's records. Checks that the events are numbered from 0, and then leaves the numbers out."""
    stream = subprocess.run([RECORDER, "run.spile"], stdout=subprocess.PIPE, env=SANITIZERS, check=True).stdout
    records, at, events = [], 0, 0
    while at < len(stream):
        size, kind, sequence = unpack_from("<IIQ", stream, at)
        assert sequence == (events if kind < s.Added.SCRIPT else 0)
        records.append(s.record(kind, stream[at + 16:at + size]))
        at += size
        events += kind < s.Added.SCRIPT
    return records


def replay(*options):
    result = run("spile-run", "--from", "run.spile", *options, env={"DEBUGINFOD_URLS": ""})
    return result.stdout, result.stderr, result.returncode


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
