// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * syscall.NAME and syscall.NAME.return. The parameters are the call and an enum spile_syscall_side,
 * and the variant is whether `name` holds SystemTap's name for the call rather than the kernel's.
 */
#include "lib/kernel/release.h"
#include "lib/kernel/tracepoints.h"
#include "runtime/common/syscall_table.h"
#include "translator/elab/point_match.h"
#include "translator/providers/provider.h"

#include <string.h>

#define ARG(kind, variables) variables
#define OUT(kind, variables) variables
#define SYSCALL(name, number, other_name, ...) [SPILE_SYS_##name] = { __VA_ARGS__ },

static const char *const argument_variables[SPILE_SYSCALL_COUNT][SPILE_SYSCALL_ARGUMENTS] = {
#include "runtime/common/syscalls.def"
};

/*
 * SystemTap has names of their own for 32-bit callers, and scripts list them beside the plain ones.
 * Here the plain name sees those callers too, so these never fire.
 */
#define AS(name, call)                 \
	{                              \
		name, SPILE_SYS_##call \
	}
#define COMPAT(call) AS("compat_" #call, call)
#define COMPAT_SYS(call) AS("compat_sys_" #call, call)
#define WITH(call, suffix) AS(#call #suffix, call)

/* clang-format off */
static const struct {
	const char *name;
	enum spile_syscall call;
} narrow_names[] = {
	COMPAT(adjtimex), COMPAT(clock_nanosleep), COMPAT(execve), COMPAT(execveat), COMPAT(fadvise64),
	COMPAT(fallocate), COMPAT(futex), COMPAT(futimesat), COMPAT(getitimer), COMPAT(nanosleep),
	COMPAT(ppoll), COMPAT(pselect6), COMPAT(readahead), COMPAT(recvmmsg), COMPAT(rt_sigprocmask),
	COMPAT(select), COMPAT(setitimer), COMPAT(signalfd), COMPAT(utime), COMPAT(utimensat),
	COMPAT(vmsplice), COMPAT_SYS(msgctl), COMPAT_SYS(msgrcv), COMPAT_SYS(msgsnd),
	COMPAT_SYS(recvmsg), COMPAT_SYS(semctl), COMPAT_SYS(semtimedop), COMPAT_SYS(sendmsg),
	COMPAT_SYS(shmat), COMPAT_SYS(shmctl), COMPAT_SYS(utimes), WITH(chown, 16), WITH(fchown, 16),
	WITH(lchown, 16), WITH(setregid, 16), WITH(setresgid, 16), WITH(setresuid, 16),
	WITH(setreuid, 16), WITH(ftruncate, 64), WITH(fadvise64, _64), WITH(pipe, 32),
	WITH(rt_sigaction, 32), WITH(settimeofday, 32), WITH(sigaction, 32), WITH(ustat, 32),
	AS("pwrite32", pwrite64), AS("pselect7", pselect6), AS("compat_pselect7", pselect6),
	AS("compat_truncate64", truncate), AS("compat_ftruncate64", ftruncate),
};
/* clang-format on */

static void add_call(struct form_table *table, const char *name, enum spile_syscall call,
		     enum spile_syscall_side sides)
{
	const bool renames = name[0] == '=';
	g_autofree char *entry = g_strconcat(table->first_component, ".", name + renames, NULL);
	g_autofree char *exit = g_strconcat(entry, ".return", NULL);

	form_table_add(table, entry, call, sides)->variant = renames;
	form_table_add(table, exit, call, sides | SPILE_CALL_RETURN)->variant = renames;
}

/* Of two names that a wildcard matches, the first is kept. */
static void add_forms(struct form_table *table)
{
	for (enum spile_syscall call = SPILE_SYS_NONE + 1; call < SPILE_SYSCALL_COUNT; call++) {
		if (*spile_syscalls[call].other_name)
			add_call(table, spile_syscalls[call].other_name, call, SPILE_CALL_ENTRY);
		add_call(table, spile_syscalls[call].name, call, SPILE_CALL_ENTRY);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(narrow_names); i++)
		add_call(table, narrow_names[i].name, narrow_names[i].call, SPILE_CALL_NEVER);
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	if (request->form->data[1] & SPILE_CALL_NEVER && point_has_wildcard(request->written))
		return;
	site_request_add(request, request->point, NULL, 0)->function_name =
		arena_printf(request->arena, "%ssys_%s",
			     request->compilation->release->arch->kernel.syscall_prefix,
			     spile_syscalls[request->form->data[0]].name);
}

