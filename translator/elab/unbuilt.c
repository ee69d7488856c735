#include "translator/elab/unbuilt.h"

#include <fnmatch.h>
#include <glib.h>

static bool matches_any(const char *patterns, const char *name)
{
	g_autofree char *alternatives = g_strdelimit(g_strdup_printf("@(%s)", patterns), " ", '|');

	return !fnmatch(alternatives, name, FNM_EXTMATCH);
}

bool point_is_unbuilt(const char *name)
{
	return matches_any(
		"process?(.library).insn* process.statement.absolute process.data* perf.*.counter nd_syscall.* tp_syscall.* syscall_any* "
		"syscall.compat_* vfs.* ioblock* ioscheduler* scsi.* scheduler.* kprocess.* "
		"signal.* vm.* irq_handler.* softirq.* workqueue.* tcp.* udp.* socket.* netdev.* "
		"*mib.* nfs.* nfsd.* sunrpc.* generic.* tty.* input.* prometheus json_data python*",
		name);
}

bool function_is_unbuilt(const char *name)
{
	return matches_any(
		"task_backtrace dump_stack *_utf16 *_utf32 thread_indent?(_depth) indent "
		"cmdline_arg?(s) pid2task pid2execname ansi_* *_stopwatch?(_*) qs?(q)_* fp_* json_* "
		"d_name d_path MAJOR MINOR MKDEV proc_mem_* inet_* tz_* randint",
		name);
}
