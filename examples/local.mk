# SPDX-License-Identifier: GPL-2.0-or-later
# The bundled scripts.

nobase_dist_pkgdata_DATA += examples/questions.txt

nobase_dist_pkgdata_SCRIPTS = \
	examples/call-rate.stp \
	examples/errors/capable.stp \
	examples/errors/oomkill.stp \
	examples/errors/strace.stp \
	examples/errors/why-errno.stp \
	examples/execs.stp \
	examples/failures.stp \
	examples/files/biosnoop.stp \
	examples/files/cachestat.stp \
	examples/files/fileslower.stp \
	examples/files/filetop.stp \
	examples/functions/funccount.stp \
	examples/functions/funclatency.stp \
	examples/login/exec-log.stp \
	examples/login/guru-stacks.stp \
	examples/login/open-log.stp \
	examples/login/profile.stp \
	examples/login/slow-stacks.stp \
	examples/login/sys-prof.stp \
	examples/network/tcpaccept.stp \
	examples/network/tcpconnect.stp \
	examples/network/tcpdrop.stp \
	examples/network/tcplife.stp \
	examples/network/tcpretrans.stp \
	examples/network/tcptop.stp \
	examples/opens.stp \
	examples/profile/alloc.stp \
	examples/profile/cpu.stp \
	examples/profile/locks.stp \
	examples/profile/offcpu.stp \
	examples/profile/record.stp \
	examples/profile/stalls.stp \
	examples/python/pydump.stp \
	examples/python/pygil.stp \
	examples/python/pytop.stp \
	examples/signals.stp \
	examples/system/cputop.stp \
	examples/system/iolatency.stp \
	examples/system/iousage.stp \
	examples/system/irqstats.stp \
	examples/system/memtop.stp \
	examples/system/periods.stp \
	examples/system/schedlatency.stp \
	examples/system/syscallstats.stp
