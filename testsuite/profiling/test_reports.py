# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the report formats, each with a real reader. Most tests convert a profile that they make up."""

import gzip
import json
import os
import shutil
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.kernels import MAIN
from harness.support import IN_GUEST, TESTSUITE, confined, refuse, succeed

HOSTILE = "</script><!--<script><img src=x onerror=document.title=1>&\"'é"
ENDINGS = ["folded", "svg", "pb.gz", "trace.json", "html"]


def field(number, value):
    """Encodes one field of a protocol buffer: a varint for a number, and otherwise length-delimited bytes."""
    def varint(rest):
        return bytes([rest & 127 | 128]) + varint(rest >> 7) if rest > 127 else bytes([rest])

    return varint(number << 3) + varint(value) if isinstance(value, int) else (
        varint(number << 3 | 2) + varint(len(value)) + value)


def save_profile(stacks, spans=(), version=1):
    """Writes saved.pb.gz as format 1 has it.

    A stack has a weight and perhaps labels. A span is a stack, a label, and two times in milliseconds.
    """
    strings, places = {"": 0}, {}

    def text(words):
        return strings.setdefault(words, len(strings))

    def sample(stack, values, labels=b""):
        frames = b"".join(field(1, places.setdefault(name, len(places) + 1)) for name in reversed(stack))
        return field(2, frames + b"".join(field(2, value) for value in values) + labels)

    body = [field(1, field(1, text(name)) + field(2, text(unit)))
            for name, unit in [("cpu", "samples"), ("spans", "us")]]
    body += [sample(stack, [weight, 0], b"".join(
        field(3, field(1, text(key)) + (field(3, value) if isinstance(value, int) else field(2, text(value))))
        for each in labels for key, value in each.items())) for stack, weight, *labels in stacks]
    for stack, label, start, end in spans:
        numbers = {"start": start * 10**6, "end": end * 10**6, "pid": 7, "tid": 8}
        body.append(sample(stack, [0, 0], field(3, field(1, text("span")) + field(2, text(label))) + b"".join(
            field(3, field(1, text(key)) + field(3, number)) for key, number in numbers.items())))
    for name, number in places.items():
        body += [field(5, field(1, number) + field(2, text(name))),
                 field(4, field(1, number) + field(4, field(1, number)))]
    body.append(field(13, text(f"spile profile, format {version}")))
    body += [field(6, words.encode(errors="surrogateescape")) for words in strings]
    Path("saved.pb.gz").write_bytes(gzip.compress(b"".join(body), 1))


def convert(*names, **options):
    return succeed("spile-run", "--from", "saved.pb.gz", *(f"--report={name}" for name in names), **options)


def pprof(*arguments):
    return succeed("go", "tool", "pprof", "-symbolize=none", *arguments).stdout


@pytest.fixture
def small():
    save_profile([(["app", "main", "parse", "read"], 60), (["app", "main", "draw", "read"], 15),
                  (["app", "main", "draw"], 5), (["other", HOSTILE, "a;b\x1b"], 20)],
                 [(["app", "main", "save"], HOSTILE, 1000, 1100), (["app", "main", "load"], "read", 1700, 2000)])


