"""Runs the Spile under test."""

import os
import subprocess
from pathlib import Path

TESTSUITE = Path(__file__).resolve().parent
TOP = TESTSUITE.parent
FIXTURES = TESTSUITE / "fixtures"
BIN = Path(os.environ.get("SPILE_BIN", TOP / "build/bin"))
KERNELS = ["6.1", "6.12"]

# Every guest gets a time limit.
GUEST_SECONDS = 240
IN_GUEST = ["--vm=6.1", f"--vm-timeout={GUEST_SECONDS}"]


def run(*argv, stdin="", timeout=2 * GUEST_SECONDS, env=None, **options):
    return subprocess.run(
        [str(word) for word in argv],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=timeout,
        env={**os.environ, **(env or {})},
        **options,
    )


def succeed(*argv, **options):
    result = run(*argv, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def shell(commands, **options):
    return succeed("sh", "-ec", commands, env={"FIXTURES": str(FIXTURES)}, **options)


def refuse(message, *argv, **options):
    """The command must fail, print no result, and say `message`."""
    result = run(*argv, **options)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert message in result.stderr
    return result


def headers_of(kernel):
    trees = Path("/lib/modules").glob(f"{kernel}.*/build/Module.symvers")
    return max(trees, key=os.path.getmtime).parent
