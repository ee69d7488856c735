# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests configure, make distcheck and make install, each from a copy of the sources."""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from harness.support import GUEST_SECONDS, TOP, refuse, run, succeed

pytestmark = [pytest.mark.packaging, pytest.mark.shares("packaging")]

MAKE = ["make", f"-j{os.cpu_count()}"]
# These tests may themselves run under make, whose flags must not reach their own builds. -O0 saves time, and all the
# other tests run the optimised build.
ALONE = {"MAKEFLAGS": "", "MAKELEVEL": "0", "CFLAGS": "-O0"}
# The archive is compared with the sources, so a few of its tests are enough to show that they run from it.
SAMPLE = "test_version or test_dump or test_reference_is_current or test_examples_are_listed"


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources") / "spile"
    built = ["build", "bin", "share", ".git", "*.[ao]", ".deps", "Makefile", "config.status",
             "lexer.c", "parser.[ch]", "autom4te.cache"]
    shutil.copytree(TOP, folder, ignore=shutil.ignore_patterns(*built))
    succeed("autoreconf", "-i", cwd=folder)
    return folder


def test_configure_names_every_missing_library(sources, tmp_path):
    result = run(sources / "configure", env={"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""})
    assert result.returncode == 1
    assert "glib-2.0 >= 2.68 (on Debian: libglib2.0-dev)" in result.stderr
    assert "libzstd (on Debian: libzstd-dev)" in result.stderr


def test_configure_refuses_another_architecture_by_name(sources):
    result = run(sources / "configure", "--host=aarch64-linux-gnu")
    assert result.returncode == 1
    assert "only on x86-64 Linux, and this build is for aarch64" in result.stderr


@pytest.mark.slow
def test_distcheck(sources):
    succeed(sources / "configure", env=ALONE)
    result = succeed(*MAKE, "distcheck", f"PYTEST_FLAGS=-n0 -k '{SAMPLE}'", env=ALONE, timeout=900)
    assert "archives ready for distribution" in result.stdout
    with tarfile.open(next(Path().glob("spile-*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    wanted = [path for folder in ("runtime", "tapset", "examples", "scripts", "testsuite", "docs")
              for path in (sources / folder).rglob("*") if path.is_file() and not path.name.startswith(".")]
    assert {str(path.relative_to(sources)) for path in wanted} - packed == set()


@pytest.fixture(scope="module")
def installed(sources):
    """Builds in place, installs where anyone can read, and deletes the sources. Gives the prefix and make's log."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        shutil.copytree(sources, top / "checkout")
        (top / "prefix/bin").mkdir(parents=True)
        (top / "prefix/bin/staprun").write_text("another program")
        succeed("./configure", f"--prefix={top / 'prefix'}", cwd=top / "checkout", env=ALONE)
        succeed(*MAKE, cwd=top / "checkout", env=ALONE)
        log = succeed(*MAKE, "install", cwd=top / "checkout", env=ALONE).stdout
        shutil.rmtree(top / "checkout")
        yield top / "prefix", log


def test_install_links_systemtap_names_but_keeps_other_programs(installed):
    prefix, log = installed
    assert os.readlink(prefix / "bin/stap") == "spile"
    assert (prefix / "bin/staprun").read_text() == "another program"
    assert "staprun is another program, and is left as it is" in log
    assert (prefix / "share/man/man1/spile-run.1").read_text().startswith(".TH SPILE 1")


def test_install_puts_the_completion_where_the_shells_look(installed):
    share = installed[0] / "share"
    for command in ("spile", "spile-run", "spile-report"):
        assert "complete -F _spile" in (share / f"bash-completion/completions/{command}.bash").read_text()
    assert (share / "zsh/site-functions/_spile").read_text().startswith("#compdef spile ")


@pytest.mark.slow
@pytest.mark.guest
def test_installed_spile_traces_a_guest_without_root(installed):
    prefix = installed[0]
    home = prefix.parent / "home"
    home.mkdir()
    user = []
    if os.geteuid() == 0:
        os.chown(home, 65534, 65534)
        user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    options = {"cwd": home,
               "env": {"XDG_CACHE_HOME": str(home), "SPILE_KERNELS": "", "PATH": f"{prefix}/bin:/usr/bin:/bin"}}
    booted_before = sorted(Path("/boot").glob("*"))
    succeed(*user, shutil.copytree(TOP / "scripts", prefix.parent / "scripts") / "fetch-kernel", **options)
    assert sorted(Path("/boot").glob("*")) == booted_before
    example = prefix / "share/spile/examples/execs.stp"
    result = succeed(*user, example, "--vm", f"--vm-timeout={GUEST_SECONDS}", "-c", "touch made", **options)
    assert result.stdout.endswith("/touch made\n")
    assert (home / "made").exists()
    refuse("needs root", *user, "stap", "-e", "probe oneshot {}", **options)
