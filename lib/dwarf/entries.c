// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/entries.h"

#include "lib/dwarf/go_entries.h"
#include "lib/elf/extents.h"
#include "lib/elf/uprobes.h"

#include <string.h>

/* libdw keeps each line table that it parses, and all of a kernel's take most of a gigabyte. */
enum {
	BODIES_PER_ROUND = 256
};

static const char copied_doubt[] =
	"the compiler has rearranged an inlined copy, and did not mark where it is entered";
static const char part_doubt[] =
	"the compiler has split it and inlined its start, so only calls that get past that are seen";
static const char hidden_doubt[] =
	"the compiler has split it, so as to inline its start, and calls that are inlined need DWARF";
static const char loop_doubt[] = "it starts with a loop whose turns cannot be told from calls";

/* The kernel cannot put a uprobe on every instruction, nor even on every kind of padding. */
static bool can_probe(struct binary *binary, uint64_t address)
{
	return binary->kind != BINARY_USER || code_place_uprobe(binary, address) == address;
}

static bool is_padding(const struct flow *flow, int32_t step)
{
	return step != NO_STEP && flow->steps[step].instruction.is_padding;
}

/* Whether the padding before a loop is the only way into it, and so is passed once. */
static bool is_entered_by_padding(const struct body *body, int32_t step, const bool *repeating)
{
	const struct flow *flow = &body->flow;
	const int32_t before = flow_step_before(flow, step);

	FOR_EACH_PREDECESSOR(from, flow, step)
		if (repeating[from] == (from == before))
			return false;
	return is_padding(flow, before) &&
	       can_probe(body->binary, flow->steps[before].instruction.address);
}

/* Returns false if a probe on the step `from` could not tell that it leads to `to`. */
static bool add_repeat(struct entry *entry, const struct body *body, int32_t from, int32_t to)
{
	const struct step *step = &body->flow.steps[from];
	const struct repeat repeat = { step->instruction.address,
				       step->jump == to ? step->instruction.to_target :
							  step->instruction.to_next };

	if (repeat.condition != NO_CONDITION)
		LIST_APPEND(body->binary->arena, entry->repeats, repeat);
	return repeat.condition != NO_CONDITION;
}

void entries_add(struct entries *entries, const struct body *body, int32_t step,
		 const bool *repeating)
{
	const struct flow *flow = &body->flow;
	struct entry entry = { .step = step };

	if (repeating)
		FOR_EACH_PREDECESSOR(from, flow, step)
			entries->is_doubtful |=
				repeating[from] && !add_repeat(&entry, body, from, step);
	if (entry.repeats.count && is_entered_by_padding(body, step, repeating))
		entry = (struct entry){ .step = step - 1 };
	/* An entry that must move past padding does not count the jumps to where it lands. */
	while (is_padding(flow, entry.step) && flow->steps[entry.step].next != NO_STEP &&
	       !can_probe(body->binary, flow->steps[entry.step].instruction.address)) {
		entry.step++;
		FOR_EACH_PREDECESSOR(from, flow, entry.step)
			entries->is_doubtful |= from != entry.step - 1 &&
						!add_repeat(&entry, body, from, entry.step);
	}
	entries->is_known = true;
	LIST_APPEND(body->binary->arena, entries->list, entry);
}

/* A jump to the function's start that follows an epilogue is a tail call, and so a call. */
static bool follows_epilogue(const struct flow *flow, int32_t step)
{
	while (!flow->steps[step].instruction.pops_frame && !flow_starts_block(flow, step) &&
	       flow->steps[step].instruction.transfer != TRANSFER_CALL)
		step--;
	return flow->steps[step].instruction.pops_frame;
}

/* Gives an out-of-line function's entry the jumps of a loop that starts there. */
static void add_own_loops(struct code_place *place, const struct flow *flow)
{
	const int32_t step = flow_step_at(flow, place->address);

	for (int32_t from = step == NO_STEP ? NO_STEP : flow->steps[step].first_jumper;
	     from != NO_STEP; from = flow->steps[from].next_jumper) {
		const struct machine_instruction *jump = &flow->steps[from].instruction;

		if (place->at_entry && follows_epilogue(flow, from))
			continue;
		if (jump->to_target == NO_CONDITION)
			place->doubt = loop_doubt;
		else
			LIST_APPEND(place->binary->arena, place->repeats,
				    ((struct repeat){ jump->address, jump->to_target }));
	}
}

struct finder {
	const struct code_query *query;
	struct arena *arena;
	struct body body; /* of the last function that was read */
	uint64_t body_id;
	uint32_t body_count;
	Dwarf *lasting; /* the binary's own handle, while another stands in for it */
	struct go_body go_body;
	place_list found;
};

static void end_round(struct finder *finder, struct binary *binary)
{
	if (finder->lasting) {
		dwarf_end(binary->dwarf);
		binary->dwarf = g_steal_pointer(&finder->lasting);
	}
}

