// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds the expressions that print C data, as in $p$ and $$vars, in SystemTap's forms. */
#include "translator/cdata/lowering.h"
#include "translator/syntax/print_styles.h"
#include "translator/syntax/walk.h"

#include <string.h>

enum {
	DEEPEST_PRINTED = 16
};

/* A string that is built by joining many small ones, so that few values are live at once. */
struct text {
	struct lowering *lowering;
	struct location at;
	struct expr *done; /* the expression so far, or NULL */
	GString *pending; /* literal text that follows */
	size_t least_length; /* of the result; members past a string's room are left out */
};

static struct expr *literal(const struct text *text, const char *bytes)
{
	return expr_text(text->lowering->arena, EXPR_STRING, text->at,
			 arena_strdup(text->lowering->arena, bytes));
}

static void join(struct text *text, struct expr *more)
{
	text->done = text->done ? expr_binary(text->lowering->arena, text->at, OP_CONCATENATE,
					      text->done, more) :
				  more;
}

static void flush(struct text *text)
{
	if (text->pending->len || !text->done)
		join(text, literal(text, text->pending->str));
	g_string_truncate(text->pending, 0);
}

static void add_words(struct text *text, const char *words)
{
	g_string_append(text->pending, words);
	text->least_length += strlen(words);
}

static struct expr *formatted(const struct text *text, const char *format, struct expr *value)
{
	struct expr *print = expr_create(text->lowering->arena, EXPR_PRINT, text->at);

	print->print.style = print_style_find("sprintf");
	print->print.text = format;
	LIST_APPEND(text->lowering->arena, print->print.arguments, value);
	return print;
}

static struct expr *otherwise(const struct text *text, struct expr *first, struct expr *second)
{
	return expr_binary(text->lowering->arena, text->at, OP_OTHERWISE, first, second);
}

/* `value` is NULL if it could not be found. */
static void add_value(struct text *text, struct expr *value)
{
	if (!value) {
		add_words(text, "?");
		return;
	}
	flush(text);
	join(text, otherwise(text, value, literal(text, "?")));
	text->least_length++;
}

static void add_number(struct text *text, const struct place *place, const char *format)
{
	struct expr *number = place_read(text->lowering, place);

	add_value(text, number ? formatted(text, format, number) : NULL);
}

/* A string that cannot be read shows as its address. */
static void add_string(struct text *text, const struct place *place)
{
	struct lowering *lowering = text->lowering;
	struct expr *address = place_read(lowering, place);
	const int64_t most = place->type->kind == CTYPE_ARRAY && place->type->size ?
				     (int64_t)place->type->size :
				     -1;

	add_value(
		text,
		!address ?
			NULL :
			otherwise(text,
				  formatted(text, "\"%s\"",
					    call_intrinsic(
						    lowering, text->at,
						    place->in_user ? INTRINSIC_spile_user_string :
								     INTRINSIC_spile_kernel_string,
						    address,
						    expr_number(lowering->arena, text->at, most),
						    NULL)),
				  formatted(text, "%p", expr_clone(lowering->arena, address))));
}

static void add_object(struct text *text, struct place place, uint32_t levels);

static void add_members(struct text *text, const struct place *record, uint32_t levels)
{
	const ctype_member_list members = ctype_members(record->type);
	const size_t room = limits_string_room(&text->lowering->compilation->options->limits);

	add_words(text, "{");
	for (uint32_t i = 0; i < members.count && text->least_length < room; i++) {
		const struct ctype_member *member = &members.items[i];
		struct place place = *record;

		add_words(text, arena_printf(text->lowering->arena, "%s%s%s=", i ? ", " : "",
					     *member->name	    ? "." :
					     member->type->is_union ? "<union>" :
								      "<class>",
					     member->name));
		place.base = expr_clone(text->lowering->arena, place.base);
		place_enter_member(&place, member);
		add_object(text, place, levels - 1);
	}
	add_words(text, "}");
}

static void add_elements(struct text *text, struct place array, uint32_t levels)
{
	const uint64_t size = array.type->size;

	array.type = ctype_target(array.type);
	add_words(text, "[");
	add_object(text, array, levels - 1);
	add_words(text, size == array.type->size ? "]" : ", ...]");
}

