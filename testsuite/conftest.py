# SPDX-License-Identifier: GPL-2.0-or-later
"""The fixtures that every test has, and how the tests are shared among pytest's workers."""

import fcntl
import functools
import os

import pytest

pytest.register_assert_rewrite("harness")

from harness.batch import Batch  # noqa: E402
from harness.kernels import MAIN, show_only_needed  # noqa: E402
from harness.support import BIN, succeed  # noqa: E402


@pytest.fixture(scope="session")
def shared_folder(request, tmp_path_factory):
    """Gives a temporary folder that all of the workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own


@pytest.fixture(scope="session")
def once(shared_folder):
    """Gives once(name, function), which calls the function in only one worker. The others wait for it to finish."""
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
    """Gives warm(kernel), which builds the kernel's runtime and indexes, so that no test sees notes about those."""
    def fill_cache(kernel):
        succeed("spile", "-r", kernel, "-l", 'kernel.function("vfs_*")')
        succeed("spile", "-r", kernel, "--build-runtime")
        succeed("spile", "-r", kernel, "-l", 'kernel.trace("nfsd:*")')

    return lambda kernel: once(kernel, lambda: fill_cache(kernel))


@pytest.fixture(scope="session")
def batch_of(tmp_path_factory, warm):
    """Gives batch_of(kernel, add_steps), a finished Batch that add_steps(batch) filled. Each pair boots only once."""
    @functools.cache
    def boot(kernel, add_steps):
        warm(kernel)
        batch = Batch(kernel, tmp_path_factory.mktemp(f"{add_steps.__module__.rpartition('test_')[2]}-{kernel}"))
        add_steps(batch)
        return batch.run()

    return boot


def kernel_of(item):
    return item.callspec.params.get("kernel") if hasattr(item, "callspec") else None


@pytest.fixture
def runtimes(warm, request):
    """Warms the cache for the test's parameter `kernel`, or else for the main kernel."""
    warm(kernel_of(request.node) or MAIN)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Every worker must give a test the same name, and a file's bytes can hold the time, as gzip's do."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a boot or a build go to one worker. They run first, since they take longest."""
    for item in items:
        kernel = kernel_of(item)
        if kernel:
            item.add_marker("by_kernel")
        if shared := item.get_closest_marker("shares"):
            item.add_marker(pytest.mark.xdist_group("-".join(filter(None, [*shared.args, kernel]))))
    items.sort(key=lambda item: (not item.get_closest_marker("shares"), not item.get_closest_marker("guest")))


def pytest_unconfigure(config):
    """Prints the totals as the last line, in the form that .ci/run reads."""
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, skipped = len(stats.get("passed", [])), len(stats.get("skipped", []))
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
