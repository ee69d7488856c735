#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_tls.stp needs, on the host.
set -e

library() {
	compiler=$1 output=$2
	shift 2
	"$compiler" -O2 -g -shared -fPIC -Wl,-Bsymbolic,-soname,"$output" "$@" "$FIXTURES/tls_library.c" -o "$output"
}

library gcc libtls_linked.so
library gcc tls_general.so -ftls-model=global-dynamic
library gcc tls_closed.so
library gcc tls_descriptor.so -mtls-dialect=gnu2
library gcc tls_initial.so -ftls-model=initial-exec
cp tls_general.so tls_copy.so
gcc -O2 -g "$FIXTURES/tls_threads.c" -o tls_threads -L. -ltls_linked "-Wl,-rpath,\$ORIGIN"

library musl-gcc libtls_musl.so
library musl-gcc tls_musl_opened.so
library musl-gcc tls_musl_closed.so
musl-gcc -O2 -g "$FIXTURES/tls_threads.c" -o tls_musl -L. -ltls_musl "-Wl,-rpath,\$ORIGIN"
