# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests other distributions' layouts and package names, on made-up trees."""

import os
import re
from pathlib import Path

import pytest

from harness.kernels import MAIN, NEEDED, NEWEST, OLDEST, headers_of, release_of, root_of
from harness.support import BIN, TOP, made_up_root, refuse, run, succeed

OS_RELEASES = {
    "debian": 'ID=debian\nVERSION_ID="13"',
    "mint": 'ID=linuxmint\nID_LIKE="ubuntu debian"',
    "fedora": "VARIANT_ID=workstation\nID=fedora",
    "rocky": 'ID="rocky"\nID_LIKE="rhel centos fedora"',
    "manjaro": "ID=manjaro\nID_LIKE=arch",
    "opensuse": 'ID="opensuse-tumbleweed"\nID_LIKE="opensuse suse"',
    "gentoo": "ID='gentoo'",
}


def pretending(system):
    Path("os-release").write_text(OS_RELEASES[system] + "\n")
    return {"SPILE_OS_RELEASE": str(Path("os-release").resolve())}


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("modules, headers, image, debug, module_debug", [
    ("lib/modules/R", "usr/src/linux-headers-R", "boot/vmlinuz-R", "boot/vmlinux-R", "lib/modules/R/M.ko"),
    ("lib/modules/R", "usr/src/kernels/R", "lib/modules/R/vmlinuz", "lib/modules/R/vmlinux",
     "lib/modules/R/M.ko.debug"),
    ("usr/lib/modules/R", "usr/lib/modules/R/build", "usr/lib/modules/R/vmlinuz", "usr/lib/modules/R/vmlinux",
     "usr/lib/modules/R/M.ko.debug"),
    ("lib/modules/R", "lib/modules/R/build", "boot/vmlinuz-R", "boot/vmlinux-R.debug", "lib/modules/R/M.ko.debug"),
    ("usr/lib/modules/R", "usr/lib/modules/R/build", "boot/vmlinuz-R", "usr/lib/modules/R/vmlinux.debug",
     "usr/lib/modules/R/M.ko.debug"),
], ids=["ubuntu", "fedora", "arch", "leap", "tumbleweed"])
def test_kernel_is_found_where_the_distribution_keeps_it(modules, headers, image, debug, module_debug):
    """The kernel goes by a new name, so that none of its parts can be found anywhere else."""
    real, name, dummy = release_of(MAIN), "6.1.0-made.up", "kernel/drivers/net/dummy"
    debug_root = next(filter(Path.exists, [Path(os.environ["SPILE_KERNELS"], f"{MAIN}-debug/usr/lib/debug"),
                                           Path("/usr/lib/debug")]))
    files = {f"{modules}/kernel": root_of(MAIN) / f"lib/modules/{real}/kernel",
             f"{modules}/modules.dep": root_of(MAIN) / f"lib/modules/{real}/modules.dep",
             headers: headers_of(MAIN), image: root_of(MAIN) / f"boot/vmlinuz-{real}",
             f"usr/lib/debug/{debug}": debug_root / f"boot/vmlinux-{real}",
             f"usr/lib/debug/{module_debug}": debug_root / f"lib/modules/{real}/{dummy}.ko"}
    root = made_up_root(name, {path.replace("R", name).replace("M", dummy): to for path, to in files.items()})
    env = {"SPILE_KERNELS": str(root.parent)}
    for point, source in [('kernel.function("vfs_read")', "fs/read_write.c"),
                          ('module("dummy").function("*init")', "dummy.c")]:
        assert source in succeed("spile", "-r", name, "-l", point, env=env).stdout
    # The module can be built, and the guest booted, only once both are found.
    refuse("building a module needs make", BIN / "spile",
           f"--vm={name}", "-e", "probe begin {}", env={**env, "PATH": "/nonexistent"})


