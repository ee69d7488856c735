import os

import pytest

pytest.register_assert_rewrite("support", "cases")

from support import BIN, KERNELS, succeed  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """The tests start from an empty cache of their own, and find the Spile under test first."""
    folder = tmp_path_factory.mktemp("cache")
    os.environ["XDG_CACHE_HOME"] = str(folder)
    os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}:/usr/sbin:/sbin"
    return folder


@pytest.fixture(scope="session")
def kernel_index(cache):
    """Indexes the kernel's debuginfo, so that no test's output notes that."""
    succeed("spile", "-r", KERNELS[0], "-l", 'kernel.function("vfs_*")')


@pytest.fixture(scope="session")
def runtimes(kernel_index):
    """The same for building the runtimes, and for listing the modules' tracepoints."""
    for kernel in KERNELS:
        succeed("spile", "-r", kernel, "-p4", "-e", "probe begin {}")
        succeed("spile", "-r", kernel, "-l", 'kernel.trace("nfsd:*")')


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, skipped = len(stats.get("passed", [])), len(stats.get("skipped", []))
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
