# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up streams are saved by the real writer, under the sanitizers, and replayed by spile-run --from."""

import contextlib
import gzip
import os
import pty
import random
import resource
import subprocess
from pathlib import Path
from struct import pack, unpack_from

import pytest

from harness.support import BIN, TESTSUITE, confined, refuse, run, succeed
from unit.stream import streams as s
from unit.stream.captures import HEADER, capture, entries, of_pieces
from unit.stream.recording import ARMED, RECORDER, SANITIZERS, eventually, read_back, recording, replay, save
from unit.stream.streams import Added, Detail, Event, Kind, Style, Timed

LINES = s.script("o%s\n")
CUT = ("spile-run: run.spile was cut short, as by a kill or a full disk: it lacks the rest of the run, "
       "and the count of its losses\n")
MISSING = "partial: some of the run is missing"
REPORTS = ["r.folded", "r.svg", "r.pb.gz", "r.trace.json", "r.html"]
FRAME = s.python_frame(70, 80, 12)
WEIGHED = [s.text("handle"), s.text("web.py"), s.frame(FRAME, Detail.LINES, [(1, 2, 12)], function=1),
           s.stack(1, FRAME), s.event(s.profile_item(Event.WEIGHT, "cpu", "app", "", (500000, 0), (1, 0)))]


def line(text):
    return s.event(s.item(0, text))


def replayed(saved, *options, **more):
    Path("run.spile").write_bytes(saved)
    return replay(*options, **more)


def piece_offsets(saved):
    at = len(HEADER)
    while at < len(saved):
        yield at
        at += 32 + unpack_from("<I", saved, at)[0]


THREE_PIECES = of_pieces(entries(LINES, line("one")), entries(line("two")), entries(line("three"), s.end()))
_, SECOND, THIRD = piece_offsets(THREE_PIECES)


def test_every_record_comes_back_as_it_was():
    chance = random.Random(1)

    def number(bits):
        return chance.choice([0, 1, -1, -1 << bits - 1, (1 << bits - 1) - 1,
                              chance.getrandbits(chance.randrange(1, bits))])

    def timed():
        return s.timed_item(chance.choice([*Timed, 63, 64, 65535]), number(64), number(32), number(32), number(64),
                            number(64), number(64), number(32) % 2**32, chance.randbytes(chance.choice([0, 0, 3, 200])))

    others = [line("text"), s.event(), s.event(timed(), s.item(0, "mixed")), s.event(timed()[:-1]), s.text("name"),
              s.record(Kind.CUT_ITEMS, timed()), s.event(s.timed_item(Timed.MARK, 5, text="short")[:-2])]
    records = [LINES, *(s.event(*(timed() for _ in range(chance.choice([1, 1, 4])))) for _ in range(8000)),
               *others, s.text(chance.randbytes(1 << 20)), s.end()]
    assert len(list(piece_offsets(save(*records)))) > 2
    assert read_back() == records


def test_a_switch_takes_a_few_bytes():
    chance, running, events = random.Random(1), [0] * 8, []
    for number in range(20000):
        cpu, thread = chance.randrange(8), 400000 + chance.randrange(200)
        events.append(s.event(s.timed_item(Timed.SWITCH, 10**15 + number * 20000, running[cpu], thread, 1, cpu=cpu)))
        running[cpu] = thread
    assert len(save(LINES, *events, s.end())) < 10.5 * len(events)


def test_a_capture_that_compresses_very_well_still_opens():
    save(LINES, *[line("x" * 1000)] * 1000, s.end())
    assert replay() == (("x" * 1000 + "\n") * 1000, "", 0)


@pytest.mark.parametrize("options", [[], ["-w"]])
def test_a_replay_gives_what_the_live_run_gave(options):
    def results(*command):
        result = run(*command, *options, *(f"--report={name}" for name in REPORTS), env={"DEBUGINFOD_URLS": ""})
        reports = {path.name: path.read_bytes() for path in Path().glob("r.*")}
        for name in reports:
            os.unlink(name)
        return result.stdout, result.stderr.replace("present-stream:", "spile-run:"), result.returncode, reports

    Path("stream").write_bytes(b"".join(s.one_of_each()))
    save(*s.one_of_each())
    live = results(BIN / "present-stream", "stream")
    assert live[0].startswith("n=  -7\n") and "ERROR: it failed" in live[1] and set(REPORTS) < set(live[3])
    assert results("spile-run", "--from", "run.spile") == live
    assert replay("-o", "out.txt")[0] == ""
    assert Path("out.txt").read_text() == live[0]


