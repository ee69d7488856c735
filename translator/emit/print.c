// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The print and sprint families. A print writes an item to the output record: the number of its
 * format and its raw arguments, which spile-run formats. A sprint formats in the kernel, at once.
 */
#include "runtime/common/format.h"
#include "translator/emit/emitter.h"

#include <string.h>

/* gcc compares each store in straight-line code with every other, so a barrier ends a long run. */
enum {
	MOST_PUTS_IN_A_RUN = 32
};

struct formatted {
	const char *format;
	expr_list arguments;
};

static void append_literally(GString *format, const char *text)
{
	for (; *text; text++) {
		if (*text == '%')
			g_string_append_c(format, '%');
		g_string_append_c(format, *text);
	}
}

/*
 * Rewrites a print of any style as a printf. A literal string becomes part of the format, and so
 * costs nothing at run time.
 */
static struct formatted as_formatted(struct arena *arena, const struct expr *expr)
{
	const struct print_style *style = expr->print.style;
	struct formatted formatted = { 0 };

	if (style->has_format)
		return (struct formatted){ expr->print.text, expr->print.arguments };

	GString *format = g_string_new(NULL);

	for (uint32_t i = 0; i < expr->print.arguments.count; i++) {
		struct expr *argument = expr->print.arguments.items[i];

		append_literally(format, i ? expr->print.text : "");
		if (argument->kind == EXPR_STRING && !style->channel) {
			append_literally(format, argument->text);
		} else {
			g_string_append(format, argument->type == TYPE_STRING ? "%s" : "%d");
			LIST_APPEND(arena, formatted.arguments, argument);
		}
	}
	formatted.format =
		arena_take_string(arena, g_string_append(format, style->ends_line ? "\n" : ""));
	return formatted;
}

/* A "*" takes the next of the `values`. */
static const char *c_width_or_precision(struct emitter *emitter, int16_t amount,
					const char *const *values, uint32_t *next)
{
	return amount == SPILE_FORMAT_FROM_ARGUMENT ? values[(*next)++] :
						      c_text(emitter, "%d", amount);
}

/* One conversion with the C for its arguments, or one stretch of literal text. */
struct field {
	struct spile_format_piece piece;
	const char *width, *precision, *value;
	const char *length; /* for %m and %M, whose value is then the bytes that were read */
};

typedef LIST(struct field) field_list;

/* Reads the memory for a %m or a %M into the frame. */
static void emit_dump(struct emitter *emitter, struct field *field, struct location at)
{
	const struct spile_conversion conversion = field->piece.conversion;
	const bool is_small = conversion.precision != SPILE_FORMAT_FROM_ARGUMENT &&
			      conversion.precision < SPILE_LARGEST_DUMP;
	const char *bytes =
		c_text(emitter, "frame + %u",
		       claim_frame(emitter, is_small ? (uint32_t)MAX(conversion.precision, 1) :
						       SPILE_LARGEST_DUMP));

	field->length = new_number(
		emitter, c_text(emitter, "spile_read_dump(c, %s, %s, %s, %d)", bytes, field->value,
				conversion.precision == SPILE_FORMAT_UNSET ? "1" : field->precision,
				!!(conversion.flags & SPILE_FORMAT_ALTERNATE)));
	field->value = bytes;
	emit_failure(emitter, at, "spile_unwinding(c)", NULL);
}

/*
 * Evaluates the arguments and reads memory. All that can fail is done before anything is written.
 */
static field_list emit_fields(struct emitter *emitter, struct formatted formatted,
			      struct location at)
{
	const char **values = emit_operands(emitter, formatted.arguments, false);
	field_list fields = { 0 };
	uint32_t next = 0;

	for (const char *rest = formatted.format; *rest;) {
		struct field field = { 0 };

		rest = spile_format_next(rest, &field.piece);
		if (!field.piece.text) {
			field.width = c_width_or_precision(emitter, field.piece.conversion.width,
							   values, &next);
			field.precision = c_width_or_precision(
				emitter, field.piece.conversion.precision, values, &next);
			field.value = values[next++];
		}
		if (spile_conversion_reads_memory(field.piece.conversion))
			emit_dump(emitter, &field, at);
		LIST_APPEND(emitter->arena, fields, field);
	}
	return fields;
}

