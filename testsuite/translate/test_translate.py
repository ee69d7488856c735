# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests passes 1 to 3, with the cases in this folder among others. No test here boots a guest."""

import re
from pathlib import Path

import pytest

from harness.cases import cases_in
from harness.kernels import NEWEST, headers_of
from harness.support import TESTSUITE, TOP, refuse, run, succeed

CASES = cases_in("translate")
VALID_SCRIPTS = [case.path for case in CASES + cases_in("kernel") if case.status == 0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, runtimes):
    result = run("spile", case.path.name, *case.options, cwd=case.path.parent)
    case.check(result.returncode, result.stdout, result.stderr)


@pytest.mark.parametrize("path", VALID_SCRIPTS, ids=lambda path: path.stem)
def test_printed_tree_parses_to_itself(path):
    library = ["-g", "-I", TESTSUITE / "library"]
    printed = succeed("spile", "-p1", *library, path, "begin", "2", "3").stdout
    assert printed
    assert succeed("spile", "-p1", *library, "-", stdin=printed).stdout == printed


def generated_c(script):
    return succeed("spile", "-p3", "-e", script).stdout


def test_generated_c_includes_only_the_runtime_interface():
    code = generated_c("probe syscall.execve { println(argstr) }")
    assert re.findall(r"#include.*", code) == ['#include "runtime/kernel/script.h"']


def test_wildcard_makes_one_handler():
    code = generated_c('probe syscall.* { printf("%s(%s)\\n", name, argstr) }')
    assert len(re.findall(r"^static void h\d+", code, re.M)) == 1
    assert code.count("SPILE_IN_TASK") > 370


@pytest.mark.parametrize("feature, without, with_it", [
    ("spile_lock(", "global n probe timer.s(1) { println(n++) }",
     "global n probe timer.s(1), timer.s(2) { println(n++) }"),
    ("spile_lock(", "global n = 1 probe syscall.read { println(n) }",
     "global n probe syscall.read { println(n++) }"),
    ("actions_left", "probe begin { println(1) }", "probe begin { while (i++ < 2) println(1) }"),
    ("spile_nest(", "function f(n) { return n } probe begin { println(f(1)) }",
     "function f(n) { return n ? f(n - 1) : 0 } probe begin { println(f(1)) }"),
    ("spile_lock(", "global n probe syscall.read { n <<< 1 } probe end { println(@count(n)) }",
     "global n probe syscall.read { n <<< 1 } probe timer.s(1) { println(@count(n)) }"),
    ("sketch", "global n probe begin { n[1] <<< 1; print(@hist_log(n[1])) }",
     "global n probe begin { n[1] <<< 1; print(@percentile(n[1], 50)) }"),
    ("spile_work(", "global n probe timer.s(1) { n <<< 1; println(@max(n)) }",
     "global n probe timer.s(1) { n <<< 1; println(@percentile(n, 50)) }"),
    ("spile_storage", "global n probe begin { n = 1 }", "global n probe begin { n[1] = 1 }"),
    ("spile_match_and_keep", 'probe begin { println(execname() =~ "a") }',
     'probe begin { println(execname() =~ "a", matched(0)) }'),
    ("arguments_text", "probe syscall.open { println(name) }",
     "probe syscall.open { println(argstr) }"),
])
def test_script_pays_only_for_what_it_uses(feature, without, with_it):
    assert feature not in generated_c(without)
    assert feature in generated_c(with_it)


def test_only_needed_tapset_files_are_parsed():
    Path("lib").mkdir()
    Path("lib/good.stp").write_text("function good() { return 1 }")
    Path("lib/bad.stp").write_text("function bad() { return ) }")
    succeed("spile", "-p2", "-Ilib", "-e", "probe begin { println(good()) }")
    refuse("lib/bad.stp:1:25: parse error", "spile", "-p2", "-Ilib", "-e", "probe begin { bad() }")


def kernel_numbers(width):
    header = headers_of(NEWEST) / f"arch/x86/include/generated/uapi/asm/unistd_{width}.h"
    pairs = re.findall(r"#define __NR_(\w+) (\d+)", header.read_text())
    return {name: int(number) for name, number in pairs if name != "syscalls"}


def test_every_system_call_can_be_probed_and_has_the_kernels_number():
    table = (TOP / "runtime/kernel/arch/x86_64/arch_syscall_numbers.def").read_text()
    ours = {name: int(number) for name, number in re.findall(r"^NUMBER\((\w+), (\d+)", table, re.M)}
    listed = set(succeed("spile", "-l", "syscall.**").stdout.split())
    for name, number in kernel_numbers(64).items():
        assert ours[name] == number
        assert {f"syscall.{name}", f"syscall.{name}.return"} <= listed


def test_32_bit_numbers_lead_to_the_same_calls():
    table = (TOP / "runtime/kernel/arch/x86_64/syscalls_i386.def").read_text()
    ours = {int(number): name for number, name in re.findall(r"^I386\((\d+), (\w+)", table, re.M)}
    native = kernel_numbers(64)
    for name, number in kernel_numbers(32).items():
        assert name not in native or ours[number] == name


@pytest.mark.parametrize("script, message", [
    ("probe begin { x = " + "1 + " * 3000 + "1 }", "may be nested 2000 deep"),
    ("probe begin { x = " + "(" * 20000 + "1" + ")" * 20000 + "}", "nested too deeply"),
    ("probe begin " + "{" * 20000 + "}" * 20000, "nested too deeply"),
    ("probe " + "{a,b}." * 40 + "c {}", "braces may make 100000 probe points"),
    ("".join(f"probe a{i} = a{i + 1}, a{i + 1} {{}}" for i in range(40)) + "probe a0? {}",
     "aliases may nest 200 deep"),
    ("".join(f"@define m{i} %( @m{i + 1} @m{i + 1} %)" for i in range(40)) + "@m0",
     "macros may nest 200 deep"),
], ids=["chain", "parentheses", "blocks", "braces", "aliases", "macros"])
def test_absurd_script_is_refused_by_its_limit(script, message):
    refuse(message, "spile", "-p2", "-", stdin=script, timeout=30)


CLEAN = 'probe begin {\n\tprintln("né") # é\n}\n'.encode()


@pytest.mark.parametrize("saved", [
    CLEAN.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + CLEAN, CLEAN.rstrip(), CLEAN.expandtabs(),
    CLEAN.replace(b"\n", b"\r"),
], ids=["crlf", "byte-order-mark", "no-final-newline", "spaces", "cr"])
def test_script_means_the_same_however_it_was_saved(saved):
    Path("saved.stp").write_bytes(saved)
    assert succeed("spile", "-p1", "saved.stp").stdout == (
        'probe begin {\n\tprintln("n\\303\\251");\n}\n')


@pytest.mark.parametrize("saved, message", [
    (CLEAN.decode().encode("utf-16"), "saved as UTF-16"),
    (CLEAN.decode().encode("utf-16-le"), "saved as UTF-16"),
    ("probe begin { println(“x”) }".encode(), "curly quote “ (U+201C)"),
    ("probe\u00a0begin {}".encode(), "no-break space (U+00A0)"),
    (b"probe begin {}\0probe end {}", "holds a NUL byte at offset 14"),
    (b"# nothing\n", "is empty"),
])
def test_badly_saved_script_is_told_why(saved, message):
    Path("saved.stp").write_bytes(saved)
    refuse(message, "spile", "-p1", "saved.stp")
