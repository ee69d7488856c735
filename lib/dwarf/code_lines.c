// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of a search that look inside a function: statements, prologues, labels and calls. */
#include "lib/dwarf/body.h"
#include "lib/dwarf/code.h"
#include "lib/dwarf/dwarf_location.h"
#include "lib/dwarf/name_pattern.h"
#include "lib/elf/go_binary.h"

#include <fnmatch.h>
#include <string.h>

/* A row of DWARF's line table. */
struct row {
	uint64_t address;
	uint32_t line;
	bool ends_prologue;
};

typedef LIST(struct row) line_row_list;

/* The is_stmt rows in the function's code that are of its own file, from its first line on. */
static line_row_list rows_of(const struct code_place *function)
{
	struct binary *binary = function->binary;
	Dwarf_Die die, unit;
	Dwarf_Lines *lines;
	Dwarf_Addr base, start, end, address;
	line_row_list rows = { 0 };
	size_t count;

	if (!die_by_id(binary, function->die, &die) || !die_line_unit(&die, &unit) ||
	    dwarf_getsrclines(&unit, &lines, &count))
		return rows;

	const char *file = die_file(&die);
	const uint64_t decl_line = die_number(&die, DW_AT_decl_line, 0);

	for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
		for (size_t i = first_row_from(lines, count, start); i < count; i++) {
			Dwarf_Line *line = dwarf_onesrcline(lines, i);
			bool starts = false, ends_sequence = true, ends_prologue = false;
			int number = 0;

			if (dwarf_lineaddr(line, &address) || address >= end)
				break;
			dwarf_linebeginstatement(line, &starts);
			dwarf_lineendsequence(line, &ends_sequence);
			dwarf_lineprologueend(line, &ends_prologue);
			dwarf_lineno(line, &number);
			if (starts && !ends_sequence && (uint64_t)number >= decl_line &&
			    !g_strcmp0(dwarf_linesrc(line, NULL, NULL), file))
				LIST_APPEND(binary->arena, rows,
					    ((struct row){ address + binary->dwarf_bias,
							   (uint32_t)number, ends_prologue }));
		}
	}
	return rows;
}

/* Whether the row is that of a function further down the file, inlined here. */
static bool belongs_to_inlined(const struct code_place *function, Dwarf_Die *scope, struct row row,
			       uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		const int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
		    depth > DEEPEST_DIE)
			continue;

		const uint64_t decl_line = tag == DW_TAG_inlined_subroutine ?
						   die_number(&child, DW_AT_decl_line, 0) :
						   0;
		const uint64_t address = row.address - function->binary->dwarf_bias;

		if (decl_line > function->line && decl_line <= row.line &&
		    (dwarf_haspc(&child, address) > 0 || die_entry_pc(&child) == address) &&
		    !strcmp(die_file(&child), function->file))
			return true;
		if (belongs_to_inlined(function, &child, row, depth + 1))
			return true;
	}
	return false;
}

static int compare_rows(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	return (int)((const struct row *)left)->line - (int)((const struct row *)right)->line;
}

/* The first statement of each of the function's own lines, in the order of the lines. */
static line_row_list lines_of(const struct code_place *function)
{
	line_row_list rows = rows_of(function), lines = { 0 };
	Dwarf_Die die;

	g_qsort_with_data(rows.items, (int)rows.count, sizeof(struct row), compare_rows, NULL);
	LIST_FOR_EACH(row, rows)
		if ((!lines.count || lines.items[lines.count - 1].line != row.line) &&
		    die_by_id(function->binary, function->die, &die) &&
		    !belongs_to_inlined(function, &die, row, 0))
			LIST_APPEND(function->binary->arena, lines, row);
	return lines;
}

bool place_last_line_reaches(const struct code_place *function, uint32_t line)
{
	const line_row_list lines = lines_of(function);

	return lines.count && lines.items[lines.count - 1].line >= line;
}

static bool has_prologue_to_skip(const struct code_place *function)
{
	Dwarf_Die die;

	/* A kernel is always optimised, and its functions are best probed at their tracing call. */
	if (function->binary->kind == BINARY_USER && function->at_entry &&
	    !binary_has_go_at(function->binary, function->address) &&
	    die_by_id(function->binary, function->die, &die))
		FOR_EACH_CHILD(child, &die)
			if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
			    dwarf_needs_prologue(function->binary->arch, &die, &child))
				return true;
	return false;
}

/*
 * Whether any variable is in a register or has a location list. In such code the second statement
 * may be in a branch, so no prologue is skipped, and the calling convention gives the parameters.
 */
static bool is_optimised(const struct code_place *function)
{
	Dwarf_Die die;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (die_by_id(function->binary, function->die, &die))
		FOR_EACH_CHILD(child, &die)
			if (dwarf_attr(&child, DW_AT_location, &attribute) &&
			    (dwarf_getlocation(&attribute, &ops, &count) ||
			     (count && ops[0].atom >= DW_OP_reg0 && ops[0].atom <= DW_OP_reg31)))
				return true;
	return false;
}

