# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests kernels that lack something, or keep it in another form."""

import gzip
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from harness.builds import copy_of_spile
from harness.kernels import KERNELS, MAIN, NEWEST, WITH_DWARF, headers_of, release_of, root_of, version_of
from harness.support import FIXTURES, IN_GUEST, made_up_root, refuse, shell, succeed, tree_like

pytestmark = pytest.mark.usefixtures("runtimes")

MADE_UP = "9.0-made-up"
STACK = """probe syscall.getppid { if (execname() == "stacks") { print_folded_stack(ustack_id()); println("") } }"""


@pytest.fixture(scope="module")
def lacking(tmp_path_factory):
    """Gives the command for a Spile with one broken part, and for a kernel that does not export two functions."""
    top = tmp_path_factory.mktemp("lacking")
    command = copy_of_spile(top)
    with open(top / "share/spile/runtime/kernel/probes/netfilter.c", "a") as part:
        part.write("const int broken = gone_from_this_kernel;\n")
    other_port = top / "share/spile/runtime/kernel/arch/other"
    other_port.mkdir()
    (other_port / "registers.c").write_text("#error this is for another processor\n")
    symbols = (headers_of(MAIN) / "Module.symvers").read_text()
    hidden, count = re.subn(r".*\t(task_work_add|proc_mkdir)\tvmlinux\t.*\n", "", symbols)
    assert count == 2
    return [command, "-r", tree_like(MAIN, top / "tree", {"Module.symvers": hidden})]


@pytest.mark.slow
@pytest.mark.shares("lacking")
class TestLackingKernel:
    @pytest.mark.parametrize("embedded", ["", "probe begin { println(%{ 1 %}) }"], ids=["fast-link", "make"])
    def test_part_that_does_not_compile_costs_only_its_scripts(self, lacking, embedded):
        result = succeed(*lacking, "-g", "-v", "-p4", "-e", f"probe timer.s(1) {{ println(pid()) }} {embedded}")
        assert ("building with make" in result.stderr) == bool(embedded)
        result = refuse("the script needs runtime/kernel/probes/netfilter.c, a part of Spile that does not compile for "
                        f"kernel {release_of(MAIN)}: netfilter.c:",
                        *lacking, "-g", "-p4", "-e", f"probe netfilter.ipv4.local_in {{ println(1) }} {embedded}")
        assert "error: 'gone_from_this_kernel' undeclared" in result.stderr

    def test_missing_export_costs_only_its_scripts(self, lacking):
        refuse(f"the script needs the function proc_mkdir, which kernel {release_of(MAIN)} does not export",
               *lacking, "-p4", "-e", 'probe procfs("x").read { $value = "y" }')

    @pytest.mark.guest
    def test_new_programs_get_whole_stacks_without_task_work_add(self, lacking):
        shell("gcc -O2 -g $FIXTURES/stacks.c -o stacks")
        succeed(*lacking, "-p4", "-m", "held", "-e", STACK)
        assert "task_work_add" not in succeed("nm", "held.ko").stdout
        result = succeed("spile-run", *IN_GUEST, "held.ko", "-c", "sh -c './stacks plain; true'")
        assert re.fullmatch(r"_start;[^;]*;__libc_start_call_main;main;go;plain;inlined;leaf;getppid\n", result.stdout)
        assert result.stderr == ""


def test_transient_failure_of_the_compiler_is_not_taken_for_a_broken_part(tmp_path):
    tree = tree_like(MAIN, tmp_path / "tree", {
        "Makefile": "override CC := no-such-cc\n" + (headers_of(MAIN) / "Makefile").read_text()})
    for _ in range(2):
        refuse(f"building a module for kernel {release_of(MAIN)} needs no-such-cc: install it",
               "spile", "-r", tree, "-p4", "-e", "probe begin {}")


