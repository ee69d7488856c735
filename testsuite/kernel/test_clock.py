# SPDX-License-Identifier: GPL-2.0-or-later
"""The runtime's copy of the kernel's timekeeping. The usual guest distrusts its cycle counter, and so never uses it."""

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import qemu_with, succeed

pytestmark = [pytest.mark.guest, pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

MACHINE = ("-smp 1", "tsc=reliable")

# With one CPU and interrupts off, the kernel cannot update its clocks between the three readings.
SCRIPT = """
%{ #include <linux/timekeeping.h> %}
function monotonic:long() %{ STAP_RETVALUE = ktime_get_mono_fast_ns(); %}
function real:long() %{ STAP_RETVALUE = ktime_get_real_fast_ns(); %}
global readings, wrong
@define compare(ours, theirs) %(
    before = @theirs; time = @ours; after = @theirs
    readings++
    wrong += time < before || time > after
%)
probe syscall.*, timer.ms(3) { @compare(ktime_get_ns(), monotonic()); @compare(gettimeofday_ns(), real()) }
probe end { printf("%s readings, %d wrong\\n", readings > 200 ? "many" : "few", wrong) }
"""

STEPS = """set -e
source=/sys/devices/system/clocksource/clocksource0/current_clocksource
for name in tsc acpi_pm tsc; do
    until [ "$(cat $source)" = $name ]; do echo $name >$source; done
    cat $source
    date -s @$(($(date +%s) + 3600)) >/dev/null
    sleep 0.1
done
"""


def test_clocks_lie_between_two_readings_of_the_kernels(kernel, tmp_path, warm):
    warm(kernel)
    (tmp_path / "steps.sh").write_text(STEPS)
    result = succeed("spile", f"--vm={kernel}", "--vm-timeout=200", "-g", "-DSTP_NO_OVERLOAD", "-e", SCRIPT,
                     "-c", "sh steps.sh", cwd=tmp_path, env=qemu_with(tmp_path, *MACHINE))
    assert result.stdout.splitlines() == ["tsc", "acpi_pm", "tsc", "many readings, 0 wrong"]
