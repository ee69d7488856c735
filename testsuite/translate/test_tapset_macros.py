# SPDX-License-Identifier: GPL-2.0-or-later
"""How the tapset's macros live beside those of a script and its libraries."""

from pathlib import Path

from harness.kernels import MAIN
from harness.support import refuse, succeed


def library_with(text):
    Path("lib").mkdir()
    Path("lib/own.stpm").write_text(text)
    return "-Ilib"


def test_a_library_may_use_the_name_of_a_macro_inside_a_tapset_file():
    library = library_with("@define AF_INET %( 77 %) @define ends %( 88 %)")
    script = "probe tcp.ipv4.receive { println(family, @AF_INET, @ends) }"
    printed = succeed("spile", "-r", MAIN, library, "-p2", "-e", script).stdout
    assert "family = 2;" in printed
    assert "77, 88)" in printed


def test_a_public_macro_cannot_be_defined_again():
    message = "the macro '@this8' is defined already"
    refuse(message, "spile", "-p1", "-e", "@define this8 %( 1 %) probe begin {}")
    refuse(message, "spile", "-p1", library_with("@define this8 %( 1 %)"), "-e", "probe begin {}")


def test_a_public_macro_is_found_through_an_argument_or_another_macro():
    library = library_with("@define mine %( @cast_sizeof(\"list_head\") %)")
    printed = succeed("spile", "-p1", library, "-e", "probe begin { println($1, @mine) }", "@this2").stdout
    assert "__this2[tid()]" in printed
    assert '@cast(0, "list_head")[1]' in printed


def test_errno_is_the_c_librarys_variable():
    def program(value):
        return succeed("spile", "-r", MAIN, "-p2", "-e", f'probe process("/bin/true").plt("*") {{ println({value}) }}')

    assert program("@errno").stdout == program('@var("errno", "/lib/x86_64-linux-gnu/libc.so.6")').stdout
