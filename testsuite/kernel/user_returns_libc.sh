#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_returns_libc.stp in the guest.

export LC_ALL=C
spile-run "$MODULE" -o counted -c "bash -c '
	f() { return 3; }; f; echo status \$?
	/usr/bin/python3 -ISc \"print(dict(product=6 * 7))\"
	echo \$(echo done)'"
cat counted
