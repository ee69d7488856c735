#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_split_dwarf.stp needs, on the host.
set -e

mkdir split
cd split
cp "$FIXTURES/stacks.c" .
build() {
	name=$1
	shift
	"$@" -O2 -gsplit-dwarf -fdebug-prefix-map="$PWD"=. -c stacks.c -o "$name.o"
	"$1" "$name.o" -o "$name"
}
build split_loose gcc -gdwarf-5
build split_packed clang -gdwarf-4 -fsplit-dwarf-inlining
build split_fifo gcc -gdwarf-4
llvm-dwp split_packed.dwo -o split_packed.dwp
rm ./*.o split_packed.dwo split_fifo.dwo