static void emit_item(struct emitter *emitter, uint32_t format, field_list fields)
{
	const uint32_t id = emitter->next_id++;
	g_autoptr(GString) lengths = g_string_new(NULL);
	string_list puts = { 0 };
	size_t fixed_size = 0;

	LIST_FOR_EACH(field, fields) {
		const struct spile_conversion conversion = field.piece.conversion;
		const char *const numbers[] = {
			conversion.width == SPILE_FORMAT_FROM_ARGUMENT ? field.width : NULL,
			conversion.precision == SPILE_FORMAT_FROM_ARGUMENT ? field.precision : NULL,
			spile_conversion_formats_bytes(conversion) ? NULL : field.value,
		};

		for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
			if (numbers[i]) {
				LIST_APPEND(emitter->arena, puts,
					    c_text(emitter, "number(at%u, %s)", id, numbers[i]));
				fixed_size += sizeof(int64_t);
			}
		}
		if (!spile_conversion_formats_bytes(conversion))
			continue;
		LIST_APPEND(emitter->arena, puts,
			    field.length ? c_text(emitter, "bytes(at%u, %s, %s)", id, field.value,
						  field.length) :
					   c_text(emitter, "string(at%u, %s)", id, field.value));
		g_string_append_printf(lengths, field.length ? " + %s" : " + (%s)->length",
				       field.length ?: field.value);
		fixed_size += sizeof(struct spile_string);
	}
	emit_line(emitter, "char *at%u = spile_item_start(c, %u, %zu%s);", id, format, fixed_size,
		  lengths->str);
	if (!puts.count)
		return;
	emit_line(emitter, "if (at%u) {", id);
	for (uint32_t i = 0; i < puts.count; i++) {
		if (i && !(i % MOST_PUTS_IN_A_RUN))
			emit_line(emitter, "asm volatile(\"\" : \"+r\"(at%u) : : \"memory\");", id);
		emit_line(emitter, "at%u = spile_put_%s;", id, puts.items[i]);
	}
	emit_line(emitter, "}");
}

/* Code is charged by its size (see cost.c), so a conversion is written without members' names. */
_Static_assert(offsetof(struct spile_conversion, width) <
			       offsetof(struct spile_conversion, precision) &&
		       offsetof(struct spile_conversion, precision) <
			       offsetof(struct spile_conversion, flags) &&
		       offsetof(struct spile_conversion, flags) <
			       offsetof(struct spile_conversion, letter),
	       "c_conversion() writes the members in this order");

static const char *c_conversion(struct emitter *emitter, const struct field *field)
{
	const struct spile_conversion conversion = field->piece.conversion;

	return c_text(emitter, "(struct spile_conversion){ %s(%s), %s(%s), %u, '%c' }",
		      conversion.width == SPILE_FORMAT_FROM_ARGUMENT ? "spile_format_clamp" : "",
		      field->width,
		      conversion.precision == SPILE_FORMAT_FROM_ARGUMENT ? "spile_format_clamp" :
									   "",
		      field->precision, conversion.flags, conversion.letter);
}

static void emit_appended_fields(struct emitter *emitter, field_list fields, const char *target)
{
	bool may_hold_nul = false;

	LIST_FOR_EACH(field, fields) {
		const struct spile_conversion conversion = field.piece.conversion;

		if (field.piece.text)
			emit_line(emitter, "spile_append(c, %s, %s);", target,
				  c_literal(emitter->module,
					    arena_strndup(emitter->arena, field.piece.text,
							  field.piece.length)));
		else if (field.length)
			emit_line(emitter, "spile_append_dump(c, %s, %s, %s, %s);", target,
				  c_conversion(emitter, &field), field.value, field.length);
		else
			emit_line(emitter, "spile_append_%s(c, %s, %s, %s);",
				  conversion.letter == 's' ? "string" : "number", target,
				  c_conversion(emitter, &field), field.value);
		may_hold_nul |= conversion.letter == 'c' || conversion.letter == 'b' ||
				conversion.letter == 'm' ||
				(spile_conversion_formats_bytes(conversion) &&
				 conversion.flags & SPILE_FORMAT_ZEROS);
	}
	if (may_hold_nul)
		emit_line(emitter, "spile_string_end_at_nul(%s);", target);
}

bool prints_histogram(const struct expr *print)
{
	return print->print.arguments.count && expr_is_histogram(print->print.arguments.items[0]);
}

void emit_sprint_appended(struct emitter *emitter, struct expr *expr, const char *target)
{
	const uint32_t frame_top = emitter->frame_top;

	emit_appended_fields(emitter,
			     emit_fields(emitter, as_formatted(emitter->arena, expr), expr->at),
			     target);
	emitter->frame_top = frame_top;
}

void emit_print(struct emitter *emitter, struct expr *expr, const char *target)
{
	const uint32_t frame_top = emitter->frame_top;

	if (prints_histogram(expr)) {
		/* A histogram's text ends in a blank line, and println adds nothing to that. */
		emit_histogram(emitter, expr->print.arguments.items[0], target);
	} else {
		const struct formatted formatted = as_formatted(emitter->arena, expr);
		const field_list fields = emit_fields(emitter, formatted, expr->at);

		if (target) {
			emit_line(emitter, "spile_string_end_at(%s, 0);", target);
			emit_appended_fields(emitter, fields, target);
		} else {
			emit_item(emitter,
				  add_format(emitter->module,
					     expr->print.style->channel ?: SPILE_CHANNEL_OUTPUT,
					     formatted.format),
				  fields);
		}
	}
	emitter->frame_top = frame_top;
}
