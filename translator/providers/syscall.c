/*
 * syscall.NAME and syscall.NAME.return. The parameters are the call and whether it is the return,
 * and the variant is whether `name` holds SystemTap's name for the call rather than the kernel's.
 */
#include "lib/debuginfo/tracepoints.h"
#include "runtime/common/syscall_table.h"
#include "translator/providers/provider.h"

#include <string.h>

#define ARG(kind, variables) variables
#define SYSCALL(name, number, other_name, ...) [SPILE_SYS_##name] = { __VA_ARGS__ },

static const char *const argument_variables[SPILE_SYSCALL_COUNT][SPILE_SYSCALL_ARGUMENTS] = {
#include "runtime/common/syscalls.def"
};

static void add_call(struct form_table *table, const char *name, enum spile_syscall call)
{
	const bool renames = name[0] == '=';
	g_autofree char *entry = g_strconcat("syscall.", name + renames, NULL);
	g_autofree char *exit = g_strconcat(entry, ".return", NULL);

	form_table_add(table, entry, call, false)->variant = renames;
	form_table_add(table, exit, call, true)->variant = renames;
}

/* Of two names that a wildcard matches, the first is kept. */
static void add_forms(struct form_table *table)
{
	for (enum spile_syscall call = SPILE_SYS_NONE + 1; call < SPILE_SYSCALL_COUNT; call++) {
		if (*spile_syscalls[call].other_name)
			add_call(table, spile_syscalls[call].other_name, call);
		add_call(table, spile_syscalls[call].name, call);
	}
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	site_request_add(request, request->point, NULL, 0)->function_name = arena_printf(
		request->arena, "__x64_sys_%s", spile_syscalls[request->form->data[0]].name);
}

static void visit_argument(enum spile_syscall call, uint32_t index, const char *variable,
			   variable_visitor *visit, void *data)
{
	const enum spile_argument_kind kind = spile_syscalls[call].kinds[index];
	const bool is_text = variable[0] == '*';
	g_autofree char *value =
		g_strdup_printf("__syscall_argument%s(%u)", is_text ? "_text" : "", index);

	if (variable[0] == '!')
		visit(variable + 1, NULL, data);
	else
		visit(variable + is_text, value, data);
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

	visit("name", "__syscall_name()", data);
	if (site->parameters[1]) {
		visit("retval", "__syscall_result()", data);
		visit("retstr", "__syscall_result_text()", data);
		return;
	}
	visit("argstr", "__syscall_arguments_text()", data);
	for (uint32_t i = 0; i < SPILE_SYSCALL_ARGUMENTS && argument_variables[call][i]; i++) {
		g_auto(GStrv) variables = g_strsplit(argument_variables[call][i], " ", -1);

		for (char **variable = variables; *variable; variable++)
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

	scope->has_result = site->parameters[1];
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

const struct provider syscall_provider = {
	.runtime_symbol = "spile_syscall_provider",
	.context = CONTEXT_TASK,
	.fires_concurrently = true,
	.merges_repeats = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.each_variable = each_variable,
	.fill_scope = fill_scope,
};
