// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * syscall.NAME and syscall.NAME.return, where a form's data is the details of the site that it
 * makes, and tp_syscall("NAME,NAME"), whose forms have no data.
 */
#include "lib/base/failure.h"
#include "lib/kernel/release.h"
#include "lib/kernel/tracepoints.h"
#include "runtime/common/syscall_table.h"
#include "translator/elab/point_match.h"
#include "translator/providers/provider.h"

#include <string.h>

#define ARG(kind, variables) variables
#define OUT(kind, variables) variables
#define SYSCALL(name, other_name, ...) [SPILE_SYS_##name] = { __VA_ARGS__ },

/* For each argument of each call: the names of its variables, with spaces between. */
static const char *const argument_variables[SPILE_SYSCALL_COUNT][SPILE_SYSCALL_ARGUMENTS] = {
#include "runtime/common/syscalls.def"
};

/*
 * SystemTap has separate names for the calls of 32-bit programs, and scripts list them beside the
 * plain names. In Spile the plain name sees those programs too, so a probe on a separate name is
 * accepted and never fires.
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
} compat_names[] = {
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
	AS("compat_fadvise64_64", fadvise64), COMPAT(lookup_dcookie),
};
/* clang-format on */

DEFINE_LAYOUT(spile_syscall_details, call, on_return, never_fires, uses_other_name);

static const struct spile_syscall_details *details_of(const struct probe_site *site)
{
	return site->details.value;
}

/* `name` is as in syscalls.def, so it may start with "=". */
static void add_call(struct form_table *table, const char *name, enum spile_syscall call,
		     bool never_fires)
{
	struct spile_syscall_details details = { .call = (uint16_t)call,
						 .never_fires = never_fires,
						 .uses_other_name = name[0] == '=' };
	g_autofree char *entry =
		g_strconcat(table->first_component, ".", name + details.uses_other_name, NULL);
	g_autofree char *exit = g_strconcat(entry, ".return", NULL);

	form_table_add(table, entry, arena_copy(table->arena, &details, sizeof(details)));
	details.on_return = true;
	form_table_add(table, exit, arena_copy(table->arena, &details, sizeof(details)));
}

/* The other name comes first, since only the first of two names that a wildcard matches is kept. */
static void add_forms(struct form_table *table)
{
	for (enum spile_syscall call = SPILE_SYS_NONE + 1; call < SPILE_SYSCALL_COUNT; call++) {
		if (*spile_syscalls[call].other_name)
			add_call(table, spile_syscalls[call].other_name, call, false);
		add_call(table, spile_syscalls[call].name, call, false);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(compat_names); i++)
		add_call(table, compat_names[i].name, compat_names[i].call, true);
	if (!strcmp(table->first_component, "tp_syscall")) {
		form_table_add(table, "tp_syscall(S)", NULL);
		form_table_add(table, "tp_syscall(S).return", NULL);
	}
}

static void add_site(struct site_request *request, const struct spile_syscall_details *details)
{
	struct probe_site *site = site_request_add(request, request->point, NULL, 0);

	site->function_name =
		arena_printf(request->arena, "%ssys_%s",
			     request->compilation->release->arch->kernel.syscall_prefix,
			     spile_syscalls[details->call].name);
	site->details = (struct details){ &spile_syscall_details_layout, details };
	/* The runtime needs the probes on one side of one call to stand together in the table. */
	site->order =
		(struct site_order){ details->call, 2 * details->never_fires + details->on_return };
}

static enum spile_syscall call_named(const char *name)
{
	for (enum spile_syscall call = SPILE_SYS_NONE + 1; call < SPILE_SYSCALL_COUNT; call++)
		if (!strcmp(spile_syscalls[call].name, name))
			return call;
	return SPILE_SYS_NONE;
}

/*
 * The list names the kernel's calls. A name for 32-bit callers starts with "~", and is passed over
 * as the plain name sees those too. In "NAME=OTHER", only NAME is probed.
 */
