# SPDX-License-Identifier: GPL-2.0-or-later
"""runtime/common/intrinsics.def, and the checks that hold the tapset and the runtime to it."""

import re
from pathlib import Path

import pytest

from harness.support import TOP, refuse, spile_with_tapset, succeed

TABLE = (TOP / "runtime/common/intrinsics.def").read_text()
FUNCTIONS = re.findall(r"^(?:INLINE_)?INTRINSIC\(\w+, (\w+)", TABLE, re.M)
VARIANTS = re.findall(r"^INTRINSIC_VARIANT\((\w+)", TABLE, re.M)


def text_under(folder, pattern):
    return "".join(path.read_text() for path in (TOP / folder).rglob(pattern))


@pytest.fixture
def spile_with():
    """Gives a function that adds a file to the own tapset of a copy of spile, and returns that copy."""
    return lambda text: spile_with_tapset({"added.stp": f"// Added.\n{text}\n"})


def test_every_row_is_used_and_nothing_else_is():
    declared = re.findall(r'@runtime\("(\w+)"\)', text_under("tapset", "*.stp*"))
    called = re.findall(r"(?:INTRINSIC_|CALL\()(spile_\w+)", text_under("translator", "*.c"))
    assert set(FUNCTIONS + VARIANTS) == set(declared + called)


def test_every_row_is_defined():
    runtime = text_under("runtime/kernel", "*.[ch]")
    defined = re.findall(r"^(?:SPILE_INLINE )?(?:int64_t|void) (\w+)\([^)]*\)\n{", runtime, re.M)
    assert [name for name in FUNCTIONS if name not in defined] == []


def test_every_row_has_a_contract():
    with_contract = re.findall(r"^/\* .*\. \*/\n\w*INTRINSIC\w*\((?:[A-Z]+, )?(\w+)", TABLE, re.M)
    assert sorted(with_contract) == sorted(FUNCTIONS + VARIANTS)


def test_tapset_names_only_sets_of_constants_that_exist():
    sets = re.findall(r"^\w+\((\w+)\)", (TOP / "runtime/common/constant_sets.def").read_text(), re.M)
    named = set(re.findall(r'__constant_\w+\(\s*"(\w*)"', text_under("tapset", "*.stp*")))
    assert "SIGNAL" in named
    assert named - set(sets) == set()


def test_declaration_with_the_rows_types_calls_the_function(spile_with):
    spile = spile_with('function added:string(a:string, b:long, c:long) @runtime("spile_substring")')
    assert "spile_substring(c, " in succeed(spile, "-p3", "-e", 'probe begin { println(added("a", 0, 1)) }').stdout


@pytest.mark.parametrize("head", [
    "added:long(a:string, b:long, c:long)",
    "added(a:string, b:long, c:long)",
    "added:string(a:long, b:long, c:long)",
    "added:string(a:string, b:long, c)",
    "added:string(a:string, b:long)",
    "added:string(a:string, b:long, c:long, d:long)",
], ids=["wrong-result", "no-result", "wrong-parameter", "untyped-parameter", "too-few", "too-many"])
def test_declaration_with_other_types_is_refused(spile_with, head):
    result = refuse("the declaration of 'added' does not have the types of the intrinsic 'spile_substring'",
                    spile_with(f'function {head} @runtime("spile_substring")'), "-p2", "-e", "probe begin { added() }")
    assert "function added:string(text:string, start:long, length:long)" in result.stderr


@pytest.mark.parametrize("body, message", [
    ('@runtime("spile_exti")', "intrinsics.def has no intrinsic 'spile_exti'"),
    ('@runtime("spile_exit", "pure")', "@runtime takes only the name of an intrinsic"),
    ("{ println(@SPILE_STYLE_FUL) }", "intrinsics.def has no enumerator 'SPILE_STYLE_FUL'"),
    ("{ __print_frames(0, 3) }", "'style' of spile_print_frames takes an enum spile_frame_style"),
    ("{ __print_frames(0, @SPILE_UTF16) }", "'style' of spile_print_frames takes an enum spile_frame_style"),
], ids=["unknown-intrinsic", "trait", "unknown-enumerator", "bare-number", "other-enum"])
def test_mistake_in_the_tapset_is_refused_by_name(spile_with, body, message):
    refuse(message, spile_with(f"function added() {body}"), "-p2", "-e", "probe begin { added() }")


def test_enumerator_folds_to_its_value(spile_with):
    spile = spile_with("function added:long() { return @SPILE_STYLE_FOLDED * 100 + @SPILE_NO_LIMIT }")
    assert "return 299;" in succeed(spile, "-p2", "-e", "probe begin { println(added()) }").stdout


def test_scripts_and_libraries_cannot_see_an_enumerator():
    Path("lib").mkdir()
    Path("lib/style.stp").write_text("function style() { return @SPILE_STYLE_FOLDED() }")
    for script in ("probe begin { println(@SPILE_STYLE_FOLDED()) }", "probe begin { println(style()) }"):
        refuse("unknown operator or macro '@SPILE_STYLE_FOLDED'", "spile", "-p2", "-Ilib", "-e", script)


def test_macro_of_a_library_may_have_an_enumerators_name_and_does_not_change_the_tapset():
    Path("lib").mkdir()
    Path("lib/style.stpm").write_text("@define SPILE_STYLE_FOLDED %( 77 %)")
    printed = succeed("spile", "-p2", "-Ilib", "-e", "probe begin { print_folded_stack(@SPILE_STYLE_FOLDED) }").stdout
    assert "print_folded_stack(77)" in printed
    assert "__print_frames(load_frames(id), 3)" in printed
