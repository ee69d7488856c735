// SPDX-License-Identifier: GPL-2.0-or-later
/* Statements. */
#include "translator/emit/emitter.h"

static void count_action(struct emitter *emitter)
{
	if (emitter->counts_actions)
		emit_line(emitter, "c->actions_left--;");
}

/* A statement only lowers the count of actions. The count is checked in loops and calls alone. */
void emit_action_check(struct emitter *emitter, struct location at)
{
	if (emitter->counts_actions)
		emit_failure(emitter, at, "c->actions_left < 0 && !spile_renew_actions(c)", NULL);
}

/* Emits code that may not run. So what follows cannot rely on its checks of work. */
static void emit_branch(struct emitter *emitter, struct stmt *stmt)
{
	const uint64_t work_at_check = emitter->work_at_check;

	emit_stmt(emitter, stmt);
	emitter->work_at_check = work_at_check;
}

static void emit_if(struct emitter *emitter, struct stmt *stmt)
{
	emit_line(emitter, "if (%s) {", emit_value(emitter, stmt->branch.condition));
	emit_branch(emitter, stmt->branch.then);
	if (stmt->branch.otherwise) {
		emit_line(emitter, "} else {");
		emit_branch(emitter, stmt->branch.otherwise);
	}
	emit_line(emitter, "}");
}

void emit_iteration_start(struct emitter *emitter, struct stmt *loop)
{
	count_action(emitter);
	emit_action_check(emitter, loop->at);
	emit_iteration_work(emitter, loop);
}

void emit_loop_body(struct emitter *emitter, struct stmt *body)
{
	const uint32_t outer = emitter->loop_id;

	emitter->loop_id = emitter->next_id++;
	emitter->loop_depth++;
	emit_branch(emitter, body);
	emitter->loop_depth--;
	emit_line(emitter, "continue%u:;", emitter->loop_id);
	emitter->loop_id = outer;
}

static void emit_loop(struct emitter *emitter, struct stmt *stmt)
{
	if (stmt->loop.start)
		emit_discarded(emitter, stmt->loop.start);
	emit_line(emitter, "for (;;) {");
	emit_iteration_start(emitter, stmt);
	if (stmt->loop.condition) {
		emit_line(emitter, "if (!%s)", emit_value(emitter, stmt->loop.condition));
		emit_line(emitter, "\tbreak;");
	}
	emit_loop_body(emitter, stmt->loop.body);
	if (stmt->loop.step)
		emit_discarded(emitter, stmt->loop.step);
	emit_line(emitter, "}");
}

static void emit_try(struct emitter *emitter, struct stmt *stmt)
{
	const char *outer = emitter->on_failure;
	const bool was_in_try = emitter->in_try;
	const uint32_t id = emitter->next_id++;
	const struct expr *message = stmt->attempt.message;

	emitter->on_failure = c_text(emitter, "catch%u", id);
	emitter->in_try = true;
	emit_branch(emitter, stmt->attempt.body);
	emitter->on_failure = outer;
	emitter->in_try = was_in_try;
	emit_line(emitter, "goto tried%u;", id);
	emit_line(emitter, "catch%u:", id);
	emit_line(emitter, "if (!spile_catch(c, %s))",
		  message ? c_variable(emitter, message->reference.variable) : "NULL");
	emit_line(emitter, "\tgoto %s;", outer);
	emit_branch(emitter, stmt->attempt.handler);
	emit_line(emitter, "tried%u:;", id);
}

static void emit_return(struct emitter *emitter, struct expr *value)
{
	if (value && value->type == TYPE_NUMBER)
		emit_line(emitter, "result = %s;", emit_value(emitter, value));
	else if (value && value->type == TYPE_STRING && emitter->in_try)
		emit_line(emitter, "spile_string_copy(result, %s);", emit_value(emitter, value));
	else if (value && value->type == TYPE_STRING)
		emit_string_into(emitter, value, "result");
	else if (value)
		emit_discarded(emitter, value);
	emit_line(emitter, "goto out;");
}

/* In a function, `next` calls the next overload with the arguments as they were given. */
void emit_next(struct emitter *emitter, struct location at)
{
	const struct function *function = emitter->function;

	if (function && function->fallback) {
		const char **arguments = arena_alloc(emitter->arena, function->parameters.count *
									     sizeof(*arguments));

		for (uint32_t i = 0; i < function->parameters.count; i++)
			arguments[i] = c_text(emitter, "argument%u", i);

		const char *result =
			emit_call(emitter, function->fallback, arguments, "result", at);

		if (result)
			emit_line(emitter, "result = %s;", result);
	} else if (function) {
		emit_failure(
			emitter, at, "true",
			"spile_fail(c, \"all functions exhausted\"); spile_advise(c, \"'next' found no further overload\")");
	}
	emit_line(emitter, "goto out;");
}

void emit_stmt(struct emitter *emitter, struct stmt *stmt)
{
	const uint32_t frame_top = emitter->frame_top;

	emit_upgrade_point(emitter, stmt);
	if (emitter->pieces && emit_outlined(emitter, stmt))
		return;
	emit_lock_point(emitter, stmt);
	if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_EMPTY)
		count_action(emitter);
	emit_statement_work(emitter, stmt);

	const uint64_t work_at_check = emitter->work_at_check;

	switch (stmt->kind) {
	case STMT_EMPTY:
		break;
	case STMT_BLOCK:
		LIST_FOR_EACH(inner, stmt->block)
			emit_stmt(emitter, inner);
		break;
	case STMT_EXPRESSION:
		if (!emit_summed_addition(emitter, stmt->operand))
			emit_discarded(emitter, stmt->operand);
		break;
	case STMT_IF:
		emit_if(emitter, stmt);
		break;
	case STMT_FOR:
		emit_loop(emitter, stmt);
		break;
	case STMT_FOREACH:
		emit_foreach(emitter, stmt);
		break;
	case STMT_TRY:
		emit_try(emitter, stmt);
		break;
	case STMT_RETURN:
		emit_return(emitter, stmt->operand);
		break;
	case STMT_DELETE:
		emit_delete(emitter, stmt->operand);
		break;
	case STMT_NEXT:
		emit_next(emitter, stmt->at);
		break;
	case STMT_BREAK:
		emit_line(emitter, "break;");
		break;
	case STMT_CONTINUE:
		emit_line(emitter, "goto continue%u;", emitter->loop_id);
		break;
	}
	/* A foreach may run no iteration, and so pass none of the checks inside it. */
	if (stmt->kind == STMT_FOREACH)
		emitter->work_at_check = work_at_check;
	emitter->frame_top = frame_top;
}