@pytest.mark.parametrize("option", ["CONFIG_CFI_CLANG", "CONFIG_CFI"])
def test_kernel_with_cfi_is_refused_before_anything_is_built(option, tmp_path):
    tree = tree_like(MAIN, tmp_path / "tree", {".config": f"{(headers_of(MAIN) / '.config').read_text()}{option}=y\n"})
    result = refuse("checks the types of indirect calls (CONFIG_CFI)",
                    "spile", "-r", tree, *IN_GUEST, "-e", "probe end {}")
    assert "building" not in result.stderr


def image_of(kernel):
    return root_of(kernel) / f"boot/vmlinuz-{release_of(kernel)}"


def repacked(kernel, pack):
    """Returns the kernel's bzImage, with its payload replaced by what `pack` makes of the vmlinux."""
    image = bytearray(image_of(kernel).read_bytes())
    offset, size = struct.unpack_from("<II", image, 0x248)
    start = (image[0x1f1] + 1) * 512 + offset
    Path("payload").write_bytes(image[start:start + size - 4])
    shell(f"{'xz' if image[start] == 0xfd else 'zstd'} -d <payload >vmlinux")
    payload = pack(Path("vmlinux").read_bytes()) + image[start + size - 4:start + size]
    struct.pack_into("<I", image, 0x24c, len(payload))
    return image[:start] + payload


def without_kallsyms(vmlinux):
    digits = b"\0".join(b"%d" % digit for digit in range(10))
    return gzip.compress(vmlinux.replace(digits, digits[::-1]), 1)


def with_lz4(vmlinux):
    shell("lz4 -q -l vmlinux packed")
    return Path("packed").read_bytes()


def root_with_image(kernel, image, has_debug_file=False):
    """Gives the environment in which MADE_UP is that kernel."""
    Path("image").write_bytes(image)
    files = {f"boot/vmlinuz-{MADE_UP}": Path("image").resolve(), f"lib/modules/{MADE_UP}/build": headers_of(kernel)}
    if has_debug_file:
        files[f"usr/lib/debug/boot/vmlinux-{MADE_UP}"] = debug_file_of(kernel)
    return {"SPILE_KERNELS": str(made_up_root(MADE_UP, files).parent)}


def debug_file_of(kernel):
    path = f"usr/lib/debug/boot/vmlinux-{release_of(kernel)}"
    return next(filter(Path.exists, [Path(os.environ["SPILE_KERNELS"], f"{kernel}-debug", path), Path("/", path)]))


def test_lz4_image():
    env = root_with_image(NEWEST, repacked(NEWEST, with_lz4))
    point = ["-L", 'kernel.function("vfs_read")']
    assert succeed("spile", "-r", MADE_UP, *point, env=env).stdout == succeed("spile", "-r", NEWEST, *point).stdout


@pytest.mark.parametrize("pack", [without_kallsyms, lambda vmlinux: b"an unknown packing"], ids=["table", "packing"])
def test_symbols_come_from_the_debug_file_where_the_image_is_not_understood(pack):
    env = root_with_image(MAIN, repacked(MAIN, pack), has_debug_file=True)
    script = ["-p3", "-e", 'probe kernel.trace("sched_switch"), kernel.function("vfs_read") { println(1) }']
    assert succeed("spile", "-r", MADE_UP, *script, env=env).stdout.replace(MADE_UP, release_of(MAIN)) == succeed(
        "spile", "-r", MAIN, *script).stdout


def test_image_that_is_not_understood_names_the_debug_package():
    env = root_with_image(NEWEST, repacked(NEWEST, lambda vmlinux: b"an unknown packing"))
    refuse(f"is not compressed with xz, zstd, gzip or LZ4; install linux-image-{MADE_UP}-dbg",
           "spile", "-r", MADE_UP, "-p2", "-e", 'probe kernel.function("vfs_read") {}', env=env)


