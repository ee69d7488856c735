// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The entries of an inlined instance that has no markers, as all of clang's are.
 *
 * DWARF then says only which instructions are the instance's, and from which line each comes. The
 * first of them by address need not run first, or at every call, or in each copy of the code. So
 * one instruction of an early statement is chosen as the "anchor", and its copies are found by
 * their position and their signature. The anchor will do if no path runs some of the instance's
 * code without it, and if no loop of the caller's does.
 *
 * A loop within the function copies instructions too, and runs them again. So an arrival at an
 * anchor is a new call only if it is "fresh": since the last anchor, the caller's own code has
 * branched, called or stored. The exception is a caller's loop that was unrolled whole, which
 * leaves nothing between the copies.
 */
#include "lib/dwarf/entries.h"

#include <string.h>

enum {
	MOST_LINES_TRIED = 3,
	MOST_RESUMPTIONS_TRIED = 8,
};

/* The sets are of the body's steps. */
struct instance {
	const struct body *body;
	const struct flow *flow;
	uint32_t scope;
	uint32_t line; /* if not 0, only this line of the instance is looked at */
	bool *own; /* the instance's instructions that have a line */
	bool *neutral; /* those, and all else that can come in the middle of one call */
	bool *roots; /* where paths start: the entry, and the code that no known jump leads to */
	uint32_t *distances; /* of each step from a root, or UINT32_MAX */
};

static const struct machine_instruction *instruction_at(const struct instance *instance,
							int32_t step)
{
	return &instance->flow->steps[step].instruction;
}

static bool is_decisive(const struct machine_instruction *instruction)
{
	return instruction->has_effect || instruction->transfer == TRANSFER_BRANCH;
}

/* The line of the instance's own text that a step belongs to, or UINT32_MAX. */
static uint32_t line_of(const struct instance *instance, int32_t step)
{
	const struct body *body = instance->body;
	struct source_position position = body->attributions[step].position;
	const struct source_position declared = body_scope(body, instance->scope)->declared;

	for (uint32_t scope = body->attributions[step].scope; scope > instance->scope;
	     scope = body_scope(body, scope)->parent)
		if (body_scope(body, scope)->parent == instance->scope)
			position = body_call_position(body, scope);
	return position.line >= declared.line && !strcmp(position.file, declared.file) ?
		       position.line :
		       UINT32_MAX;
}

static bool is_inside(const struct instance *instance, int32_t step)
{
	return body_is_inside(instance->body, step, instance->scope) &&
	       (!instance->line || line_of(instance, step) == instance->line);
}

/* Searches breadth first. Returns whether the roots lead to any of the instance's code. */
static bool measure_distances(struct instance *instance)
{
	const struct flow *flow = instance->flow;
	g_autofree int32_t *queue = g_new(int32_t, flow->count);
	uint32_t length = 0;
	bool reaches_own = false;

	for (uint32_t i = 0; i < flow->count; i++) {
		instance->distances[i] = instance->roots[i] ? 0 : UINT32_MAX;
		if (instance->roots[i])
			queue[length++] = (int32_t)i;
	}
	for (uint32_t head = 0; head < length; head++) {
		const int32_t at = queue[head];
		const int32_t successors[] = { flow->steps[at].next, flow->steps[at].jump };

		reaches_own |= instance->own[at];
		for (size_t i = 0; i < G_N_ELEMENTS(successors); i++) {
			if (successors[i] == NO_STEP ||
			    instance->distances[successors[i]] != UINT32_MAX)
				continue;
			instance->distances[successors[i]] = instance->distances[at] + 1;
			queue[length++] = successors[i];
		}
	}
	return reaches_own;
}

/* Whether no known jump leads to the step, as to a case of a jump table. Padding is passed over. */
static bool is_orphan(const struct flow *flow, int32_t step)
{
	if (flow->steps[step].instruction.is_padding ||
	    flow->steps[step].instruction.transfer == TRANSFER_TRAP)
		return false;
	while (flow->steps[step].first_jumper == NO_STEP) {
		step = flow_step_before(flow, step);
		if (step == NO_STEP || !flow->steps[step].instruction.is_padding)
			return step == NO_STEP;
	}
	return false;
}

/* An orphan within the instance belongs to a table of its own, unless nothing else leads there. */
static bool find_roots(struct instance *instance)
{
	const int32_t entry = body_scope(instance->body, 0)->entry;

	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		instance->roots[i] =
			i == entry || (!is_inside(instance, i) && is_orphan(instance->flow, i));
	if (measure_distances(instance))
		return true;
	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		instance->roots[i] |= is_orphan(instance->flow, i);
	return measure_distances(instance);
}