/* A place holds ids and not DIEs, so the kernel's DWARF can be read through a passing handle. */
static void start_round(struct finder *finder, struct binary *binary)
{
	end_round(finder, binary);

	Dwarf *passing = dwarf_begin_elf(dwarf_getelf(binary->dwarf), DWARF_C_READ, NULL);

	if (!passing)
		return;
	if (dwarf_getalt(binary->dwarf))
		dwarf_setalt(passing, dwarf_getalt(binary->dwarf));
	finder->lasting = binary->dwarf;
	binary->dwarf = passing;
}

static struct body *body_of(struct finder *finder, const struct code_place *place)
{
	if (finder->body_id != place->outer) {
		body_free(&finder->body);
		if (place->binary->kind == BINARY_KERNEL &&
		    !(++finder->body_count % BODIES_PER_ROUND))
			start_round(finder, place->binary);
		body_read(&finder->body, place->binary, place->outer);
		finder->body_id = place->outer;
		if (finder->body.flow.count)
			find_entry_markers(&finder->body);
	}
	return &finder->body;
}

/* A module's sections are placed one by one, so a distance holds only within one. */
static bool can_watch(const struct code_place *place, uint64_t address)
{
	struct section own, other;

	return binary_section_at(place->binary, place->address, &own) &&
	       binary_section_at(place->binary, address, &other) && own.number == other.number &&
	       can_probe(place->binary, address);
}

static void add_entry(struct finder *finder, struct code_place place)
{
	const repeat_list repeats = place.repeats;

	place.repeats = (repeat_list){ 0 };
	LIST_FOR_EACH(repeat, repeats) {
		if (can_watch(&place, repeat.address))
			LIST_APPEND(finder->arena, place.repeats, repeat);
		else
			place.doubt = loop_doubt;
	}
	LIST_APPEND(finder->arena, finder->found, place);
}

static bool has_mangled_symbol(const struct code_place *place)
{
	const struct symbol *symbol = binary_symbol_before(place->binary, place->address);

	return symbol && is_mangled(symbol->name);
}

static void add_out_of_line(struct finder *finder, struct code_place place)
{
	struct binary *binary = place.binary;
	const uint64_t start = place.address;
	struct flow flow = { 0 };
	struct extent extent;
	bool forwards;

	/* The kernel's functions start with their tracing call, and most of Go's with a stack
	 * check. */
	if (binary->kind == BINARY_USER &&
	    (!binary_is_go(binary) || code_place_uprobe(binary, start) == start) &&
	    binary_extent_at(binary, start, &extent))
		flow = flow_decode(binary, &(struct code_range){ start, extent.end }, 1);
	forwards = has_mangled_symbol(&place) && place.die && body_of(finder, &place)->flow.count ?
			   scope_forwards(&finder->body, 0) :
			   symbol_forwards(binary, &flow, start);
	if (!finder->query->wants_first_instruction && !place.caller)
		place_skip_prologue(&place);
	add_own_loops(&place, &flow);

	const char *folded = finder->query->is_wildcard || finder->query->uses_symbols_only ?
				     NULL :
				     name_folded_functions(binary, start);

	if (folded)
		place.doubt = arena_printf(
			finder->arena,
			"%s had the same code and were merged, so calls of either count", folded);
	if (!forwards)
		add_entry(finder, place);
	flow_free(&flow);
}

/* Adds the place at each of these steps of the last body, or as it is if they are not known. */
static void add_copies(struct finder *finder, const struct code_place described,
		       struct entries copies)
{
	const struct flow *flow = &finder->body.flow;
	const int32_t described_step = flow_step_at(flow, described.address);
	bool is_moved = true;

	if (!copies.is_known)
		add_entry(finder, described);
	LIST_FOR_EACH(copy, copies.list)
		is_moved &= copy.step != described_step;
	LIST_FOR_EACH(copy, copies.list) {
		struct code_place place = described;

		place.repeats = copy.repeats;
		if (copy.step != described_step) {
			place.address = flow->steps[copy.step].instruction.address;
			place.at_entry = false;
			place.described = arena_copy(finder->arena, &described, sizeof(described));
			place.is_moved = is_moved;
			is_moved = false;
		}
		add_entry(finder, place);
	}
}

static void add_inlined(struct finder *finder, struct code_place place)
{
	const struct body *body = body_of(finder, &place);
	const uint32_t number = body_find_scope(body, place.die);
	struct scope *scope = number && body->flow.count ? body_scope(body, number) : NULL;
	struct entries entries = { 0 };

	if (scope && (scope_continues_parent(body, number) || scope_forwards(body, number)))
		return;
	if (scope && scope->entry != NO_STEP && dwarf_hasattr(&scope->die, DW_AT_entry_pc))
		entries = marked_entries(body, number);
	else if (scope)
		entries = guess_entries(body, number);
	if (entries.is_doubtful)
		place.doubt = copied_doubt;
	add_copies(finder, place, entries);
}

