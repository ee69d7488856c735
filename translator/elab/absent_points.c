// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/absent_points.h"

#include <fnmatch.h>
#include <glib.h>

#define GONE "its kernel code is gone from Linux 5.10 and later"

static const struct {
	const char *pattern; /* for fnmatch(), with its extended forms */
	const char *reason;
} absent_points[] = {
	{ "stap?(run|io).*", "it is a mark in SystemTap's own programs, which Spile does not run" },
	{ "socket.@(aio_read|readv)?(.return)", GONE "; use socket.read_iter" },
	{ "socket.@(aio_write|writev)?(.return)", GONE "; use socket.write_iter" },
	{ "generic.fop.@(aio_read|read|readv)?(.return)", GONE "; use generic.fop.read_iter" },
	{ "generic.fop.@(aio_write|write|writev)?(.return)", GONE "; use generic.fop.write_iter" },
	{ "@(generic|nfs).fop.sendfile?(.return)", GONE "; use syscall.sendfile" },
	{ "generic.fop.splice_write?(.return)", GONE "; use syscall.splice" },
	{ "vfs.block_sync_page?(.return)", GONE },
	{ "vfs.remove_from_page_cache.return",
	  "the event is a tracepoint, which has no return; use vfs.remove_from_page_cache" },
	{ "ioscheduler.elv_add_request.kp", GONE "; use ioscheduler.elv_add_request" },
	{ "ioscheduler.elv_next_request?(.return)",
	  GONE "; use ioscheduler_trace.elv_issue_request" },
	{ "ioscheduler_trace.@(elv_abort_request|unplug_timer)", GONE },
	{ "scsi.ioentry.@(mq_prep|scsilib|sd|sr)", GONE "; use scsi.ioentry" },
	{ "?(*_)syscall.@(gethostname|sysctl32|timerfd|tux|vm86_warning)?(.return)",
	  "the kernel has no such system call" },
	{ "?(*_)syscall.ni_syscall?(.return)",
	  "a call that the kernel lacks fires the probe of its own name, or else syscall.unknown" },
};

const char *why_point_is_absent(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(absent_points); i++)
		if (!fnmatch(absent_points[i].pattern, name, FNM_EXTMATCH))
			return absent_points[i].reason;
	return NULL;
}