def test_a_replay_runs_no_command():
    assert replayed(capture(s.script("c"), s.event(s.item(0, "touch ran; echo ran")), s.end())) == ("", "", 0)
    assert not Path("ran").exists()


def test_a_capture_is_read_from_a_pipe():
    save(LINES, *(line(os.urandom(40000).hex()) for _ in range(150)), line("last"), s.end())
    assert succeed("sh", "-c", "cat run.spile | spile-run --from /dev/stdin | tail -1").stdout == "last\n"


def test_a_replay_ends_as_the_run_did():
    def ended(status, failure=b""):
        return capture(LINES, s.end(), s.record(0x200, pack("<iI", status, 0), failure))

    assert replayed(ended(3 << 8)) == ("", "WARNING: Child process exited with status 3\n", 1)
    assert replay("-w") == ("", "", 1)
    assert replayed(ended(0, b"no \x1b[2J")) == ("", "spile-run: the recorded run failed: no \\033[2J\n", 1)


def on_a_terminal(saved):
    Path("run.spile").write_bytes(saved)
    ours, theirs = pty.openpty()
    subprocess.run(["spile-run", "--from", "run.spile"], stdin=theirs, stdout=theirs, stderr=theirs, timeout=60,
                   env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(ours, 65536):
            shown += more
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_a_capture_cannot_drive_a_terminal():
    bad = "\x1b[2J"
    saved = capture(s.script(f"o{bad}%s\té\n", "w", probes=[bad], sites=[bad], origins=[bad], wait_places=[bad]),
                    line(bad), s.event(s.item(1, bad)), s.error(bad, site=0), s.times(0, [1]), s.waits(0, 1),
                    s.losses(0, nested=1), s.end())
    shown = on_a_terminal(saved)
    assert "\x1b" not in shown and shown.startswith("\\033[2J\\033[2J\té\n") and shown.count("\\033[2J") == 10
    output, messages, _ = replay()
    assert output.startswith(f"{bad}{bad}\té\n") and "\x1b" not in messages


def test_a_live_table_is_replayed_once():
    updates = [s.event(s.profile_item(Event.TABLE_UPDATE, "cpu", f"Update {n}", numbers=(10**6, 0))) for n in (1, 2)]
    last = s.event(s.profile_item(Event.TABLE, "cpu", "Last", numbers=(10**6, 5)))
    columns = "\n\n    %Own   %Total    OwnTime  TotalTime  Function (filename:line)\n"
    assert on_a_terminal(capture(LINES, *WEIGHED, *updates, last, s.end())) == (
        f"Last{columns}  50.00%   50.00%     0.500s     0.500s  handle (web.py:12)\n")
    assert on_a_terminal(capture(LINES, *WEIGHED, *updates)) == (
        f"Update 2{columns}  25.00%   25.00%     0.500s     0.500s  handle (web.py:12)\n{CUT}")


def test_a_killed_writer_leaves_what_came_before_a_quiet_spell():
    with recording() as (writer, send):
        send(LINES, ARMED, line("first"))
        eventually(lambda: replay()[0] == "first\n")
        send(line("second"))
        eventually(lambda: replay()[0] == "first\nsecond\n")
        writer.kill()
    assert replay("-w") == ("first\nsecond\n", CUT, 0)


def test_a_flush_does_not_end_a_piece():
    assert len(list(piece_offsets(save(LINES, *map(line, map(str, range(300))), s.end())))) < 10


def test_a_full_disk_fails_and_leaves_a_capture_that_opens():
    texts = [random.Random(number).randbytes(5000).hex() for number in range(100)]
    result = subprocess.run([RECORDER, "--record", "run.spile"], capture_output=True, env=SANITIZERS,
                            input=b"".join([LINES, ARMED, *map(line, texts), s.end()]),
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300000, 300000)))
    assert (result.stderr, result.returncode) == (
        b"record-stream: cannot write the capture run.spile: File too large\n", 1)
    output, messages, status = replay()
    assert (messages, status) == (CUT, 0) and len(output.split()) > 25
    assert output.split() == texts[:len(output.split())]


@pytest.mark.parametrize("size, output", [
    (SECOND, "one\n"), (SECOND + 5, "one\n"), (THIRD - 1, "one\n"), (len(THREE_PIECES) - 1, "one\ntwo\n")])
def test_a_cut_capture_gives_its_whole_pieces(size, output):
    assert replayed(THREE_PIECES[:size]) == (output, CUT, 0)
    assert read_back()[-1] == s.record(Added.CUT)


def test_zeros_that_a_crash_left_are_a_cut():
    assert replayed(THREE_PIECES[:THIRD] + bytes(4096)) == ("one\ntwo\n", CUT, 0)


