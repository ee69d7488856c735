#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_semaphores.stp in the guest. One process is there before two runs, and outlasts them.

pipes=/dev/shm/gates
mkdir $pipes
mkfifo $pipes/letters $pipes/answers $pipes/first $pipes/second

tell() {
	printf '%ss' "$2" >&3
	read -r answer <&4
	echo "$1: $answer"
}

./gated_mold ./gated_lld.so <$pipes/letters >$pipes/answers &
early=$!
exec 3>$pipes/letters 4<$pipes/answers
tell "before" w

spile-run "$MODULE" >$pipes/first 3>&- &
first=$!
exec 5<$pipes/first
read -r _ <&5
tell "one run" w
for name in bfd gold lld mold norelro static bss; do
	echo wfw | ./gated_$name
done
for name in bfd gold mold bss; do
	echo wfw | ./gated_bfd ./gated_$name.so
done

spile-run "$MODULE" -x $early >$pipes/second 3>&- &
second=$!
exec 6<$pipes/second
read -r _ <&6
tell "two runs, and a fork" fw
kill $first
cat <&5
wait $first
tell "the second run" w
kill $second
cat <&6
wait $second
tell "after" w
exec 3>&-
wait
