# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests how probe points and variables are found, and what is said when they cannot be. No module is run."""

import random
import zlib
from pathlib import Path

import pytest

from harness.kernels import KERNELS, MAIN, NEWEST, headers_of, release_of, root_of, version_of
from harness.support import made_up_root, refuse, run, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

WITH_BTF = NEWEST
MEASURE = "$shape:struct shape* $scale:int $unit:char const* $local:int volatile"
LIBC = "/lib/x86_64-linux-gnu/libc.so.6"


def listed(point, kernel=MAIN, flag="-l", **options):
    return succeed("spile", "-r", kernel, flag, point, **options).stdout.splitlines()


def refuse_script(message, script, *options, kernel=MAIN):
    return refuse(message, "spile", "-r", kernel, "-p2", *options, "-e", script)


def variables_of_measure(program, **options):
    line, = listed(f'process("./{program}").function("measure")', flag="-L", **options)
    return line.partition(") ")[2]


@pytest.fixture
def shapes():
    shell("cp $FIXTURES/shapes.c .; cc -O0 -g shapes.c -o shapes")


def test_listing_has_systemtaps_form(shapes):
    here = Path.cwd()
    assert listed('process("./shapes").function("m*")', flag="-L") == [
        f'process("{here}/shapes").function("main@{here}/shapes.c:49") '
        "$argc:int $argv:char** $result:int const",
        f'process("{here}/shapes").function("measure@{here}/shapes.c:37") {MEASURE}']


@pytest.mark.parametrize("lines, wanted", [
    (":41", [41]), ("+4", [41]), (":40-42", [41, 42]), (":39,43", [39, 43]),
    (":*", [38, 39, 41, 42, 43, 45, 46, 47])])
def test_statement_lines(shapes, lines, wanted):
    found = listed(f'process("./shapes").statement("measure@shapes.c{lines}")')
    assert [int(line.rpartition(":")[2].rstrip('")')) for line in found] == wanted


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_arguments_and_tracepoints(kernel):
    line, = listed('kernel.function("kbd_event")', kernel, "-L")
    assert "$event_type:unsigned int $event_code:unsigned int $value:int" in line
    assert listed('kernel.trace("sched:sched_wakeup")', kernel, "-L") == [
        'kernel.trace("sched:sched_wakeup") $p:struct task_struct*']
    assert len(listed('kernel.trace("*")', kernel)) > (600 if version_of(kernel) >= (6, 1) else 580)
    assert len(listed('kernel.function("sys_*")', kernel)) > 300


@pytest.mark.parametrize("kernel", KERNELS)
def test_wildcards_leave_out_what_is_no_entry_or_unsafe(kernel):
    names = {line.split('"')[1].partition("@")[0] for line in listed('kernel.function("*")', kernel)}
    assert len(names) > 30000
    assert not [name for name in names
                if ".cold" in name or ".isra" in name or name.startswith("__pfx_")]
    assert not names & {"do_int3", "exc_page_fault", "start_kernel", "kprobe_int3_handler"}


def test_clone_matches_its_plain_name():
    shell("echo 'static __attribute__((noinline)) int twice(int a, int b) { return a * b; }"
          "int main(int c, char **v) { return twice(c, 2) + twice(c + 1, 2); }' >clone.c;"
          "gcc -O2 clone.c -o clone; nm clone | grep twice.constprop")
    assert listed('process("./clone").function("twice")') == [
        f'process("{Path.cwd()}/clone").function("twice")']


