// SPDX-License-Identifier: GPL-2.0-or-later
/* uprobes: functions, statements, USDT marks and PLT stubs in programs and libraries. */
#include "lib/base/failure.h"
#include "lib/dwarf/name_pattern.h"
#include "lib/elf/extents.h"
#include "lib/elf/uprobes.h"
#include "translator/providers/marks.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

DEFINE_LAYOUT(spile_uprobe_details, watch, file, offset, semaphore, address, caller, returns,
	      repeats);

static void add_forms(struct form_table *table)
{
	static const char *const heads[] = { "process",
					     "process(S)",
					     "process(N)",
					     "process.library(S)",
					     "process(S).library(S)",
					     "process(N).library(S)",
					     NULL };

	code_add_forms(table, heads);
	form_table_add(table, "process(N).statement(N).absolute", NULL);
	form_table_add(table, "process(N).statement(N).absolute.return", NULL);
	form_table_add_all(table, heads,
			   (const char *const[]){ "mark(S)", "provider(S).mark(S)", "plt",
						  "plt.return", "plt(S)", "plt(S).return", NULL });
}

/* A uprobe can be armed only at an address that is code, and whose bytes are in the file. */
static bool is_in_code(struct binary *binary, uint64_t address)
{
	struct section section;

	return binary_section_at(binary, address, &section) && section.is_code && section.bytes;
}

/* Returns why the place cannot be probed, or NULL if it can. */
static const char *why_not_probed(const struct code_place *place, bool on_return)
{
	if (on_return && !code_is_entered_by_call(place->binary, place->address))
		return "it is not entered by a call, so it has no return";
	if (!code_place_uprobe(place->binary, place->address))
		return "the kernel cannot put a probe on the instruction there";
	return NULL;
}

/* A wildcard silently leaves out the places that cannot be probed. A plain name gets a warning. */
static void add_places(struct site_request *request, struct probed_file file, place_list places,
		       GError **error)
{
	const char *pattern =
		point_text(file.point, "function") ?: point_text(file.point, "statement");
	const bool is_by_name = !pattern || !name_has_wildcards(pattern);
	const uint32_t before = request->sites.count;
	const char *refusal = NULL;

	LIST_FOR_EACH(place, places) {
		if (!is_in_code(file.binary, place.address))
			continue;

		const char *hazard = why_not_probed(&place, point_has(file.point, "return"));

		if (hazard)
			refusal = arena_printf(request->arena,
					       "'%s' cannot be probed at %#" PRIx64 ": %s",
					       place.function, place.address, hazard);
		else
			code_add_site(request, file.point,
				      (struct code_site){ place, .watch = file.watch });
	}
	if (refusal && request->sites.count == before)
		fail(error, "%s", refusal);
	else if (refusal && is_by_name && !request->compilation->options->listed_point)
		semantic_warning(request->compilation, request->point->at, "a copy of %s", refusal);
}

static void find_in(struct site_request *request, struct probed_file file, GError **error)
{
	if (!binary_open(file.binary, error))
		return;
	if (point_has(file.point, "mark"))
		find_marks(request, file, error);
	else if (point_has(file.point, "plt"))
		find_plt_stubs(request, file, error);
	else
		add_places(request, file, code_find_places(request, file.binary, error), error);
}

/* A mark is the same whether or not the point names its provider. */
static const char *identify(struct arena *arena, const struct probe_site *site)
{
	const struct code_site *data = site->data;
	const bool is_mark = data->mark && data->mark->provider;

	return arena_printf(arena, "%p %" PRIx64 " %" PRIx64 " %d %p %s %s",
			    (const void *)data->place.binary, data->place.address,
			    data->place.return_address, data->watch.pid,
			    (const void *)data->watch.program, is_mark ? data->mark->provider : "",
			    is_mark ? data->mark->name : site->name);
}

/* One point's own sites are all kept, since two inlined calls can start at one instruction. */
static void identify_sites(const struct site_request *request)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

	LIST_FOR_EACH(site, request->sites) {
		const char *identity = identify(request->arena, site);
		const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, identity));

		g_hash_table_insert(counts, (char *)identity, GUINT_TO_POINTER(count + 1));
		site->identity = arena_printf(request->arena, "%u %s", count, identity);
	}
}

static void find_absolute(struct site_request *request, struct watch watch, GError **error)
{
	const struct probe_point *point = request->point;
	struct code_place place = { .address = (uint64_t)point_number(point, "statement", 0),
				    .function = "" };

	if (!request->compilation->options->guru) {
		semantic_error(
			request->compilation, point->at,
			".absolute needs -g, since a probe inside an instruction corrupts the program");
		return;
	}
	place.binary = find_mapped_code(request->compilation, watch.pid, &place.address, error);
	if (!place.binary)
		return;

	const char *hazard = is_in_code(place.binary, place.address) ?
				     why_not_probed(&place, point_has(point, "return")) :
				     "it is in no section of code";

	if (hazard)
		fail(error, "that address cannot be probed: %s", hazard);
	else
		code_add_site(request, point,
			      (struct code_site){ place, .is_absolute = true, .watch = watch });
}