static void classify_steps(struct instance *instance)
{
	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++) {
		const bool inside = is_inside(instance, i);
		const bool has_line = instance->body->attributions[i].position.line;

		instance->own[i] = inside && has_line && !instruction_at(instance, i)->is_padding;
		instance->neutral[i] =
			inside || !has_line || !is_decisive(instruction_at(instance, i));
	}
}

/* The step of the set that is nearest to a root, or NO_STEP. With a line, only its steps count. */
static int32_t nearest_step(const struct instance *instance, const bool *set, uint32_t line)
{
	int32_t nearest = NO_STEP;

	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		if (set[i] && instance->distances[i] != UINT32_MAX &&
		    (nearest == NO_STEP || instance->distances[i] < instance->distances[nearest]) &&
		    (!line || line_of(instance, i) == line))
			nearest = i;
	return nearest;
}

/* The instance's first line after this one that has code, or UINT32_MAX. */
static uint32_t next_line(const struct instance *instance, uint32_t after)
{
	uint32_t next = UINT32_MAX;

	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		if (instance->own[i] && line_of(instance, i) > after)
			next = MIN(next, line_of(instance, i));
	return next;
}

/* A branch, a call or a store is the likeliest instruction to be in every copy, and only once. */
static int32_t choose_anchor(const struct instance *instance, int32_t head)
{
	for (int32_t at = head;
	     at != NO_STEP && (at == head || !flow_starts_block(instance->flow, at));
	     at = instance->flow->steps[at].next)
		if (instance->own[at] && is_decisive(instruction_at(instance, at)))
			return at;
	return head;
}

/* Returns the set of the anchor that goes with the step, and of its copies. */
static bool *anchors_for(const struct instance *instance, int32_t head)
{
	const int32_t anchor = choose_anchor(instance, head);
	const struct attribution *all = instance->body->attributions;
	bool *anchors = flow_new_set(instance->flow);

	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		anchors[i] = instance->own[i] && all[i].scope == all[anchor].scope &&
			     instruction_at(instance, i)->signature ==
				     instruction_at(instance, anchor)->signature &&
			     same_position(all[i].position, all[anchor].position);
	return anchors;
}

/* Returns the steps that are in `set`, which NULL makes all steps, and not in `left_out`. */
static bool *without(const struct flow *flow, const bool *set, const bool *left_out)
{
	bool *rest = flow_new_set(flow);

	for (uint32_t i = 0; i < flow->count; i++)
		rest[i] = (!set || set[i]) && !left_out[i];
	return rest;
}

static bool leaves_function(const struct step *step)
{
	return step->instruction.transfer == TRANSFER_RETURN ||
	       (step->instruction.transfer == TRANSFER_JUMP && step->jump == NO_STEP);
}

/* Whether a call of the whole function can run some of the instance's code and meet no anchor. */
static bool can_bypass(const struct instance *instance, const bool *anchors)
{
	const struct flow *flow = instance->flow;
	g_autofree bool *others = without(flow, NULL, anchors);
	g_autofree bool *roots = without(flow, instance->roots, anchors);
	g_autofree bool *exits = flow_new_set(flow);

	for (uint32_t i = 0; i < flow->count; i++)
		exits[i] = others[i] && leaves_function(&flow->steps[i]);

	g_autofree bool *early = flow_reach(flow, roots, others);
	g_autofree bool *late = flow_reach_back(flow, exits, others);

	for (uint32_t i = 0; i < flow->count; i++)
		if (instance->own[i] && others[i] && (early[i] || roots[i]) &&
		    (late[i] || exits[i]))
			return true;
	return false;
}

/* Whether a loop of the caller's can run some of the instance's code and meet no anchor. */
static bool can_loop_past(const struct instance *instance, const bool *anchors)
{
	const struct flow *flow = instance->flow;
	g_autofree bool *others = without(flow, NULL, anchors);
	g_autofree bool *own = without(flow, instance->own, anchors);
	g_autofree bool *after = flow_reach(flow, own, others);
	g_autofree bool *before = flow_reach_back(flow, own, others);
	uint32_t tried = 0;

	for (int32_t i = 0; (uint32_t)i < flow->count && tried < MOST_RESUMPTIONS_TRIED; i++) {
		if (instance->neutral[i] || !after[i] || !before[i])
			continue;

		g_autofree bool *from = flow_new_set(flow);

		from[i] = true;
		tried++;

		g_autofree bool *ahead = flow_reach(flow, from, others);
		g_autofree bool *behind = flow_reach_back(flow, from, others);

		for (uint32_t j = 0; j < flow->count; j++)
			if (own[j] && ahead[j] && behind[j] &&
			    is_decisive(instruction_at(instance, (int32_t)j)))
				return true;
	}
	return false;
}