@pytest.mark.parametrize("kernel, script, message", [
    (MAIN, 'probe kernel.function("vfs_raed") {}', "did you mean 'vfs_read'"),
    (MAIN, 'probe kernel.function("vfs_read") { print($cuont) }', "did you mean 'count'"),
    (MAIN, 'probe kernel.function("vfs_read") { print($file->f_mdoe) }', "'f_mode'"),
    (MAIN, 'probe kernel.function("do_int3") {}', "'do_int3' cannot be probed"),
    (MAIN, 'probe kernel.function("vfs_read") { $count = 0 }', "needs guru mode"),
    (MAIN, 'probe kernel.function("vfs_read") { print($return) }', "only a .return probe"),
    (MAIN, 'probe kernel.function("vfs_read") { set_int_arg(1, 0) }', "guru mode"),
    (MAIN, 'probe kernel.function("file_start_write").return {}', "only ever inlined"),
    (MAIN, 'probe kernel.statement(0x1234).absolute {}', ".absolute needs -g"),
    (MAIN, 'probe module("dumy").function("*") {}', "did you mean 'dummy'"),
    (MAIN, 'probe kernel.trace("sched_swicth") {}', "sched_switch"),
    (MAIN, 'probe process.function("main") {}', "-c"),
    (MAIN, 'probe process("/no/such").function("main") {}', "/no/such"),
    (MAIN, f'probe process("{LIBC}").function("memcmp") {{}}', "'memcmp' is an IFUNC"),
    (WITH_BTF, 'probe kernel.function("do_int3") {}', "'do_int3' cannot be probed"),
    (WITH_BTF, 'probe kernel.statement("vfs_read@fs/read_write.c:*") {}', "has no debuginfo: install linux-image-"),
    (WITH_BTF, 'probe kernel.function("vfs_read") { print($ret) }', "has no debuginfo: install linux-image-"),
    (WITH_BTF, 'probe begin { print(@var("pid_max")) }', "has no debuginfo: install linux-image-"),
])
def test_refusal(kernel, script, message):
    refuse_script(message, script, kernel=kernel)


def test_variable_that_is_gone_names_lines_that_have_it():
    shell("cp $FIXTURES/arithmetic.c .; gcc -O2 -g arithmetic.c -o arithmetic")
    result = refuse_script(
        "optimised away",
        'probe process("./arithmetic").function("split") { print($copy->second) }')
    assert "it can be read at lines 23, 24" in result.stderr


@pytest.mark.parametrize("name, tail, reason", [
    ("_start", ".return", "it is not entered by a call, so it has no return"),
    ("resolver", ".return", "it is not entered by a call, so it has no return"),
    ("locked", ".return", "the kernel cannot put a probe on the instruction there"),
    ("stores_vector", "", "the kernel cannot put a probe on the instruction there"),
    ("exchanges", "", "the kernel cannot put a probe on the instruction there"),
    ("saves_flags", "", "the kernel cannot put a probe on the instruction there"),
    ("loops_after_vector", "", "the kernel cannot put a probe on the instruction there"),
])
def test_hazard_in_a_program_is_refused_by_name_and_left_out_of_wildcards(name, tail, reason):
    shell("cc $FIXTURES/unprobeable.s -o unprobeable")
    result = refuse_script(reason, f'probe process("./unprobeable").function("{name}"){tail} {{}}')
    assert f"'{name}' cannot be probed" in result.stderr
    listed = succeed("spile", "-r", MAIN, "-l", f'process("./unprobeable").function("*"){tail}').stdout
    assert '"main"' in listed and f'"{name}"' not in listed


def test_type_from_a_kernel_header():
    script = 'probe begin { print(&@cast(0, "%s", "kernel<uapi/linux/cramfs_fs.h>")->%s) }'
    succeed("spile", "-r", WITH_BTF, "-p2", "-e", script % ("cramfs_super", "signature"))
    refuse_script("has no member 'sig'", script % ("cramfs_super", "sig"), kernel=WITH_BTF)


SPLIT = "objcopy --only-keep-debug shapes shapes.debug; strip shapes"


def test_symbols_alone(shapes):
    shell("strip -g shapes")
    assert variables_of_measure("shapes") == ""
    refuse_script("build it with -g", 'probe process("./shapes").function("measure") { print($unit) }')


def test_debuglink_and_dwz(shapes):
    shell("cp shapes twin; dwz -m $PWD/shared.debug shapes twin; readelf -S shapes | grep debugaltlink;"
          f"{SPLIT}; objcopy --add-gnu-debuglink=shapes.debug shapes")
    assert variables_of_measure("shapes") == MEASURE


def build_id_of(file):
    return shell(f"readelf -n {file}").stdout.partition("Build ID: ")[2].split()[0]


def test_debuginfo_of_another_build_is_not_used(shapes):
    shell(f"{SPLIT}; objcopy --add-gnu-debuglink=shapes.debug shapes;"
          "cc -O2 -g shapes.c -o shapes.debug")
    result = refuse_script("has no function 'measure'", 'probe process("./shapes").function("measure") {}')
    assert (f"{Path.cwd()}/shapes.debug is of another build: its build id is {build_id_of('shapes.debug')}, "
            f"not {build_id_of('shapes')}") in result.stderr
    assert "build it with -g" not in result.stderr


