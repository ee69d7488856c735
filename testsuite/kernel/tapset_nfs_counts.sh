#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_nfs_counts.stp in the guest, and compares each line "hits NAME N" with the kernel's own count.

modprobe -a nfsd nfsv2 nfsv3 nfsv4
spile-run "$MODULE" -c 'sh use_nfs.sh' >/mnt/output
grep -v '^hits ' /mnt/output
busybox awk '
function compare(name, wanted) {
	if (hits[name] == wanted && wanted)
		agreeing++
	else
		print name " fired " hits[name] + 0 " times, and the kernel counted " wanted
}

# Compares each alias of a family with a column of a row. The table has pairs of an operation and its column.
function compare_row(family, row, table, suffixes,    words, count, endings, i, j) {
	count = split(table, words)
	for (i = 1; i < count; i += 2) {
		compare(family "." words[i], kernel[row, words[i + 1]])
		if (words[i] ~ /read|write|commit|rename/)
			for (j = split(suffixes, endings); j; j--)
				compare(family "." words[i] endings[j], kernel[row, words[i + 1]])
	}
}

FILENAME ~ /counts/ {
	for (i = 3; i <= NF; i++) {
		change = FILENAME ~ /after/ ? $i : -$i
		kernel[$1, i - 3] += change
		total[$1] += change
	}
}

$1 == "hits" { hits[$2] = $3 }

END {
	version2 = "lookup 4 read 6 write 8 create 9 remove 10 rename 11"
	version3 = "lookup 3 read 6 write 7 create 8 remove 12 rename 14 commit 21"
	if (total["nfsd.proc2"]) {
		compare_row("nfs.proc2", "nfs.proc2", version2, "_setup _done")
		compare_row("nfsd.proc2", "nfsd.proc2", version2, "")
	}
	compare_row("nfs.proc3", "nfs.proc3", version3, "_setup _done")
	compare_row("nfsd.proc3", "nfsd.proc3", version3, "")
	compare_row("nfs.proc4", "nfs.proc4", "read 1 write 2 commit 3 lookup 19 remove 21 rename 22", "_setup _done")
	compare_row("nfsd.proc4", "nfsd.proc4ops", "commit 5 create 6 lookup 15 read 25 remove 28 rename 29 write 38", "")
	for (version = 3; version <= 4; version++) {
		compare("sunrpc.sched.new_task/" version, total["nfs.proc" version])
		compare("sunrpc.sched.release_task/" version, total["nfs.proc" version])
		compare("sunrpc.svc.process/" version, total["nfsd.proc" version])
		compare("sunrpc.svc.authorise/" version, total["nfsd.proc" version])
		compare("sunrpc.svc.send/" version, total["nfsd.proc" version])
	}
	print "counts that agree with the kernel: " agreeing
}' /mnt/counts.before /mnt/counts.after /mnt/output
