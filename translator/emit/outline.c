// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The C compiler's time and memory grow much faster than the size of a function. So a large routine
 * is outlined: runs of its statements become C functions of their own, here called pieces. In the
 * routine, each run is replaced by a call:
 *
 *	int64_t t7 = piece3(c, frame);
 *	if (t7 == PIECE_LEAVES) goto out;
 *
 * A piece is emitted by the usual code, as if it stood in place, so its statements may jump to
 * labels of the routine. The piece defines each such label itself. There it returns an enum
 * piece_exit, and its caller makes the real jump. Its statements stand inside a `for (;;)` that
 * runs once, which catches a `break` in the same way.
 *
 * Invariants
 *
 * - All the variables of an outlined routine live in the frame, which the pieces share. The
 *   function's arguments and its result are passed to each piece.
 * - Pieces never call each other, so outlining adds only one C frame to the kernel's stack. A
 *   compound statement that is too large for a piece stays in the routine, and its parts are
 *   outlined. A simple statement is never split, however large it is.
 * - A piece counts actions and work just as the same statements would in place.
 */
#include "translator/emit/emitter.h"
#include "translator/syntax/walk.h"

#include <string.h>

enum {
	/*
	 * Both are in nodes of the tree. At the default limits a hit runs at most 1,000 statements,
	 * so few handlers that run often are large enough to be outlined.
	 */
	LARGEST_PLAIN_ROUTINE = 3000,
	LARGEST_PIECE = 300,
};

enum piece_exit {
	PIECE_DONE,
	PIECE_LEAVES, /* it jumps to the routine's end */
	PIECE_FAILS, /* it jumps to the catch of a try around it */
	PIECE_BREAKS,
	PIECE_CONTINUES,
};

bool routine_is_outlined(const struct routine *routine)
{
	return stmt_node_count(routine->body, LARGEST_PLAIN_ROUTINE) > LARGEST_PLAIN_ROUTINE;
}

/* Returns a piece's parameters after `c` and `frame`, or else the arguments for them. */
static const char *c_piece_arguments(struct emitter *emitter, bool in_prototype)
{
	const struct function *function = emitter->function;
	GString *list = g_string_new(NULL);

	if (function && function->type == TYPE_NUMBER)
		g_string_append(list, in_prototype ? ", int64_t *outer_result" : ", &result");
	if (function && function->type == TYPE_STRING)
		g_string_append(list, in_prototype ? ", struct spile_string *result" : ", result");
	for (uint32_t i = 0; function && i < function->parameters.count; i++)
		g_string_append_printf(
			list, ", %sargument%u",
			in_prototype ? c_parameter_type(function->parameters.items[i]) : "", i);
	return arena_take_string(emitter->arena, list);
}

/* Whether an error goes to a catch, and not to the routine's end. */
static bool fails_elsewhere(const struct emitter *emitter)
{
	return strcmp(emitter->on_failure, "out") != 0;
}

static void emit_piece(struct emitter *outer, const char *name, struct stmt *run)
{
	const bool returns_number = outer->function && outer->function->type == TYPE_NUMBER;
	const size_t start = outer->pieces->len;
	struct emitter piece = *outer;

	piece.code = outer->pieces;
	piece.pieces = NULL;
	piece.depth = 0;
	emit_line(
		&piece,
		"\nstatic __attribute__((__noinline__)) int %s(struct spile_context *c, char *frame%s)\n{",
		name, c_piece_arguments(outer, true));
	if (returns_number)
		emit_line(&piece, "int64_t result = 0;");
	emit_line(&piece, "for (;;) {");
	emit_stmt(&piece, run);
	emit_line(&piece, "return %d;", PIECE_DONE);
	emit_line(&piece, "}");
	emit_line(&piece, "return %d;", PIECE_BREAKS);
	if (outer->loop_depth)
		emit_line(&piece, "continue%u: return %d;", outer->loop_id, PIECE_CONTINUES);
	if (fails_elsewhere(outer))
		emit_line(&piece, "%s: return %d;", outer->on_failure, PIECE_FAILS);
	emit_line(&piece, "out: %sreturn %d;", returns_number ? "*outer_result = result; " : "",
		  PIECE_LEAVES);
	emit_line(&piece, "}");
	cost_add_function(outer->module, piece.code->len - start);
	/* The routine goes on from the piece's counts, as it would from statements in place. */
	piece.code = outer->code;
	piece.pieces = outer->pieces;
	piece.depth = outer->depth;
	*outer = piece;
}

/* Emits the statements as one piece, and its call in their place. */
static void emit_run(struct emitter *emitter, stmt_list statements)
{
	struct stmt run = { .kind = STMT_BLOCK, .block = statements };
	const char *name = c_text(emitter, "piece%u", emitter->module->piece_count++);

	emit_piece(emitter, name, &run);

	const char *exit = new_number(emitter, c_text(emitter, "%s(c, frame%s)", name,
						      c_piece_arguments(emitter, false)));

	emit_line(emitter, "if (%s == %d) goto out;", exit, PIECE_LEAVES);
	if (fails_elsewhere(emitter))
		emit_line(emitter, "if (%s == %d) goto %s;", exit, PIECE_FAILS,
			  emitter->on_failure);
	if (emitter->loop_depth) {
		emit_line(emitter, "if (%s == %d) break;", exit, PIECE_BREAKS);
		emit_line(emitter, "if (%s == %d) goto continue%u;", exit, PIECE_CONTINUES,
			  emitter->loop_id);
	}
}

static bool stays_in_place(struct stmt *stmt)
{
	const bool is_simple = stmt->kind == STMT_EXPRESSION || stmt->kind == STMT_RETURN ||
			       stmt->kind == STMT_DELETE;

	return !is_simple && stmt_node_count(stmt, LARGEST_PIECE) > LARGEST_PIECE;
}

static void outline_block(struct emitter *emitter, stmt_list block)
{
	for (uint32_t first = 0, end;
	     first < block.count && !emitter->module->compilation->is_too_large; first = end) {
		uint64_t nodes = stmt_node_count(block.items[first], LARGEST_PIECE);

		for (end = first + 1; end < block.count; end++) {
			nodes += stmt_node_count(block.items[end], LARGEST_PIECE);
			if (nodes > LARGEST_PIECE)
				break;
		}
		if (stays_in_place(block.items[first]))
			emit_stmt(emitter, block.items[first]);
		else
			emit_run(emitter, (stmt_list){ block.items + first, end - first });
	}
}

bool emit_outlined(struct emitter *emitter, struct stmt *stmt)
{
	if (stmt->kind == STMT_BLOCK)
		outline_block(emitter, stmt->block);
	else if (!stays_in_place(stmt))
		emit_run(emitter, (stmt_list){ &stmt, 1 });
	else
		return false;
	return true;
}
