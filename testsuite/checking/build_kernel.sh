#!/bin/bash
# Builds the checking kernel unless it is in the cache, and prints the path of its build tree.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
unset MAKEFLAGS MAKELEVEL
"$here/../../scripts/install-packages" linux-source-6.1 dwarves bc libssl-dev >&2
archive=/usr/src/linux-source-6.1.tar.xz
key=$(cat "$archive" "$here/kernel.config" | sha256sum | cut -c1-16)
home=$HOME/.cache/spile-tests/kernel-$key

if [ ! -e "$home/done" ]; then
	echo "building the checking kernel in $home, which is done only once" >&2
	mkdir -p "$home"
	[ -e "$home/tree/.config" ] || tar -xf "$archive" -C "$home" --one-top-level=tree --strip-components=1
	cd "$home/tree"
	make -s allnoconfig KCONFIG_ALLCONFIG="$here/kernel.config" >&2
	missing=$(grep '^CONFIG_.*=[^n]' "$here/kernel.config" | grep -vxFf .config || true)
	[ -z "$missing" ] || { echo "the kernel did not take these options: $missing" >&2 && exit 1; }
	make -s -j"$(nproc)" bzImage modules >&2
	make -s modules_install INSTALL_MOD_PATH="$home" >&2
	cp arch/x86/boot/bzImage "$home/lib/modules/$(make -s kernelrelease)/vmlinuz"
	touch "$home/done"
fi
echo "$home"/lib/modules/*/build
