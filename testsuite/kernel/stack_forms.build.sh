#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_forms.stp needs, on the host.
set -e

cp "$FIXTURES/stacks.c" forms.c
gcc -O2 -g -fdebug-prefix-map="$PWD"=. forms.c -o forms
strip forms -o forms_bare
