// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Go's table says which instructions belong to an inlined call, but not which of them runs first,
 * and the lowest by address may be the end of a loop. There are two kinds of evidence:
 *
 * - The call's mark. If that is a no-op, it stands just where the call did, and runs once for each.
 *   Otherwise it is only some instruction of the caller's line.
 * - The control flow. If every path into the call's code passes one instruction first, that is the
 *   entry, unless it heads a loop, or the compiler has moved it down to where its result is used.
 */
#include "lib/dwarf/go_entries.h"

#include "lib/elf/go_binary.h"
#include "lib/names/go_name.h"

#include <string.h>

static const char wrapper_doubt[] = "it is a wrapper that Go made, which direct calls do not pass";
static const char inlined_doubt[] =
	"the compiler has left no instruction of an inlined copy that is sure to run once for each call";

static bool is_within(const struct go_inline_tree *tree, int32_t inner, int32_t call)
{
	while (inner > call)
		inner = tree->calls.items[inner].parent;
	return inner == call;
}

static bool name_matches(struct name_pattern *pattern, GHashTable *verdicts, const char *name)
{
	void *verdict;

	if (!g_hash_table_lookup_extended(verdicts, name, NULL, &verdict)) {
		verdict = GINT_TO_POINTER(!!name_pattern_match_symbol(pattern, name));
		g_hash_table_insert(verdicts, (char *)name, verdict);
	}
	return verdict;
}

place_list go_find_inlined(struct binary *binary, struct name_pattern *pattern, bool skips_repeats,
			   bool *is_partial)
{
	static const char in_every_program[] = "runtime.main";
	const struct go_table *table = binary_go_table(binary);
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	struct go_function function;
	struct go_inline_tree tree;
	place_list found = { 0 };

	/* A mixed program may have DWARF for its C alone. */
	if (!binary_is_go(binary) ||
	    (binary_has_dwarf(binary) &&
	     dwarf_index_find(binary, in_every_program, sizeof(in_every_program)).count))
		return found;
	*is_partial = !table;
	for (uint32_t i = 0; table && i < go_table_function_count(table); i++) {
		if (!go_function_numbered(table, i, &function))
			continue;

		struct arena *scratch = arena_create();

		*is_partial |= !go_read_inline_tree(table, &function, scratch, &tree);
		LIST_FOR_EACH(call, tree.calls) {
			if (!call.start || !name_matches(pattern, verdicts, call.name))
				continue;
			LIST_APPEND(binary->arena, found,
				    ((struct code_place){ binary, call.start, call.name,
							  .is_inlined = true }));
			if (skips_repeats)
				g_hash_table_insert(verdicts, (char *)call.name, NULL);
		}
		arena_destroy(scratch);
	}
	return found;
}

void go_body_free(struct go_body *body)
{
	g_clear_pointer(&body->arena, arena_destroy);
	flow_free(&body->flow);
	*body = (struct go_body){ 0 };
}

static bool read_body(struct go_body *body, const struct code_place *place)
{
	const struct go_table *table = binary_go_table(place->binary);

	if (place->address - body->function.start < body->function.end - body->function.start)
		return true;
	go_body_free(body);
	if (!table || !go_function_at(table, place->address, &body->function)) {
		body->function = (struct go_function){ 0 };
		return false;
	}
	body->arena = arena_create();
	go_read_inline_tree(table, &body->function, body->arena, &body->tree);
	return true;
}

/*
 * Returns the index of the call that an inlined place stands for, or -1. The table may leave the
 * type arguments out of a name, and a function can be inlined into itself.
 */
static int32_t find_call(struct go_body *body, const struct code_place *place)
{
	g_autofree char *wanted = go_name_stem(place->function);
	int32_t found = -1;

	for (int32_t index =
		     read_body(body, place) ? go_inlined_call_at(&body->tree, place->address) : -1;
	     index >= 0; index = body->tree.calls.items[index].parent) {
		const struct go_inlined_call *call = &body->tree.calls.items[index];
		g_autofree char *stem = go_name_stem(call->name);

		if (!strcmp(call->name, place->function) && call->start == place->address)
			return index;
		if (found < 0 && !strcmp(stem, wanted))
			found = index;
	}
	return found;
}

