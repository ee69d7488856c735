#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# build_kernel.sh memory|newest|realtime: builds that checking kernel unless it is in the cache, and
# prints the path of its build tree.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scripts=$here/../../scripts
unset MAKEFLAGS MAKELEVEL
case $1 in
memory) suite=bookworm options=(common.config memory.config) ;;
newest) suite=trixie-backports options=(common.config memory.config newest.config) ;;
realtime) suite=trixie-backports options=(common.config realtime.config) ;;
*) echo "there is no checking kernel named '$1': choose memory, newest or realtime" >&2 && exit 2 ;;
esac
"$scripts/install-packages" dwarves bc libssl-dev lz4 >&2
release=$("$scripts/fetch-kernel" --source "$suite")
key=$(cat - "${options[@]/#/$here/}" <<<"$release" | sha256sum | cut -c1-16)
home=$HOME/.cache/spile-tests/kernel-$key

if [ ! -e "$home/done" ]; then
	echo "building the checking kernel in $home, which is done only once" >&2
	mkdir -p "$home"
	[ -e "$home/tree/.config" ] ||
		tar -xf "${SPILE_KERNELS:-${XDG_CACHE_HOME:-$HOME/.cache}/spile/guests}/$suite"/usr/src/linux-source-*.tar.xz \
			-C "$home" --one-top-level=tree --strip-components=1
	cd "$home/tree"
	cat "${options[@]/#/$here/}" >wanted.config
	make -s allnoconfig KCONFIG_ALLCONFIG=wanted.config >&2
	missing=$(grep '^CONFIG_.*=[^n]' wanted.config | grep -vxFf .config || true)
	[ -z "$missing" ] || { echo "the kernel did not take these options: $missing" >&2 && exit 1; }
	make -s -j"$(nproc)" bzImage modules >&2
	make -s modules_install INSTALL_MOD_PATH="$home" >&2
	cp arch/x86/boot/bzImage "$home/lib/modules/$(make -s kernelrelease)/vmlinuz"
	touch "$home/done"
fi
echo "$home"/lib/modules/*/build
