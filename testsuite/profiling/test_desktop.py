# SPDX-License-Identifier: GPL-2.0-or-later
"""Records a real XFCE login in a guest, with a planted delay that the critical path must name and a decoy."""

import pytest

from harness.kernels import MAIN
from harness.support import FIXTURES, TOP, qemu_with, succeed
from unit.timeline.stories import ask

PACKAGES = "xfce4-session xfce4-settings xfce4-panel xfwm4 xfdesktop4 thunar xvfb dbus-x11"
SECONDS = 1500


@pytest.mark.guest
@pytest.mark.slow
@pytest.mark.usefixtures("runtimes")
def test_critical_path_names_the_planted_delay_first_and_leaves_out_the_decoy():
    succeed(TOP / "scripts/install-packages", *PACKAGES.split(), timeout=SECONDS)
    succeed("spile", "-r", MAIN, "-p4", "-m", "record", "--example=record")
    # With an instruction for a nanosecond, the session's own timeouts mean what they do on a real machine.
    succeed("spile", f"--vm={MAIN}", f"--vm-timeout={SECONDS}", "-e", "probe never {}", "--exec", "sh",
            FIXTURES / "desktop.sh", env=qemu_with(".", "-smp 1 -icount shift=0"), timeout=2 * SECONDS)
    print(succeed("spile-report", "login.spile", "critical-path").stdout)
    answer = ask("login.spile", "critical-path", "--top=99999")
    first = answer["steps"][0]
    assert (first["command"], first["state"], first["time_ms"]) == ("check-license 5", "timer",
                                                                    pytest.approx(5000, rel=0.01))
    on_path = {row["process"] for row in answer["chain"]}
    assert {"xfce4-session", "xfwm4", "xfdesktop", "Xvfb"} <= on_path
    assert not [name for name in on_path if name.startswith("decoy")]
    decoys = {row["command"].split()[0]: row for row in ask("login.spile", "processes")["processes"]
              if row["command"].startswith("decoy")}
    assert decoys["decoy-sleep"]["time_ms"] > first["time_ms"] and decoys["decoy-index"]["ending"] == "exit 0"
