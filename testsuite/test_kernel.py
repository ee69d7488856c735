"""The kernel cases: built outside, and run in one boot of each kernel."""

import functools
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cases import cases_in
from generate_gdb import gdb_cases
from generate_tables import generated_case
from support import KERNELS, TESTSUITE, TOP, run, shell, succeed

pytestmark = pytest.mark.guest

CASES = cases_in("kernel") + [generated_case(seed, TESTSUITE) for seed in range(2)] + gdb_cases()
CASE_SECONDS = 120
BOOT_SECONDS = 900


def build_programs(folder):
    for source in (TESTSUITE / "programs").glob("*.c"):
        narrow = ["-m32", "-nostdlib", "-fno-pie", "-fno-stack-protector"]
        succeed("cc", "-O1", "-static", "-D_GNU_SOURCE", "-pthread", source,
                "-o", folder / source.stem, *(narrow if source.stem.endswith("32") else []))


def prepare_case(case, kernel, folder):
    for command in case.build:
        shell(command, kernel, cwd=folder)
    case.complete(folder)
    if not case.text:
        shutil.copy(case.path, folder)
    succeed("spile", "-r", kernel, "-p4", "-m", case.name, "-" if case.text else case.path.name,
            "-I", TESTSUITE / "library", *case.options, stdin=case.text, cwd=folder)
    commands = case.shell or [f'exec spile-run "$MODULE" {case.run}']
    (folder / f"{case.name}.sh").write_text("\n".join([f"MODULE={case.name}.ko", *commands, ""]))
    return (f"timeout -k 5 {CASE_SECONDS} sh {case.name}.sh >{case.name}.out 2>{case.name}.err\n"
            f"echo $? >{case.name}.status\n")


def run_cases(kernel, folder, cache):
    cases = [case for case in CASES if kernel in case.kernels]
    build_programs(folder)
    shutil.copytree(TOP / "examples", folder / "examples")
    with ThreadPoolExecutor(2) as pool:
        steps = list(pool.map(lambda case: prepare_case(case, kernel, folder), cases))
    # Root takes only a cache that root owns, and the tests may be run by anyone.
    (folder / "batch.sh").write_text(
        f"mkdir /dev/shm/cache; tar -c -C {shlex.quote(str(cache))} --exclude=kernels "
        "--exclude=indexes . | tar -x -o -C /dev/shm/cache\n"
        "export XDG_CACHE_HOME=/dev/shm/cache\n" + "".join(steps))
    result = run("spile", f"--vm={kernel}", f"--vm-timeout={BOOT_SECONDS}",
                 "-e", "probe never {}", "--exec", "sh", "batch.sh",
                 cwd=folder, timeout=2 * BOOT_SECONDS)
    return folder, result


@pytest.fixture(scope="module")
def boot(tmp_path_factory, cache, runtimes):
    return functools.cache(lambda kernel: run_cases(kernel, tmp_path_factory.mktemp("guest"), cache))


@pytest.mark.parametrize(
    "kernel, case",
    [pytest.param(kernel, case, id=f"{kernel}-{case.name}")
     for kernel in KERNELS for case in CASES if kernel in case.kernels])
def test_case(boot, kernel, case):
    folder, result = boot(kernel)
    status, stdout, stderr = (folder / f"{case.name}.{end}" for end in ("status", "out", "err"))
    assert status.exists(), f"the guest never finished this case:\n{result.stderr}"
    case.check(int(status.read_text()), stdout.read_text(), stderr.read_text())


@pytest.mark.parametrize("kernel", KERNELS)
def test_guest_survived(boot, kernel):
    _, result = boot(kernel)
    assert (result.returncode, result.stderr) == (0, "")


# test_profilers.py and test_python.py run those in profile/, system/ and python/.
@pytest.mark.parametrize("example", [path for path in sorted((TOP / "examples").rglob("*.stp"))
                                     if path.parent.name not in ("profile", "system", "python")], ids=lambda p: p.stem)
def test_example_is_run_by_a_case(example):
    assert any(example.stem in line and "example" in line for case in CASES for line in case.shell + case.build)
