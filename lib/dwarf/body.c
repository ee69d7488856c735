// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/body.h"

#include <string.h>

bool same_position(struct source_position a, struct source_position b)
{
	return a.line == b.line && a.column == b.column && !strcmp(a.file, b.file);
}

static struct source_position declared_position(Dwarf_Die *die)
{
	return (struct source_position){ die_file(die),
					 (uint32_t)die_number(die, DW_AT_decl_line, 0),
					 (uint32_t)die_number(die, DW_AT_decl_column, 0) };
}

struct scope *body_scope(const struct body *body, uint32_t number)
{
	return &g_array_index(body->scopes, struct scope, number);
}

struct statement_row *body_statement(const struct body *body, uint32_t index)
{
	return &g_array_index(body->statements, struct statement_row, index);
}

struct source_position body_call_position(const struct body *body, uint32_t scope)
{
	Dwarf_Die *die = &body_scope(body, scope)->die;

	return (struct source_position){ die_file_in(die, DW_AT_call_file),
					 (uint32_t)die_number(die, DW_AT_call_line, 0),
					 (uint32_t)die_number(die, DW_AT_call_column, 0) };
}

uint32_t body_find_scope(const struct body *body, uint64_t id)
{
	for (uint32_t i = 0; i < body->scopes->len; i++)
		if (body_scope(body, i)->id == id)
			return i;
	return 0;
}

bool body_is_inside(const struct body *body, int32_t step, uint32_t scope)
{
	const uint32_t own = body->attributions[step].scope;

	return own >= scope && own < body_scope(body, scope)->end;
}

size_t first_row_from(Dwarf_Lines *lines, size_t count, Dwarf_Addr wanted)
{
	size_t low = 0;

	for (Dwarf_Addr address; low < count;) {
		const size_t middle = low + (count - low) / 2;

		if (!dwarf_lineaddr(dwarf_onesrcline(lines, middle), &address) && address < wanted)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Returns the DIE's ranges in the binary's addresses, as an array of struct code_range. */
static GArray *ranges_of(const struct body *body, Dwarf_Die *die)
{
	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct code_range));
	const uint64_t bias = body->binary->dwarf_bias;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		g_array_append_vals(ranges, &(struct code_range){ start + bias, end + bias }, 1);
	return ranges;
}

static void add_scopes_in(struct body *body, Dwarf_Die *block, uint32_t parent, uint32_t depth);

static void add_scope(struct body *body, Dwarf_Die *die, uint32_t parent, uint32_t depth)
{
	const struct flow *flow = &body->flow;
	const struct scope scope = {
		.die = *die,
		.id = die_id(body->binary->dwarf, die),
		.parent = parent,
		.declared = declared_position(die),
		.entry = flow_step_at(flow, die_entry_pc(die) + body->binary->dwarf_bias),
	};
	const uint32_t number = body->scopes->len;
	g_autoptr(GArray) ranges = ranges_of(body, die);

	g_array_append_val(body->scopes, scope);
	for (guint i = 0; i < ranges->len; i++) {
		const struct code_range range = g_array_index(ranges, struct code_range, i);

		for (uint32_t step = flow_step_from(flow, range.start);
		     step < flow->count && flow->steps[step].instruction.address < range.end;
		     step++)
			body->attributions[step].scope = number;
	}
	add_scopes_in(body, die, number, depth);
	body_scope(body, number)->end = body->scopes->len;
}

static void add_scopes_in(struct body *body, Dwarf_Die *block, uint32_t parent, uint32_t depth)
{
	if (depth < DEEPEST_DIE)
		FOR_EACH_CHILD(child, block) {
			if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
				add_scope(body, &child, parent, depth + 1);
			else if (dwarf_tag(&child) == DW_TAG_lexical_block)
				add_scopes_in(body, &child, parent, depth + 1);
		}
}

static void add_row(struct body *body, Dwarf_Line *line, int32_t step)
{
	bool is_statement = false;
	int number = 0, column = 0;

	dwarf_linebeginstatement(line, &is_statement);
	dwarf_lineno(line, &number);
	dwarf_linecol(line, &column);

	const struct statement_row row = { .step = step,
					   .position = { dwarf_linesrc(line, NULL, NULL) ?: "",
							 (uint32_t)number, (uint32_t)column } };

	body->attributions[step].position = row.position;
	body->attributions[step].starts_row = true;
	if (is_statement)
		g_array_append_val(body->statements, row);
}

/* An instruction has the position of the last row at its address, or else of the one before it. */
static void add_rows(struct body *body, Dwarf_Die *function, const GArray *ranges)
{
	const uint64_t bias = body->binary->dwarf_bias;
	Dwarf_Lines *lines = NULL;
	Dwarf_Addr address;
	Dwarf_Die unit;
	size_t count = 0;

	if (!die_line_unit(function, &unit) || dwarf_getsrclines(&unit, &lines, &count))
		count = 0;
	for (guint r = 0; r < ranges->len; r++) {
		const struct code_range range = g_array_index(ranges, struct code_range, r);

		for (size_t i = first_row_from(lines, count, range.start - bias);
		     i < count && !dwarf_lineaddr(dwarf_onesrcline(lines, i), &address) &&
		     address + bias < range.end;
		     i++) {
			const int32_t step = flow_step_at(&body->flow, address + bias);
			bool ends_sequence = true;

			dwarf_lineendsequence(dwarf_onesrcline(lines, i), &ends_sequence);
			if (step != NO_STEP && !ends_sequence)
				add_row(body, dwarf_onesrcline(lines, i), step);
		}
	}
	for (uint32_t i = 0; i < body->flow.count; i++)
		if (!body->attributions[i].starts_row)
			body->attributions[i].position = i ? body->attributions[i - 1].position :
							     (struct source_position){ .file = "" };
}

void body_read(struct body *body, struct binary *binary, uint64_t id)
{
	Dwarf_Die function;

	*body = (struct body){ binary, .scopes = g_array_new(FALSE, FALSE, sizeof(struct scope)),
			       .statements =
				       g_array_new(FALSE, FALSE, sizeof(struct statement_row)) };
	if (!die_by_id(binary, id, &function))
		return;

	g_autoptr(GArray) ranges = ranges_of(body, &function);

	body->flow = flow_decode(binary, (struct code_range *)ranges->data, ranges->len);
	body->attributions = g_new0(struct attribution, body->flow.count + 1);
	add_scope(body, &function, 0, 0);
	add_rows(body, &function, ranges);
}

void body_free(struct body *body)
{
	flow_free(&body->flow);
	g_free(body->attributions);
	g_clear_pointer(&body->scopes, g_array_unref);
	g_clear_pointer(&body->statements, g_array_unref);
}
