# SPDX-License-Identifier: GPL-2.0-or-later
"""A name of a script's, or of a library given with -I, wins over one that Spile has gained since its first release.

The first tests go through every such name of today's. The others give a copy of Spile some made-up names, to try each
way in which two names can meet.
"""

import re
import sys
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import TOP, refuse, spile_with_tapset, succeed

sys.path.insert(0, str(TOP / "scripts"))
from tapset_comments import read_families  # noqa: E402

RELEASED = {tuple(line.split()[:2]) for line in (TOP / "tapset/released-names.txt").read_text().splitlines()}
ENTRIES = [entry for family in read_families(TOP / "tapset") for entry in family.entries]
LATER = {
    "later.stp": """
function gained:long(n:long) { return 1000 }
function replaceable:long():9 { return 2000 }
function uses_both:long() { return gained(0) + replaceable() + GAINED + @inner }
global GAINED = 3000
probe fresh.one = begin(1) { size = 1 }
probe fresh.two = begin(2) { size = 2 }
probe fresh.two.return = begin(3) {}
probe fresh.outer = fresh.one {}
probe vfs.fresh = begin(4) { gained_size = 4; name = "fresh" }
""",
    "later.stpm": "\n@define inner %( 4000 %)\n@define outer %( @inner + 1 %)\n",
}


def new(kind, names):
    return sorted({name for name in names if (kind, name) not in RELEASED})


def elaborated(definitions, uses, owner, spile="spile", macros=""):
    """Returns the result of pass 2, with the definitions and the macros in the script or in a library."""
    Path("lib").mkdir(exist_ok=True)
    Path("lib/own.stp").write_text(definitions if owner == "library" else "")
    Path("lib/own.stpm").write_text(macros if owner == "library" else "")
    script = uses if owner == "library" else "\n".join([macros, definitions, uses])
    return succeed(spile, "-r", MAIN, "-Ilib", "-p2", "-", stdin=script).stdout


def points_of(program):
    return re.findall(r"^probe (.*) \{", program, re.M)


@pytest.fixture(params=["script", "library"])
def owner(request):
    return request.param


@pytest.fixture
def later():
    return spile_with_tapset(LATER)


def test_own_function_wins_over_each_new_one(owner):
    """Each has a priority that would put it after Spile's, and ends in a `next` that must lead nowhere."""
    listed = re.findall(r"^(\w+):\w+ \((.*)\)", succeed("spile", "-r", MAIN, "--dump-functions").stdout, re.M)
    shapes = [shape.split("/") for shape in new("function", (f"{name}/{rest.count(':')}" for name, rest in listed))]
    assert ["print_char", "1"] in shapes
    definitions = calls = ""
    for name, count in shapes:
        parameters = ", ".join(f"own{i}:string" for i in range(int(count)))
        definitions += f'function {name}:string({parameters}):5 {{ println("own"); next }}\n'
        calls += "println({}({}))\n".format(name, ", ".join(['"text"'] * int(count)))
    program = elaborated(definitions, f"probe begin {{ {calls} }}", owner)
    assert len(re.findall(r"^function ", program, re.M)) == program.count('println("own")') == len(shapes)


def test_own_macro_wins_over_each_new_macro_and_operator(owner):
    operators = re.findall(r'"@([a-z]\w*)"', (TOP / "translator/syntax/operators.c").read_text())
    defined = re.findall(r"^@define (\w+)", "".join(path.read_text() for path in TOP.glob("tapset/**/*.stpm")), re.M)
    names = new("macro", defined + operators)
    assert {"prints", "try_assign", "count"} <= set(names)
    program = elaborated("", "probe begin {" + "".join(f"println(@{name})" for name in names) + "}", owner,
                         macros="".join(f'@define {name} %( "own {name}" %)\n' for name in names))
    assert re.findall(r'"own (\w+)"', program) == names


def test_own_variable_wins_over_each_new_global(owner):
    names = new("global", (entry.name for entry in ENTRIES if entry.kind == "global"))
    assert "NULL" in names
    printing = "".join(f"println({name})\n" for name in names)
    program = elaborated("".join(f'global {name} = "own"\n' for name in names), f"probe begin {{ {printing} }}", owner)
    assert re.findall(r"^global (.*);", program, re.M) == [f'{name} = "own"' for name in names]
    assigning = "".join(f"{name} = execname();\n" for name in names)
    assert "global " not in elaborated("", f"probe begin {{ {assigning} {printing} }}", owner)


