# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests pass 4, which builds the module, and the cache."""

import os
import re
from pathlib import Path

import pytest

from harness.builds import own_cache, path_with
from harness.kernels import KERNELS, MAIN, NEWEST, RUNS_EVERYTHING, config_of, headers_of, root_of
from harness.support import FIXTURES, IN_GUEST, refuse, succeed, tree_like

pytestmark = pytest.mark.usefixtures("runtimes")


def build(script, *options, kernel=MAIN, **run_options):
    return succeed("spile", "-v", "-r", kernel, "-p4", "-e", script, *options, **run_options)


@pytest.mark.parametrize("kernel", KERNELS)
def test_new_script_and_new_limits_need_no_make(kernel):
    result = build("probe syscall.execve { println(argstr, 1001) }", "-DMAXSTRINGLEN=99",
                   kernel=kernel, env=path_with("make", "exit 1"))
    assert "building with make" not in result.stderr
    sections = succeed("readelf", "-SW", result.stdout.strip()).stdout
    assert ".orc_unwind" in sections and ".gnu.linkonce.this_module" in sections


def test_only_the_runtime_parts_in_use_are_linked():
    def symbols(script):
        return succeed("nm", build(script).stdout.strip()).stdout

    assert "spile_syscall_provider" not in symbols("probe begin { println(1002) }")
    assert "spile_syscall_provider" in symbols("probe syscall.read { println(1002) }")


