// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls of stable functions: those in embedded C that promise one value for a whole hit.
 *
 * A routine keeps a memo in its frame for each stable function that it calls. The first call that
 * the routine reaches fills the memo, and later ones read it. As in SystemTap, a memo lasts for one
 * run of its routine, so a callee makes a call of its own. A call that fails leaves the memo empty.
 *
 * A hit never restarts for its locks once embedded C has run (analysis/effects.c), and a restart
 * empties the memos anyway.
 */
#include "translator/elab/embedded.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/walk.h"

struct memo {
	const struct function *function;
	const char *is_filled; /* an lvalue */
	const char *value; /* an lvalue for a number, and a pointer for a string */
};

struct memo_maker {
	struct walker walker;
	struct emitter *emitter;
};

static const struct memo *find_memo(const struct emitter *emitter, const struct function *function)
{
	LIST_FOR_EACH(memo, emitter->memos)
		if (memo->function == function)
			return memo;
	return NULL;
}

static const char *new_frame_number(struct emitter *emitter)
{
	return c_text(emitter, "(*(int64_t *)(frame + %u))", claim_frame(emitter, sizeof(int64_t)));
}

static void make_memo(struct walker *walker, struct expr **slot)
{
	struct emitter *emitter = ((struct memo_maker *)walker)->emitter;
	const struct function *function =
		(*slot)->kind == EXPR_CALL ? (*slot)->call.function : NULL;

	if (function && function_is_stable(function) && !find_memo(emitter, function)) {
		struct memo *memo = ARENA_NEW(emitter->arena, struct memo);

		memo->function = function;
		memo->is_filled = new_frame_number(emitter);
		memo->value = function->type == TYPE_STRING ? new_string(emitter) :
							      new_frame_number(emitter);
		emit_line(emitter, "%s = 0;", memo->is_filled);
		LIST_APPEND(emitter->arena, emitter->memos, memo);
	}
	walk_expr_children(walker, *slot);
}

void emit_memos(struct emitter *emitter, struct routine *routine)
{
	struct memo_maker maker = { { .on_expr = make_memo }, emitter };

	/* Only embedded C can be stable, and any such C counts as long. */
	if (routine->effects.may_take_long && !emitter->module->compilation->options->unoptimized)
		walk_stmt(&maker.walker, &routine->body);
}

const char *emit_memoized_call(struct emitter *emitter, const struct function *function,
			       const char *const *arguments, const char *target, struct location at)
{
	const struct memo *memo = find_memo(emitter, function);

	if (!memo)
		return emit_call(emitter, function, arguments, target, at);
	emit_line(emitter, "if (!%s) {", memo->is_filled);

	const char *number = emit_call(emitter, function, arguments, memo->value, at);

	if (number)
		emit_line(emitter, "%s = %s;", memo->value, number);
	emit_line(emitter, "%s = 1;", memo->is_filled);
	emit_line(emitter, "}");
	if (function->type == TYPE_STRING)
		emit_line(emitter, "spile_string_copy(%s, %s);", target, memo->value);
	return number ? memo->value : NULL;
}
