# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests which value @enum finds, and what is said of a name or a member that is not there. No module is run."""

import re

import pytest

from harness.kernels import MAIN, NEWEST, OLDEST, WITH_DWARF
from harness.support import refuse, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

IN_SHOW = 'process("./enums").function("show")'
VALUES_IN_SHOW = {
    "NEGATIVE": -3, "HIGH_BYTE": 200, "ALL_BITS": -1, "BIT_40": 1 << 40, "TOP_BIT": 1 << 31, "UNTAGGED": 21,
    "TWO": 22, "plain::TWO": 2, "red": 40, "light::red": 40, "colour::red": -2, "paint::colour::red": -2,
    "MATT": 11, "paint::MATT": 11, "::paint::finish::MATT": 11, "LITRE": 12, "paint::tin::LITRE": 12, "ONLY_HERE": 55,
}


def build(compiler="gcc", flags="-g", then=":"):
    shell(f"{compiler} {flags} $FIXTURES/enums.cc $FIXTURES/enums_other.c -o enums; {then}")


def numbers(point, expressions, kernel=MAIN, before=""):
    """The constants that the expressions become."""
    script = f"{before} probe {point} {{ " + " ".join(f"println({each})" for each in expressions) + " }"
    program = succeed("spile", "-r", kernel, "-p2", "-e", script).stdout
    return [int(number, 0) for number in re.findall(r"println\((-?\w+)\)", program)]


def refuse_in(point, statement, message, kernel=MAIN):
    return refuse(message, "spile", "-r", kernel, "-p2", "-e", f"probe {point} {{ {statement} }}")


@pytest.mark.parametrize("compiler, flags, then", [
    ("gcc", "-g", "cp enums twin; dwz -m $PWD/shared.debug enums twin"),
    ("gcc", "-gdwarf-4 -fdebug-types-section -gsplit-dwarf", ":"),
    ("gcc", "-g -flto", ":"),
    ("clang", "-g", ":"),
    ("clang", "-g -gsplit-dwarf", ":"),
])
def test_enumerators_of_a_program(compiler, flags, then):
    build(compiler, flags, then)
    found = numbers(IN_SHOW, [f'@enum("{name}")' for name in VALUES_IN_SHOW])
    assert dict(zip(VALUES_IN_SHOW, found)) == VALUES_IN_SHOW


def test_enumerators_away_from_their_unit_and_with_defined():
    build()
    assert numbers("begin", ['@enum("ONLY_HERE", "./enums")', '@enum("TWO", "kernel:./enums")']) == [55, 2]
    assert numbers(IN_SHOW, [
        '@defined(@enum("ONE"))', '@defined(@enum("PIDTYPE_SID"))', '@defined(@enumname($small))',
        '@defined(@enumname($count))', '@defined(@enumname($gone, "plain"))', '@defined(@enumname(1, "gone"))',
        '@choose_defined(@enum("GONE"), 9)']) == [1, 0, 1, 0, 0, 0, 9]


def test_mistakes_with_enums():
    build()
    refuse_in(IN_SHOW, 'print(@enum("NEGATIV"))', "did you mean 'NEGATIVE'?")
    refuse_in(IN_SHOW, 'print(@enum("light::green"))', "enums has no enumerator 'light::green'")
    refuse_in(IN_SHOW, 'print(@enum("green"))',
              "'green' is ambiguous: paint::colour::green is 7, paint::lawn::green is 8")
    refuse_in("begin", 'print(@enum("IDLE", "./enums"))', "state::IDLE is 10, state::IDLE is 11")
    refuse_in(IN_SHOW, "print(@enumname($count))", "@enumname needs an enum whose enumerators are known, not int")
    refuse_in(IN_SHOW, "print(@enumname($small + 1))", "@enumname cannot tell this value's type")
    refuse_in(IN_SHOW, 'print(@enumname("ONE", "plain"))', "type mismatch")
    shell("strip -g enums")
    refuse_in(IN_SHOW, 'print(@enum("ONE"))', "has no debuginfo: build it with -g")


@pytest.mark.parametrize("kernel", [MAIN, NEWEST])
def test_enumerators_of_the_kernel_and_a_module(kernel):
    assert numbers("begin", [
        '@enum("PIDTYPE_SID")', '@enum("PERF_EVENT_STATE_OFF")', '@enum("PERF_TXN_ABORT_MASK")',
        '@enum("NFS4ERR_DELAY", "nfsv4")', '@defined(@enum("NO_SUCH_ENUMERATOR"))'],
        kernel) == [3, -1, -1 << 32, 10008, 0]
    assert numbers('module("loop").function("lo_ioctl")', ['@enum("Lo_bound")', '@enum("PIDTYPE_SID")'],
                   kernel) == [1, 3]


@pytest.mark.skipif(OLDEST in WITH_DWARF, reason="the oldest kernel's DWARF is there, and gives the values")
@pytest.mark.parametrize("name", ["PERF_EVENT_STATE_OFF", "PERF_TXN_ABORT_MASK"])
def test_value_that_old_btf_has_lost_is_refused(name):
    refuse_in("begin", f'print(@enum("{name}"))', f"BTF is too old to give the value of '{name}'", OLDEST)


def test_scripts_own_macros_win():
    own = "@define enum(x) %( 7 %) @define enumname(x) %( @x + 1 %)"
    assert numbers("begin", ['@enum("PIDTYPE_SID")', "@enumname(1)"], before=own) == [7, 2]


def test_missing_member_lists_the_members():
    shell("echo 'struct base { int id, depth; }; struct empty {} nothing;"
          "struct item : base { int depth; union { long whole; struct { short low, high; }; }; char tail; } one;"
          "int main() {}' >item.cc; g++ -g item.cc -o item")
    refuse_in("begin", 'print(@var("one", "./item")->zzzzzz)', "its members are id, depth, whole, low, high, tail\n")
    refuse_in("begin", 'print(@var("nothing", "./item")->zzzzzz)', "it has no members\n")
    long = refuse_in("begin", 'print(@cast(0, "task_struct")->zzzzzzzzzz)', "its members are thread_info, ").stderr
    assert re.search(r", and \d+ more\n", long) and len(long) < 1500
