// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A handler's locks, as analysis/locks.c has planned them: the tables of its sets, the code at its
 * lock points and upgrade points, and the code at its end.
 */
#include "translator/analysis/lock_plan.h"
#include "translator/emit/emitter.h"

#include <inttypes.h>

static const char *const modes[] = { NAMED(SPILE_LOCK_NONE), NAMED(SPILE_LOCK_READ),
				     NAMED(SPILE_LOCK_UPDATE), NAMED(SPILE_LOCK_WRITE) };

const char *c_lock_set(struct module_writer *module, const struct lock_plan *plan)
{
	return c_name(module, plan, "set", "locks");
}

const char *c_global_lock(struct module_writer *module, const struct variable *global)
{
	return global->sharing.has_lock ? arena_printf(module->arena, "&spile_locks[%u]",
						       global->sharing.lock_number) :
					  "NULL";
}

/* `rest` has the initializers of any further members. */
static void emit_set(struct emitter *emitter, const char *name, const struct lock_plan *plan,
		     const struct lock_set *set, const char *rest)
{
	emit_line(emitter, "\nstatic const struct spile_lock_set %s = {", name);
	if (set->uses.count) {
		emit_line(emitter, ".use_count = %u, .uses = (const struct spile_lock_use[]){",
			  set->uses.count);
		LIST_FOR_EACH(use, set->uses)
			emit_line(emitter, "{ &spile_locks[%1$u], %1$u, %2$s },", use.number,
				  modes[use.mode]);
		emit_line(emitter, "},");
	}
	emit_line(emitter, ".stripe_count = %u,%s", plan->keys.count, rest);
	for (uint32_t i = 0; i < plan->keys.count; i++)
		emit_line(emitter, ".stripe_modes[%u] = %s,", i, modes[set->stripe_modes[i]]);
	emit_line(emitter, "};");
}

void emit_lock_sets(struct module_writer *module, const struct handler *handler, GString *out)
{
	struct emitter *emitter = &(struct emitter){ module, module->arena, .code = out };

	LIST_FOR_EACH(plan, handler->lock_plans) {
		const char *name = c_lock_set(emitter->module, plan), *rest = "";

		if (plan->upgrade_points) {
			emit_set(emitter, c_text(emitter, "%s_strong", name), plan, &plan->strong,
				 "");
			rest = c_text(emitter,
				      " .stronger = &%s_strong, .upgrade_points = %#" PRIx64 ",",
				      name, plan->upgrade_points);
		}
		emit_set(emitter, name, plan, &plan->usual, rest);
	}
}

/*
 * The key is evaluated before its time, and so can fail where the script never would, as in
 * `if ($p) a[$p->id] = 1`. Any stripe will then do, and the CPU's own keeps nobody waiting.
 */
static void emit_stripe(struct emitter *emitter, const struct stripe_key *key, uint32_t place)
{
	const char *owner = c_global(emitter->module, key->array->sharing.stripe_owner);
	const char *outer = emitter->on_failure, *hash = "0";
	const char *label = c_text(emitter, "unforeseen%u", emitter->next_id++);
	const uint32_t frame_top = emitter->frame_top;
	const size_t start = emitter->code->len;

	emitter->on_failure = label;
	LIST_FOR_EACH(column, key->columns)
		hash = new_number(emitter, c_text(emitter, "spile_spread_%s(%s, %s)",
						  column->type == TYPE_STRING ? "string" : "number",
						  hash, emit_value(emitter, column)));
	emitter->on_failure = outer;
	emitter->frame_top = frame_top;
	emit_line(emitter, "c->stripes[%u] = spile_stripe_lock(&%s, %s);", place, owner, hash);
	if (!emitted_jump_to(emitter, start, label))
		return;
	emit_line(emitter, "if (0) {");
	emit_line(emitter, "%s: if (!spile_catch(c, NULL)) goto out;", label);
	emit_line(emitter,
		  "c->stripes[%u] = spile_stripe_lock(&%s, spile_spread_number(0, c->cpu));", place,
		  owner);
	emit_line(emitter, "}");
}

void emit_lock_point(struct emitter *emitter, const struct stmt *stmt)
{
	const struct lock_plan *plan = stmt->lock_plan;
	/* An earlier lock point's set covers all that can follow it, this point too. */
	const bool may_have_locks = emitter->has_passed_lock_point;
	const uint64_t work_at_check = emitter->work_at_check;

	if (!plan)
		return;
	if (may_have_locks)
		emit_line(emitter, "if (!(c->pending & SPILE_PENDING_LOCKS)) {");
	for (uint32_t i = 0; i < plan->keys.count; i++)
		emit_stripe(emitter, &plan->keys.items[i], i);
	emit_line(emitter, "if (!spile_lock(c, &%s))", c_lock_set(emitter->module, plan));
	emit_line(emitter, "\tgoto out;");
	if (may_have_locks)
		emit_line(emitter, "}");
	emitter->work_at_check = work_at_check;
	emitter->has_passed_lock_point = true;
}

void emit_upgrade_point(struct emitter *emitter, const struct stmt *stmt)
{
	if (stmt->upgrade_point) {
		emit_line(emitter, "if (spile_unlikely(!spile_upgrade(c, %u)))",
			  stmt->upgrade_point - 1);
		emit_line(emitter, "\tgoto out;");
	}
}

bool handler_may_restart(const struct handler *handler)
{
	LIST_FOR_EACH(plan, handler->lock_plans)
		if (plan->upgrade_points)
			return true;
	return false;
}

void emit_unlock(struct emitter *emitter, const struct handler *handler)
{
	LIST_FOR_EACH(plan, handler->lock_plans) {
		const char *name = c_lock_set(emitter->module, plan);

		emit_line(emitter, "spile_unlock(c, &%s);", name);
		if (plan->upgrade_points)
			emit_line(emitter, "spile_unlock(c, &%s_strong);", name);
	}
	if (handler_may_restart(handler))
		emit_line(emitter, "if (spile_restarts(c)) goto restart;");
}
