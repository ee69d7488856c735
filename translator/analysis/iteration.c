// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/iteration.h"

#include "translator/analysis/accesses.h"
#include "translator/analysis/effects.h"
#include "translator/syntax/walk.h"

struct checker {
	struct walker walker;
	struct compilation *compilation;
	const struct stmt *loop;
};

/*
 * Reports a write to the loop's array. Deleting the whole array is allowed, as in SystemTap, and
 * ends the loop.
 */
static void check_access(const struct access *access, void *data)
{
	const struct checker *checker = data;
	const struct expr *reference = access->reference;

	if (access->variable != checker->loop->each.base->reference.variable ||
	    !(access->kinds & (ACCESS_WRITE | ACCESS_ACCUMULATE)))
		return;

	struct diagnostic *error = semantic_error(checker->compilation, reference->at,
						  "'%s' is modified during a foreach over it",
						  reference->reference.name);

	error->hint = "note the keys in a second array, and change this one after the loop";
	error->related_at = checker->loop->at;
	error->related_message = "the loop is here";
}

static void check_stmt(struct walker *walker, struct stmt **slot)
{
	struct checker *checker = (struct checker *)walker;

	if ((*slot)->kind == STMT_FOREACH && (*slot)->each.base->kind == EXPR_VARIABLE) {
		checker->loop = *slot;
		for_each_access_through_calls((*slot)->each.body, check_access, checker);
	}
	walk_stmt_children(walker, *slot);
}

void check_iterations(struct compilation *compilation, struct program *program)
{
	struct checker checker = { { .on_stmt = check_stmt }, compilation, NULL };

	program_walk(program, &checker.walker);
}