def test_own_alias_wins_over_each_new_alias_and_form(owner):
    listed = "".join(succeed("spile", "-r", MAIN, f"--dump-probe-{what}").stdout for what in ("types", "aliases"))
    points = [point for point in re.findall(r"^\S+", listed, re.M)
              if new("probe", [re.sub(r"\(\w+\)|^(nd|tp)_(?=syscall\.)", "", point)])]
    points = [point.replace("(number)", "(1)").replace("(string)", '("x")') for point in points]
    assert "syscall.unknown" in points
    program = elaborated("".join(f"probe {point} = begin({i}) {{}}\n" for i, point in enumerate(points)),
                         "".join(f"probe {point} {{ println(1) }}\n" for point in points), owner)
    assert points_of(program) == [f"begin({i})" for i in range(len(points))]


def test_spile_keeps_its_own_definitions(later, owner):
    program = elaborated('function gained(n) { return "own" } function replaceable() { return "own" } '
                         'global GAINED = "own" probe fresh.one = end {}',
                         "probe fresh.outer { println(uses_both(), gained(1), replaceable(), GAINED, @outer, @inner) }",
                         owner, later, macros='@define inner %( "own" %)')
    assert points_of(program) == ["begin(1)"]
    assert all(value in program for value in ("return 1000", "return 2000", "GAINED = 3000", "+ 4000", '4001, "own"'))


def test_new_function_with_other_parameters_is_still_there(later):
    program = elaborated('function gained() { return "own" }', "probe begin { println(gained(), gained(1)) }",
                         "script", later)
    assert "return 1000" in program and 'return "own"' in program


@pytest.mark.parametrize("use, is_global", [
    ("println(GAINED)", True),
    ("println(GAINED++)", False),
    ("foreach (GAINED in argv) println(GAINED)", False),
    ('try { error("x") } catch (GAINED) { println(GAINED) }', False),
])
def test_new_global_is_hidden_only_where_the_script_assigns_its_name(later, use, is_global):
    assert ("GAINED = 3000" in elaborated("", f"probe begin {{ {use} }}", "script", later)) == is_global


@pytest.mark.parametrize("alias, point, sites", [
    ("fresh.one = end", "fresh.one", ["end"]),
    ("fresh.mine = end", "fresh.*", ["end"]),
    ("fresh.mine = end", "fresh.**", ["end"]),
    ("fresh.mine = end", "fresh.t*", ["begin(2)"]),
    ("fresh.one = kernel.function(\"no_such_function\") ?", "fresh.one ?, end", ["end"]),
    ("fresh.two = syscall.read", "fresh.two.return", ["syscall.read.return"]),
    ("fresh = end", "fresh.two.return", ["begin(3)"]),
    ("oneshot = end", "oneshot", ["begin", "end"]),
    ("begin.thread = end", "begin.thread", ["begin.thread", "end"]),
], ids=["same-name", "wildcard", "wide-wildcard", "wildcard-that-misses", "matching-nothing", "suffix",
        "suffix-that-fails", "released-alias", "released-form"])
def test_point_that_reaches_an_own_alias(later, owner, alias, point, sites):
    program = elaborated(f"probe {alias} {{}}", f"probe {point} {{ println(1) }}", owner, later)
    assert points_of(program) == sites


def test_variable_that_an_old_alias_gains_leaves_the_scripts_alone(later):
    control = Path("prefix/share/spile/tapset/control.stp")
    control.write_text(control.read_text().replace("probe oneshot += begin", "probe oneshot = begin { size = 7 }, "))
    assert "size = 7" in elaborated("", "probe oneshot { println(size) }", "script", later)
    for script in ("probe oneshot { size++; println(size) }", 'probe oneshot { size = execname(); println(size) }',
                   "probe mine = oneshot { if (pid()) size = 1 } probe mine { println(size) }"):
        assert "size = 7" not in elaborated("", script, "script", later)


def test_new_point_shares_its_variables_unless_an_old_wildcard_reaches_it(later):
    assert "gained_size = 4" in elaborated("", "probe vfs.fresh { println(++gained_size) }", "script", later)
    program = elaborated("", 'probe vfs.{f*,open} { println(++gained_size) }', "script", later)
    assert "gained_size = 4" in program
    program = elaborated("", 'probe vfs.*e* { println(++gained_size, name .= "!") }', "script", later)
    assert "gained_size = 4" not in program and 'name = "fresh"' in program
    assert "nr_ns_ids = __" not in elaborated("", 'probe syscall.* { println(nr_ns_ids .= "x") }', "script")


def test_released_names_meet_the_scripts_as_they_did():
    program = elaborated("function strlen(text) { next }", 'probe syscall.read { println(strlen("x"), ++count, '
                         "++BIO_WRITE) }", "script")
    assert all(part in program for part in ("spile_string_length", "count = __syscall_argument(2)", "BIO_WRITE = 1"))
    refuse("the macro '@offsetof' is defined already", "spile", "-p1", "-e", "@define offsetof %( 1 %) probe begin {}")
