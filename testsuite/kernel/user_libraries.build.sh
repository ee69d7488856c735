#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_libraries.stp needs, on the host.
set -e

cc -O2 -g -shared -fPIC "$FIXTURES/plugin.c" -o liblinked.so
cc -O0 -g -shared -fPIC "$FIXTURES/plugin.c" -o opened.so
cc -O2 "$FIXTURES/host.c" -o host -L. -llinked "-Wl,-rpath,\$ORIGIN"
