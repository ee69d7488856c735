// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The copies of a statement, which the compiler makes as it does those of an inlined entry.
 *
 * In gcc's optimised code, the rows that have is_stmt set are markers, which it copies along with
 * the code. But each statement within a macro has a marker at the macro's position too. So a row is
 * another copy only if every way to it last passed some other statement of the function.
 */
#include "lib/dwarf/entries.h"

#include <string.h>

enum passed {
	PASSED_NOTHING,
	PASSED_SAME,
	PASSED_OTHER,
};

/* Without markers, gcc sets is_stmt in nearly every row. It drops them in some builds with LTO. */
static bool has_many_other_rows(const struct body *body)
{
	uint32_t with_row = 0, with_statement = 0;

	for (uint32_t i = 0; i < body->flow.count; i++)
		with_row += body->attributions[i].starts_row;
	for (uint32_t i = 0; i < body->statements->len; i++)
		with_statement +=
			!i || body_statement(body, i)->step != body_statement(body, i - 1)->step;
	return with_statement * 5 <= with_row * 4;
}

static bool has_statement_markers(const struct body *body)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	const char *producer =
		dwarf_diecu(&body_scope(body, 0)->die, &unit, NULL, NULL) ?
			dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) :
			NULL;

	return producer && g_str_has_prefix(producer, "GNU") && has_many_other_rows(body);
}

/* An inlined instance of the same function has its own statements, and its own variables. */
static bool is_in_instance(const struct body *body, int32_t step, uint32_t scope)
{
	uint32_t number = body->attributions[step].scope;

	while (number > scope && !same_position(body_scope(body, number)->declared,
						body_scope(body, scope)->declared))
		number = body_scope(body, number)->parent;
	return number == scope;
}

static enum passed classify_row(const struct statement_row *row, struct source_position wanted,
				struct source_position function)
{
	if (row->position.line < function.line || strcmp(row->position.file, function.file) != 0)
		return PASSED_NOTHING;
	return same_position(row->position, wanted) ? PASSED_SAME : PASSED_OTHER;
}

static struct entries marked_copies(const struct body *body, uint32_t scope,
				    struct source_position wanted)
{
	const struct flow *flow = &body->flow;
	const struct source_position function = body_scope(body, scope)->declared;
	g_autofree bool *silent = flow_new_set(flow), *within = flow_new_set(flow),
			*after_other = flow_new_set(flow), *starts = flow_new_set(flow);
	struct entries copies = { 0 };

	memset(silent, true, flow->count);
	for (uint32_t i = 0; i < body->statements->len; i++) {
		const struct statement_row *row = body_statement(body, i);
		const enum passed passed = classify_row(row, wanted, function);

		if (passed == PASSED_NOTHING)
			continue;
		if (passed == PASSED_SAME && !within[row->step]) {
			starts[row->step] = true;
			after_other[row->step] = !silent[row->step];
		}
		within[row->step] = passed == PASSED_SAME;
		silent[row->step] = false;
	}

	g_autofree bool *continued = flow_reach(flow, within, silent);

	for (int32_t i = 0; (uint32_t)i < flow->count; i++)
		if (starts[i] && (after_other[i] || !continued[i]) &&
		    is_in_instance(body, i, scope))
			entries_add(&copies, body, i, NULL);
	return copies;
}

/* A marker that has no code of its own takes the address of whatever is inlined next. */
bool line_is_of_caller(const struct body *body, uint32_t scope, uint32_t line)
{
	const struct source_position own = body_scope(body, scope)->declared;

	while (scope) {
		scope = body_scope(body, scope)->parent;

		const struct source_position caller = body_scope(body, scope)->declared;

		if (caller.line > own.line && caller.line <= line && !strcmp(caller.file, own.file))
			return true;
	}
	return false;
}

struct entries statement_copies(const struct body *body, uint32_t scope, int32_t first,
				uint32_t line)
{
	if (!has_statement_markers(body))
		return guess_statement_copies(body, scope, first, line);
	for (uint32_t i = 0; i < body->statements->len; i++) {
		const struct statement_row *row = body_statement(body, i);

		if (row->step == first && row->position.line == line &&
		    !strcmp(row->position.file, body_scope(body, scope)->declared.file))
			return marked_copies(body, scope, row->position);
	}
	return (struct entries){ 0 };
}
