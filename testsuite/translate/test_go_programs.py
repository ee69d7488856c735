# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests how Go's functions are named and found, above all in stripped programs. No module is run."""

from pathlib import Path

import pytest

from generators.go_tables import CODE, DATA, MAGICS, TABLE, TEXT, TREE, go_data
from harness.kernels import MAIN
from harness.sites import listed_names, offsets_of
from harness.support import refuse, shell, succeed

pytestmark = [pytest.mark.usefixtures("runtimes"), pytest.mark.shares("go_programs")]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The fixture with DWARF, with symbols alone, and stripped."""
    folder = tmp_path_factory.mktemp("go")
    shell("go build -o described $FIXTURES/go/calls.go $FIXTURES/go/generics.go\n"
          "strip -g described -o named; strip described -o bare", cwd=folder)
    return folder / "described", folder / "named", folder / "bare"


def warnings_of(program, point):
    return succeed("spile", "-r", MAIN, "-p2", "-e", f'probe process("{program}").{point} {{}}').stderr


def test_spellings_of_a_name(programs):
    spellings = [
        ["main.(*T).M", "main.T.M", "main.(T).M"],
        ["main.Pick", "main.Pick[...]", "main.Pi*"],
        ["main.(*Cell).Get", "main.(*Cell[...]).Get", "main.Cell.Get"],
        ["runtime/internal/syscall.Syscall6", "internal/syscall.Syscall6"],
    ]
    for program in programs:
        found = offsets_of(program, sum(spellings, []))
        assert [[len(found[name]) for name in names] for names in spellings] == [[1] * 3, [2] * 3, [2] * 3, [1] * 2]
        assert all(found[name] == found[names[0]] for names in spellings for name in names)
    assert [len(offsets) for offsets in offsets_of(programs[0], ["main.Pick[int]", "main.(*igT).M"]).values()] == [1, 1]


def test_stripping_changes_no_probe(programs):
    """The names are the runtime's too, which has assembly, its wrappers and many inlined calls."""
    names = ["main.*", "runtime.m*", "runtime.add", "runtime.asm*", "runtime.(*mspan).base"]
    code = [{name: len(offsets) for name, offsets in offsets_of(program, names).items()} for program in programs]
    assert code[0] == code[1] == code[2] and code[0]["runtime.add"] > 100


def test_what_the_listing_prints_is_accepted(programs):
    for program in programs:
        names = listed_names(program, "main.*")
        assert len(names) > 15
        assert [name for name, offsets in offsets_of(program, names).items() if not offsets] == []


def test_a_file_has_its_inlined_functions(programs):
    assert any(name.startswith("main.nested@") for name in listed_names(programs[0], "*@calls.go"))


def test_what_a_probe_misses_is_told(programs):
    bare = programs[2]
    assert "it is a wrapper that Go made" in warnings_of(bare, 'function("main.(*Pair).Sum")')
    assert "some of its calls are inlined" in warnings_of(bare, 'function("main.sometimes").return')
    assert warnings_of(bare, 'function("main.sometimes")') == warnings_of(bare, 'function("main.deep").return') == ""
    refuse("is only ever inlined", "spile", "-r", MAIN, "-l", f'process("{bare}").function("main.nested").return')


def link(data):
    """Makes a stripped program of the generator's code and data."""
    Path("code").write_bytes(CODE)
    Path("data").write_bytes(data)
    Path("tiny.s").write_text('.text\n.incbin "code"\n.section .noptrdata, "aw"\n.incbin "data"\n')
    shell("as tiny.s -o tiny.o\n"
          f"ld -s -e {TEXT + 40} -Ttext={TEXT:x} --section-start=.noptrdata={DATA:x} tiny.o -o tiny")
    return Path("tiny").read_bytes().index(CODE)


@pytest.mark.parametrize("release", MAGICS)
def test_each_format_of_the_table(release):
    start = link(go_data(release))
    assert offsets_of("./tiny", ["main.main", "main.small", "main.other"]) == {
        "main.main": [start], "main.small": [start + 1], "main.other": [start + 32]}


def test_an_inline_tree_that_cannot_be_read_is_told():
    data = bytearray(go_data("1.20"))
    data[TREE:TABLE] = b"\xff" * (TABLE - TREE)
    link(data)
    assert "this misses any calls that were inlined" in warnings_of("./tiny", 'function("main.main")')
