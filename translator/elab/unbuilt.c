#include "translator/elab/unbuilt.h"

#include "runtime/common/format.h"
#include "translator/syntax/walk.h"

#include <fnmatch.h>

static bool matches_any(const char *patterns, const char *name)
{
	g_autofree char *alternatives = g_strdelimit(g_strdup_printf("@(%s)", patterns), " ", '|');

	return !fnmatch(alternatives, name, FNM_EXTMATCH);
}

bool point_is_unbuilt(const char *name)
{
	return matches_any(
		"kernel.* module.* kprobe.* process process.* perf.* procfs.* netfilter.* "
		"timer.profile* timer.jiffies* nd_syscall.* tp_syscall.* syscall_any* "
		"syscall.compat_* vfs.* ioblock* ioscheduler* scsi.* scheduler.* kprocess.* "
		"signal.* vm.* irq_handler.* softirq.* workqueue.* tcp.* udp.* socket.* netdev.* "
		"*mib.* nfs.* nfsd.* sunrpc.* generic.* tty.* input.* prometheus json_data python*",
		name);
}

bool function_is_unbuilt(const char *name)
{
	return matches_any(
		"*backtrace *backtrace_* ?(u)stack print_?(u)s@(tack|yms) ?(u)sym@(name|data|fileline) "
		"?(u)modname ?(u)addr ?(u)caller?(s) caller_addr print_regs register "
		"@(int|uint|long|ulong|pointer|[su]32|[su]64)_arg returnval returnstr pp pn ppfunc "
		"probefunc user_mode is_return thread_indent?(_depth) indent target_set_pid "
		"cmdline_arg?(s) pid2task pid2execname ansi_* *_stopwatch?(_*) qs?(q)_* fp_* json_* "
		"[hn]to[hn][sl] ip_ntop inet_* d_name d_path MAJOR MINOR MKDEV proc_mem_* "
		"substr tokenize strtol str_replace text_str isinstr stringat matched ngroups "
		"?(tz_)ctime abort assert system randint",
		name);
}

struct refuser {
	struct walker walker;
	struct compilation *compilation;
};

static bool reads_memory(const char *format)
{
	struct spile_format_piece piece;

	while (*format) {
		format = spile_format_next(format, &piece);
		if (spile_conversion_reads_memory(piece.conversion))
			return true;
	}
	return false;
}

static const char *unbuilt_part_of(const struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_CONTEXT:
		return "$variables";
	case EXPR_EMBEDDED:
		return "embedded C";
	case EXPR_ELEMENT:
	case EXPR_WILDCARD:
	case EXPR_MEMBERSHIP:
		return "arrays";
	case EXPR_BUILTIN:
		return expr->builtin.which == BUILTIN_CAST ? NULL :
							     builtins[expr->builtin.which].name;
	case EXPR_BINARY:
		return operations[expr->binary.op].precedence == PRECEDENCE_MATCH ?
			       "regular expressions" :
			       NULL;
	case EXPR_PRINT:
		return expr->print.style->has_format && reads_memory(expr->print.text) ?
			       "%m and %M" :
			       NULL;
	case EXPR_ACCESS:
		if (expr->access.dollars)
			return "printing C data with a '$' suffix";
		if (expr->access.base->kind == EXPR_CONTEXT ||
		    expr->access.base->kind == EXPR_BUILTIN)
			return NULL;
		return "'->' on anything but a @cast";
	case EXPR_ASSIGN:
	case EXPR_STEP:
		if (expr->kind == EXPR_ASSIGN && expr->binary.op == OP_ACCUMULATE)
			return "aggregates";
		return expr_target(expr)->kind == EXPR_ACCESS ? "writing to C data" : NULL;
	default:
		return NULL;
	}
}

static void refuse_expr(struct walker *walker, struct expr **slot)
{
	const char *part = unbuilt_part_of(*slot);

	if (part)
		not_built_yet(((struct refuser *)walker)->compilation, (*slot)->at, part);
	else
		walk_expr_children(walker, *slot);
}

static void refuse_stmt(struct walker *walker, struct stmt **slot)
{
	if ((*slot)->kind == STMT_FOREACH)
		not_built_yet(((struct refuser *)walker)->compilation, (*slot)->at, "foreach");
	else
		walk_stmt_children(walker, *slot);
}

bool refuse_unbuilt(struct compilation *compilation, struct program *program)
{
	struct refuser refuser = { { refuse_expr, refuse_stmt }, compilation };
	const uint32_t errors_before = compilation->diagnostics.error_count;

	LIST_FOR_EACH(file, program->files)
		LIST_FOR_EACH(code, file->embedded)
			not_built_yet(compilation, code->at, "embedded C");
	LIST_FOR_EACH(function, program->functions)
		if (function->embedded)
			not_built_yet(compilation, function->at, "embedded C");
	LIST_FOR_EACH(global, program->globals)
		if (global->size || global->wraps)
			not_built_yet(compilation, global->at, "arrays");
	program_walk(program, &refuser.walker);
	return compilation->diagnostics.error_count == errors_before;
}
