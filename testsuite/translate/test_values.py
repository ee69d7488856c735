# SPDX-License-Identifier: GPL-2.0-or-later
"""Values and addresses are found, or else refused with the reason. No module is run."""

import re
import subprocess

import pytest

from harness.kernels import MAIN
from harness.support import refuse, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")


def refuse_script(script, *options):
    return refuse("semantic error", "spile", "-r", MAIN, "-p2", *options, "-e", script).stderr


def test_floats_that_cannot_be_read():
    shell("gcc -O2 -g $FIXTURES/floats.c -o floats")
    errors = refuse_script("""
        probe process("./floats").function("extended").return { print($return) }
        probe process("./floats").function("wide") { print($skipped) }
        probe process("./floats").function("moved") { print($overwritten) }""")
    assert "$return is a long double in an x87 register" in errors
    assert "this is long double, which is wider than a script's numbers" in errors
    assert "$overwritten is in a vector register that changes before the first place that can be probed" in errors
    listing = succeed("spile", "-r", MAIN, "-L", 'process("./floats").function("moved")').stdout
    assert listing.endswith('") $kept:double\n')


def test_thread_locals_without_debuginfo():
    shell("echo '__thread int errno, count;' | gcc -shared -fPIC -xc - -o bare.so")
    errors = refuse_script("""probe begin {
        print(@var("errno", "./bare.so"), &@var("count", "./bare.so"))
        print(@var("count", "./bare.so")) }""")
    assert errors.count("semantic error") == 1
    assert ":3:15: semantic error: this is a variable with no debuginfo, which is not a number" in errors


def test_thread_locals_of_an_unknown_loader():
    shell("gcc -g -shared -fPIC $FIXTURES/tls_library.c -o library.so;"
          "echo 'int main(void) {}' | gcc -xc - -Wl,--dynamic-linker=/bin/true -o program")
    assert "true is not musl's loader, nor that of a glibc" in refuse_script(
        'probe process("./program").function("main") { print(@var("kept", "./library.so")) }')


def test_watchpoints_that_cannot_be_set():
    shell("echo 'long total; char text[20]; __thread int own; int main(void) {}' | gcc -xc - -o program")
    errors = refuse_script("""
        probe process.data("totl").write {}
        probe process.data("own").write {}
        probe process.data("text").write {}
        probe process.data(0x1002).length(4).rw {}
        probe process.data(0x1000).length(9).rw {}
        probe process.data(0xffffffff81000000).write {}""", "-c", "./program")
    for message in ("has no symbol 'totl'; did you mean 'total'", "'own' is a thread-local variable",
                    "'text' has 20 bytes, but the watchpoint covers 8", "must start at a multiple of that",
                    "length takes a number from 1 to 8", "which takes kernel.data"):
        assert message in errors
    assert "from the program of -c or -x, and there is none" in refuse_script('probe process.data("total").write {}')


def test_counters_are_named_once():
    errors = refuse_script("""
        probe perf.sw.page_faults.counter("faults") {}
        probe perf.sw.task_clock.counter("both"), perf.sw.cpu_clock.counter("both") {}
        probe begin { print(@perf("fault")); print(@perf("both")) }""")
    assert "no counter is named 'fault'" in errors and "did you mean 'faults'" in errors
    assert "counters of two events are named 'both'" in errors


def test_own_macro_named_perf_wins():
    script = "@define perf(x) %( @x + 40 %) probe begin { print(@perf(2)) }"
    assert "42" in succeed("spile", "-r", MAIN, "-p2", "-e", script).stdout


def test_absolute_address_is_found_in_its_file():
    shell(r"""printf %s '#include <stdio.h>
        int main(void) { printf("%p\n", main); fflush(stdout); return getchar(); }' | gcc -pie -fPIE -xc - -o waits""")

    def offsets(point):
        code = succeed("spile", "-r", MAIN, "-g", "-p3", "-e", f"probe {point} {{ print(1) }}").stdout
        return re.findall(r"\.offset = (\w+)", code)

    with subprocess.Popen("./waits", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        point = f"process({program.pid}).statement({program.stdout.readline().strip()}).absolute"
        wanted, = offsets('process("./waits").function("main")')
        assert offsets(point) == offsets(point + ".return") == [wanted]
        assert ".absolute needs -g" in refuse_script(f"probe {point} {{}}")
        assert "has no file's code at 0x10" in refuse_script(
            f"probe process({program.pid}).statement(16).absolute {{}}", "-g")


def test_unread_global_beside_a_value_from_the_entry():
    script = 'global last probe kernel.function("vfs_read").return { last = @entry($count) }'
    assert 'printf("last=' in succeed("spile", "-r", MAIN, "-p2", "-e", script).stdout