void place_skip_prologue(struct code_place *function)
{
	const line_row_list rows = has_prologue_to_skip(function) && !is_optimised(function) ?
					   rows_of(function) :
					   (line_row_list){ 0 };
	uint64_t second = 0;

	LIST_FOR_EACH(row, rows) {
		if (row.address > function->address && (!second || row.ends_prologue))
			second = row.address;
		if (row.ends_prologue)
			break;
	}
	if (second) {
		function->address = second;
		function->at_entry = false;
	}
}

static void add_statement(const struct code_place *function, struct row row, place_list *found)
{
	struct code_place place = *function;

	for (uint32_t i = found->count; i-- && found->items[i].die == function->die;)
		if (found->items[i].line == row.line)
			return;
	place.address = row.address;
	place.at_entry &= row.address == function->address;
	place_skip_prologue(&place);
	place.line = row.line;
	LIST_APPEND(function->binary->arena, *found, place);
}

static void add_range(const struct code_place *function, line_row_list lines, uint32_t first,
		      uint32_t last, bool nearest, place_list *found, GString *nearby)
{
	uint32_t at = 0;

	while (at < lines.count && lines.items[at].line < first)
		at++;
	if (at == lines.count || last < function->line)
		return;
	if (lines.items[at].line > last && nearest)
		add_statement(function, lines.items[at], found);
	else if (lines.items[at].line > last && !nearby->len && at)
		g_string_printf(nearby, " %u and %u; .nearest takes the next",
				lines.items[at - 1].line, lines.items[at].line);
	for (; at < lines.count && lines.items[at].line <= last; at++)
		add_statement(function, lines.items[at], found);
}

void place_add_statements(const struct code_place *function, const struct code_query *query,
			  place_list *found, GString *nearby)
{
	const uint32_t base = query->lines_are_relative ? function->line : 0;
	const line_row_list lines = lines_of(function);

	if (*query->lines == '*')
		add_range(function, lines, 0, UINT32_MAX, false, found, nearby);
	for (char *at = (char *)query->lines; g_ascii_isdigit(*at); at += !!*at) {
		const uint32_t first = (uint32_t)strtoul(at, &at, 10),
			       last = *at == '-' ? (uint32_t)strtoul(at + 1, &at, 10) : first;

		add_range(function, lines, base + first, base + last, query->takes_nearest_line,
			  found, nearby);
	}
}

const char *code_readable_lines(const struct code_place *place, const struct c_variable *variable)
{
	enum {
		MOST_NAMED = 6
	};
	struct code_place function = *place;
	g_autoptr(GString) text = g_string_new(NULL);
	Dwarf_Die die, outer, owner;
	uint32_t named = 0;

	if (!die_by_id(place->binary, variable->die, &die) ||
	    !die_by_id(place->binary, place->outer, &outer) ||
	    !die_by_id(place->binary, place->die, &owner))
		return NULL;
	function.line = (uint32_t)die_number(&owner, DW_AT_decl_line, 0);

	const line_row_list lines = lines_of(&function);

	LIST_FOR_EACH(row, lines) {
		struct c_variable there = { .is_parameter = variable->is_parameter };

		dwarf_locate(&(struct viewpoint){ place->binary, row.address, &outer, false }, &die,
			     &there);
		if (!there.problem && named++ < MOST_NAMED)
			g_string_append_printf(text, "%s%u", text->len ? ", " : "", row.line);
	}
	return named ? arena_printf(place->binary->arena, "it can be read at line%s %s of %s",
				    named > 1 ? "s" : "", text->str, place->file) :
		       NULL;
}

typedef void body_visitor(const struct code_place *function, Dwarf_Die *die, const void *wanted,
			  place_list *found);

/* Visits what is in the function's blocks, but not what is in the copies inlined into it. */
static void visit_body(const struct code_place *function, Dwarf_Die *scope, body_visitor *visit,
		       const void *wanted, place_list *found, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_DIE)
			visit_body(function, &child, visit, wanted, found, depth + 1);
		else
			visit(function, &child, wanted, found);
	}
}

static void visit_label(const struct code_place *function, Dwarf_Die *die, const void *pattern,
			place_list *found)
{
	struct code_place place = *function;

	place.label = dwarf_tag(die) == DW_TAG_label ? dwarf_diename(die) : NULL;
	if (!place.label || fnmatch(pattern, place.label, 0) || !die_entry_pc(die))
		return;
	place.address = die_entry_pc(die) + function->binary->dwarf_bias;
	place.at_entry &= place.address == function->address;
	place.line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
	LIST_APPEND(function->binary->arena, *found, place);
}

void place_add_labels(const struct code_place *function, const char *pattern, place_list *found)
{
	Dwarf_Die die;

	if (die_by_id(function->binary, function->die, &die))
		visit_body(function, &die, visit_label, pattern, found, 0);
}