def test_debuglink_with_another_checksum():
    shell("cc -g -Wl,--build-id=none $FIXTURES/shapes.c -o shapes; objcopy --only-keep-debug shapes shapes.debug;"
          "strip -g shapes; objcopy --add-gnu-debuglink=shapes.debug shapes")
    wanted = zlib.crc32(Path("shapes.debug").read_bytes())
    shell("echo >>shapes.debug")
    reason = (f"shapes.debug is of another build: its checksum is {zlib.crc32(Path('shapes.debug').read_bytes()):08x}, "
              f"not {wanted:08x}")
    refuse_script(reason, 'probe process("./shapes").function("measure") { print($unit) }')
    warned = succeed("spile", "-r", MAIN, "-p2", "-e", 'probe process("./shapes").function("measure") { print(1) }')
    assert "may miss inlined copies" in warned.stderr and reason in warned.stderr


def test_dwz_file_of_another_build_is_not_used(shapes):
    shell("cp shapes twin; dwz -m $PWD/shared.debug shapes twin")
    wanted = build_id_of("shared.debug")
    shell("cc -g $FIXTURES/arithmetic.c -o one; cp one two; dwz -m $PWD/shared.debug one two")
    script = 'probe process("./shapes").function("measure") { print($shape->name) }'
    refuse_script(f"shared.debug is of another build: its build id is {build_id_of('shared.debug')}, not {wanted}",
                  script)
    shell("rm shared.debug")
    refuse_script("shared.debug, which dwz made, is missing", script)


def test_kernels_debug_file_of_another_build_is_not_used(shapes):
    root = made_up_root("9.9.9", {"lib/modules/9.9.9/build": headers_of(MAIN),
                                  "boot/vmlinuz-9.9.9": root_of(MAIN) / f"boot/vmlinuz-{release_of(MAIN)}",
                                  "usr/lib/debug/boot/vmlinux-9.9.9": Path("shapes").resolve()})
    refuse(f"vmlinux-9.9.9 is of another build: its build id is {build_id_of('shapes')}, not ", "spile", "-r", "9.9.9",
           "-p2", "-e", 'probe begin { print(@var("pid_max")) }', env={"SPILE_KERNELS": str(root.parent)})


def test_debuginfo_by_build_id():
    line, = listed(f'process("{LIBC}").function("qsort_r")', flag="-L")
    assert "$cmp:__compar_d_fn_t" in line


def test_mini_debuginfo(shapes):
    shell("objcopy --only-keep-debug shapes mini; strip -g mini; xz mini; strip shapes;"
          "objcopy --add-section .gnu_debugdata=mini.xz shapes")
    assert variables_of_measure("shapes") == ""


def test_debuginfod(shapes):
    build_id = build_id_of("shapes")
    shell(f"{SPLIT}; mkdir -p buildid/{build_id}; mv shapes.debug buildid/{build_id}/debuginfo")
    environment = {"DEBUGINFOD_URLS": f"file://{Path.cwd()}",
                   "DEBUGINFOD_CACHE_PATH": f"{Path.cwd()}/fetched"}
    assert variables_of_measure("shapes", env=environment) == MEASURE


@pytest.mark.parametrize("size, message", [
    (0, "not an ELF file"), (30, "not an ELF file"), (5000, "truncated or damaged")])
def test_truncated_file(shapes, size, message):
    shell(f"truncate -s {size} shapes")
    refuse_script(message, 'probe process("./shapes").function("measure") {}')


def test_corrupt_files_never_crash():
    shell("cc -O2 -g $FIXTURES/shapes.c -o shapes")
    whole, chance = Path("shapes").read_bytes(), random.Random(1)
    script = 'probe process("./broken").statement("*@*:*") { println($$vars$$) }'
    statuses = set()
    for _ in range(150):
        broken = bytearray(whole)
        for _ in range(chance.choice([3, 30])):
            broken[chance.randrange(-7000, 200)] = chance.choice([0, 255, chance.randrange(256)])
        Path("broken").write_bytes(broken)
        result = run("spile", "-r", MAIN, "-p3", "-e", script, timeout=60)
        assert result.returncode == 0 or (result.returncode == 1 and "error" in result.stderr)
        statuses.add(result.returncode)
    assert statuses == {0, 1}


def test_sites_with_the_same_body_share_it():
    def size(pattern):
        script = f'global n probe kernel.function("{pattern}").call {{ n += @choose_defined($file->f_mode, 0) }}'
        text = succeed("spile", "-r", MAIN, "-p3", "-e", script).stdout
        return text.count("spile_load(")
    assert len(listed('kernel.function("vfs_[rw]*[de]").call')) >= 2
    assert size("vfs_[rw]*[de]") == size("vfs_read") > 0
