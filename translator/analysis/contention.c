// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only the handlers that can run on several CPUs at once are blamed. Any other, such as a timer's
 * report, makes CPUs wait only for as long as it runs.
 */
#include "translator/analysis/contention.h"

#include "translator/analysis/sharing.h"
#include "translator/providers/provider.h"

/* From the mildest to the worst. */
enum severity {
	NO_WAIT,
	WAIT_WHEN_REACHED,
	WAIT_FOR_SAME_KEY,
	WAIT_BETWEEN_PROBES,
	WAIT_AT_EVERY_HIT,
	WAIT_FOR_THIS_USE, /* at every hit, and this use alone would be enough */
};

struct blame {
	enum severity severity;
	const struct need *need;
	uint32_t usual_modes; /* the bitwise or of the global's mode in every usual set */
};

struct explanation {
	const char *cause, *hint;
};

static enum spile_lock_mode usual_mode(const struct lock_plan *plan, const struct variable *global)
{
	LIST_FOR_EACH(use, plan->usual.uses)
		if (global->sharing.has_lock && use.number == global->sharing.lock_number)
			return use.mode;
	return SPILE_LOCK_NONE;
}

static enum severity severity_of(const struct lock_plan *plan, const struct need *need,
				 const struct blame *blame)
{
	const enum spile_lock_mode mode = need_lock_mode(need);

	if (!need->is_usual)
		return mode == SPILE_LOCK_WRITE ? WAIT_WHEN_REACHED : NO_WAIT;
	if (mode == SPILE_LOCK_WRITE)
		return WAIT_FOR_THIS_USE;
	if (usual_mode(plan, need->access.variable) == SPILE_LOCK_WRITE)
		return mode == SPILE_LOCK_READ || need_stripe_mode(need) ? WAIT_AT_EVERY_HIT :
									   NO_WAIT;
	if (mode == SPILE_LOCK_READ && blame->usual_modes & SPILE_LOCK_UPDATE)
		return WAIT_BETWEEN_PROBES;
	return need_can_keep_others_waiting(need) ? WAIT_FOR_SAME_KEY : NO_WAIT;
}

static struct explanation explain_use(const struct need *need)
{
	const struct access *access = &need->access;
	const struct variable *global = access->variable;

	if (global->wraps)
		return (struct explanation){ "an array that wraps can have only one writer",
					     "declare it without the %, so that it grows" };
	if (access->kinds & (ACCESS_FOREACH | ACCESS_SLICE))
		return (struct explanation){ "this goes through all of it",
					     "do that in a timer or an end probe" };
	if (global->type == TYPE_AGGREGATE || (global->key_count && !access->keys.count))
		return (struct explanation){ access->kinds & ACCESS_DELETE ?
						     "this deletes from it" :
						     "this uses all of it",
					     "do that in a timer or an end probe" };
	for (uint32_t i = 0; i < access->keys.count; i++)
		if (!need->foreseen[i])
			return (struct explanation){
				"this key is not known when the hit takes its locks",
				"put the key in a local variable before the probe's first use of a global"
			};
	if (need->is_conditional)
		return (struct explanation){
			"this may write it after the hit has had some other effect",
			"put a rare write, with its test, before all output and other writes"
		};
	if (global->key_count)
		return (struct explanation){
			"this writes it, and its other uses need the whole array",
			"key it by tid() or cpu(), and go through it only in a timer or an end probe"
		};
	return (struct explanation){
		access->kinds & ACCESS_READ ? "this changes it and uses the result" :
					      "this writes it",
		"++, --, += and <<< need no wait as statements of their own, nor does an array keyed by tid() or cpu()"
	};
}

static struct explanation explain(const struct blame *blame)
{
	switch (blame->severity) {
	case WAIT_WHEN_REACHED:
		return (struct explanation){ "this writes it", "that costs little if it is rare" };
	case WAIT_FOR_SAME_KEY:
		return (struct explanation){ "this writes the element",
					     "no two CPUs have the same tid() or cpu()" };
	case WAIT_BETWEEN_PROBES:
		return (struct explanation){ "this reads what other hits add to",
					     "that costs little if either kind of hit is rare" };
	case WAIT_AT_EVERY_HIT:
		if (blame->need->access.variable->sharing.stripe_columns)
			return (struct explanation){
				"the hit has too many different keys to lock each", NULL
			};
		return (struct explanation){ "this reads what the same probe adds to",
					     "read it in a timer or an end probe" };
	default:
		return explain_use(blame->need);
	}
}

static void report(struct compilation *compilation, const struct blame *blame)
{
	static const char *const occasions[] = {
		[WAIT_WHEN_REACHED] = "only when a hit comes here",
		[WAIT_FOR_SAME_KEY] = "when their hits have the same key",
		[WAIT_BETWEEN_PROBES] = "when hits of different kinds meet",
		[WAIT_AT_EVERY_HIT] = "at every hit",
		[WAIT_FOR_THIS_USE] = "at every hit",
	};
	const struct explanation explanation = explain(blame);
	const struct access *access = &blame->need->access;

	diagnose(&compilation->diagnostics, DIAGNOSTIC_NOTE, access->reference->at,
		 "the global '%s' makes CPUs wait for each other %s, since %s",
		 access->variable->name, occasions[blame->severity], explanation.cause)
		->hint = explanation.hint;
}

typedef void need_visitor(const struct lock_plan *plan, const struct need *need,
			  struct blame *blame);

static void for_each_need(const struct program *program, GHashTable *blames, need_visitor *visit)
{
	LIST_FOR_EACH(handler, program->handlers)
		if (handler->provider->fires_concurrently)
			LIST_FOR_EACH(plan, handler->lock_plans)
				LIST_FOR_EACH(need, plan->needs)
					visit(plan, need,
					      g_hash_table_lookup(blames, need->access.variable));
}

static void note_mode(const struct lock_plan *plan, const struct need *need, struct blame *blame)
{
	blame->usual_modes |= usual_mode(plan, need->access.variable);
}

static void keep_worst(const struct lock_plan *plan, const struct need *need, struct blame *blame)
{
	const enum severity severity = severity_of(plan, need, blame);

	if (severity > blame->severity) {
		blame->severity = severity;
		blame->need = need;
	}
}

void explain_contention(struct compilation *compilation, const struct program *program)
{
	g_autoptr(GHashTable) blames = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	LIST_FOR_EACH(global, program->globals)
		g_hash_table_insert(blames, global, g_new0(struct blame, 1));
	for_each_need(program, blames, note_mode);
	for_each_need(program, blames, keep_worst);
	LIST_FOR_EACH(global, program->globals) {
		const struct blame *blame = g_hash_table_lookup(blames, global);
		/* A user can do nothing about the rare writes of Spile's own tapset. */
		const enum severity least = location_is_from(global->at, SOURCE_SPILE) ?
						    WAIT_FOR_SAME_KEY :
						    WAIT_WHEN_REACHED;

		if (blame->severity >= least)
			report(compilation, blame);
	}
}
