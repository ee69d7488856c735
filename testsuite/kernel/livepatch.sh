#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs livepatch.stp in the guest.

cat >steer.sh <<'END'
cd /proc/systemtap/livepatch
grep . cve_*
echo >hit
echo -1 >pause
echo >hit
grep . cve_enabled_p cve_tmpdisabled_s
echo 1 >cve_enabled_p
echo 600 >cve_tmpdisabled_s
grep -H . cve_enabled_p
echo 0 >pause
until grep -q 1 cve_enabled_p; do sleep 0.1; done
echo >hit
echo 0 >cve_fix_p
echo 2 >cve_trace_p
cat state __prometheus
END
spile-run "$MODULE" -o notices -c 'sh steer.sh'
cat notices
