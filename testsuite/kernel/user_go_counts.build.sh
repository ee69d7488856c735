#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_go_counts.stp needs, on the host. $OTHER_GO may list the `go` commands of other releases.
set -e

here=$PWD
cd "$FIXTURES/go"
export GO111MODULE=off
go build -o "$here/go_built_plain"
go build -ldflags='-s -w' -o "$here/go_built_bare"
# The C linker merges the table's section into another, and lld leaves its pointers to the loader.
go build -tags=external -buildmode=pie -ldflags='-s -w -linkmode=external -extldflags=-fuse-ld=lld' -o "$here/go_built_pie"

for go in $OTHER_GO; do
	release=$("$go" version | cut -d' ' -f3 | cut -d. -f2)
	CGO_ENABLED=0 "$go" build -o "$here/go_built_$release"
	CGO_ENABLED=0 "$go" build -ldflags='-s -w' -o "$here/go_built_${release}s"
done