static bool declares_local_before(Dwarf_Die *block, uint32_t line, uint32_t depth)
{
	FOR_EACH_CHILD(child, block) {
		const int tag = dwarf_tag(&child);

		/*
		 * The counter of a `for` is in a block of its own, and may share the body's line.
		 */
		if (tag == DW_TAG_variable && !dwarf_hasattr(&child, DW_AT_declaration) &&
		    die_number(&child, DW_AT_decl_line, 0) < line + !!depth)
			return true;
		if (tag == DW_TAG_lexical_block && depth < DEEPEST_DIE &&
		    declares_local_before(&child, line, depth + 1))
			return true;
	}
	return false;
}

/* A loop that can be unrolled whole has a counter, which is declared before the loop's body. */
static bool may_be_in_own_loop(const struct instance *instance, int32_t step)
{
	const struct body *body = instance->body;
	uint32_t line = body->attributions[step].position.line;

	for (uint32_t scope = body->attributions[step].scope; scope >= instance->scope;
	     scope = body_scope(body, scope)->parent) {
		Dwarf_Die origin;

		if (!die_follow(&body_scope(body, scope)->die, DW_AT_abstract_origin, &origin) ||
		    declares_local_before(&origin, line, 0))
			return true;
		line = body_call_position(body, scope).line;
	}
	return false;
}

/* One statement can have two like instructions, so a copy must repeat the whole function. */
static bool repeats_whole_function(const struct instance *instance, const bool *anchors,
				   const bool *between, int32_t anchor)
{
	bool has_other_work = false;

	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++) {
		if (!instance->own[i] || anchors[i])
			continue;
		if (between[i] && line_of(instance, i) > line_of(instance, anchor))
			return true;
		has_other_work |= is_decisive(instruction_at(instance, i));
	}
	return !has_other_work;
}

/* The states in which a path can leave each step, with one choice of anchors. */
struct paths {
	const bool *anchors;
	bool *passable; /* the neutral steps other than anchors */
	bool *fresh, *stale;
};

static void trace_paths(const struct instance *instance, struct paths *paths)
{
	const struct flow *flow = instance->flow;
	g_autofree bool *sources = flow_new_set(flow);

	paths->passable = without(flow, instance->neutral, paths->anchors);
	for (uint32_t i = 0; i < flow->count; i++)
		sources[i] = !paths->anchors[i] && instance->distances[i] != UINT32_MAX &&
			     (instance->roots[i] || !instance->neutral[i]);
	paths->fresh = flow_reach(flow, sources, paths->passable);
	paths->stale = flow_reach(flow, paths->anchors, paths->passable);
	for (uint32_t i = 0; i < flow->count; i++) {
		paths->fresh[i] = sources[i] || (paths->fresh[i] && paths->passable[i]);
		paths->stale[i] = paths->anchors[i] || (paths->stale[i] && paths->passable[i]);
	}
}

static void free_paths(struct paths *paths)
{
	g_free(paths->passable);
	g_free(paths->fresh);
	g_free(paths->stale);
}

/* Whether an anchor that follows another with none of the caller's code between starts a call. */
static bool is_unrolled_call(const struct instance *instance, const struct paths *paths,
			     int32_t anchor, struct entries *entries)
{
	const struct flow *flow = instance->flow;
	g_autofree bool *loop = flow_reach_from_step(flow, anchor, instance->neutral);
	g_autofree bool *only = flow_new_set(flow);

	if (loop[anchor] || !instruction_at(instance, anchor)->has_effect)
		return false;
	only[anchor] = true;

	g_autofree bool *between = flow_reach_back(flow, only, paths->passable);

	if (!repeats_whole_function(instance, paths->anchors, between, anchor))
		return false;
	entries->is_doubtful |= may_be_in_own_loop(instance, anchor);
	return !may_be_in_own_loop(instance, anchor);
}

/*
 * The instance's first instruction in the anchor's basic block, where its parameters are likeliest
 * to be at hand. After another anchor in the block, it is the start of the anchor's row.
 */
