#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs command.stp in the guest.

# shellcheck disable=SC2016 # the command's own shell expands this
spile-run "$MODULE" -c 'echo "a  b" $MODULE_UNSET c'
echo "status $?"
spile-run "$MODULE" -c 'echo piped | cat; exit 3'
echo "status $?"
spile-run "$MODULE" --exec sh -c 'kill -KILL $$'
echo "status $?"
