#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# released.sh: builds a commit of each older module format from git, and has it build modules. Today's
# spile-run must run them as that commit's own does. It also checks the list of the first release's names.
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
unset MAKEFLAGS MAKELEVEL
releases=(5ee2b34 1166663 153697a 80e0bea)
cases=(aggregates formats histograms errors)
release=$("$top/scripts/fetch-kernel" bookworm)
root=$(cd "$top/testsuite" && /usr/bin/python3 -Bc "from harness import kernels; print(kernels.root_of('bookworm'))")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The releases know nothing of unpacked kernels, but look for an image beside a build tree.
mkdir "$release"
ln -s "$root/lib/modules/$release"/{build,kernel,modules.dep} "$release"
ln -s "$root/boot/vmlinuz-$release" "$release/vmlinuz"
gcc -O2 -g "$top/testsuite/fixtures/stacks.c" -o stacks
cat >stack.stp <<'END'
probe syscall.getppid { if (pid() == target()) { print_folded_stack(ustack_id()); println(" ", name); profile_add("calls", 3) } }
END

for commit in "${releases[@]}"; do
	git -C "$top" archive --prefix="$commit/" "$commit" | tar -x
	(cd "$commit" && autoreconf -i 2>/dev/null && ./configure --quiet CFLAGS=-O0 && make -s -j"$(nproc)" >/dev/null)
	if [ "$commit" = 5ee2b34 ]; then
		XDG_CACHE_HOME=$work/cache "$top/testsuite/checking/released_names.py" "$commit" "$commit/bin/spile" \
			"$work/$release/build" | diff "$top/tapset/released-names.txt" -
		echo "$commit: tapset/released-names.txt has its names"
	fi
	library=()
	[ ! -d "$commit/testsuite/library" ] || library=(-I "$commit/testsuite/library")
	for name in "${cases[@]}" stack; do
		[ "$name" = stack ] || cp "$commit/testsuite/kernel/$name.stp" .
		XDG_CACHE_HOME=$work/cache "$commit/bin/spile" -w -r "$work/$release/build" -p4 -m "$name" "$name.stp" \
			"${library[@]}" >/dev/null
	done
	cat >steps.sh <<END
run() {
	for name in ${cases[*]}; do "\$1" \$name.ko -c true; echo "status \$?"; done
	"\$1" stack.ko --report=calls.folded -c './stacks plain' && cat calls.folded
}
run $commit/bin/spile-run >then.txt 2>&1
run '$SPILE_BIN/spile-run' >now.txt 2>&1
'$SPILE_BIN/spile-run' stack.ko --cgroup / -c true 2>narrowed.txt || true
END
	"$SPILE_BIN/spile" --vm=bookworm --vm-timeout=600 -e 'probe never {}' --exec sh steps.sh </dev/null
	diff then.txt now.txt
	grep -q ';main;go;plain;.*getppid getppid$' now.txt || { cat now.txt && exit 1; }
	grep -q 'could not narrow a run to a cgroup: build the module again' narrowed.txt || { cat narrowed.txt && exit 1; }
	echo "$commit: $((${#cases[@]} + 1)) modules print the same $(wc -l <now.txt) lines"
done