/* Returns a text that stands for the place's function in the source, to be freed. */
static char *function_key(const struct code_place *place)
{
	return g_strdup_printf("%s@%s:%u", place->function, place->file ?: "", place->line);
}

static bool is_part(const struct code_place *place)
{
	return place->at_entry && !strstr(place->function, ".part.") &&
	       is_split_part(place->binary, place->address);
}

/*
 * A part is no entry. But if nothing else of a function can be probed, its part is better than
 * nothing, unless a wildcard matched it and DWARF shows that the function is only ever inlined.
 */
static place_list leave_out_parts(place_list functions, const struct code_query *query)
{
	g_autoptr(GHashTable) whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) split = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	place_list kept = { 0 };

	LIST_FOR_EACH(place, functions)
		g_hash_table_add(is_part(&place) ? split : whole, function_key(&place));
	if (!g_hash_table_size(split))
		return functions;
	LIST_FOR_EACH(place, functions) {
		g_autofree char *key = function_key(&place);

		if (is_part(&place) &&
		    (g_hash_table_contains(whole, key) || (place.die && query->is_wildcard)))
			continue;
		if (is_part(&place))
			place.doubt = part_doubt;
		else if (!place.die && !query->skips_inlined && g_hash_table_contains(split, key))
			place.doubt = hidden_doubt;
		LIST_APPEND(place.binary->arena, kept, place);
	}
	return kept;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_holders(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	return compare_numbers(((const struct code_place *)left)->outer,
			       ((const struct code_place *)right)->outer);
}

static int compare_functions(const struct code_place *a, const struct code_place *b)
{
	return strcmp(a->function, b->function)		 ?:
		       a->is_inlined - b->is_inlined	 ?:
		       g_strcmp0(a->file, b->file)	 ?:
		       compare_numbers(a->line, b->line) ?:
		       g_strcmp0(a->label, b->label)	 ?:
		       compare_numbers(a->return_address, b->return_address);
}

static int compare_places(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct code_place *a = left, *b = right;

	return compare_functions(a, b)			       ?:
		       compare_numbers(a->address, b->address) ?:
								 compare_numbers(a->outer, b->outer);
}

/*
 * Sorts the places, and keeps one of those that are the same. Two instances of a function share an
 * address if one is within the other, or if the compiler or the linker merged their code. Only an
 * entry can rightly be there twice, for two inlined calls in a row.
 */
static place_list merge_places(place_list places, bool are_entries)
{
	uint32_t count = 0;

	g_qsort_with_data(places.items, (int)places.count, sizeof(*places.items), compare_places,
			  NULL);
	LIST_FOR_EACH(place, places)
		if (!count || place.address != places.items[count - 1].address ||
		    compare_functions(&place, &places.items[count - 1]) ||
		    (are_entries && place.is_inlined &&
		     place.outer == places.items[count - 1].outer))
			places.items[count++] = place;
	places.count = count;
	return places;
}

static void add_statement(struct finder *finder, struct code_place place)
{
	const struct body *body = body_of(finder, &place);
	const int32_t first = flow_step_at(&body->flow, place.address);
	const uint32_t scope = body_find_scope(body, place.die);

	if (first == NO_STEP)
		add_entry(finder, place);
	else if (!line_is_of_caller(body, scope, place.line))
		add_copies(finder, place, statement_copies(body, scope, first, place.line));
}

static void add_function(struct finder *finder, struct code_place place)
{
	if (place.is_inlined && go_move_to_entry(&finder->go_body, &place))
		add_entry(finder, place);
	else
		(place.is_inlined ? add_inlined : add_out_of_line)(finder, place);
}

/* Returns what `add` makes of each place. There must be at least one. */
static place_list add_each(place_list places, const struct code_query *query,
			   void (*add)(struct finder *finder, struct code_place place))
{
	struct binary *binary = places.items->binary;
	struct finder finder = { .query = query, .arena = binary->arena };

	/* In this order, each function's body is read once. */
	g_qsort_with_data(places.items, (int)places.count, sizeof(*places.items), compare_holders,
			  NULL);
	LIST_FOR_EACH(place, places)
		add(&finder, place);
	body_free(&finder.body);
	go_body_free(&finder.go_body);
	end_round(&finder, binary);
	return finder.found;
}

place_list find_entries(place_list functions, const struct code_query *query)
{
	const place_list thunks = find_thunks(functions);

	functions = leave_out_parts(functions, query);
	LIST_FOR_EACH(thunk, thunks)
		LIST_APPEND(thunk.binary->arena, functions, thunk);
	return functions.count ? merge_places(add_each(functions, query, add_function), true) :
				 functions;
}

place_list find_statements(place_list statements, const struct code_query *query)
{
	const bool wants_copies = !query->label && !query->skips_repeats;

	return merge_places(wants_copies ? add_each(statements, query, add_statement) : statements,
			    false);
}
