# SPDX-License-Identifier: GPL-2.0-or-later
"""scripts/script_style.py, which checks the layout of the tapset and the examples."""

import sys
from pathlib import Path

import pytest

from harness.support import TOP, refuse, succeed

sys.path.insert(0, str(TOP / "scripts"))
from script_style import offences, scripts_under  # noqa: E402

SPDX = "// SPDX-License-Identifier: GPL-2.0-or-later\n"
STATEMENT = "a statement must begin a line"
TIDY = """
global a, b
@define ten %( 10 %)
@define points(side) %(
\tkernel.function("f").@side!, syscall.{read,write}.return?
%)

function f:long(n:long) @runtime("f")

private function g() %{ one(); two(); %}

%( $# == 1 %?
probe $1 {}
%)

probe x.{y,function}, {begin,end} = kernel.function("f").return if (a)
{
\tprint("a; b }") // c; d
\tfor (i = 0; i < @ten; i++)
\t\tif (i in b)
\t\t\tnext
\t\telse if (i) {
\t\t\ta = i +
\t\t\t    1
\t\t} else
\t\t\tbreak
\ttry {
\t\ta++
\t} catch (why) {}
\t%( arch == "x86_64" %?
\ta = 1
\t%)
},
{
\tdelete b
}
"""


def probe(body):
    return SPDX + "probe begin\n{\n\t" + body + "\n}\n"


def test_a_tidy_script_passes():
    assert offences(SPDX + TIDY) == []
    assert offences("#!/usr/bin/env spile\n#" + SPDX[2:] + TIDY) == []


@pytest.mark.parametrize("text", ["", "// Other words.\n" + SPDX, "#!/usr/bin/env spile\n\n" + SPDX])
def test_the_spdx_line_comes_first(text):
    assert offences(text) == [(1, "the file must start with an SPDX line, after any '#!' line")]


def test_a_tab_is_eight_columns():
    assert offences(probe("a" * 92)) == []
    assert offences(probe("a" * 93)) == [(4, "the line has 101 columns, and the limit is 100")]


@pytest.mark.parametrize("body, line, message", [
    ("if (a) next", 4, STATEMENT),
    ("if (a)\n\t\tb()\n\telse c()", 6, STATEMENT),
    ("if (a)\n\t\tb() else\n\t\tc()", 5, "'else' must begin a line"),
    ("while (a) b()", 4, STATEMENT),
    ("for (;;) b()", 4, STATEMENT),
    ("foreach (a in b) c()", 4, STATEMENT),
    ("try { a()\n\t} catch {}", 4, STATEMENT),
    ("try {} catch (why) { a()\n\t}", 4, STATEMENT),
    ("if (a) {\n\t\tb() }", 5, "the '}' of a block must begin a line"),
    ("@first @second(1)", 4, STATEMENT),
    ("%( 1 == 2 %?\n\ta() b()\n\t%)", 5, STATEMENT),
    ("if (a)\n\tb()", 5, "a statement must be indented by 2 tab(s)"),
    ("  a()", 4, "a statement must be indented by 1 tab(s)"),
    ("a(", 5, "expected ')', found the end of the file"),
])
def test_offences_in_a_body(body, line, message):
    assert offences(probe(body)) == [(line, message)]


@pytest.mark.parametrize("text, line, message", [
    ("probe begin {\n\ta()\n}", 2, "the '{' of a function or a probe must begin a line"),
    ("probe a = b {}, {\n\ta()\n}", 2, "the '{' of a function or a probe must begin a line"),
    ("global a function f() {}", 2, "a definition must begin a line"),
    (" global a", 2, "a definition must be indented by 0 tab(s)"),
    ("@define m %(\n\ta = 1; b = 2\n%)", 3, STATEMENT),
    ("@define m %(\n\ta = 1 %)", 3, "the '%)' of a macro must begin a line"),
    ("a = 1", 2, "expected a definition, found 'a'"),
])
def test_offences_in_a_definition(text, line, message):
    assert offences(SPDX + text) == [(line, message)]


@pytest.mark.parametrize("body", ["a = 1 b = 2", "if (a) next"])
def test_only_a_simple_macro_fits_one_line(body):
    assert (2, STATEMENT) in offences(f"{SPDX}@define m %( {body} %)")


@pytest.mark.parametrize("line, count", [
    ("a = 1; b = 2", 2), ("a = 1 b = 2 c = 3", 3), ("f() g()", 2), ("f (a)", 1), ("f() (a)", 2), ("a->b (c)", 2),
    ("a - b", 1), ("a; -b", 2), ("a !b", 2), ("a ~b", 2), ("a != b", 1), ("a [1]", 1), ("a; [1] in b", 2),
    ("a++ b", 2), ("a++ ++b", 2), ("a = ++b", 1), ("a in b", 1), ("a in b c", 2), ('a = "b" "c"', 1), ('a = 1 "c"', 2),
    ("a = $b->next c", 2), ("a = $b->in c", 2), ("a = $b[0]$$ c", 2), ("a = $$vars $b", 2), ("next (a)", 2),
    ("delete a delete b", 2), ("a = b ? c : d e", 2), ("a <<< 1 @count(a)", 2), ("a /* b */ = 1", 1),
])
def test_statements_are_counted_as_the_translator_counts_them(line, count):
    printed = succeed("spile", "-p1", "-", stdin=probe(line)).stdout
    assert printed.count(";\n") == count
    assert offences(probe(line)) == [(4, STATEMENT)] * (count - 1)


def test_the_command_names_the_file_and_the_line():
    Path("tidy.stp").write_text(probe("a()"))
    Path("crowded.stp").write_text(probe("a() b()"))
    command = [sys.executable, "-B", TOP / "scripts/script_style.py"]
    assert succeed(*command, "tidy.stp").stderr == ""
    refuse(f"crowded.stp:4: {STATEMENT}\n", *command, "tidy.stp", "crowded.stp")


def test_folders_are_walked():
    paths = [Path("tree/arch/cpu/a.stp"), Path("tree/b.stpm"), Path("tree/local.mk")]
    paths[0].parent.mkdir(parents=True)
    for path in paths:
        path.touch()
    assert scripts_under(Path("tree")) == paths[:2]


def test_help_skips_the_spdx_line_and_joins_continued_lines():
    assert succeed("spile", "--example", "offcpu", "--help").stdout.splitlines()[2:6] == [
        "Where threads wait: the microseconds spent blocked, by stack.",
        "The waits that held a thread up come first, each with any lock's holder, and the idle ones after them.",
        "A wait that began before the run, or outlasts it, is marked, and counts for its part within the run.",
        "",
    ]
