// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/providers/code.h"

#include "lib/base/failure.h"
#include "lib/dwarf/split_dwarf.h"

#include <inttypes.h>
#include <string.h>

enum {
	DEEPEST_CALLEES = 10
};

void code_add_forms(struct form_table *table, const char *const *heads)
{
	static const char *const tails[] = {
		"function(S)",
		"function(S).call",
		"function(S).inline",
		"function(S).exported",
		"function(S).label(S)",
		"function(S).return",
		"function(S).call.return",
		"function(S).exported.return",
		"function(S).return.maxactive(N)",
		"function(S).callee(S)",
		"function(S).callee(S).call",
		"function(S).callee(S).return",
		"function(S).callees",
		"function(S).callees(N)",
		"function(N)",
		"function(N).call",
		"function(N).exported",
		"function(N).return",
		"function(N).return.maxactive(N)",
		"statement(S)",
		"statement(S).nearest",
		"statement(N)",
		"statement(N).nearest",
		NULL,
	};

	form_table_add_all(table, heads, tails);
}

/* The name of the component whose argument says where the probe is. */
static const char *place_component(const struct probe_point *point)
{
	return point_has(point, "function") ? "function" : "statement";
}

/* For .function(N) and .statement(N). A function's probe moves to the function's start. */
static place_list find_address(const struct probe_point *point, struct binary *binary,
			       GError **error)
{
	const uint64_t address = (uint64_t)point_number(point, place_component(point), 0);
	struct code_place place = code_place_at(binary, address);
	const struct symbol *symbol = binary_symbol_before(binary, address);
	place_list places = { 0 };
	struct section section;

	if (!binary_section_at(binary, address, &section) || !section.is_code) {
		fail(error, "%s has no code at %#" PRIx64, binary->name, address);
		return places;
	}
	if (point_has(point, "exported") && !(symbol && symbol->is_global)) {
		fail(error, "the function at %#" PRIx64 " is not exported", address);
		return places;
	}
	if (point_has(point, "function") && symbol)
		place = code_place_at(binary,
				      place.die ? code_outer_start(&place) : symbol->address);
	if (code_starts_statement(&place))
		LIST_APPEND(binary->arena, places, place);
	else
		fail(error,
		     "nothing shows that a statement starts at %#" PRIx64
		     ", and a probe inside an instruction would corrupt it",
		     address);
	return places;
}

/* Any DWARF that cannot be read may hold more matches, such as a function's inlined copies. */
static place_list find_by_name(const struct site_request *request, struct binary *binary,
			       const struct code_query *query, GError **error)
{
	g_autoptr(GError) failure = NULL;
	const place_list places = code_find(binary, query, error ? &failure : NULL);
	const char *problem = query->uses_symbols_only ? NULL : dwarf_missing_parts(binary);

	if (failure)
		fail(error, "%s%s%s", failure->message,
		     problem ? "\npart of its DWARF cannot be read: " : "", problem ?: "");
	/* An optional probe point drops the error, so the warning comes too. */
	if (problem)
		semantic_warning(
			request->compilation, request->point->at,
			"this may miss inlined copies and other matches, since part of the DWARF of %s cannot be read",
			binary->name)
			->hint = problem;
	else if (places.count && binary->kind == BINARY_USER && !binary->dwarf &&
		 binary->rejected_debug_file)
		semantic_warning(request->compilation, request->point->at,
				 "this may miss inlined copies, since %s has only its symbols",
				 binary->name)
			->hint = binary->rejected_debug_file;
	return places;
}

bool code_names_function(const struct site_request *request)
{
	const struct probe_point *point = request->point;
	const char *text = point_text(point, place_component(point));
	struct code_query query = { 0 };

	return text && code_query_parse(request->arena, text, &query, NULL) && !query.is_wildcard &&
	       !request->compilation->options->listed_point &&
	       !location_is_from(point->at, SOURCE_SPILE);
}

static void warn_of_doubts(const struct site_request *request, place_list places)
{
	LIST_FOR_EACH(place, places) {
		if (place.doubt) {
			semantic_warning(request->compilation, request->point->at,
					 "the count of '%s' may be wrong: %s", place.function,
					 place.doubt);
			return;
		}
	}
}

