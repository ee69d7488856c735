#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# distributions.sh [quickstart|compilers]...: tries Spile in bare roots of Debian. It needs root.
#
#   quickstart  runs ./quickstart on Debian 13, which must trace its command and leave /boot empty
#   compilers   builds Spile with warnings as errors, with each gcc from 13 on that sid has
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
unset MAKEFLAGS MAKELEVEL
"$top/scripts/install-packages" mmdebstrap git
# shellcheck disable=SC2016 # apt's own variable
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}

# in_bare_root SUITE COMMANDS: the commands run in a copy of the sources.
in_bare_root() {
	local settings
	settings=$(apt-config dump | grep -iE '^Acquire::(.*::Proxy|Check-)' || true)
	(cd "$top" && git ls-files -z --cached --others --exclude-standard | tar -c --null -T -) >"$work/sources.tar"
	printf '%s\n' 'set -eu' 'mkdir /spile && cd /spile && tar -xf /sources.tar' "$2" >"$work/commands"
	# shellcheck disable=SC2016 # mmdebstrap gives its hooks the root
	mmdebstrap --quiet --variant=apt --aptopt="${settings:-#}" --dpkgopt=force-unsafe-io \
		--customize-hook="copy-in $work/sources.tar $work/commands /" \
		--customize-hook='chroot "$1" env -i HOME=/root PATH=/usr/bin:/usr/sbin bash /commands' \
		"$1" /dev/null ${mirror:+"$mirror"}
}

# shellcheck disable=SC2016 # these run in the root
quickstart() {
	in_bare_root trixie './quickstart >log 2>&1 || { cat log; exit 1; }
		grep -F "sh /bin/echo \"a b\" c" log
		! grep -i warning: log || exit 1
		[ -z "$(ls /boot)" ]'
}

# shellcheck disable=SC2016
compilers() {
	in_bare_root sid 'scripts/install-packages @build >/dev/null
		compilers=$(apt-cache search --names-only "^gcc-(1[3-9]|[2-9][0-9])\$" | cut -d" " -f1 | sort)
		scripts/install-packages $compilers >/dev/null
		autoreconf -i 2>/dev/null
		failed=0
		for compiler in $compilers; do
			mkdir $compiler && cd $compiler
			../configure --quiet --enable-werror --enable-silent-rules CC=$compiler
			if make -k -s -j$(nproc) >/dev/null; then echo "$compiler: no warning"; else failed=1; fi
			cd ..
		done
		exit $failed'
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# != 0 ] || set -- quickstart compilers
for part; do
	case $part in
	quickstart) quickstart ;;
	compilers) compilers ;;
	*) echo "there is no part named '$part'" >&2 && exit 2 ;;
	esac
	echo "$part: passed"
done