static void find_sites(struct site_request *request, GError **error)
{
	const probed_file_list files = find_probed_files(request, error);

	LIST_FOR_EACH(file, files) {
		if (point_has(request->point, "absolute"))
			find_absolute(request, file.watch, error);
		else
			find_in(request, file, files.count == 1 ? error : NULL);
	}
	identify_sites(request);
}

/* A probe that is moved past an instruction comes too late for the registers that it changes. */
static void lose_changed_vectors(const struct code_place *place, c_variable_list variables)
{
	const struct lost_vectors lost = {
		code_changed_vectors(place->binary, place->address),
		place->outer ? code_changed_vectors(place->binary, code_outer_start(place)) : 0,
		"is in a vector register that changes before the first place that can be probed"
	};

	for (uint32_t i = 0; i < variables.count; i++)
		c_variable_lose_vectors(place->binary->arena, &variables.items[i], &lost);
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct code_site *data = site->data;
	const struct mark *mark = data->mark;

	code_fill_scope(data, scope);
	lose_changed_vectors(&data->place, scope->variables.all);
	if (!mark)
		return;
	LIST_APPEND(compilation->arena, scope->texts, ((struct site_text){ "$$name", mark->name }));
	if (!mark->provider)
		return;
	LIST_APPEND(compilation->arena, scope->texts,
		    ((struct site_text){ "$$provider", mark->provider }));
	scope->variables =
		(struct code_variables){ .all = mark_arguments(data->place.binary, mark) };
	scope->shows_dollars = true;
}

/* Returns 0 for an address of 0, and for one whose bytes are not in the file. */
static uint64_t file_offset_of(struct binary *binary, uint64_t address)
{
	struct section section;

	return address && binary_section_at(binary, address, &section) && section.bytes ?
		       section.file_offset + address - section.address :
		       0;
}

/*
 * The instruction after a call of one of these functions belongs to other code, which an exception
 * or a jump may reach. A probe there would take that for the call's return.
 */
static bool never_returns(const char *function)
{
	static const char *const names[] = {
		"__cxa_throw", "__cxa_rethrow", "_Unwind_Resume",   "longjmp", "_longjmp",
		"siglongjmp",  "__longjmp_chk", "pthread_exit",	    "exit",    "_exit",
		"abort",       "__assert_fail", "__stack_chk_fail", NULL
	};

	return g_strv_contains(names, function) || !fnmatch("_ZSt*__throw_*", function, 0);
}

static const struct spile_return_details *make_return_details(struct compilation *compilation,
							      const struct code_site *data)
{
	struct binary *binary = data->place.binary;
	const struct limits *limits = &compilation->options->limits;
	const struct function_exits exits =
		data->mark ?
			(struct function_exits){ .is_open = !never_returns(data->mark->name) } :
			code_find_exits(binary, data->place.address);
	const int64_t slots = data->return_slots ?:
				      limits->given[LIMIT_RETURN_SLOTS] ?
				      limits->values[LIMIT_RETURN_SLOTS] :
				      0;
	LIST(uint64_t) offsets = { 0 };

	LIST_FOR_EACH(address, exits.own)
		LIST_APPEND(compilation->arena, offsets, file_offset_of(binary, address));
	LIST_FOR_EACH(address, exits.shared)
		LIST_APPEND(compilation->arena, offsets, file_offset_of(binary, address));

	const struct spile_return_details details = {
		.exits = { .items = offsets.items, .count = offsets.count },
		.own_exit_count = exits.own.count,
		.slots = (uint32_t)CLAMP(slots, 0, INT32_MAX),
		.is_open = exits.is_open,
		.is_tail_recursive = exits.is_tail_recursive,
		.may_be_tail_recursive = exits.may_be_tail_recursive,
		.is_go = binary_is_go(binary),
	};

	return arena_copy(compilation->arena, &details, sizeof(details));
}

static struct details make_details(struct compilation *compilation,
				   const struct program *program G_GNUC_UNUSED,
				   const struct probe_site *site)
{
	const struct code_site *data = site->data;
	struct binary *binary = data->place.binary;
	const struct spile_watch watch = watch_for_runtime(compilation, data->watch);
	const uint64_t address = code_place_uprobe(binary, data->place.address);

	return DETAILS(compilation->arena, spile_uprobe_details, .watch = watch,
		       .file = address_book_add_file(&compilation->addresses, binary),
		       .offset = file_offset_of(binary, address),
		       .semaphore = data->mark ? make_semaphore_details(binary, data->mark) : NULL,
		       .address = address,
		       .repeats = code_repeat_details(compilation->arena, &data->place, address),
		       .caller = data->place.return_address ?
					 (int64_t)(data->place.return_address - address) :
					 0,
		       .returns = data->on_return ? make_return_details(compilation, data) : NULL);
}

const struct provider uprobe_provider = {
	.runtime_symbol = "spile_uprobe_provider",
	.context = SPILE_IN_TASK,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.merges_repeats = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_details = make_details,
};
