#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_lifecycle.stp in the guest.

(while :; do /bin/true; done) &
spile-run "$MODULE" -c 'sh -c "./lifecycle_threads 3; true"'
kill $!