@pytest.mark.guest
@pytest.mark.usefixtures("runtimes")
def test_reports_come_back_from_a_guest(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "run.pb.gz"
    succeed("spile", *IN_GUEST, "--report", elsewhere, "--report", "run.folded", "-c", "sync", "-e",
            'probe kernel.function("ksys_sync") { profile_add("syncs", 3) }')
    assert Path("run.folded").read_text().startswith("sync;")
    assert Path("run.folded").read_text().endswith(";ksys_sync 3\n")
    assert "3   100%  ksys_sync" in pprof("-top", elsewhere)


@pytest.mark.usefixtures("runtimes")
def test_what_cannot_be_written_is_refused_before_tracing(small):
    refuse("'x.png' has none of .folded", "spile", "--report=x.png", "--example", "cpu")
    succeed("spile", "-r", MAIN, "-p4", "-m", "cpu", "--example", "cpu")
    refuse("cannot write the report no/x.svg: No such file", "spile-run", "--report=no/x.svg", "cpu.ko")
    succeed("spile", "-r", MAIN, "-p4", "-m", "plain", "-e", "probe end {}")
    refuse("needs a script that calls profile_add()", "spile-run", "--report=x.svg", "plain.ko")
    refuse("needs --report", "spile-run", "--from", "saved.pb.gz")


@pytest.mark.parametrize("contents, message", [
    (b"text", "is not a whole gzip file"), (gzip.compress(b"x" * 999)[:-9], "is not a whole gzip file"),
    (gzip.compress(b"\xff" * 9), "holds no pprof profile"),
    (gzip.compress(field(6, b"") + field(2, field(1, 5))), "is damaged")])
def test_bad_saved_profile_leaves_the_old_report(contents, message):
    Path("saved.pb.gz").write_bytes(contents)
    Path("old.svg").write_text("old")
    refuse(f"saved.pb.gz {message}", "spile-run", "--from", "saved.pb.gz", "--report", "old.svg")
    assert Path("old.svg").read_text() == "old"


def save_repeats(*parts):
    """Writes saved.pb.gz from bytes and how often they repeat, without compressing each repeat."""
    def block(data):
        packer = zlib.compressobj(6, wbits=-15)
        return packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)

    check = size = 0
    with open("saved.pb.gz", "wb") as saved:
        saved.write(gzip.compress(b"")[:10])
        for data, count in parts:
            saved.write(block(data) * count)
            for _ in range(count):
                check, size = zlib.crc32(data, check), size + len(data)
        saved.write(b"\3\0" + check.to_bytes(4, "little") + (size % 2**32).to_bytes(4, "little"))


def tables(name=b"f", depth=1):
    """Encodes one sample type, location 1 with `depth` inlined calls, and the locations 2 to 101 with one each."""
    return (field(6, b"") + field(6, name) + field(1, b"") + field(5, field(1, 1) + field(2, 1))
            + field(4, field(1, 1) + field(4, field(1, 1)) * depth)
            + b"".join(field(4, field(1, n) + field(4, field(1, 1) + field(2, n))) for n in range(2, 102)))