@pytest.mark.parametrize("system, release, image, headers, debug", [
    ("debian", "6.12.9-amd64", "linux-image-6.12.9-amd64", "linux-headers-6.12.9-amd64",
     "linux-image-6.12.9-amd64-dbg"),
    ("mint", "6.8.0-51-generic", "linux-image-6.8.0-51-generic", "linux-headers-6.8.0-51-generic",
     "linux-image-6.8.0-51-generic-dbgsym"),
    ("fedora", "6.11.4-301.fc41.x86_64", "kernel-core-6.11.4-301.fc41.x86_64", "kernel-devel-6.11.4-301.fc41.x86_64",
     "kernel-debuginfo-6.11.4-301.fc41.x86_64"),
    ("rocky", "5.14.0-503.el9", "kernel-core-5.14.0-503.el9", "kernel-devel-5.14.0-503.el9",
     "kernel-debuginfo-5.14.0-503.el9"),
    ("manjaro", "6.12.1-arch1-1", "linux", "linux-headers", "linux-debug"),
    ("manjaro", "6.6.63-1-lts", "linux-lts", "linux-lts-headers", "linux-lts-debug"),
    ("opensuse", "6.11.8-1-default", "kernel-default", "kernel-default-devel", "kernel-default-debuginfo"),
    ("gentoo", "6.6.1", "the package of kernel 6.6.1", "the headers package of kernel 6.6.1",
     "the debug package of kernel 6.6.1"),
])
def test_hints_name_the_distributions_packages(system, release, image, headers, debug):
    root = made_up_root(release, {f"lib/modules/{release}/modules.dep": Path("/dev/null")})
    env = {"SPILE_KERNELS": str(root.parent), **pretending(system)}
    refuse(f"are not installed: install {headers}\n", "spile", "-r", release, "-p4", "-e", "probe begin {}", env=env)
    refuse(f"has no image to boot: install {image}\n", "spile", f"--vm={release}", "-e", "probe begin {}", env=env)
    (root / f"lib/modules/{release}/vmlinuz").symlink_to(root_of(OLDEST) / f"boot/vmlinuz-{release_of(OLDEST)}")
    refuse(f"has no debuginfo: install {debug}\n",
           "spile", "-r", release, "-p2", "-e", 'probe begin { print(@var("pid_max")) }', env=env)


def test_r_chooses_by_version_flavour_and_suite():
    def chosen(wanted, **options):
        result = run("spile", "-r", wanted, "-p4", "-e", "probe begin {}", **options)
        return re.search(r"the headers of kernel (\S+) are not", result.stderr)[1]

    for suite, release, config in [("one", "16.12.9-amd64", ""), ("two", "16.12.10-amd64", ""), ("old", "16.1.0-9", ""),
                                   ("two-rt", "16.12.10-rt-amd64", "CONFIG_PREEMPT_RT=y")]:
        Path(f"{suite}.config").write_text(config)
        root = made_up_root(release, {f"lib/modules/{release}/config": Path(f"{suite}.config").resolve()}, suite)
    env = {"SPILE_KERNELS": str(root.parent)}
    assert [chosen(wanted, env=env) for wanted in ("16.12", "16.12-rt", "16.1", "one", "16.12.9")] == [
        "16.12.10-amd64", "16.12.10-rt-amd64", "16.1.0-9", "16.12.9-amd64", "16.12.9-amd64"]
    refuse("kernel '16.1-rt' is not installed", "spile", "-r", "16.1-rt", "-p1", "-e", "probe end {}", env=env)


def test_each_suite_gives_the_kernel_that_the_docs_say():
    assert release_of(OLDEST).startswith("5.10.") and release_of(MAIN).startswith("6.1.")
    assert int(release_of(NEWEST).partition(".")[0]) >= 7
    assert "trixie-rt" not in NEEDED or "-rt-" in release_of("trixie-rt")


@pytest.mark.parametrize("arguments", [[], ["test"]], ids=["plain", "test"])
@pytest.mark.parametrize("system, command", [
    ("fedora", "sudo dnf install glib2-devel elfutils-libelf-devel "),
    ("rocky", "sudo dnf install epel-release && sudo crb enable && sudo dnf install glib2-devel "),
    ("manjaro", "sudo pacman -S --needed glib2 libelf "),
    ("opensuse", "sudo zypper install glib2-devel libelf-devel "),
    ("gentoo", "libglib2.0-dev libelf-dev ")])
def test_quickstart_prints_the_install_command_and_stops(system, command, arguments):
    result = refuse(f"\n    {command}", TOP / "quickstart", *arguments,
                    env={**pretending(system), "PKG_CONFIG_LIBDIR": "/nonexistent", "PKG_CONFIG_PATH": ""})
    assert " gcc " not in result.stderr and "bison" not in result.stderr


@pytest.mark.parametrize("system", ["debian", "mint"])
def test_debian_and_its_derivatives_get_their_packages_installed(system):
    for name, program in [("apt-get", 'echo "$@" >>calls'), ("sudo", 'exec "$@"'), ("dpkg-query", "exit 1"),
                          ("apt-cache", '[ "$2" != chromium-browser ] || echo "  Candidate: 2"')]:
        Path(name).write_text(f"#!/bin/sh\n{program}\n")
        Path(name).chmod(0o755)
    succeed(TOP / "scripts/install-packages", "@build", "@guest", "@headers", "@test",
            env={**pretending(system), "PATH": f"{Path.cwd()}:{os.environ['PATH']}"})
    update, install = Path("calls").read_text().splitlines()
    assert update.endswith("update")
    assert {"autoconf", "qemu-system-x86", "chromium-browser"} <= set(install.split())
    assert "linux-" not in install