def test_module_is_cached_and_rebuilt_when_damaged():
    script = "probe begin { println(1003) }"
    first = build(script)
    assert "cached" not in first.stderr
    assert "using the cached module" in build(script).stderr
    module = Path(first.stdout.strip())
    size = module.stat().st_size
    module.write_bytes(module.read_bytes()[:size // 2])
    assert "cached" not in build(script).stderr
    assert module.stat().st_size == size
    whole = module.read_bytes()
    module.write_bytes(whole[:size // 3] + bytes([whole[size // 3] ^ 1]) + whole[size // 3 + 1:])
    assert "cached" not in build(script).stderr
    assert module.read_bytes() == whole


@pytest.mark.parametrize("kind, script", [
    ("btf", "probe begin { println(pid()) }"), ("kernels", 'probe kernel.trace("sched_switch") {}'),
    ("indexes", 'probe kernel.function("*@fs/stat.c") {}'),
    ("headers", 'probe begin { println(&@cast(0, "cramfs_super", "kernel<uapi/linux/cramfs_fs.h>")->size) }')])
def test_damaged_cache_entry_is_made_again(kind, script):
    def translate():
        return succeed("spile", "-r", MAIN, "-p3", "-e", script, env=env).stdout

    env = own_cache()
    before = translate()
    entries = [path for path in Path("own/spile", kind).iterdir() if path.suffix != ".seal"]
    for path in entries:
        path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0"))
    assert translate() == before
    assert any(path.read_bytes()[4096:].strip(b"\0") for path in entries)


def test_signing():
    succeed("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=Spile test", "-keyout", "key.pem",
            "-outform", "DER", "-out", "key.der")
    for options in [], ["-m", "named"]:
        module = build("probe begin {}", "--sign", "key.pem", "key.der", *options).stdout.strip()
        assert succeed("modinfo", "-F", "signer", module).stdout == "Spile test\n"
    assert b"Module signature" not in Path(build("probe begin {}").stdout.strip()).read_bytes()
    start = ["spile", "-r", MAIN, "-p4", "-e", "probe begin {}", "--sign"]
    refuse("--sign needs a key and then its certificate", *start, "key.pem")
    refuse("--sign cannot read the certificate none.der", *start, "key.pem", "none.der")
    refuse("cannot sign the module with the key key.der", *start, "key.der", "key.der")


def test_module_name_and_kept_folder():
    result = build("probe begin { println(1004) }", "-m", "mine", "-k", env={"TMPDIR": os.getcwd()})
    assert result.stdout == "mine.ko\n"
    assert succeed("modinfo", "-F", "name", "./mine.ko").stdout == "mine\n"
    assert "1004" in Path(re.search(r"kept the temporary folder (.*)", result.stderr)[1], "script.c").read_text()


def test_build_leaves_no_temporary_files():
    build("probe begin { println(1005) }", env={"TMPDIR": os.getcwd()})
    assert os.listdir() == []


def test_compiler_output_is_kept_from_the_user():
    arguments = ["spile", "-r", MAIN, "-p4", "-e", "probe begin { println(1006) }"]
    broken = path_with("as", "echo gibberish >&2; exit 1")
    assert "gibberish" not in refuse("cannot build the module", *arguments, env=broken).stderr
    refuse("gibberish", *arguments, "-vv", env=broken)


def test_damaged_runtime_is_built_again_with_progress():
    env = own_cache()
    for entry in Path("own/spile/runtime").iterdir():
        entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    result = build("probe begin { println(1007) }", env=env)
    assert re.search(r"building the runtime for kernel 6\.1\..*\n\.{10}", result.stderr)


@pytest.mark.parametrize("kernel, can_precompile", [*((kernel, True) for kernel in RUNS_EVERYTHING), (MAIN, False)])
def test_runtime_reads_precompiled_headers_if_they_can_be_made(kernel, can_precompile, tmp_path):
    # A fetched kernel's own compiler would come before the wrapper, so the fetched kernels are hidden.
    tree = tree_like(kernel, tmp_path / "tree", {})
    path = f"{root_of(kernel)}/usr/bin:{os.environ['PATH']}"
    settings = f"LOG_FOLDER={tmp_path} CAN_PRECOMPILE={'yes' if can_precompile else 'no'} WITHOUT_WRAPPERS={path}\n"
    version = re.search(r"CONFIG_GCC_VERSION=(\d\d)", config_of(kernel))[1]
    for name in f"gcc-{version}", f"x86_64-linux-gnu-gcc-{version}":
        path_with(name, settings + (FIXTURES / "logging_compiler.sh").read_text())
    build("probe begin { println(1012) }", kernel=tree,
          env={"XDG_CACHE_HOME": str(tmp_path / "own"), "SPILE_KERNELS": str(tmp_path / "none"),
               "PATH": f"{tmp_path}/tools:{path}"})
    # gcc -H marks a precompiled header with "!".
    logs = [log.read_text() for log in tmp_path.glob("*.includes")]
    assert len(logs) > 10
    assert {log.startswith("! ") for log in logs} == {can_precompile}


def test_copy_of_a_build_tree_is_left_as_it_was(tmp_path):
    # Debian's Makefile names the tree that it came from, so kbuild takes a copy for a module's own folder.
    copied = {name: (headers_of(NEWEST) / name).read_text() for name in ("Makefile", "Module.symvers")}
    tree = tree_like(NEWEST, tmp_path / "tree", copied)
    before = sorted(tree.iterdir())
    build("probe begin { println(1014) }", kernel=tree, env={"XDG_CACHE_HOME": str(tmp_path / "own")})
    assert sorted(tree.iterdir()) == before
    assert {name: (tree / name).read_text() for name in copied} == copied


def test_cache_that_others_can_write_is_not_used(tmp_path):
    env = own_cache()
    Path("own/spile").chmod(0o777)
    module = build("probe begin { println(1008) }", env=env)
    assert not module.stdout.startswith(str(tmp_path))


@pytest.mark.guest
@pytest.mark.slow
def test_kernel_with_unknown_commands_is_built_for_with_make(tmp_path):
    # A flag that only a shell could expand.
    tree = tree_like(MAIN, tmp_path / "tree", {
        "Makefile": "export KCFLAGS := -DODD=`true`\n" + (headers_of(MAIN) / "Makefile").read_text()})
    result = succeed("spile", "-v", "-r", tree, *IN_GUEST, "-e", "probe oneshot { println(1009) }")
    assert "because this kernel's build commands are not understood" in result.stderr
    assert result.stdout == "1009\n"


@pytest.mark.parametrize("kernel", KERNELS)
def test_c_error_points_at_the_script(kernel):
    Path("bad.stp").write_text("%{\n#include <linux/pid.h>\n%}\nfunction f:long(a) %{\n\tSTAP_RETURN(nonesuch);\n%}\n"
                               "probe begin { println(f(1), %{ 1 + missing %}) }\n")
    stderr = refuse("bad.stp:5:", "spile", "-g", "-r", kernel, "-p4", "bad.stp").stderr
    assert re.search(r"bad.stp:5:\d+: C error: 'nonesuch' undeclared.*\n    5 \| \tSTAP_RETURN", stderr)
    assert re.search(r"bad.stp:7:\d+: C error: 'missing' undeclared", stderr)
    assert "script.c" not in stderr


def test_unexported_symbol_is_named():
    refuse("uses 'kallsyms_lookup_name', which the kernel does not export", "spile", "-g", "-r", MAIN, "-p4",
           "-e", 'probe begin { println(%{ kallsyms_lookup_name("x") %}) }')


def test_edited_header_is_not_hidden_by_the_cache():
    script = f'%{{\n#include "{os.getcwd()}/mine.h"\n%}} probe begin {{ println(%{{ /* string */ MINE %}}) }}'
    for word in ("first_text", "second_text"):
        Path("mine.h").write_text(f'#define MINE "{word}"')
        assert word.encode() in Path(build(script, "-g").stdout.strip()).read_bytes()


def test_make_settings_reach_the_compiler():
    script = "probe begin { println(%{ /* string */ __stringify(MINE) %}) }"
    assert b"from_make" in Path(build(script, "-g", "-B", "KCFLAGS=-DMINE=from_make").stdout.strip()).read_bytes()