def distinct_samples(count):
    return b"".join(field(2, field(1, 2 + n % 100) + field(1, 2 + n // 100) + field(1, 1) + field(2, 1))
                    for n in range(count))


@pytest.mark.parametrize("message, parts", [
    ("holds no pprof profile", lambda: [(bytes(1 << 20), 600)]),
    ("within 2 MB", lambda: [(field(6, bytes(3 << 20)), 1)]),
    ("2000000 strings, functions and locations", lambda: [(field(5, b"") * 500000, 100)]),
    ("2000000 strings, functions and locations", lambda: [(field(4, field(4, b"") * 500000), 100)]),
    ("13000000 samples", lambda: [(field(2, b"") * 500000, 100)]),
    ("65536 kinds of sample", lambda: [(tables(), 1), (field(1, b"") * 70000, 1)]),
    ("may have 10000 frames", lambda: [(tables(depth=10001) + distinct_samples(1), 1)]),
    ("may take 640 MB", lambda: [(tables(depth=9990) + distinct_samples(10000), 1)]),
    ("may repeat 4 GB", lambda: [(tables(b"f" * 1000000, 9990) + distinct_samples(1), 1)]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_limit_on_a_saved_profile_is_named_within_a_gigabyte(message, parts):
    save_repeats(*parts())
    refuse(message, "spile-run", "--from", "saved.pb.gz", "--report", "x.folded", preexec_fn=confined())
    assert os.listdir() == ["saved.pb.gz"]


def test_endless_profile_is_refused():
    refuse("longer than 256 MB", "spile-run", "--from", "/dev/zero", "--report", "x.svg", preexec_fn=confined())


def test_neither_the_samples_nor_a_report_is_held_in_memory():
    save_repeats((tables(b"f" * 10000, 5000) + distinct_samples(1), 1),
                 (field(2, field(1, 2) + field(2, 1)) * 100000, 10))
    convert(*(f"x.{ending}" for ending in ENDINGS), preexec_fn=confined(64 << 20))
    with open("x.folded") as folded:
        assert [(len(line), line.split()[1]) for line in folded] == [(10017, "1000000"), (50025012, "1")]


@pytest.mark.parametrize("name, shown", [
    (b"a\xed\xa0\x80", r"a\355\240\200"), (b"\xf4\x90\x80\x80", r"\364\220\200\200"),
    (b"\xc0\xaf", r"\300\257"), ("a日".encode()[:-1], r"a\346\227"), ("é日本語😀\u200c".encode(), "é日本語😀\u200c"),
    *((text.encode(), "".join(f"\\{byte:03o}" for byte in text.encode())) for text in [
        "\x1b\x7f\x85\x9b", "\ufffe\uffff\ufdd0\U0001fffe", "\u2028\u2029",
        "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"])])
def test_every_format_holds_a_name_as_inert_text(name, shown):
    name = name.decode(errors="surrogateescape")
    save_profile([([name, name], 1)], [([name], name, 1, 2)])
    convert(*(f"x.{ending}" for ending in ENDINGS))
    assert Path("x.folded").read_text() == f"{shown};{shown} 1\n"
    assert f"{shown} (1, 100.00%)" in [title.text for title in ElementTree.parse("x.svg").iterfind(".//{*}title")]
    assert json.loads(Path("x.trace.json").read_text())["traceEvents"][1]["name"] == shown
    assert json.dumps(shown, ensure_ascii=False) in Path("x.html").read_text()
    assert field(6, shown.encode()) in gzip.decompress(Path("x.pb.gz").read_bytes())


def test_message_quotes_a_name_as_inert_text():
    refuse(r"cannot read \033[2J\342\200\256é", "spile-run", "--from", "\x1b[2J\u202eé", "--report", "x.svg")


def test_newer_profile_is_refused_by_its_version():
    save_profile([], version=2)
    refuse("has format version 2", "spile-run", "--from", "saved.pb.gz", "--report", "x.svg")


@pytest.mark.parametrize("saved", sorted((TESTSUITE / "released").glob("*/*.pb.gz")),
                         ids=lambda path: f"{path.parent.name}-{path.name}")
def test_profile_that_a_release_saved_gives_the_reports_that_the_release_gave(saved):
    stem = saved.name.removesuffix(".pb.gz")
    succeed("spile-run", "--from", saved, f"--report={stem}.folded", f"--report={stem}.trace.json")
    assert {path.name: path.read_text() for path in Path().glob(f"{stem}.*")} == {
        path.name: path.read_text() for path in saved.parent.glob(f"{stem}.*") if path != saved}


def test_folded(small):
    assert "the profile 'spans' goes to x.spans.folded" in convert("x.folded").stderr
    assert Path("x.folded").read_text() == (
        f"app;main;draw 5\napp;main;draw;read 15\napp;main;parse;read 60\nother;{HOSTILE};a:b\\033 20\n")
    assert Path("x.spans.folded").read_text() == "app;main;load 300000\napp;main;save 100000\n"


def test_svg(small):
    convert("x.svg")
    boxes = {group[0].text: float(group[1].get("width")) for group in ElementTree.parse("x.svg").iterfind("{*}g")}
    assert boxes["parse (60, 60.00%)"] == pytest.approx(3 * boxes[f"{HOSTILE} (20, 20.00%)"])
    assert boxes["Everything (100, 100.00%)"] == 1180


def test_pprof_reads_it_and_nothing_is_lost_by_saving(small):
    convert(*(f"first.{ending}" for ending in ENDINGS))
    top = [line.split(None, 5) for line in pprof("-top", "first.pb.gz").splitlines()]
    assert ["75samples", "75.00%", "75.00%", "75samples", "75.00%", "read"] in top
    assert HOSTILE in pprof("-sample_index=spans", "-tags", "first.pb.gz")
    shutil.move("first.pb.gz", "saved.pb.gz")
    convert(*(f"second.{ending}" for ending in ENDINGS))
    for ending in set(ENDINGS) - {"pb.gz"}:
        assert Path(f"second.{ending}").read_bytes() == Path(f"first.{ending}").read_bytes()


def test_trace_events(small):
    convert("x.trace.json")
    events = json.loads(Path("x.trace.json").read_text())["traceEvents"]
    assert events[:2] == [
        {"ph": "M", "pid": 7, "tid": 7, "name": "process_name", "args": {"name": "app"}},
        {"ph": "X", "pid": 7, "tid": 8, "name": HOSTILE, "ts": 1e6, "dur": 1e5, "args": {"stack": ["main", "save"]}}]
    assert [event["dur"] for event in events if event["name"] == "parse"] == [60]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_reports_belong_to_the_caller_of_sudo(small):
    convert("x.html", env={"SUDO_UID": "4242", "SUDO_GID": "4343"})
    assert (os.stat("x.html").st_uid, os.stat("x.html").st_gid) == (4242, 4343)
