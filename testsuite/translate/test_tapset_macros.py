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