static void visit_argument(enum spile_syscall call, uint32_t index, const char *variable,
			   variable_visitor *visit, void *data)
{
	const enum spile_argument_kind kind = spile_syscalls[call].kinds[index] & ~SPILE_ARG_OUTPUT;
	const bool is_text = variable[0] == '*', is_derived = variable[0] == '@';
	g_autofree char *value =
		is_derived ?
			g_strdup_printf("__syscall_%s(__syscall_argument(%u))", variable + 1,
					index) :
			g_strdup_printf("__syscall_argument%s(%u)", is_text ? "_text" : "", index);

	visit(variable + (is_text || is_derived), value, data);
	if (is_text &&
	    (kind == SPILE_ARG_STRING || kind == SPILE_ARG_PROGRAM || kind == SPILE_ARG_BUFFER)) {
		g_autofree char *name = g_strconcat(variable + 1, "_unquoted", NULL);
		g_autofree char *unquoted =
			g_strdup_printf("__syscall_argument_unquoted(%u)", index);

		visit(name, unquoted, data);
	}
}

static void each_variable(const struct probe_site *site, variable_visitor *visit, void *data)
{
	const enum spile_syscall call = (enum spile_syscall)site->parameters[0];
	const bool on_return = site->parameters[1] & SPILE_CALL_RETURN;

	visit("name", "__syscall_name()", data);
	visit(on_return ? "filled_argstr" : "argstr", "__syscall_arguments_text()", data);
	if (on_return) {
		visit("retval", "__syscall_result()", data);
		visit("retstr", "__syscall_result_text()", data);
	}
	for (uint32_t i = 0; i < SPILE_SYSCALL_ARGUMENTS && argument_variables[call][i]; i++) {
		g_auto(GStrv) variables = g_strsplit(argument_variables[call][i], " ", -1);

		for (char **variable = variables; *variable; variable++)
			if (!on_return || **variable == '@')
				visit_argument(call, i, *variable, visit, data);
	}
}

/* The arguments also go by the kernel's names, which are in its own table of the calls. */
static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	struct arena *arena = compilation->arena;
	struct binary *kernel = compilation->binaries->kernel;
	const char *name = spile_syscalls[site->parameters[0]].name;

	scope->has_entry = scope->has_result = site->parameters[1] & SPILE_CALL_RETURN;
	scope->variables.result = (struct c_variable){
		"return", ctype_long(), "long",
		.pieces = whole_in(arena, formula_leaf(arena, FORMULA_SYSCALL_RESULT, 0), false)
	};
	if (!binary_open(kernel, NULL))
		return;
	scope->binary = kernel;
	scope->variables.all = syscall_parameters(kernel, arena_printf(arena, "new%s", name));
	if (!scope->variables.all.count)
		scope->variables.all = syscall_parameters(kernel, name);
	for (uint32_t i = 0; i < scope->variables.all.count; i++)
		scope->variables.all.items[i].pieces =
			whole_in(arena, formula_leaf(arena, FORMULA_SYSCALL_ARGUMENT, i), false);
}

static void review(struct compilation *compilation, const struct program *program)
{
	const struct probe_site *on_open = NULL;

	LIST_FOR_EACH(site, program->sites) {
		if (site->provider != &syscall_provider)
			continue;
		if (site->parameters[0] == SPILE_SYS_openat)
			return;
		if (site->parameters[0] == SPILE_SYS_open && !on_open)
			on_open = site;
	}
	if (on_open)
		semantic_warning(
			compilation, on_open->handler->at,
			"this will see almost nothing, since the C library opens files with openat")
			->hint = "probe syscall.openat too";
}

const struct provider syscall_provider = {
	.first_components = (const char *const[]){ "syscall", "nd_syscall", "tp_syscall", NULL },
	.runtime_symbol = "spile_syscall_provider",
	.context = CONTEXT_TASK,
	.fires_concurrently = true,
	.merges_repeats = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.each_variable = each_variable,
	.fill_scope = fill_scope,
	.review = review,
};
