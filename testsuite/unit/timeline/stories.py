# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes a capture of timed events from what each thread did. Times are milliseconds, and each thread has a CPU."""

import json
from enum import IntEnum, IntFlag
from pathlib import Path
from struct import pack

from harness.support import succeed
from unit.stream import streams
from unit.stream.captures import capture
from unit.stream.streams import Added, Timed

Recorded = IntFlag("Recorded", "SAMPLES SWITCHES STACKS WAKEUPS PROCESSES SYSCALLS IO INTERRUPTS")
Left = IntEnum("Left", "RUNNABLE BLOCKED FOR_IO HELD FOR_GOOD", start=0)
Cause = IntEnum("Cause", "THREAD TIMER DISK NETWORK DEVICE INTERRUPT", start=0)
Wait = IntEnum("Wait", "HELD_UP LOCK FILE_LOCK CONDITION INPUT SLEEP", start=0)

EVERYTHING = Recorded(255)
NEEDS_TIMELINE = 128
MS = 1000000
ORIGIN = 5000 * MS


class Thread:
    """A thread is running except while it is told to be doing something else."""

    def __init__(self, story, tid, name, pid=None, parent=1, is_reported=True, at=0):
        self.story, self.tid, self.pid, self.parent, self.is_reported = story, tid, pid or tid, parent, is_reported
        self.cpu = story.cpus = story.cpus + 1
        self.rename(at, name)

    def send(self, at, kind, **fields):
        self.story.send(at, kind, **{"cpu": self.cpu, "thread": self.tid, **fields})

    def rename(self, at, name):
        self.name = streams.as_bytes(name)
        self.send(at, Timed.THREAD, other=self.pid, first=self.is_reported, second=self.parent,
                  text=self.name + b"\0" + self.name)

    def block(self, at, until, by, place="poll", kind=Wait.INPUT, left=Left.BLOCKED, deadline=None, latency=0):
        """`by` is a thread or a cause. The thread runs again `latency` after `until`."""
        if deadline:
            self.send(at, Timed.DEADLINE, first=ORIGIN + round(deadline * MS))
        self.send(at, Timed.SWITCH, first=left, second=kind, stack=self.story.stack(place))
        if isinstance(by, Thread):
            by.send(until, Timed.WAKE, other=self.tid)
        else:
            self.send(until, Timed.WAKE, thread=0, other=self.tid, first=by)
        self.send(until + latency, Timed.SWITCH, thread=0, other=self.tid)

    def sleep(self, at, until, place="sleep"):
        self.block(at, until, Cause.TIMER, place, Wait.SLEEP, deadline=until)

    def preempt(self, at, until):
        self.send(at, Timed.SWITCH, first=Left.RUNNABLE)
        self.send(until, Timed.SWITCH, thread=0, other=self.tid)

    def fork(self, at, tid, *command):
        self.send(at, Timed.FORK, other=tid)
        self.story.send(at, Timed.SWITCH, cpu=self.story.cpus + 1, other=tid)
        child = Thread(self.story, tid, command[0], parent=self.pid, at=at)
        child.send(at, Timed.EXEC, other=tid, text=b"".join(streams.as_bytes(word) + b"\0" for word in command))
        return child

    def exit(self, at, status=0):
        """The thread stays on its CPU for a moment, in which it can wake its parent."""
        self.send(at, Timed.EXIT, first=status)
        self.send(at + 0.001, Timed.SWITCH, first=Left.FOR_GOOD)

    def sample(self, at, place):
        self.send(at, Timed.SAMPLE, stack=self.story.stack(place))

    def call(self, at, until, name, result=0):
        self.send(until, Timed.SYSCALL, first=round((until - at) * MS), second=result, text=name.encode())

    def mark(self, at, name="done"):
        self.send(at, Timed.MARK, text=name.encode())


class Story:
    def __init__(self, length, recorded=EVERYTHING):
        self.events, self.places, self.cpus = [], {}, 0
        self.send(0, Timed.START, other=recorded, first=1800000000 * 10**9, second=100)
        self.length = length

    def send(self, at, kind, cpu=0, thread=0, other=0, first=0, second=0, stack=0, text=b""):
        item = streams.timed_item(kind, ORIGIN + round(at * MS), thread, other, first, second, stack=stack, text=text,
                                  cpu=cpu)
        self.events.append((at, streams.event(item)))

    def stack(self, place):
        return self.places.setdefault(place, len(self.places) + 1)

    def thread(self, tid, name, **traits):
        return Thread(self, tid, name, **traits)

    def definitions(self):
        for place, number in self.places.items():
            frame = streams.image_frame(number)
            yield from (streams.text(place), streams.frame(frame, streams.Detail.LINES, function=number),
                        streams.stack(number, frame))

    def records(self, is_cut=False, dropped_until=None, **totals):
        """A cut capture lacks its stop, and the names of its stacks."""
        if not is_cut:
            self.send(self.length, Timed.STOP)
        dropped = [streams.record(Added.DROPPED, pack("<Qq", 9, ORIGIN + dropped_until * MS))] if dropped_until else []
        return [streams.script(stack_needs=NEEDS_TIMELINE), *dropped,
                *(event for _, event in sorted(self.events, key=lambda pair: pair[0])),
                *([streams.record(Added.CUT)] if is_cut else [*self.definitions(), streams.end(**totals)])]

    def save(self, path="story.spile", **ending):
        Path(path).write_bytes(capture(*self.records(**ending)))
        return path


def ask(*arguments):
    return json.loads(succeed("spile-report", *arguments, "--json").stdout)


def query(path, sql, *options):
    return [tuple(row.values()) for row in ask(path, "--sql", sql, *options)["rows"]]