/*
 * Finds the function that a DW_TAG_call_site calls. A tail call is passed over, since it leaves no
 * return address by which the callee could tell its caller.
 */
static bool find_called(const struct code_place *function, Dwarf_Die *call,
			struct code_place *callee)
{
	struct binary *binary = function->binary;
	Dwarf_Attribute attribute;
	Dwarf_Addr return_address;
	Dwarf_Die origin;

	if ((!die_follow(call, DW_AT_call_origin, &origin) &&
	     !dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin)) ||
	    dwarf_formaddr(dwarf_attr(call, DW_AT_call_return_pc, &attribute) ?:
				   dwarf_attr(call, DW_AT_low_pc, &attribute),
			   &return_address) ||
	    die_flag(call, DW_AT_call_tail_call) || die_flag(call, DW_AT_GNU_tail_call))
		return false;

	const char *name =
		dwarf_formstring(dwarf_attr_integrate(&origin, DW_AT_linkage_name, &attribute)) ?:
			dwarf_diename(&origin);
	const struct symbol *symbol =
		!die_entry_pc(&origin) && name ? binary_find_symbol(binary, name) : NULL;

	if (!die_entry_pc(&origin) && (!symbol || symbol->is_indirect))
		return false;
	*callee = code_place_at(binary, symbol ? symbol->address :
						 die_entry_pc(&origin) + binary->dwarf_bias);
	callee->return_address = return_address + binary->dwarf_bias;
	return callee->at_entry;
}

static void visit_call(const struct code_place *function, Dwarf_Die *die, const void *wanted,
		       place_list *found)
{
	struct binary *binary = function->binary;
	struct code_query query = *(const struct code_query *)wanted;
	const int tag = dwarf_tag(die);
	struct code_place callee = { binary, .outer = function->outer, .is_inlined = true };
	struct code_query name = { 0 };

	if (tag == DW_TAG_inlined_subroutine && die_entry_pc(die) && dwarf_diename(die)) {
		callee.address = die_entry_pc(die) + binary->dwarf_bias;
		callee.function = dwarf_diename(die);
		callee.file = die_file(die);
		callee.line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
		callee.die = die_id(binary->dwarf, die);
	} else if ((tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) ||
		   !find_called(function, die, &callee)) {
		return;
	}
	callee.caller = arena_copy(binary->arena, function, sizeof(*function));
	if (code_query_parse(binary->arena, query.callee, &name, NULL) &&
	    (!fnmatch(name.function, callee.function, 0) ||
	     name_means_function(binary, name.function, callee.die)) &&
	    file_matches(name.file, callee.file ?: "") &&
	    !(callee.is_inlined && query.wants_first_instruction)) {
		LIST_FOR_EACH(known, *found)
			if (known.address == callee.address &&
			    known.return_address == callee.return_address &&
			    known.die == callee.die)
				return;
		LIST_APPEND(binary->arena, *found, callee);
	}
	if (query.callee_depth-- > 1)
		place_add_callees(&callee, &query, found);
}

void place_add_callees(const struct code_place *function, const struct code_query *query,
		       place_list *found)
{
	Dwarf_Die die;

	if (die_by_id(function->binary, function->die, &die))
		visit_body(function, &die, visit_call, query, found, 0);
}

struct code_place code_place_at(struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = binary_symbol_before(binary, address);
	struct code_place place = { binary, address, symbol ? symbol->name : "",
				    .at_entry = symbol && symbol->is_code &&
						symbol->address == address };
	Dwarf_Die unit, die;
	int line;

	if (!binary_has_dwarf(binary) ||
	    !unit_die_at(binary, address - binary->dwarf_bias, &unit) ||
	    !function_die_at(&unit, address - binary->dwarf_bias, &die))
		return place;
	place.function = dwarf_diename(&die) ?: place.function;
	place.file = die_file(&die);
	place.die = place.outer = die_id(binary->dwarf, &die);
	place.at_entry = die_entry_pc(&die) + binary->dwarf_bias == address;
	place.line =
		place.at_entry || dwarf_lineno(unit_line_at(&unit, address - binary->dwarf_bias),
					       &line) ?
			(uint32_t)die_number(&die, DW_AT_decl_line, 0) :
			(uint32_t)line;
	return place;
}

bool code_starts_statement(const struct code_place *place)
{
	const Dwarf_Addr wanted = place->address - place->binary->dwarf_bias;
	Dwarf_Addr address;
	Dwarf_Die unit;

	return place->at_entry ||
	       (place->die && unit_die_at(place->binary, wanted, &unit) &&
		!dwarf_lineaddr(unit_line_at(&unit, wanted), &address) && address == wanted);
}

uint64_t code_outer_start(const struct code_place *place)
{
	Dwarf_Die outer;

	return die_by_id(place->binary, place->outer, &outer) ?
		       die_entry_pc(&outer) + place->binary->dwarf_bias :
		       place->address;
}
