// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tracepoints, in the kernel and in its modules. kernel.trace() names their systems and their
 * arguments. kernel.tracepoint() and module().tracepoint() know no systems, and number the
 * arguments.
 */
#include "lib/base/failure.h"
#include "lib/kernel/kernel.h"
#include "lib/kernel/tracepoints.h"
#include "translator/elab/point_match.h"
#include "translator/providers/provider.h"

#include <fnmatch.h>
#include <string.h>

DEFINE_LAYOUT(spile_tracepoint_details, address, word_count);

struct tracepoint_site {
	struct tracepoint tracepoint;
	bool numbers_arguments;
};

/* The search for the tracepoints that match "system:name". */
struct search {
	struct site_request *request;
	const char *system, *name;
	struct suggestion suggestion;
	bool has_system; /* the kernel itself has tracepoints of the system that is named */
};

static void add_forms(struct form_table *table)
{
	form_table_add(table, "kernel.trace(S)", NULL);
	form_table_add(table, "kernel.tracepoint(S)", NULL);
	form_table_add(table, "module(S).tracepoint(S)", NULL);
}

static void find_in(struct search *search, struct binary *binary)
{
	struct site_request *request = search->request;
	const tracepoint_list tracepoints =
		binary_open(binary, NULL) ? tracepoints_of(binary) : (tracepoint_list){ 0 };
	const bool is_numbered = point_has(request->point, "tracepoint");
	struct spile_address relative;

	LIST_FOR_EACH(tracepoint, tracepoints) {
		suggestion_offer(&search->suggestion, tracepoint.name);
		search->has_system |= !strcmp(search->system, tracepoint.system);
		if (fnmatch(search->system, tracepoint.system, 0) ||
		    fnmatch(search->name, tracepoint.name, 0) ||
		    !address_book_relate(&request->compilation->addresses, binary,
					 tracepoint.address, &relative, NULL))
			continue;

		const char *name = *tracepoint.system && !is_numbered ?
					   arena_printf(request->arena, "%s:%s", tracepoint.system,
							tracepoint.name) :
					   tracepoint.name;
		const struct probe_point *point = point_with(
			request->arena,
			point_with(request->arena, request->point, "module", binary->name),
			is_numbered ? "tracepoint" : "trace", name);
		const struct tracepoint_site data = { tracepoint, is_numbered };
		struct probe_site *site = site_request_add(request, point, &data, sizeof(data));

		if (!strcmp(tracepoint.system, "raw_syscalls"))
			site->context = SPILE_IN_TASK;
	}
}

static void find_in_modules(struct search *search, const char *pattern)
{
	const binary_list found =
		kernel_find_modules(search->request->compilation->binaries, pattern, NULL);

	LIST_FOR_EACH(module, found)
		find_in(search, module);
}

static void fail_if_none(struct search *search, const char *where, GError **error)
{
	const char *hint = suggestion_hint(&search->suggestion, search->request->arena);

	if (!search->request->sites.count)
		fail(error, "%s has no such tracepoint%s%s", where, hint ? "; " : "", hint ?: "");
}

static const char *describe_kernel(const struct site_request *request)
{
	return arena_printf(request->arena, "kernel %s", request->compilation->release->name);
}

/*
 * A wildcard such as kernel.t*("name") matches kernel.trace(), and must not count each hit twice.
 */
static void find_numbered(struct site_request *request, GError **error)
{
	struct binary *kernel = request->compilation->binaries->kernel;
	const char *module = point_text(request->point, "module");
	struct search search = { request, "*", .name = point_text(request->point, "tracepoint") };

	search.suggestion.wanted = search.name;
	if (point_has_wildcard(request->written) || !binary_open(kernel, error))
		return;
	if (module)
		find_in_modules(&search, module);
	else
		find_in(&search, kernel);
	fail_if_none(&search,
		     module ? arena_printf(request->arena, "module '%s' of %s", module,
					   describe_kernel(request)) :
			      describe_kernel(request),
		     error);
}

/*
 * The modules are searched only if the kernel itself has no match, since the first such search
 * reads them all.
 */
static void find_named(struct site_request *request, GError **error)
{
	struct binary_set *set = request->compilation->binaries;
	const char *pattern = point_text(request->point, "trace"), *colon = strchr(pattern, ':');
	struct search search = {
		request,
		colon ? arena_strndup(request->arena, pattern, (size_t)(colon - pattern)) : "*",
		.name = colon ? colon + 1 : pattern
	};

	search.suggestion.wanted = search.name;
	if (!binary_open(set->kernel, error))
		return;
	find_in(&search, set->kernel);

	const string_list modules = request->sites.count || search.has_system ?
					    (string_list){ 0 } :
					    tracepoint_modules(set, search.system, search.name);

	LIST_FOR_EACH(name, modules)
		find_in_modules(&search, name);
	fail_if_none(&search, describe_kernel(request), error);
}

static void find_sites(struct site_request *request, GError **error)
{
	if (point_has(request->point, "tracepoint"))
		find_numbered(request, error);
	else
		find_named(request, error);
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct tracepoint_site *data = site->data;
	const struct tracepoint *tracepoint = &data->tracepoint;

	scope->binary = tracepoint->binary;
	scope->variables.all = tracepoint_arguments(tracepoint);
	scope->variables.all.count = MIN(scope->variables.all.count, SPILE_MOST_TRACEPOINT_WORDS);
	for (uint32_t i = 0; data->numbers_arguments && i < scope->variables.all.count; i++)
		scope->variables.all.items[i].name =
			arena_printf(compilation->arena, "arg%u", i + 1);
	LIST_APPEND(compilation->arena, scope->texts,
		    ((struct site_text){ "$$name", tracepoint->name }));
	LIST_APPEND(compilation->arena, scope->texts,
		    ((struct site_text){ "$$system",
					 data->numbers_arguments ? "" : tracepoint->system }));
}

/* A handler that reads no $variable never asked for a scope, and needs no event words. */
static struct details make_details(struct compilation *compilation,
				   const struct program *program G_GNUC_UNUSED,
				   const struct probe_site *site)
{
	const struct tracepoint *tracepoint =
		&((const struct tracepoint_site *)site->data)->tracepoint;
	struct spile_address address = { 0 };

	address_book_relate(&compilation->addresses, tracepoint->binary, tracepoint->address,
			    &address, NULL);
	return DETAILS(compilation->arena, spile_tracepoint_details, .address = address,
		       .word_count = site->scope ? site->scope->variables.all.count : 0);
}

const struct provider tracepoint_provider = {
	.runtime_symbol = "spile_tracepoint_provider",
	.context = SPILE_IN_ANYTHING,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_details = make_details,
};