@pytest.mark.guest
@pytest.mark.parametrize("kernel", [NEWEST])
def test_running_kernels_symbols_come_from_the_kernel_itself(kernel):
    Path("image").write_bytes(repacked(kernel, without_kallsyms))
    Path("syncs.stp").write_text('probe kernel.function("ksys_sync"), kernel.trace("sched_process_exit") '
                                 '{ if (pid() == target()) println(ppfunc() != "" ? ppfunc() : "exit") }')
    steps = (f"mount --bind image {image_of(kernel)}; mkdir -p /dev/shm/spile; export XDG_CACHE_HOME=/dev/shm\n"
             f"cp -r {os.environ['XDG_CACHE_HOME']}/spile/runtime /dev/shm/spile; spile syncs.stp -c sync")
    result = succeed("spile", f"--vm={kernel}", IN_GUEST[1], "-e", "probe never {}", "--exec", "sh", "-ec", steps)
    assert result.stdout == "ksys_sync\nexit\n"


@pytest.mark.parametrize("kernel", KERNELS)
def test_per_cpu_variable_has_no_one_address(kernel):
    refuse("'cpu_info' is a per-CPU variable",
           "spile", "-r", kernel, "-p2", "-e", 'probe kernel.data("cpu_info").rw {}')
    if kernel in WITH_DWARF and version_of(kernel) >= (6, 15):
        refuse("this is a per-CPU variable, which has no one value",
               "spile", "-r", kernel, "-p2", "-e", 'probe begin { println(@var("cpu_info")->x86) }')


@pytest.mark.parametrize("kernel", [NEWEST])
def test_module_with_distilled_base_btf(kernel):
    shutil.copy(FIXTURES / "outside_module.c", "outside.c")
    Path("Kbuild").write_text("obj-m := outside.o\n")
    succeed("make", "-C", headers_of(kernel), f"M={Path.cwd()}", "modules",
            env={"PATH": f"{root_of(kernel)}/usr/bin:{os.environ['PATH']}", "MAKEFLAGS": ""})
    shell("strip -g outside.ko; readelf -SW outside.ko | grep -F .BTF.base")
    offset = 'println(&@cast(0, "%s", "%s")->%s + 0)'

    def value(*names):
        return succeed("spile", "-r", kernel, "-p2", "-e", f"probe begin {{ {offset % names} }}").stdout

    assert succeed("spile", "-r", kernel, "-L", 'module("./outside.ko").function("outside_count")').stdout.endswith(
        "$outside:struct outside* $file:struct file*\n")
    assert value("outside", "./outside.ko", "inode->i_size") == value("inode", "kernel", "i_size")


def tree_for_clang(tree):
    """Makes the main kernel's build tree look as if clang had built it, without the options that only gcc has."""
    def for_clang(path):
        text = re.sub(r".*CONFIG_(GCC_VERSION|CC_IMPLICIT_FALLTHROUGH|CC_NO_ARRAY_BOUNDS|SLS|RETHUNK"
                      r"|INIT_STACK_ALL_ZERO|FTRACE_MCOUNT_USE_CC)\b.*\n|^CC = .*\n", "", path.read_text(), flags=re.M)
        return text.replace("CONFIG_CC_IS_GCC", "CONFIG_CC_IS_CLANG")

    tree_like(MAIN, tree, {name: for_clang(headers_of(MAIN) / name) for name in (".config", ".kernelvariables")})
    (tree / "include").unlink()
    shutil.copytree(headers_of(MAIN) / "include", tree / "include")
    for path in tree / "include/config/auto.conf", tree / "include/generated/autoconf.h":
        path.write_text(for_clang(path))
    return tree


@pytest.mark.slow
def test_kernel_that_clang_built(tmp_path):
    build = ["spile", "-r", tree_for_clang(tmp_path / "tree"), "-v", "-p4"]
    result = succeed(*build, "-e", "probe oneshot { println(1014) }")
    assert "building with make" not in result.stderr
    compilers = succeed("readelf", "-p", ".comment", result.stdout.strip()).stdout
    assert "clang version" in compilers and "GCC" not in compilers
    refuse("exceeds limit (1024)", *build, "-g", "-e",
           "function f(i) %{ volatile char large[1500]; large[STAP_ARG_i] = 1; %} probe begin { f(pid()) }")
