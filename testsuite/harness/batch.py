# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs many steps in one boot of a guest. A step that fails, hangs or crashes the guest costs only its own result."""

from dataclasses import dataclass

from harness.support import qemu_with, run

STEP_SECONDS = 300
BOOT_SECONDS = 1500


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


def step_line(name):
    """Returns the shell that runs NAME.sh. It leaves NAME.out, NAME.err, and the status and seconds in NAME.status.

    The shell reads the time itself, since under emulation each program takes a tenth of a second to start.
    """
    return ("IFS=. read -r began _ </proc/uptime\n"
            f"timeout -k 5 {STEP_SECONDS} sh {name}.sh >{name}.out 2>{name}.err; status=$?\n"
            f"IFS=. read -r ended _ </proc/uptime; echo $status $((ended - began)) >{name}.status\n")


class Batch:
    """Steps are added, run together, and then asked for by name. The guest works in `folder`, which it shares."""

    def __init__(self, kernel, folder, cpus=None):
        self.kernel, self.folder = kernel, folder
        self.environment = qemu_with(folder, f"-smp {cpus}") if cpus else {}
        self.steps = []
        self.failures = {}  # for each step that has no outcome, the reason
        self.boots = []  # the result of each run of QEMU

    def add(self, name, prepare):
        """Adds a step. `prepare` builds what the step needs, outside the guest, and returns its lines of shell."""
        try:
            (self.folder / f"{name}.sh").write_text("\n".join([*prepare(), ""]))
            self.steps.append(name)
        except AssertionError as error:
            self.failures[name] = f"it does not build:\n{error}"

    def boot(self, steps):
        # As root, Spile uses only a cache that root owns, so the guest gets its own copy of the tests' cache.
        (self.folder / "batch.sh").write_text(
            "mkdir -p /dev/shm/cache/spile; cp -r $XDG_CACHE_HOME/spile/runtime /dev/shm/cache/spile\n"
            "export XDG_CACHE_HOME=/dev/shm/cache\n"
            + "".join(map(step_line, steps)))
        return run("spile", f"--vm={self.kernel}", f"--vm-timeout={BOOT_SECONDS}", "-e", "probe never {}",
                   "--exec", "sh", "batch.sh", cwd=self.folder, timeout=2 * BOOT_SECONDS, env=self.environment)

    def run(self):
        """Runs every step. A step that kills its guest is not tried again, and the later steps get a new guest."""
        left = self.steps
        while left:
            self.boots.append(self.boot(left))
            left = [name for name in left if not (self.folder / f"{name}.status").exists()]
            if left:
                self.failures[left.pop(0)] = f"the guest never finished it:\n{self.boots[-1].stderr}"
        return self

    def outcome(self, name):
        assert name not in self.failures, self.failures[name]
        status, stdout, stderr = ((self.folder / f"{name}.{end}").read_text(errors="backslashreplace")
                                  for end in ("status", "out", "err"))
        return Outcome(int(status.split()[0]), stdout, stderr)

    def result(self, name, file):
        """Returns the path of a file that the step left, after checking that the step succeeded."""
        outcome = self.outcome(name)
        assert outcome.status == 0, outcome.stderr
        return self.folder / file
