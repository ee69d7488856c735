# SPDX-License-Identifier: GPL-2.0-or-later
import fcntl
import os

import pytest

pytest.register_assert_rewrite("harness")

from harness.kernels import MAIN, show_only_needed  # noqa: E402
from harness.support import BIN, succeed  # noqa: E402


@pytest.fixture(scope="session")
def shared_folder(request, tmp_path_factory):
    """One for the whole run, even where several workers share it."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own


@pytest.fixture(scope="session")
def once(shared_folder):
    """Calls a function unless a worker has done so under that name, and returns when it is done."""
    def call(name, function):
        with open(shared_folder / f"{name}.once", "a+") as mark:
            fcntl.flock(mark, fcntl.LOCK_EX)
            if not os.fstat(mark.fileno()).st_size:
                function()
                mark.write("done")

    return call


@pytest.fixture(scope="session", autouse=True)
def cache(shared_folder, once):
    """The tests start from an empty cache of their own, and find the Spile under test first."""
    folder = shared_folder / "cache"
    folder.mkdir(exist_ok=True)
    once("kernels", lambda: show_only_needed(shared_folder / "kernels"))
    os.environ["SPILE_KERNELS"] = str(shared_folder / "kernels")
    os.environ["XDG_CACHE_HOME"] = str(folder)
    os.environ["GOCACHE"] = str(shared_folder / "go")
    os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}:/usr/sbin:/sbin"
    return folder


@pytest.fixture(scope="session")
def warm(cache, once):
    """Does for a kernel what is done only once, so that no test's output notes that."""
    def fill_cache(kernel):
        succeed("spile", "-r", kernel, "-l", 'kernel.function("vfs_*")')
        succeed("spile", "-r", kernel, "-p4", "-e", "probe begin {}")
        succeed("spile", "-r", kernel, "-l", 'kernel.trace("nfsd:*")')

    return lambda kernel: once(kernel, lambda: fill_cache(kernel))


def kernel_of(item):
    return item.callspec.params.get("kernel") if hasattr(item, "callspec") else None


@pytest.fixture
def runtimes(warm, request):
    """For the test's own kernel, or else for the main one."""
    warm(kernel_of(request.node) or MAIN)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Every worker must give a test the same name, and a file's bytes can hold the time, as gzip's do."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a boot or a build go to one worker. They come first, so that no worker is left with one."""
    for item in items:
        kernel = kernel_of(item)
        if kernel:
            item.add_marker("by_kernel")
        if shared := item.get_closest_marker("shares"):
            item.add_marker(pytest.mark.xdist_group("-".join(filter(None, [*shared.args, kernel]))))
    items.sort(key=lambda item: (not item.get_closest_marker("shares"), not item.get_closest_marker("guest")))


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, skipped = len(stats.get("passed", [])), len(stats.get("skipped", []))
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
