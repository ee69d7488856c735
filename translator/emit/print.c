/* The print family writes an item for spile-run to format. The sprint family formats at once. */
#include "runtime/common/format.h"
#include "translator/emit/emitter.h"

#include <string.h>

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

/* Gives every style a format. A literal string becomes part of it, and costs nothing at run time.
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
		if (argument->kind == EXPR_STRING && !style->is_warning) {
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

static void emit_item(struct emitter *emitter, enum spile_channel channel,
		      struct formatted formatted, const char *const *values)
{
	const uint32_t id = emitter->next_id++;
	g_autoptr(GString) lengths = g_string_new(NULL);
	size_t fixed_size = 0;

	for (uint32_t i = 0; i < formatted.arguments.count; i++) {
		const bool is_string = formatted.arguments.items[i]->type == TYPE_STRING;

		fixed_size += is_string ? sizeof(uint32_t) : sizeof(int64_t);
		if (is_string)
			g_string_append_printf(lengths, " + (%s)->length", values[i]);
	}
	emit_line(emitter, "char *at%u = spile_item_start(c, %u, %zu%s);", id,
		  add_format(emitter->module, channel, formatted.format), fixed_size, lengths->str);
	if (!formatted.arguments.count)
		return;
	emit_line(emitter, "if (at%u) {", id);
	for (uint32_t i = 0; i < formatted.arguments.count; i++)
		emit_line(emitter, "at%u = spile_put_%s(at%u, %s);", id,
			  formatted.arguments.items[i]->type == TYPE_STRING ? "string" : "number",
			  id, values[i]);
	emit_line(emitter, "}");
}

static const char *c_amount(struct emitter *emitter, int16_t amount, const char *const **values)
{
	if (amount == SPILE_FORMAT_FROM_ARGUMENT)
		return c_text(emitter, "spile_format_clamp(%s)", *(*values)++);
	return c_text(emitter, "%d", amount);
}

static void emit_sprint(struct emitter *emitter, const char *format, const char *const *values,
			const char *target)
{
	struct spile_format_piece piece;
	bool may_hold_nul = false;

	emit_line(emitter, "spile_string_end_at(%s, 0);", target);
	while (*format) {
		format = spile_format_next(format, &piece);
		if (piece.text) {
			emit_line(
				emitter, "spile_append(c, %s, %s);", target,
				c_literal(emitter->module,
					  arena_strndup(emitter->arena, piece.text, piece.length)));
			continue;
		}

		const struct spile_conversion conversion = piece.conversion;
		const char *width = c_amount(emitter, conversion.width, &values);
		const char *precision = c_amount(emitter, conversion.precision, &values);

		emit_line(
			emitter,
			"spile_append_%s(c, %s, (struct spile_conversion){ %s, %s, %u, '%c' }, %s);",
			conversion.letter == 's' ? "string" : "number", target, width, precision,
			conversion.flags, conversion.letter, *values++);
		may_hold_nul |= conversion.letter == 'c' || conversion.letter == 'b' ||
				(conversion.letter == 's' && conversion.flags & SPILE_FORMAT_ZEROS);
	}
	if (may_hold_nul)
		emit_line(emitter, "spile_string_end_at_nul(%s);", target);
}

void emit_print(struct emitter *emitter, struct expr *expr, const char *target)
{
	const uint32_t frame_top = emitter->frame_top;
	const struct formatted formatted = as_formatted(emitter->arena, expr);
	const char **values = emit_operands(emitter, formatted.arguments, false);

	if (target)
		emit_sprint(emitter, formatted.format, values, target);
	else
		emit_item(emitter,
			  expr->print.style->is_warning ? SPILE_CHANNEL_WARNING :
							  SPILE_CHANNEL_OUTPUT,
			  formatted, values);
	emitter->frame_top = frame_top;
}