static int32_t lead_in(const struct instance *instance, const bool *anchors, int32_t anchor)
{
	int32_t first = anchor, row = NO_STEP;

	for (int32_t at = anchor;; at--) {
		if (at != anchor && anchors[at])
			return row != NO_STEP ? row : anchor;
		if (is_inside(instance, at) && !instruction_at(instance, at)->is_padding)
			first = at;
		if (row == NO_STEP && instance->body->attributions[at].starts_row)
			row = at;
		if (flow_starts_block(instance->flow, at))
			return first;
	}
}

static void add_anchor(const struct instance *instance, const struct paths *paths, int32_t anchor,
		       struct entries *entries)
{
	const struct flow *flow = instance->flow;
	const int32_t first = lead_in(instance, paths->anchors, anchor);
	bool is_fresh = instance->roots[anchor], is_stale = false;
	int32_t head = first;

	FOR_EACH_PREDECESSOR(from, flow, anchor) {
		is_fresh |= paths->fresh[from];
		is_stale |= paths->stale[from];
	}
	if (is_stale ? is_unrolled_call(instance, paths, anchor, entries) : is_fresh) {
		entries_add(entries, instance->body, first, NULL);
	} else if (is_fresh) {
		g_autofree bool *repeating = without(flow, paths->stale, paths->fresh);

		while (!flow_starts_block(flow, head))
			head--;
		FOR_EACH_PREDECESSOR(from, flow, head)
			entries->is_doubtful |= paths->fresh[from] && paths->stale[from];
		entries_add(entries, instance->body, head, repeating);
	}
}

static struct entries entries_at(const struct instance *instance, const bool *anchors)
{
	struct paths paths = { .anchors = anchors };
	struct entries entries = { 0 };

	trace_paths(instance, &paths);
	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++)
		if (anchors[i])
			add_anchor(instance, &paths, i, &entries);
	free_paths(&paths);
	return entries;
}

static struct entries try_head(const struct instance *instance, int32_t head)
{
	g_autofree bool *anchors = anchors_for(instance, head);
	struct entries entries = entries_at(instance, anchors);

	entries.is_doubtful |= !entries.list.count || can_bypass(instance, anchors) ||
			       can_loop_past(instance, anchors);
	return entries;
}

/* Tries the instruction that runs first, and then the first lines. */
static struct entries choose_entries(const struct instance *instance)
{
	const struct entries first = try_head(instance, nearest_step(instance, instance->own, 0));
	uint32_t line = 0;

	for (uint32_t i = 0; first.is_doubtful && i < MOST_LINES_TRIED; i++) {
		line = next_line(instance, line);

		const int32_t head = nearest_step(instance, instance->own, line);
		const struct entries other = head == NO_STEP ? first : try_head(instance, head);

		if (!other.is_doubtful)
			return other;
	}
	return first;
}

/*
 * Only a store or a call is sure enough to be an anchor, since a wrong copy would count too much.
 */
static struct entries find_copies(const struct instance *instance, int32_t first)
{
	const int32_t anchor = choose_anchor(instance, first);
	g_autofree bool *anchors = anchors_for(instance, first);
	struct paths paths = { .anchors = anchors };
	struct entries copies = { 0 };

	if (!instruction_at(instance, anchor)->has_effect)
		return copies;
	entries_add(&copies, instance->body, first, NULL);
	trace_paths(instance, &paths);
	for (int32_t i = 0; (uint32_t)i < instance->flow->count; i++) {
		bool is_copy = anchors[i] && i != anchor;

		FOR_EACH_PREDECESSOR(from, instance->flow, i)
			is_copy &= !paths.stale[from];
		if (is_copy)
			entries_add(&copies, instance->body, lead_in(instance, anchors, i), NULL);
	}
	free_paths(&paths);
	return copies;
}

/* With a line, the code of that line takes the place of the instance's. */
static struct entries guess(const struct body *body, uint32_t scope, int32_t first, uint32_t line)
{
	const struct flow *flow = &body->flow;
	g_autofree bool *own = flow_new_set(flow), *neutral = flow_new_set(flow),
			*roots = flow_new_set(flow);
	g_autofree uint32_t *distances = g_new(uint32_t, flow->count);
	struct instance instance = { body, flow, scope, line, own, neutral, roots, distances };

	classify_steps(&instance);
	if (!find_roots(&instance))
		return (struct entries){ 0 };
	return line ? find_copies(&instance, first) : choose_entries(&instance);
}

struct entries guess_entries(const struct body *body, uint32_t scope)
{
	return guess(body, scope, NO_STEP, 0);
}

struct entries guess_statement_copies(const struct body *body, uint32_t scope, int32_t first,
				      uint32_t line)
{
	return guess(body, scope, first, line);
}