static void find_listed(struct site_request *request, GError **error)
{
	g_auto(GStrv) names = g_strsplit(point_text(request->point, "tp_syscall"), ",", -1);

	for (char **name = names; *name; name++) {
		const struct spile_syscall_details details = {
			.call = (uint16_t)call_named(g_strstrip(g_strdelimit(*name, "=", '\0'))),
			.on_return = point_has(request->point, "return"),
		};

		if (details.call != SPILE_SYS_NONE)
			add_site(request, arena_copy(request->arena, &details, sizeof(details)));
		else if (**name != '~')
			semantic_warning(request->compilation, request->point->at,
					 "no system call is named '%s'", *name);
	}
	if (!request->sites.count)
		fail(error, "it names no system call");
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct spile_syscall_details *details = request->form->data;

	if (!details)
		find_listed(request, error);
	else if (!details->never_fires || !point_has_wildcard(request->written))
		add_site(request, details);
}

/* `spelling` is one variable as syscalls.def gives it, with its "*" or "@". */
static void visit_argument(enum spile_syscall call, uint32_t index, const char *spelling,
			   variable_visitor *visit, void *data)
{
	const enum spile_argument_kind kind = spile_syscalls[call].kinds[index] & ~SPILE_ARG_OUTPUT;
	const bool is_text = spelling[0] == '*', is_derived = spelling[0] == '@';
	const char *name = spelling + (is_text || is_derived);
	g_autofree char *converter = is_derived ? g_strconcat("__syscall_", name, NULL) : NULL;
	struct provided_variable variable = {
		.name = name,
		.reader = is_text ? "__syscall_argument_text" : "__syscall_argument",
		.has_index = true,
		.index = index,
		.converter = converter,
	};

	visit(&variable, data);
	if (is_text &&
	    (kind == SPILE_ARG_STRING || kind == SPILE_ARG_PROGRAM || kind == SPILE_ARG_BUFFER)) {
		g_autofree char *unquoted = g_strconcat(name, "_unquoted", NULL);

		variable.name = unquoted;
		variable.reader = "__syscall_argument_unquoted";
		visit(&variable, data);
	}
}

static void visit_plain(const char *name, const char *reader, variable_visitor *visit, void *data)
{
	visit(&(struct provided_variable){ .name = name, .reader = reader }, data);
}

static void each_variable(const struct probe_site *site, variable_visitor *visit, void *data)
{
	const enum spile_syscall call = details_of(site)->call;
	const bool on_return = details_of(site)->on_return;

	visit_plain("name", "__syscall_name", visit, data);
	visit_plain(on_return ? "filled_argstr" : "argstr", "__syscall_arguments_text", visit,
		    data);
	if (on_return) {
		visit_plain("retval", "__syscall_result", visit, data);
		visit_plain("retstr", "__syscall_result_text", visit, data);
	}
	for (uint32_t i = 0; i < SPILE_SYSCALL_ARGUMENTS && argument_variables[call][i]; i++) {
		g_auto(GStrv) variables = g_strsplit(argument_variables[call][i], " ", -1);

		for (char **variable = variables; *variable; variable++)
			if (!on_return || **variable == '@' ||
			    spile_syscalls[call].kinds[i] & SPILE_ARG_OUTPUT)
				visit_argument(call, i, *variable, visit, data);
	}
}

/*
 * The $variables are the arguments under the kernel's names for them, which come from its syscall
 * metadata. There, some calls have the prefix "new", as newstat does.
 */
static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	struct arena *arena = compilation->arena;
	struct binary *kernel = compilation->binaries->kernel;
	const char *name = spile_syscalls[details_of(site)->call].name;

	scope->has_entry = scope->has_result = details_of(site)->on_return;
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
		if (details_of(site)->call == SPILE_SYS_openat)
			return;
		if (details_of(site)->call == SPILE_SYS_open && !on_open)
			on_open = site;
	}
	if (on_open)
		semantic_warning(
			compilation, on_open->handler->at,
			"this will see almost nothing, since the C library opens files with openat")
			->hint = "probe syscall.openat too";
}

const struct provider syscall_provider = {
	.details_member = "syscall",
	.first_components =
		(const char *const[]){ "syscall", "nd_syscall", "tp_syscall", "dw_syscall",
				       "nd1_syscall", "nd2_syscall", NULL },
	.runtime_symbol = "spile_syscall_provider",
	.context = SPILE_IN_TASK,
	.fires_concurrently = true,
	.merges_repeats = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.each_variable = each_variable,
	.fill_scope = fill_scope,
	.review = review,
};
