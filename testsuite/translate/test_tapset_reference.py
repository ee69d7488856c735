# SPDX-License-Identifier: GPL-2.0-or-later
"""The tapset's reference: its pages are current, its examples translate, and it lists what the translator finds."""

import re
import sys
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import TOP, succeed

sys.path.insert(0, str(TOP / "scripts"))
from script_style import layout_offences  # noqa: E402
from tapset_comments import DocumentationError, read_families  # noqa: E402
from tapset_reference import reference  # noqa: E402

FAMILIES = read_families(TOP / "tapset")
ENTRIES = [entry for family in FAMILIES for entry in family.entries]
SAMPLE = """// SPDX-License-Identifier: GPL-2.0-or-later
// Title
//
// Introduction.
//
// Example: Purpose.
//
//\tprobe a.b {}
//
// Variables:
// - `size`, `name:string`: Meaning.

@define set(variable) %( @variable = 1 %)

// First.
function f:long() { return 1 }

// Second.
function f:long(n:long) { return n }

private function g() {}
function __h() {}

// Inner.
probe a.b = begin { @set(size) __scratch = 1 }

// Outer.
probe a.c += a.b? { name = "c" }
"""


def read_sample(text):
    Path("tapset/arch/cpu").mkdir(parents=True)
    Path("tapset/arch/cpu/sample.stp").write_text(text)
    return read_families(Path("tapset"))


def test_reference_is_current():
    pages = {path: path.read_text() for path in [TOP / "docs/tapset.md", *(TOP / "docs/tapset").iterdir()]}
    assert pages == reference(FAMILIES), "run scripts/tapset_reference.py"


def test_each_function_and_alias_has_one_entry():
    def shape(signature):
        name, parameters = re.match(r"(\w+).*?\((.*)\)", signature).groups()
        return name, parameters.count(":")

    listed = succeed("spile", "-r", MAIN, "--dump-functions").stdout.splitlines()
    assert sorted(map(shape, listed)) == sorted(
        shape(entry.signature) for entry in ENTRIES if entry.kind == "function" and entry.name[0] != "_")
    aliases = succeed("spile", "-r", MAIN, "--dump-probe-aliases").stdout
    assert sorted(re.findall(r"^\S+", aliases, re.M)) == sorted(each.name for each in ENTRIES if each.kind == "probe")


def test_aliases_list_the_variables_that_the_translator_finds():
    """An alias of a system call also has that call's variables, which its entry leaves to docs/probes.md."""
    documented = {entry.name: entry for entry in ENTRIES if entry.kind == "probe"}
    del documented["python.function.entry"], documented["python.function.return"]  # They need this machine's Python.
    # The main kernel does not serve version 2 of NFS.
    documented = {name: entry for name, entry in documented.items() if not name.startswith("nfsd.proc2.")}
    found = {}
    for line in succeed("spile", "-r", MAIN, "-L", ",".join(documented)).stdout.splitlines():
        name, *words = line.split(" $")[0].split()
        variables = {word.removesuffix(":long") for word in words}
        found[name] = found.get(name, variables) & variables
    for name, entry in documented.items():
        listed = {variable for variable in entry.variables if not variable.startswith("__")}
        on_system_call = re.search(r"system call|`syscall\.", " ".join(entry.text.split()))
        assert listed <= found[name] if on_system_call else listed == found[name], name


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.path.name)
def test_example_is_tidy_and_translates(family):
    assert list(layout_offences(family.example)) == []
    assert any(re.search(rf"\b{re.escape(entry.name)}\b", family.example) for entry in family.entries)
    options = ["-g"] if "`-g`" in family.purpose else []
    assert succeed("spile", "-r", MAIN, "-p3", *options, "-", stdin=family.example).stderr == ""


def test_comments_become_entries():
    family, = read_sample(SAMPLE)
    assert (family.title, family.introduction, family.purpose) == ("Title", "Introduction.", "Purpose.")
    assert family.example == "probe a.b {}\n"
    assert [(entry.signature, entry.text, entry.variables) for entry in family.entries] == [
        ("f:long()", "First.", []),
        ("f:long(n:long)", "Second.", []),
        ("probe a.b", "Inner.", ["size"]),
        ("probe a.c", "Outer.", ["size", "name:string"]),
    ]


@pytest.mark.parametrize("old, new, message", [
    ("\n// Second.\n", "", "sample.stp:17: f needs a comment of its own"),
    ("// Inner.\n", "", "a.b needs a comment of its own"),
    ("function __h() {}", "// Two.\nglobal one, two", "one needs a comment of its own"),
    ("// Example: Purpose.\n//\n", "", "needs a title, an introduction and an example"),
    ("//\tprobe a.b {}\n//\n", "", "needs a title, an introduction and an example"),
    ("`size`, ", "", "explain size under 'Variables:'"),
    ("`size`, ", "`size`, `stale`, ", "no alias sets stale"),
])
def test_missing_documentation_is_refused(old, new, message):
    with pytest.raises(DocumentationError, match=re.escape(message)):
        read_sample(SAMPLE.replace(old, new))


def test_a_family_must_be_on_a_page():
    with pytest.raises(DocumentationError, match="differ in: sample.stp$"):
        reference(FAMILIES + read_sample(SAMPLE))