/* Of the functions with one stem, each is called by those of a higher rank. */
enum rank {
	RANK_PLAIN,
	RANK_WRAPPER, /* an instance of a generic function, or one that tracebacks hide */
	RANK_GENERATED, /* it has no source */
};

static enum rank rank_of(struct go_body *body, const struct code_place *place)
{
	const struct go_table *table = binary_go_table(place->binary);
	const int32_t call = place->is_inlined ? find_call(body, place) : -1;
	struct go_function function;

	if (place->is_inlined)
		return call >= 0 && body->tree.calls.items[call].is_wrapper ? RANK_GENERATED :
									      RANK_PLAIN;
	if (!go_function_at(table, place->address, &function) || !function.is_wrapper)
		return RANK_PLAIN;
	return !g_strcmp0(go_function_file(table, &function), "<autogenerated>") ? RANK_GENERATED :
										   RANK_WRAPPER;
}

place_list go_leave_out_wrappers(place_list functions)
{
	struct binary *binary = functions.count ? functions.items->binary : NULL;

	if (!binary || !binary_go_table(binary))
		return functions;

	g_autoptr(GHashTable) lowest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree enum rank *ranks = g_new(enum rank, functions.count);
	struct go_body body = { 0 };
	place_list kept = { 0 };
	void *known;

	for (uint32_t i = 0; i < functions.count; i++) {
		g_autofree char *stem = go_name_stem(functions.items[i].function);

		ranks[i] = rank_of(&body, &functions.items[i]);
		if (!g_hash_table_lookup_extended(lowest, stem, NULL, &known) ||
		    ranks[i] < GPOINTER_TO_UINT(known))
			g_hash_table_insert(lowest, g_steal_pointer(&stem),
					    GUINT_TO_POINTER(ranks[i]));
	}
	go_body_free(&body);
	for (uint32_t i = 0; i < functions.count; i++) {
		struct code_place place = functions.items[i];
		g_autofree char *stem = go_name_stem(place.function);
		const enum rank best = GPOINTER_TO_UINT(g_hash_table_lookup(lowest, stem));

		if (ranks[i] > best)
			continue;
		if (ranks[i] != RANK_PLAIN && strpbrk(place.function, "(["))
			place.doubt = wrapper_doubt;
		LIST_APPEND(binary->arena, kept, place);
	}
	return kept;
}

/* The compiler puts unrelated code after a call of one of the runtime's ways to panic. */
static bool never_returns(const struct go_table *table, uint64_t address)
{
	struct go_function callee;

	return go_function_at(table, address, &callee) &&
	       (!strcmp(callee.name, "runtime.gopanic") ||
		(g_str_has_prefix(callee.name, "runtime.panic") &&
		 !g_str_has_prefix(callee.name, "runtime.panicCheck")));
}

static void decode_body(struct go_body *body, struct binary *binary)
{
	struct code_range code = { body->function.start, body->function.end };

	body->flow = flow_decode(binary, &code, 1);
	for (struct step *step = body->flow.steps; step < body->flow.steps + body->flow.count;
	     step++)
		if (step->instruction.transfer == TRANSFER_CALL &&
		    never_returns(binary_go_table(binary), step->instruction.target))
			step->next = NO_STEP;
}

static bool share_block(const struct flow *flow, int32_t a, int32_t b)
{
	for (int32_t step = MAX(a, b); step > MIN(a, b); step--)
		if (flow_starts_block(flow, step))
			return false;
	return true;
}

static bool has_no_predecessor(const struct flow *flow, int32_t step)
{
	return flow->steps[step].first_jumper == NO_STEP && flow_step_before(flow, step) == NO_STEP;
}

/* The one step that every path into the call's code reaches first, or NO_STEP. */
static int32_t find_first_step(const struct flow *flow, const bool *inside)
{
	g_autofree bool *outside = flow_new_set(flow), *roots = flow_new_set(flow);
	bool has_outer_switch = false;
	int32_t first = NO_STEP;

	for (uint32_t i = 0; i < flow->count; i++) {
		const struct machine_instruction *instruction = &flow->steps[i].instruction;

		outside[i] = !inside[i];
		has_outer_switch |= outside[i] && instruction->transfer == TRANSFER_JUMP &&
				    !instruction->target;
	}
	/*
	 * Where the caller has a jump table, any block with no predecessor may be one of its cases.
	 */
	for (int32_t i = 0; i < (int32_t)flow->count; i++)
		roots[i] = !i || (has_outer_switch && has_no_predecessor(flow, i) &&
				  !(flow->steps[i].instruction.is_padding && outside[i] &&
				    flow->steps[i].instruction.length > 1));

	g_autofree bool *starts = flow_new_set(flow);

	for (uint32_t i = 0; i < flow->count; i++)
		starts[i] = roots[i] && outside[i];

	g_autofree bool *reached = flow_reach(flow, starts, outside);

	for (int32_t i = 0; i < (int32_t)flow->count; i++) {
		if (!inside[i] || !(reached[i] || roots[i]))
			continue;
		if (first != NO_STEP)
			return NO_STEP;
		first = i;
	}
	return first;
}

