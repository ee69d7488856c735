# SPDX-License-Identifier: GPL-2.0-or-later
"""busy_server.py FILE SAMPLES THREADS STACKS: makes up the capture of a large server, for a page to be measured on.

Each process has ten threads and a CPU, on which they take turns. A turn has one sample, and ends as the thread wakes
the next and blocks. So there are as many switches and wake-ups as samples. Any thread may be at any stack.
"""

import random
import sys
from pathlib import Path

from unit.stream import streams
from unit.stream.captures import entries, of_pieces
from unit.stream.streams import Timed
from unit.timeline.stories import EVERYTHING, MS, NEEDS_TIMELINE, ORIGIN, Left, Wait

THREADS_IN_A_PROCESS = 10
FUNCTIONS, LINES_IN_A_FUNCTION, FUNCTIONS_IN_A_FILE = 20000, 4, 40
SHALLOWEST, DEEPEST = 12, 60
WAITING_SHARE = 50  # one stack in so many is also one at which threads block
TURN = 2 * MS
RECORDS_IN_A_PIECE = 50000


def make_stacks(count, chance):
    """Each new stack leaves an earlier one at some depth, and a few functions are in many stacks."""
    known = [tuple(range(0, SHALLOWEST * LINES_IN_A_FUNCTION, LINES_IN_A_FUNCTION))]
    stacks = set(known)
    while len(known) < count:
        earlier = chance.choice(known)
        stem = earlier[:chance.randint(len(earlier) // 2, len(earlier))]
        stack = stem + tuple(int(FUNCTIONS * chance.random() ** 4) * LINES_IN_A_FUNCTION
                             + chance.randrange(LINES_IN_A_FUNCTION) for _ in range(chance.randint(1, 20)))
        if SHALLOWEST <= len(stack) <= DEEPEST and stack not in stacks:
            stacks.add(stack)
            known.append(stack)
    return known


def definitions(stacks):
    """The texts are the functions, then their files, and then the program."""
    files = FUNCTIONS // FUNCTIONS_IN_A_FILE
    yield from (streams.text(f"server::part{number % 97}::function_{number}") for number in range(FUNCTIONS))
    yield from (streams.text(f"src/file_{number}.cc") for number in range(files))
    yield from (streams.text("/opt/server"), streams.file(FUNCTIONS + files + 1))
    frames = [streams.image_frame(1 + place) for place in range(FUNCTIONS * LINES_IN_A_FUNCTION)]
    for place, frame in enumerate(frames):
        function = place // LINES_IN_A_FUNCTION
        call = (1 + function, 1 + FUNCTIONS + function // FUNCTIONS_IN_A_FILE, 1 + place % 1000)
        yield streams.frame(frame, streams.Detail.LINES, [call], function=1 + function, file=1)
    for number, stack in enumerate(stacks, 1):
        yield streams.stack(number, *(frames[place] for place in reversed(stack)))


def events(samples, threads, stacks, chance):
    def send(kind, time, **fields):
        return streams.event(streams.timed_item(kind, ORIGIN + time, **fields))

    processes = threads // THREADS_IN_A_PROCESS
    yield send(Timed.START, 0, other=EVERYTHING, first=1800000000 * 10**9, second=1000 * MS // TURN)
    for number in range(samples):
        turn, cpu = divmod(number, processes)
        pid, start = 1000 + cpu * THREADS_IN_A_PROCESS, turn * TURN
        tid, following = (pid + (turn + step) % THREADS_IN_A_PROCESS for step in (0, 1))
        if turn < THREADS_IN_A_PROCESS:
            yield send(Timed.THREAD, start, cpu=cpu, thread=tid, other=pid, first=1, text=f"server\0worker-{tid}")
        yield send(Timed.SAMPLE, start + chance.randrange(TURN // 2), cpu=cpu, thread=tid,
                   stack=1 + (number if number < stacks else chance.randrange(stacks)))
        yield send(Timed.WAKE, start + chance.randrange(TURN // 2, TURN * 3 // 4),
                   cpu=cpu, thread=tid, other=following)
        yield send(Timed.SWITCH, start + TURN - chance.randrange(TURN // 4), cpu=cpu, thread=tid, other=following,
                   first=Left.BLOCKED, second=Wait.LOCK, stack=1 + chance.randrange(stacks // WAITING_SHARE))
    yield send(Timed.MARK, start + TURN + 1, cpu=cpu, thread=following, text="done")
    yield send(Timed.STOP, start + TURN + 2, cpu=cpu, thread=following)


def save(path, samples, threads, stacks):
    chance = random.Random(1)
    records = [streams.script(stack_needs=NEEDS_TIMELINE), *definitions(make_stacks(stacks, chance)),
               *events(samples, threads, stacks, chance), streams.end()]
    Path(path).write_bytes(of_pieces(*(entries(*records[at:at + RECORDS_IN_A_PIECE])
                                       for at in range(0, len(records), RECORDS_IN_A_PIECE))))


if __name__ == "__main__":
    save(sys.argv[1], *map(int, sys.argv[2:]))
