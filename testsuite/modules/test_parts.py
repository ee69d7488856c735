# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that each part of the runtime is compiled when a script first needs it, and only then."""

import os
import re
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from harness.builds import copy_of_spile, own_cache, path_with, wait_until
from harness.kernels import KERNELS, MAIN, config_of, headers_of, release_of
from harness.support import refuse, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

HELLO = 'probe begin { printf("hello\\n"); exit() }'
TIMER = "probe timer.s(1) { exit() }"
PROCFS = 'probe procfs("x").read { $value = "y" }'


class Spile:
    """A copy of Spile whose runtime a test may edit, with a copy of the cache. It logs the parts."""

    def __init__(self):
        self.command = [copy_of_spile(Path("copy").resolve()), "-r", MAIN]
        self.runtime = Path("copy/share/spile/runtime/kernel")
        self.log = Path("compiled").resolve()
        self.env = own_cache(("runtime", "precompiled"))
        # Another worker may have replaced an entry while it was being copied.
        succeed(*self.command, "--build-runtime", env=self.env)
        self.before_each_part(":")

    def before_each_part(self, shell):
        """Has the assembler log each part, and run that shell."""
        self.env |= path_with("as", f"""for object; do case $object in */runtime/*.o)
            echo "${{object##*/runtime/}}" >>{self.log}; {shell};; esac; done; exec {shutil.which("as")} "$@" """)

    def append(self, name, text="\n"):
        with open(self.runtime / name, "a") as source:
            source.write(text)

    def compiled(self):
        """Returns the parts that were compiled since the last call, without their folders and endings."""
        objects = self.log.read_text().split() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return sorted(Path(name).stem for name in objects if "stand_in" not in name)

    def build(self, script, *options):
        return succeed(*self.command, "-p4", "-e", script, *options, env=self.env)

    def start(self, script):
        return subprocess.Popen([*self.command, "-p4", "-e", script], env={**os.environ, **self.env}, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.fixture
def spile():
    return Spile()


def linked_parts(result):
    files = re.findall(r" FILE .* (\w+)\.c$", succeed("readelf", "-sW", result.stdout.strip()).stdout, re.M)
    return sorted(name for name in files if name != "script")


def check_checksums(result, kernel=MAIN):
    """Checks that each of the module's imports is an export of the kernel's, and has the kernel's checksum."""
    module = result.stdout.strip()
    exports = {fields[1]: int(fields[0], 16)
               for fields in map(str.split, (headers_of(kernel) / "Module.symvers").read_text().splitlines())}
    imports = {"module_layout", *succeed("nm", "-uj", module).stdout.split()}
    if "CONFIG_MODVERSIONS=y" not in config_of(kernel):
        assert imports - {"module_layout"} <= exports.keys()
        return
    succeed("objcopy", "-O", "binary", "--only-section=__versions", module, "versions")
    recorded = {name.rstrip(b"\0").decode(): checksum
                for checksum, name in struct.iter_unpack("<Q56s", Path("versions").read_bytes())}
    assert {name: recorded.get(name) for name in imports} == {name: exports[name] for name in imports}


def test_script_pays_once_for_the_parts_that_it_links(spile):
    # This makes sure of the precompiled headers, which the shared cache may have dropped.
    spile.append("probes/timer.c")
    spile.build(TIMER)
    assert spile.compiled() == ["timer"]
    spile.append("script.h")
    # An edit to a header leaves no part in the cache, but make need not configure the runtime again.
    spile.env |= path_with("make", "exit 1")
    hello = spile.build(HELLO)
    assert spile.compiled() == linked_parts(hello)
    assert "control" in linked_parts(hello) and "procfs" not in linked_parts(hello)
    check_checksums(hello)

    procfs = spile.build(PROCFS)
    assert spile.compiled() == sorted({*linked_parts(procfs)} - {*linked_parts(hello)})
    assert procfs.stderr == ""
    assert "proc_mkdir" in succeed("nm", "-u", procfs.stdout.strip()).stdout
    check_checksums(procfs)

    assert re.search(r"compiled [1-4] more of the runtime's \d+ parts\n", spile.build(TIMER, "-v").stderr)
    assert "timer" in spile.compiled()
    together = spile.build(HELLO + PROCFS + TIMER)
    assert spile.compiled() == []
    check_checksums(together)


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_part_compiles(kernel):
    assert succeed("spile", "-r", kernel, "--build-runtime").stdout == f"{release_of(kernel)}: modules can be built\n"


@pytest.mark.parametrize("kernel", KERNELS)
def test_fast_link_has_every_checksum(kernel):
    script = "global a probe syscall.openat, timer.ms(7) { a[execname()] <<< 1013; print_ubacktrace() }"
    check_checksums(succeed("spile", "-r", kernel, "-p4", "-e", script, env=path_with("make", "exit 1")), kernel)


def test_edit_to_a_part_costs_one_compile_and_reaches_the_module(spile):
    spile.build(TIMER)
    spile.append("probes/timer.c", "#include <linux/gcd.h>\nvoid *spile_new_import = gcd;\n")
    result = spile.build(TIMER)
    assert spile.compiled() == ["timer"]
    assert "gcd" in succeed("nm", "-uj", result.stdout.strip()).stdout.split()
    check_checksums(result)


@pytest.mark.parametrize("options", [[], ["-B", "UNUSED=1"]], ids=["fast-link", "make"])
def test_definition_that_no_source_shows_is_found(spile, options):
    spile.append("probes/timer.c", "extern int beside, far_away;\nint *spile_uses[] = { &beside, &far_away };\n")
    define = "#define JOIN(a, b) a##b\nint JOIN(%s);\n"
    spile.append("probes/zz_beside.c", define % "be, side")
    spile.append("library/aa_far.c", define % "far_, away")
    spile.append("library/seems_to.c", "int far_away(void);\n")
    linked = linked_parts(spile.build(TIMER, *options))
    assert "zz_beside" in linked and "aa_far" in linked and "seems_to" not in linked
    assert spile.compiled() == ["aa_far", "seems_to", "timer", "zz_beside"]


def test_each_definition_is_found_without_trying_every_part():
    """A name that a macro makes must be used from its own folder, or some first script would compile everything."""
    built = succeed("spile", "-r", MAIN, "-p4", "-k", "-B", "UNUSED=1", "-e", HELLO, env={"TMPDIR": os.getcwd()})
    folder = Path(re.search(r"kept the temporary folder (.*)", built.stderr)[1])
    symbols = [(Path(name.removesuffix(".o:").replace("-", "/")), symbol, kind) for name, symbol, kind, *_ in map(
        str.split, succeed("nm", "-gAP", *os.listdir(folder / "parts"), cwd=folder / "parts").stdout.splitlines())]
    hidden = {symbol: source.parent for source, symbol, kind in symbols if kind != "U" and not re.search(
        rf"^(?!static |extern )(\w[^=\n]*\W)?{symbol}\b", (folder / source).read_text(), re.M)}
    assert "spile_constants_SIGNAL" in hidden
    users = {(symbol, source.parent) for source, symbol, kind in symbols if kind == "U" and symbol in hidden}
    assert {(symbol, user) for symbol, user in users if user != hidden[symbol]} == set()
    assert hidden.keys() - {symbol for symbol, _ in users} == {"init_module", "cleanup_module"}


def test_failure_that_may_pass_is_not_kept(spile):
    spile.append("probes/timer.c")
    spile.before_each_part("echo 'timer.c:1: error: No space left on device' >&2; exit 1")
    result = refuse(f"cannot build the runtime for kernel {release_of(MAIN)}:", *spile.command, "-p4", "-e", TIMER,
                    env=spile.env)
    assert "No space left" in result.stderr
    spile.before_each_part(":")
    spile.build(TIMER)
    assert spile.compiled() == ["timer", "timer"]


def test_part_that_does_not_compile_is_tried_once_and_named(spile):
    spile.append("probes/timer.c", "#error not for this kernel\n")
    assert succeed(*spile.command, "--build-runtime", env=spile.env).stdout == (
        f"{release_of(MAIN)}: modules can be built, but not those that need runtime/kernel/probes/timer.c\n")
    result = refuse("error: #error not for this kernel", *spile.command, "-v", "-p4", "-e", TIMER, env=spile.env)
    assert "compiled" not in result.stderr


@pytest.mark.parametrize("is_killed", [False, True], ids=["finishes", "killed"])
def test_build_waits_for_another_that_is_adding_parts(spile, is_killed):
    for name in "probes/timer.c", "probes/procfs.c":
        spile.append(name)
    spile.before_each_part(f"while [ ! -e {Path.cwd()}/go ]; do sleep 0.05; done")
    with spile.start(TIMER) as first:
        try:
            wait_until(spile.log.exists)
            second = spile.start(TIMER + PROCFS)
            assert second.stderr.readline() == "spile: waiting for another Spile, which is building the runtime\n"
            if is_killed:
                first.kill()
                first.wait()
        finally:
            Path("go").touch()
        first.communicate()
    assert second.communicate()[1] == ""
    assert (first.returncode, second.returncode) == (-signal.SIGKILL * is_killed, 0)
    assert spile.compiled() == ["procfs", "timer"] + ["timer"] * is_killed
    check_checksums(spile.build(PROCFS + TIMER))
    assert spile.compiled() == []


def test_precompiled_headers_are_made_again_only_for_a_part(spile):
    shutil.rmtree("own/spile/precompiled", ignore_errors=True)
    spile.build(TIMER)
    assert not list(Path("own/spile").glob("precompiled/*"))
    spile.append("probes/timer.c")
    assert spile.build(TIMER).stderr == ""
    assert len(list(Path("own/spile").glob("precompiled/*.seal"))) == 1


@pytest.mark.parametrize("arguments", ["--vm", "script.stp", "-l begin"])
def test_build_runtime_takes_only_a_kernel(arguments):
    refuse("--build-runtime takes no script or --vm", "spile", "--build-runtime", *arguments.split())
