#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs login_scripts.stp in the guest.

odd=$(printf 'a\033b')

hide_times_and_ids() {
	sed -E 's/^ *[0-9.]+ //; s/\([0-9]+\)( [0-9]+)?//'
}

# Runs a program whose arguments are the numbers from $1 to $2, and prints the last that exec-log shows.
last_logged() {
	# shellcheck disable=SC2046 # each number is an argument
	echo "last argument: $(spile-run s_exec.ko --exec /bin/true $(seq "$1" "$2") | tr ' ' '\n' | tail -1)"
}

spile-run s_open.ko -c "./awkward $odd" | hide_times_and_ids | grep -v '^awkward' |
	sed -E 's|/{2999}|LONG|; s/= [0-9]+$/= N/' | LC_ALL=C sort | uniq -c | tr -s ' '

spile-run s_exec.ko --exec /bin/true 'a b' '' "$odd" "q\"\\" | hide_times_and_ids
last_logged 100000 105000
last_logged 100000 120000

for name in '=1+1,x' "$odd" 'say "hi"'; do
	spile-run s_profile.ko calls=creat --exec ./awkward "$name" | sed -E '1d; s/,[0-9]+,sys(.*),[0-9]+$/,sys\1/'
done

spile-run s_slow.ko -c "./awkward $odd" | grep -A3 nanosleep.1 |
	sed -E 's/ [0-9]+ / N /; s/^ 0x\w+ : (\w+).*/\1/' | sed -n '1,2p'
echo "lines above a threshold of a minute: $(spile-run s_slow.ko threshold_us=60000000 -c "./awkward $odd" | wc -l)"

spile-run guru_stacks.ko -c './awkward guru' | grep -A1 nanosleep | sed -E 's/ [0-9]+ / N /; s/0x\w+/X/g'

examples/login/sys-prof.stp -c /bin/true -o sys-profile.txt
echo "lines for execve: $(grep -c '^sys_execve calls: 1 avg time (us): [0-9]* total(us): [0-9]*$' sys-profile.txt)"