place_list code_find_places(const struct site_request *request, struct binary *binary,
			    GError **error)
{
	const struct probe_point *point = request->point;
	const struct options *options = request->compilation->options;
	const char *text = point_text(point, place_component(point));
	const bool on_return = point_has(point, "return"),
		   has_callees = point_has(point, "callee") || point_has(point, "callees");
	const char *warning = NULL;
	struct code_query query = {
		.warning = &warning,
		.label = point_text(point, "label"),
		.wants_statements = point_has(point, "statement"),
		.takes_nearest_line = point_has(point, "nearest"),
		.skips_inlined = !has_callees && (on_return || point_has(point, "call") ||
						  point_has(point, "exported")),
		.skips_calls = point_has(point, "inline"),
		.skips_unexported = point_has(point, "exported"),
		.wants_first_instruction = on_return || (has_callees && point_has(point, "call")),
		.uses_symbols_only = point_has(point, "kprobe"),
		.skips_repeats = options->listed_point,
		.callee = has_callees ? point_text(point, "callee") ?: "*" : NULL,
		.callee_depth =
			(uint32_t)CLAMP(point_number(point, "callees", 1), 1, DEEPEST_CALLEES),
	};

	if (!binary_open(binary, error))
		return (place_list){ 0 };
	if (!text)
		return find_address(point, binary, error);
	if (!code_query_parse(request->arena, text, &query, error))
		return (place_list){ 0 };

	const place_list places = find_by_name(request, binary, &query, error);

	if (warning)
		semantic_warning(request->compilation, point->at, "%s", warning);
	if (code_names_function(request))
		warn_of_doubts(request, places);
	return places;
}

/* Gives "function@file:line", or the bare name where the source is not known. */
static const char *describe_place(struct arena *arena, const struct code_place *place)
{
	return place->file && *place->file ?
		       arena_printf(arena, "%s@%s:%u", place->function, place->file, place->line) :
		       place->function;
}

struct probe_site *code_add_site(struct site_request *request, const struct probe_point *point,
				 struct code_site data)
{
	struct arena *arena = request->arena;
	const struct code_place *place = &data.place;
	const char *pattern = point_text(point, place_component(point));

	data.on_return = point_has(point, "return");
	data.return_slots = point_number(point, "maxactive", 0);
	data.is_by_wildcard = pattern && strcspn(pattern, "*?[") < strcspn(pattern, "@");
	if (pattern)
		point = point_with(arena, point, place_component(point),
				   describe_place(arena, place->caller ?: place));
	if (place->label)
		point = point_with(arena, point, "label", place->label);
	if (place->caller) {
		struct point_component *last =
			&point->components.items[point->components.count - 1];

		last->name = !strcmp(last->name, "callees") ? "callee" : last->name;
		point = point_with(arena, point, "callee", describe_place(arena, place));
	}

	struct probe_site *site = site_request_add(request, point, &data, sizeof(data));

	site->function_name = place->function;
	site->is_copy = place->described;
	return site;
}

void code_fill_scope(const struct code_site *data, struct site_scope *scope)
{
	scope->on_return = scope->has_entry = scope->has_result = data->on_return;
	if (data->is_absolute)
		return;
	scope->binary = data->place.binary;
	scope->place = &data->place;
	scope->variables = code_variables_at(&data->place);
}

int64_t code_caller_distance(const struct code_site *data)
{
	return data->place.return_address ?
		       (int64_t)(data->place.return_address - data->place.address) :
		       0;
}

const struct spile_repeat_details *
code_repeat_details(struct arena *arena, const struct code_place *place, uint64_t address)
{
	LIST(uint64_t) distances = { 0 }, conditions = { 0 };

	LIST_FOR_EACH(repeat, place->repeats) {
		LIST_APPEND(arena, distances, repeat.address - address);
		LIST_APPEND(arena, conditions, repeat.condition);
	}

	const struct spile_repeat_details details = { { distances.items, distances.count },
						      { conditions.items, conditions.count } };

	return distances.count ? arena_copy(arena, &details, sizeof(details)) : NULL;
}

struct probe_site *code_described_site(struct arena *arena, const struct probe_site *site,
				       bool *is_moved)
{
	struct probe_site *copy = arena_copy(arena, site, sizeof(*site));
	struct code_site *data = arena_copy(arena, site->data, sizeof(*data));

	*is_moved = data->place.is_moved;
	data->place = *data->place.described;
	copy->data = data;
	copy->scope = NULL;
	copy->is_copy = false;
	return copy;
}

struct probe_site *code_site_at_entry(struct arena *arena, const struct probe_site *site)
{
	struct probe_site *copy = arena_copy(arena, site, sizeof(*site));
	const struct code_site *original = site->data;
	struct code_site data = { .place = original->place, .watch = original->watch };

	data.place.address = code_outer_start(&original->place);
	data.place.return_address = 0;
	data.place.repeats = data.place.is_inlined ? (repeat_list){ 0 } : data.place.repeats;
	copy->data = arena_copy(arena, &data, sizeof(data));
	copy->name = arena_printf(arena, "%s (at its function's entry)", site->name);
	copy->is_optional = true;
	return copy;
}
