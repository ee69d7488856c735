// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The entries of an inlined instance, by gcc's markers.
 *
 * From version 8 on, gcc puts a marker where an inlined call begins, and copies it along with the
 * code. DW_AT_entry_pc can name only one of the copies, but each becomes a row of the line table
 * that has is_stmt set and the position at which the function is declared.
 */
#include "lib/dwarf/entries.h"

enum {
	/*
	 * The scheduler may put the caller's instructions between a marker and the callee's first.
	 */
	FARTHEST_FROM_MARKER = 32,
};

/*
 * Gives the scope the marker at its DW_AT_entry_pc. A function that a macro defines has all its
 * statements at one position, so none of them can be told for a marker.
 */
static void claim_first_marker(struct body *body, uint32_t number)
{
	struct scope *scope = body_scope(body, number);

	if (!dwarf_hasattr(&scope->die, DW_AT_entry_pc) || !scope->declared.column)
		return;
	for (uint32_t i = 0; i < body->statements->len; i++) {
		struct statement_row *row = body_statement(body, i);

		if (row->step == scope->entry && !row->enters &&
		    same_position(row->position, scope->declared)) {
			row->enters = number;
			scope->has_markers = i + 1 == body->statements->len ||
					     !same_position(row[1].position, row->position);
			return;
		}
	}
}

/* The innermost scope around the step that is of the function declared there, or 0. */
static uint32_t instance_around(const struct body *body, int32_t step,
				struct source_position declared)
{
	uint32_t number = body->attributions[step].scope;

	while (number && !same_position(body_scope(body, number)->declared, declared))
		number = body_scope(body, number)->parent;
	return number;
}

/* The instance whose code comes first after a marker, or `instead` if this copy has no code. */
static uint32_t instance_after(const struct body *body, const struct statement_row *row,
			       uint32_t instead)
{
	int32_t at = row->step;

	for (uint32_t passed = 0; at != NO_STEP && passed < FARTHEST_FROM_MARKER; passed++) {
		const uint32_t number = instance_around(body, at, row->position);
		const struct step *step = &body->flow.steps[at];

		if (number)
			return number;
		at = step->next != NO_STEP ? step->next : step->jump;
	}
	return instead;
}

/* Whether the statement that makes the scope's call comes before the row, at its address. */
static bool follows_call(const struct body *body, uint32_t index, uint32_t scope)
{
	const uint32_t line = body_call_position(body, scope).line;

	for (uint32_t i = index;
	     i-- && body_statement(body, i)->step == body_statement(body, index)->step;) {
		if (body_statement(body, i)->position.line == line)
			return true;
		if (same_position(body_statement(body, i)->position,
				  body_statement(body, index)->position))
			break;
	}
	return false;
}

static void claim_copied_marker(struct body *body, uint32_t index)
{
	struct statement_row *row = body_statement(body, index);
	uint32_t owner = 0;
	bool has_parts = false;

	for (uint32_t i = 1; i < body->scopes->len; i++) {
		if (!same_position(body_scope(body, i)->declared, row->position))
			continue;
		if (scope_continues_parent(body, i))
			has_parts = true;
		else if (!owner && body_scope(body, i)->has_markers)
			owner = i;
	}
	owner = owner ? instance_after(body, row, owner) : 0;
	while (owner && scope_continues_parent(body, owner))
		owner = body_scope(body, owner)->parent;
	/* An inlined part has the same marker as the head, but no statement calls it. */
	if (owner && (!has_parts || follows_call(body, index, owner)))
		row->enters = owner;
}

void find_entry_markers(struct body *body)
{
	bool has_any = false;

	for (uint32_t i = 1; i < body->scopes->len; i++) {
		claim_first_marker(body, i);
		has_any |= body_scope(body, i)->has_markers;
	}
	/* The function's own first row can have the position of a marker. */
	for (uint32_t i = 0; has_any && i < body->statements->len; i++)
		if (!body_statement(body, i)->enters &&
		    body_statement(body, i)->step != body_scope(body, 0)->entry)
			claim_copied_marker(body, i);
}

/*
 * A marker before a loop has the address of the loop's head. The loop is the function's own if it
 * has no code of the caller's.
 */
static void add_marker(struct entries *entries, const struct body *body, uint32_t scope,
		       int32_t marker)
{
	const struct flow *flow = &body->flow;
	g_autofree bool *inside = NULL, *repeating = NULL;

	if (flow->steps[marker].first_jumper != NO_STEP) {
		inside = flow_new_set(flow);
		for (uint32_t i = 0; i < flow->count; i++)
			inside[i] = body_is_inside(body, (int32_t)i, scope) ||
				    flow->steps[i].instruction.is_padding;
		repeating = flow_reach_from_step(flow, marker, inside);
		for (uint32_t i = 0; i < flow->count; i++)
			repeating[i] &= inside[i];
	}
	entries_add(entries, body, marker, repeating);
}

static bool is_other_call_of_same(const struct body *body, const struct statement_row *row,
				  const struct statement_row *other)
{
	return other->enters && same_position(other->position, row->position) &&
	       body_scope(body, other->enters)->parent == body_scope(body, row->enters)->parent &&
	       body_call_position(body, other->enters).line !=
		       body_call_position(body, row->enters).line;
}

/*
 * Markers at one address are calls in a row, whose code comes later. But where two branches ended
 * in the same call and gcc merged them, one marker stands where the branches join, and the other
 * there too or on the jump that leads there.
 */
static bool is_merged(const struct body *body, uint32_t index)
{
	const struct statement_row *row = body_statement(body, index);
	const struct step *step = &body->flow.steps[row->step];
	const bool is_join = step->first_jumper != NO_STEP;
	const int32_t next = step->instruction.transfer == TRANSFER_JUMP ? step->jump : NO_STEP;

	for (uint32_t i = 0; (is_join || next != NO_STEP) && i < body->statements->len; i++) {
		const struct statement_row *other = body_statement(body, i);

		if ((other->step == next || (is_join && other->step == row->step && i < index)) &&
		    is_other_call_of_same(body, row, other))
			return true;
	}
	return false;
}

struct entries marked_entries(const struct body *body, uint32_t number)
{
	struct entries entries = { 0 };

	for (uint32_t i = 0; i < body->statements->len; i++) {
		if (body_statement(body, i)->enters != number)
			continue;
		entries.is_known = true;
		if (!is_merged(body, i))
			add_marker(&entries, body, number, body_statement(body, i)->step);
	}
	if (!entries.is_known)
		add_marker(&entries, body, number, body_scope(body, number)->entry);
	return entries;
}