def test_a_cut_capture_has_partial_reports():
    assert replayed(capture(LINES, *WEIGHED), *(f"--report={name}" for name in REPORTS)) == ("", CUT, 0)
    succeed("spile-run", "--from", "r.pb.gz", "--report", "again.folded")
    for name in "r.folded", "again.folded":
        assert Path(name).read_text() == f"[{MISSING}] 0\napp;handle (web.py:12) 500000\n"
    assert MISSING in Path("r.svg").read_text() and MISSING in Path("r.html").read_text()
    assert '"partial":true' in Path("r.trace.json").read_text()


def test_any_flipped_byte_of_a_piece_is_damage():
    for at in range(SECOND, THIRD):
        flipped = bytearray(THREE_PIECES)
        flipped[at] ^= 0x10
        fault = "has a header that is not valid" if at < SECOND + 32 else "does not match its checksum"
        assert replayed(flipped) == (
            "one\n", f"spile-run: run.spile is damaged: the piece at byte {SECOND} {fault}\n", 1)


REFUSED = {
    "empty": (b"", "is empty"),
    "foreign": (b"PERFILE2" + bytes(100), "is not a capture: --record makes one"),
    "half a header": (HEADER[:9], "was cut short within its header"),
    "only a header": (HEADER, "was cut short before its first record"),
    "newer": (HEADER[:12] + pack("<I", 2), "is a capture of format 2, and this Spile reads up to format 1: upgrade"),
    "big-endian": (HEADER[:10] + pack(">HI", 0x0102, 1), "was recorded on a machine of the other byte order"),
    "gzipped": (gzip.compress(THREE_PIECES), "is a capture that was gzipped: unpack it with gunzip first"),
    "to CRLF": (THREE_PIECES.replace(b"\n", b"\r\n"), "is damaged: its line endings were converted"),
    "from CRLF": (THREE_PIECES.replace(b"\r\n", b"\n"), "is damaged: its line endings were converted"),
    "a newer module": (capture(s.script(version=99)), "was recorded by a module that has format version 99"),
    "no script": (capture(s.end()), "is damaged: the piece at byte 16 has a record that is not valid"),
    "half an entry": (of_pieces(entries(LINES)[:-1]), "is damaged: the piece at byte 16 has an entry that is not"),
    "a bomb": (of_pieces(bytes(1 << 20), ratio=1 << 20), "is damaged: the piece at byte 16 has a header that is not"),
    "no profiles": (capture(s.script(stack_needs=0), s.end()), "has nothing for --report: its script never calls"),
}


@pytest.mark.parametrize("label", REFUSED)
def test_a_bad_file_is_refused_by_its_cause_and_nothing_is_lost(label):
    contents, message = REFUSED[label]
    for name in "old.txt", "old.svg":
        Path(name).write_text("old")
    output, messages, status = replayed(contents, "-o", "old.txt", "--report", "old.svg")
    assert (output, status) == ("", 1) and messages.startswith(f"spile-run: run.spile {message}")
    assert Path("old.txt").read_text() == Path("old.svg").read_text() == "old"


def test_pieces_that_were_removed_or_added_are_noticed():
    assert replayed(THREE_PIECES[:SECOND] + THREE_PIECES[THIRD:]) == (
        "one\n", f"spile-run: run.spile is damaged: the piece at byte {SECOND} has a header that is not valid\n", 1)
    assert replayed(THREE_PIECES * 2) == (
        "one\ntwo\nthree\n",
        f"spile-run: run.spile has a second capture joined to it, at byte {len(THREE_PIECES)}\n", 1)


@pytest.mark.parametrize("arguments, message", [
    ("--from .", "cannot read .: Is a directory"),
    ("--from run.spile -o /dev/full", "cannot write the output to /dev/full: No space left on device"),
    ("--from run.spile -o link", "--from and -o both name the file run.spile"),
    ("--from run.spile --record x", "--record cannot go with --from"),
    ("--from run.spile --from link --report x.svg", "run.spile is a capture, which must be the only --from"),
    ("--from cpu.pb.gz --from run.spile --report x.svg", "run.spile is a capture, which must be the only --from"),
    ("--from cpu.pb.gz -o x --report x.svg", "-o cannot go with --from of a saved profile"),
    ("m.ko --record x -o ./x", "--record and -o both name the file x"),
    ("m.ko --record link -o run.spile", "--record and -o both name the file link"),
    ("m.ko --record x.svg --report x.svg", "--record and --report both name the file x.svg"),
    ("m.ko -o x.svg --report x.svg", "-o and --report both name the file x.svg"),
    ("m.ko --record /dev/stdout", "--record names /dev/stdout, which is where the script's output goes"),
    ("m.ko --record x --record y", "--record may be given only once"),
])
def test_options_that_are_refused(arguments, message):
    Path("run.spile").write_bytes(THREE_PIECES)
    Path("link").symlink_to("run.spile")
    Path("cpu.pb.gz").symlink_to(TESTSUITE / "released/5ee2b34/cpu.pb.gz")
    refuse(message, "spile-run", *arguments.split())
    assert Path("run.spile").read_bytes() == THREE_PIECES


