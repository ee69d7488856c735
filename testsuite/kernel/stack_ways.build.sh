#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_ways.stp needs, on the host.
set -e

gcc -O2 -g "$FIXTURES/stacks.c" -o ways
gcc -O2 -static "$FIXTURES/stacks.c" -o ways_static 2>/dev/null
gcc -O2 -shared -fPIC -DNAME=first -DSIZE=200 "$FIXTURES/relay.c" -o first.so
gcc -O2 -shared -fPIC -DNAME=other -DSIZE=900 "$FIXTURES/relay.c" -o other.so
gcc -O2 "$FIXTURES/hidden_frame.c" -o ways_hidden
go build -o ways_go "$FIXTURES/callers.go"
go build -ldflags='-s -w' -o ways_go_stripped "$FIXTURES/callers.go"
g++ -O2 -g "$FIXTURES/mangled.cc" -o ways_described
strip -g ways_described -o ways_mangled
