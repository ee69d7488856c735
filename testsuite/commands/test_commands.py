# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the command lines of spile and spile-run, and all that they refuse before anything is loaded or booted."""

import re
from pathlib import Path

import pytest

from harness.kernels import MAIN, NEWEST
from harness.support import IN_GUEST, TOP, refuse, succeed

HELLO = ["-e", 'global count = 1, label = "" probe oneshot { println(count, label) }']


@pytest.mark.parametrize("command", ["spile", "spile-run"])
def test_version(command):
    assert succeed(command, "-V").stdout.startswith(f"{command} (Spile) 0.")


def test_version_gives_the_languages_where_tools_look_for_systemtaps():
    assert re.search(r"version\s+(\d+\.\d+)", succeed("spile", "--version").stdout, re.I)[1] == "5.6"


@pytest.mark.parametrize("command", ["spile", "spile-run"])
def test_manual_has_every_option_that_help_has(command):
    manual = (TOP / "docs/spile.1").read_text().replace("\\-", "-")
    options = re.findall(r"^  (--?[\w-]+)", succeed(command, "-h").stdout, re.M)
    assert len(options) > 10
    for option in options:
        assert re.search(rf"^\.B[IR]? .*(?<![\w-]){option}(?![\w-])", manual, re.M), option


@pytest.mark.parametrize("arguments, message", [
    ([], "no script was given"),
    (["missing.stp"], "cannot read missing.stp: No such file or directory"),
    (["."], "cannot read .: Is a directory"),
    (["-e"], "-e needs a value"),
    ([*HELLO, *HELLO], "give only one script"),
    ([*HELLO, "-Z"], "unknown option '-Z'"),
    ([*HELLO, "--exce", "ls"], "unknown option '--exce'; did you mean '--exec'?"),
    ([*HELLO, "-p6"], "-p needs a whole number from 1 to 5, not '6'"),
    ([*HELLO, "-T", "soon"], "-T needs a whole number"),
    ([*HELLO, "-c", "true", "--exec", "true"], "-c and --exec each give the command: give only one"),
    ([*HELLO, "--cgroup", "a", "--container", "b"], "--cgroup and --container each narrow the run: give only one"),
    ([*HELLO, "--container", ""], "--container needs a value that is not empty"),
    ([*HELLO, "-m", "a-b"], "-m needs a name of 1 to 55 letters"),
    ([*HELLO, "-G", "count"], "-G needs NAME=VALUE"),
    ([*HELLO, "-DMAXSTRINGLEN=lots"], "-DMAXSTRINGLEN needs a whole number"),
    ([*HELLO, "-I", "missing"], "-I needs a folder"),
    ([*HELLO, "-r", "1.0"], "kernel '1.0' is not installed; the installed ones are: "),
    ([*HELLO, "-r", "/"], "/ is not a prepared kernel build tree"),
    ([*HELLO, "-S", "1"], "-S needs -o"),
    ([*HELLO, "-o", "out", "-S", "1,many"], "-S needs a whole number"),
    ([*HELLO, "-B", "-j9"], "-B needs NAME=VALUE"),
    ([*HELLO, "--compatible=9.0"], "--compatible needs a version of SystemTap up to 5.6"),
    ([*HELLO, "--suppress-time-limits"], "--suppress-time-limits needs -g"),
    ([*HELLO, "--remote", "host"], "SystemTap's option --remote is not supported: build with -p4"),
    ([*HELLO, "--runtime=bpf"], "SystemTap's option --runtime is not supported"),
    ([*HELLO, "--privilege=stapusr"], "SystemTap's option --privilege is not supported"),
    ([*HELLO, "-b"], "SystemTap's option -b is not supported"),
    (["-W", "-e", "probe begin { println(1 + typo) }"], "-W makes the warnings above errors"),
    (["-u", "-e", 'probe begin { unused = "a" + 1 }'], "type mismatch"),
    (["-l", "syscall.nothing*"], "no probe point matches 'syscall.nothing*'"),
])
def test_bad_command_line(arguments, message):
    refuse(message, "spile", "-p2", *arguments)


def test_misspelt_limit_is_pointed_out():
    result = succeed("spile", "-p2", "-DMAXACTIONS=5", *HELLO)
    assert "-DMAXACTIONS has no effect; did you mean -DMAXACTION?" in result.stderr