/* `levels` is how many records and arrays may be opened, this one included. */
static void add_object(struct text *text, struct place place, uint32_t levels)
{
	struct ctype *type = place.type;
	const bool holds_text = (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY) &&
				ctype_target(type)->is_character;

	if ((type->kind == CTYPE_RECORD || type->kind == CTYPE_ARRAY) && !levels)
		add_words(text, type->kind == CTYPE_RECORD ? "{...}" : "[...]");
	else if (holds_text)
		add_string(text, &place);
	else if (type->kind == CTYPE_RECORD)
		add_members(text, &place, levels);
	else if (type->kind == CTYPE_ARRAY)
		add_elements(text, place, levels);
	else if (type->kind == CTYPE_POINTER)
		add_number(text, &place, "%p");
	else if (type->kind == CTYPE_INTEGER)
		add_number(text, &place,
			   type->is_character ? "'%#c'" :
			   type->is_signed    ? "%d" :
						"%u");
	else
		add_words(text, "?");
}

/* A pointer that is printed for itself shows what it points to. */
static void add_top(struct text *text, struct place place, uint32_t depth)
{
	struct ctype *target = place.type->kind == CTYPE_POINTER && !place.is_pointee ?
				       ctype_target(place.type) :
				       NULL;
	const bool is_followed = target && !target->is_character && target->kind != CTYPE_VOID &&
				 target->kind != CTYPE_OTHER;

	place.is_pointee = false;
	if (is_followed && !place_follow_pointer(text->lowering, &place))
		add_words(text, "?");
	else
		add_object(text, place, depth > 1 ? DEEPEST_PRINTED : 1);
}

/*
 * Declares `text`, and discards diagnostics until finish(): a part that cannot be found prints as
 * "?".
 */
#define WITH_TEXT(text, lowering, at)                                              \
	struct diagnostic **outer = (lowering)->compilation->diagnostics.deferred, \
			  *ignored = NULL;                                         \
	g_autoptr(GString) pending = g_string_new(NULL);                           \
	struct text text = { lowering, at, .pending = pending };                   \
	(lowering)->compilation->diagnostics.deferred = &ignored

static struct expr *finish(struct text *text, struct diagnostic **outer)
{
	text->lowering->compilation->diagnostics.deferred = outer;
	flush(text);
	text->lowering->compilation->node_count += expr_node_count(text->done);
	return text->done;
}

struct expr *pretty_print(struct lowering *lowering, struct place place, uint32_t depth)
{
	WITH_TEXT(text, lowering, place.at);
	add_top(&text, place, depth);
	return finish(&text, outer);
}

static void add_variable(struct text *text, const struct c_variable *variable, uint32_t depth)
{
	const enum ctype_kind kind = variable->type->kind;
	struct place place;

	add_words(text,
		  arena_printf(text->lowering->arena, "%s%s%s=", text->least_length ? " " : "",
			       scope_of(text->lowering)->shows_dollars ? "$" : "", variable->name));
	if (variable->problem || !place_of_variable(text->lowering, variable, text->at, &place))
		add_words(text, "?");
	else if (depth)
		add_top(text, place, depth);
	else if (kind == CTYPE_RECORD || kind == CTYPE_ARRAY)
		add_object(text, place, 0);
	else
		add_number(text, &place, "%#x");
}

struct expr *print_variables(struct lowering *lowering, const struct expr *name, uint32_t depth)
{
	const struct site_scope *scope = scope_of(lowering);
	const bool wants_result = !strcmp(name->text, "$$return"),
		   wants_all = !strcmp(name->text, "$$vars");
	const bool wants_parameters = wants_all || !strcmp(name->text, "$$parms"),
		   wants_locals = wants_all || !strcmp(name->text, "$$locals");

	LIST_FOR_EACH(known, scope->texts)
		if (!strcmp(known.name, name->text))
			return expr_text(lowering->arena, EXPR_STRING, name->at, known.text);
	if (wants_result ? !scope->has_result :
			   !(wants_parameters || wants_locals) ||
				   !(scope->binary || scope->variables.all.count)) {
		semantic_error(lowering->compilation, name->at, "%s has no %s",
			       lowering->handler ? lowering->handler->sites.items[0]->name :
						   "this probe",
			       name->text);
		return NULL;
	}

	WITH_TEXT(text, lowering, name->at);
	if (wants_result && scope->variables.result.name)
		add_variable(&text, &scope->variables.result, depth);
	for (uint32_t i = 0; wants_result && i < scope->variables.later_results.count; i++)
		add_variable(&text, &scope->variables.later_results.items[i], depth);
	for (uint32_t i = 0; i < scope->variables.all.count; i++) {
		const struct c_variable *variable = &scope->variables.all.items[i];

		if (*variable->name && (variable->is_parameter ? wants_parameters : wants_locals))
			add_variable(&text, variable, depth);
	}
	return finish(&text, outer);
}