/* The compiler moves only a computation that has no effect and no branch. */
static bool may_have_moved(const struct flow *flow, const bool *inside)
{
	for (uint32_t i = 0; i < flow->count; i++)
		if (inside[i] && (flow->steps[i].instruction.has_effect ||
				  flow->steps[i].instruction.transfer != TRANSFER_NONE))
			return false;
	return true;
}

/* The register allocator gives its copies and jumps the position of whatever value they are for. */
static bool is_incidental(const struct machine_instruction *instruction)
{
	return instruction->is_copy || instruction->is_padding ||
	       (instruction->transfer == TRANSFER_JUMP && instruction->target);
}

/* Returns the set of the call's steps, without the incidental ones unless it has no others. */
static bool *find_own_steps(const struct go_body *body, int32_t call)
{
	const struct flow *flow = &body->flow;
	g_autofree bool *all = flow_new_set(flow), *essential = flow_new_set(flow);
	bool has_essential = false;

	LIST_FOR_EACH(run, body->tree.runs) {
		if (!is_within(&body->tree, run.call, call))
			continue;
		for (uint32_t i = flow_step_from(flow, run.start);
		     i < flow->count && flow->steps[i].instruction.address < run.end; i++) {
			all[i] = true;
			essential[i] = !is_incidental(&flow->steps[i].instruction);
			has_essential |= essential[i];
		}
	}
	return has_essential ? g_steal_pointer(&essential) : g_steal_pointer(&all);
}

static bool heads_loop(const struct flow *flow, int32_t step, const bool *inside)
{
	g_autofree bool *through = flow_new_set(flow);

	for (uint32_t i = 0; i < flow->count; i++)
		through[i] = inside[i] || is_incidental(&flow->steps[i].instruction);

	g_autofree bool *reached = flow_reach_from_step(flow, step, through);

	return reached[step];
}

/* Returns the step to probe, or NO_STEP if there is no evidence. */
static int32_t choose_entry(const struct go_body *body, int32_t call, int32_t described,
			    bool *is_sure)
{
	const struct flow *flow = &body->flow;
	const int32_t mark = flow_step_at(flow, body->tree.calls.items[call].mark);

	if (mark == NO_STEP)
		return NO_STEP;

	g_autofree bool *inside = find_own_steps(body, call);
	const int32_t first = find_first_step(flow, inside);
	int32_t entry = mark;

	*is_sure = flow->steps[mark].instruction.is_padding ||
		   (first != NO_STEP && share_block(flow, first, mark));
	if (!*is_sure && first != NO_STEP && !heads_loop(flow, first, inside)) {
		entry = first;
		*is_sure = !may_have_moved(flow, inside);
	}
	/* The parameters are most often described at the call's lowest address. */
	return described != NO_STEP && share_block(flow, described, entry) ? described : entry;
}

bool go_move_to_entry(struct go_body *body, struct code_place *place)
{
	const int32_t call = binary_go_table(place->binary) ? find_call(body, place) : -1;
	bool is_sure = false;

	if (call < 0)
		return false;
	if (!body->flow.steps)
		decode_body(body, place->binary);

	const int32_t entry =
		choose_entry(body, call, flow_step_at(&body->flow, place->address), &is_sure);

	if (entry != NO_STEP && body->flow.steps[entry].instruction.address != place->address) {
		place->described =
			place->die ? arena_copy(place->binary->arena, place, sizeof(*place)) : NULL;
		place->is_moved = place->described;
		place->address = body->flow.steps[entry].instruction.address;
	}
	place->doubt = place->doubt ?: is_sure ? NULL : inlined_doubt;
	return true;
}