def test_harmless_systemtap_options_change_nothing():
    harmless = ["-P", "-d", "kernel", "--ldd", "--all-modules", "--vp", "01", "--color=never", "--runtime=kernel",
                "-a", "x86_64", "--privilege=stapdev", "-DSTP_NO_BUILDID_CHECK"]
    assert succeed("spile", "-p3", *harmless, *HELLO).stdout == succeed("spile", "-p3", *HELLO).stdout


def test_compatible_before_4_0_lets_a_conditional_end_in_an_assignment():
    script = "global a, b probe begin { pid() ? a = 1 : b = 2 }"
    assert "pid() ? a = 1 : (b = 2)" in succeed("spile", "-p2", "--compatible=3.3", "-e", script).stdout
    refuse("only a variable or an array's element can be changed", "spile", "-p2", "--compatible=4.0", "-e", script)


@pytest.mark.parametrize("name", ["STAP_CALLEE_MATCHALL", "STP_EXECTRACE"])
def test_macro_that_would_change_the_output_is_not_ignored_in_silence(name):
    assert f"-D{name} is not built yet" in succeed("spile", "-p1", f"-D{name}", "-e", "probe begin {}").stderr


def test_compatible_sets_the_version_and_frees_later_keywords():
    script = 'probe begin { private = %( systemtap_v < "3.0" %? 1 %: 2 %) }'
    assert "private = 1;" in succeed("spile", "-p1", "--compatible=2.9", "-e", script).stdout
    refuse("found 'private'", "spile", "-p1", "-e", script)


@pytest.mark.parametrize("option, line", [
    ("--dump-probe-types", "timer.ms(number).randomize(number)"),
    ("--dump-probe-aliases", "oneshot += begin"),
    ("--dump-functions", "substr:string (text:string, start:long, length:long)"),
])
def test_dump(option, line):
    lines = succeed("spile", option).stdout.splitlines()
    assert line in lines
    assert lines == sorted(lines)
    assert not [line for line in lines if line.startswith("_")]


def test_listing_with_variables():
    assert succeed("spile", "-L", "syscall.close").stdout == "syscall.close name:string argstr:string fd:long\n"
    alias = 'probe mine = begin { count = pid(); label = "x" }'
    assert succeed("spile", "-L", "mine", "-E", alias).stdout == "mine count:long label:string\n"


def test_listing():
    assert succeed("spile", "-l", "syscall.{open*at,dup*}").stdout.split() == [
        "syscall.dup", "syscall.dup2", "syscall.dup3", "syscall.open_by_handle_at", "syscall.openat"]
    assert succeed("spile", "-l", "one*").stdout == "oneshot\n"


@pytest.mark.parametrize("arguments, message", [
    (["-G", "cuont=2"], "cannot set 'cuont': the script has no scalar global of that name; "
                        "did you mean 'count'?"),
    (["-G", "count=many"], "cannot set 'count' to 'many': it is a number"),
    (["-G", "label=" + "x" * 512], "a string holds 511 bytes"),
    (["-o", "missing/out.txt"], "cannot write the output to missing/out.txt: No such file"),
    (["-c", "no-such-program"], "cannot run 'no-such-program': command not found"),
    (["-c", "echo 'open"], "unmatched quote"),
])
def test_refused_before_tracing_starts(runtimes, arguments, message):
    assert "booting" not in refuse(message, "spile", "-v", *IN_GUEST, *HELLO, *arguments).stderr


@pytest.fixture
def module(runtimes):
    succeed("spile", "-r", MAIN, "-p4", "-m", "hello", *HELLO)
    return Path("hello.ko")


def test_refused_run_leaves_output_files_as_they_were(module):
    Path("old.txt").write_text("precious")
    for name in ("old.txt", "new.txt"):
        refuse("was built for kernel 6.1.", "spile-run", f"--vm={NEWEST}", module, "-o", name)
    assert Path("old.txt").read_text() == "precious"
    assert not Path("new.txt").exists()


@pytest.mark.parametrize("damage, message", [
    (lambda data: data[:len(data) // 2], "is not a kernel module, or is damaged"),
    (lambda data: b"probe begin {}", "is not a kernel module, or is damaged"),
    (lambda data: data.replace(b".spile\0", b".other\0"), "was not built by Spile"),
    (lambda data: data.replace(b"version=5\0", b"version=9\0"), "has format version 9"),
    (lambda data: data.replace(b"format=o%d%s", b"format=o%y%s"), "has an invalid entry"),
], ids=["truncated", "script", "foreign", "newer", "format"])
def test_bad_module(module, damage, message):
    module.write_bytes(damage(module.read_bytes()))
    refuse(message, "spile-run", *IN_GUEST, module)