@pytest.mark.parametrize("options", [[], ["--keep-last=1s"]])
def test_a_run_that_does_not_start_leaves_the_file_as_it_was(options):
    refuse("cannot write the capture no/x: No such file or directory", RECORDER, "--record=no/x", *options)
    Path("old").write_text("old")
    for name in "old", "new":
        subprocess.run([RECORDER, "--record", name, *options], input=LINES + s.end(has_started=False), check=True)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"old": "old"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root's results are private")
@pytest.mark.parametrize("options", [[], ["--keep-last=1s"]])
def test_a_capture_is_private(options):
    save(LINES, s.end(), options=options, env={"SUDO_UID": "1234", "SUDO_GID": "1234"})
    assert (os.stat("run.spile").st_mode & 0o777, os.stat("run.spile").st_uid) == (0o600, 1234)
    Path("run.spile").write_bytes(bytes(range(256)) * 100)
    os.chmod("run.spile", 0o666)
    save(LINES, s.end(), options=options)
    assert os.stat("run.spile").st_mode & 0o777 == 0o600
    assert replay() == ("", "", 0)


def with_stack(depth):
    return [LINES, *WEIGHED[:3], s.stack(1, FRAME * depth), WEIGHED[4]]


def test_a_stack_too_deep_for_the_reports_is_refused():
    assert replayed(capture(*with_stack(10000), s.end()), *(f"--report={name}" for name in REPORTS)) == ("", "", 0)
    assert replayed(capture(*with_stack(500000), s.end()), "--report=deep.svg") == (
        "", "spile-run: the capture is too large: a stack may have 10000 frames\n", 1)
    assert not Path("deep.svg").exists()


@pytest.mark.parametrize("address_space", [256 << 20, pytest.param(3 << 30, marks=pytest.mark.slow)])
def test_a_capture_that_needs_too_much_memory_is_refused(address_space):
    """Each stack keeps its own copy of a compiled frame's name. In a small space, the memory runs out sooner."""
    compiled = s.jit_frame(0x7000, 42)
    Path("run.spile").write_bytes(capture(LINES, s.jit_name(compiled, "f" * 4000), s.stack(1, compiled * 1000000)))
    result = run("/usr/bin/time", "-f%M", "spile-run", "--from", "run.spile", preexec_fn=confined(address_space, 30))
    message, _, kilobytes = result.stderr.splitlines()
    assert message == ("spile-run: run.spile is too large: reading it may take 1 GB; "
                       "to allow more memory than 1 GB, set SPILE_MEMORY_GB")
    assert result.returncode == 1 and int(kilobytes) < 1 << 20


@pytest.mark.slow
def test_a_capture_that_asks_for_endless_work_is_refused():
    inlined = s.frame(s.image_frame(1), Detail.LINES, [(1, 1, 1)] * 20000)
    printing = s.event(s.stack_item(Style.FULL, *[s.image_frame(1)] * 8000))
    output, messages, status = replayed(capture(LINES, s.text("f"), inlined, *[printing] * 10), "-o", "/dev/null")
    assert status == 1 and "run.spile asks for too much work: a file of its size may take 10 seconds" in messages


def test_a_large_capture_does_not_stay_resident():
    noise = entries(*(s.event(s.item(0, os.urandom(100000))) for _ in range(40)))
    Path("run.spile").write_bytes(of_pieces(entries(s.script("c")), *[noise] * 20, entries(s.end())))
    kilobytes = int(succeed("/usr/bin/time", "-f", "%M", "spile-run", "--from", "run.spile").stderr)
    assert kilobytes < os.path.getsize("run.spile") / 1024 / 2


@pytest.mark.parametrize("saved", sorted((TESTSUITE / "released").glob("*/*.spile")),
                         ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_capture_that_a_release_saved_gives_what_its_live_run_gave(saved):
    succeed("spile-run", "--from", saved, f"-o{saved.stem}.txt", f"--report={saved.stem}.folded",
            env={"DEBUGINFOD_URLS": ""})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        path.name: path.read_text() for path in saved.parent.glob(f"{saved.stem}.*") if path != saved}
