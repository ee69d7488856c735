#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs capture.stp in the guest.

MODULE=$(realpath "$MODULE")
cd "$(mktemp -d)" || exit

# The command asks for a snapshot, and keeps that.
cat >command.sh <<'END'
sync
kill -URG $PPID
for _ in $(seq 300); do
	mv run.spile snapshot.spile 2>/dev/null && break
	sleep 0.1
done
exit 3
END
SUDO_UID=1234 spile-run "$MODULE" --record run.spile --keep-last 1h --report live.folded -c 'sh command.sh' \
	>live.txt 2>live.all
live=$?
spile-run --from run.spile --report replayed.folded >replayed.txt 2>replayed.err
echo "live $live, replayed $?"
grep '^WARNING' live.all >live.err
for ending in txt err folded; do
	cmp live.$ending replayed.$ending
done
cat replayed.txt replayed.err
sed 's/.*;//' replayed.folded
grep snapshot live.all
stat -c '%n %a %u' run.spile snapshot.spile
