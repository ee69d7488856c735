// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -v prints these causes as notes, and -t prints them beside the waits that a run really had. Only
 * a frequent handler earns a note. Any other, such as a timer's report, makes CPUs wait only for as
 * long as it runs.
 *
 * A hint must work when it is followed. testsuite/translate/test_contention.py follows each.
 */
#include "translator/analysis/contention.h"

#include "translator/analysis/sharing.h"
#include "translator/providers/provider.h"

/* From the mildest to the worst. The first two are waits at a stripe. */
enum severity {
	NO_WAIT,
	WAIT_FOR_SAME_KEY_WHEN_REACHED,
	WAIT_FOR_SAME_KEY,
	WAIT_WHEN_REACHED,
	WAIT_BETWEEN_PROBES,
	WAIT_TO_READ_ADDITIONS,
	WAIT_BEFORE_THE_TEST, /* the lock is taken whether or not the hit comes to this use */
	WAIT_AT_EVERY_HIT,
};

struct blame {
	enum severity severity;
	const struct lock_plan *plan;
	const struct need *need;
};

/* What the frequent handlers do with one global. */
struct usage {
	uint32_t modes; /* the bitwise or of every need's mode */
	bool has_adder; /* some need has it in UPDATE mode */
	const struct need *walk; /* a foreach, or NULL */
	struct blame at_lock, at_stripe;
};

struct explanation {
	const char *cause;
	const char *remedy; /* what to do if the waits matter */
};

/* Blame -------------------------------------------------------------------------------------- */

static enum spile_lock_mode usual_mode(const struct lock_plan *plan, const struct variable *global)
{
	LIST_FOR_EACH(use, plan->usual.uses)
		if (use.number == global->sharing.lock_number)
			return use.mode;
	return SPILE_LOCK_NONE;
}

static bool has_own_upgrade(const struct need *need)
{
	return !need->is_usual && need->branch && need->branch->upgrade_point;
}

static enum severity severity_at_lock(const struct lock_plan *plan, const struct need *need,
				      const struct usage *usage)
{
	const struct variable *global = need->access.variable;
	const enum spile_lock_mode mode = need_lock_mode(need);

	if (!global->sharing.has_lock)
		return NO_WAIT;
	if (mode == SPILE_LOCK_WRITE || need->is_beyond_stripes)
		return has_own_upgrade(need) ? WAIT_WHEN_REACHED :
		       need->branch	     ? WAIT_BEFORE_THE_TEST :
					       WAIT_AT_EVERY_HIT;
	if (mode != SPILE_LOCK_READ || !usage->has_adder)
		return NO_WAIT;
	if (!need->is_usual)
		return WAIT_WHEN_REACHED;
	return usual_mode(plan, global) == SPILE_LOCK_WRITE ? WAIT_TO_READ_ADDITIONS :
							      WAIT_BETWEEN_PROBES;
}

static enum severity severity_at_stripe(const struct need *need)
{
	if (need_stripe_mode(need) != SPILE_LOCK_WRITE || need_is_private(need))
		return NO_WAIT;
	return need->is_usual ? WAIT_FOR_SAME_KEY : WAIT_FOR_SAME_KEY_WHEN_REACHED;
}

typedef void need_visitor(const struct lock_plan *plan, const struct need *need,
			  struct usage *usage);

static void for_each_frequent_need(const struct program *program, GHashTable *usages,
				   need_visitor *visit)
{
	LIST_FOR_EACH(handler, program->handlers)
		if (provider_is_frequent(handler->provider))
			LIST_FOR_EACH(plan, handler->lock_plans)
				LIST_FOR_EACH(need, plan->needs)
					visit(plan, need,
					      g_hash_table_lookup(usages, need->access.variable));
}

static void note_use(const struct lock_plan *plan G_GNUC_UNUSED, const struct need *need,
		     struct usage *usage)
{
	usage->modes |= need_lock_mode(need);
	usage->has_adder |= need_lock_mode(need) == SPILE_LOCK_UPDATE;
	if (need->access.kinds & ACCESS_FOREACH)
		usage->walk = need;
}

static void keep_worst(const struct lock_plan *plan, const struct need *need, struct usage *usage)
{
	const struct blame at_lock = { severity_at_lock(plan, need, usage), plan, need };
	const struct blame at_stripe = { severity_at_stripe(need), plan, need };

	if (at_lock.severity > usage->at_lock.severity)
		usage->at_lock = at_lock;
	if (at_stripe.severity > usage->at_stripe.severity)
		usage->at_stripe = at_stripe;
}

/* Words -------------------------------------------------------------------------------------- */

static const char move_to_timer[] = "do that in a timer or an end probe";
static const char use_private_key[] =
	"give each thread or CPU its own elements, with tid() or cpu() as a key";

static bool has_unknown_key(const struct need *need)
{
	for (uint32_t i = 0; i < need->access.keys.count; i++)
		if (!need->foreseen[i])
			return true;
	return false;
}

/* Explains why a use that is not a plain write must have the global to itself, or gives no cause.
 */
static struct explanation explain_whole_use(struct arena *arena, const struct need *need,
					    const struct usage *usage)
{
	const struct access *access = &need->access;
	const struct variable *global = access->variable;

	if (need->is_beyond_stripes)
		return (struct explanation){
			arena_printf(arena,
				     "a hit can lock only %d different keys, and this is one more",
				     SPILE_MOST_STRIPES),
			"use fewer, or give them all tid() or cpu() as one of their parts"
		};
	if (access->kinds & (ACCESS_FOREACH | ACCESS_SLICE))
		return (struct explanation){ "this goes through all of it", move_to_timer };
	if (global->wraps)
		return (struct explanation){ "an array that wraps can have only one writer",
					     "declare it without the %, so that it grows" };
	if (global->key_count ? !access->keys.count : global->type == TYPE_AGGREGATE)
		return (struct explanation){ "this deletes all of it", move_to_timer };
	if (global->type == TYPE_AGGREGATE)
		return (struct explanation){
			"deleting an aggregate locks the whole array",
			"delete it in a timer, or keep counts and sums in plain arrays"
		};
	if (usage->walk && !global->sharing.stripe_columns) {
		g_autofree char *place = location_describe(usage->walk->access.reference->at);

		return (struct explanation){
			arena_printf(arena, "this writes it, and the foreach at %s needs all of it",
				     place),
			"move that foreach to a timer or an end probe"
		};
	}
	if (has_unknown_key(need) && need->is_summarised)
		return (struct explanation){
			"keys are not worked out in a recursive or overloaded function, or in a very long probe",
			"move this use into the body of a short probe"
		};
	if (has_unknown_key(need))
		return (struct explanation){
			"this key is not known at the probe's first use of a global",
			"put the key in a local variable before that; "
			"if it comes from a loop or a global, change the array only by ++, += or <<<"
		};
	return (struct explanation){ NULL, NULL };
}

static struct explanation explain_write(const struct blame *blame, const struct usage *usage)
{
	const struct access *access = &blame->need->access;

	if (blame->severity == WAIT_BEFORE_THE_TEST)
		return (struct explanation){
			"the test for this write is in a loop, or follows output or another write",
			"if the write is rare, put it and its test before those"
		};
	if (access->variable->key_count)
		return (struct explanation){
			usage->has_adder ? "this writes an array that other hits only add to" :
					   "this writes it",
			use_private_key
		};
	if (access->kinds & ACCESS_READ)
		return (struct explanation){
			"this changes it and uses the result",
			"count by ++ or += as a statement of its own, or in an array keyed by cpu()"
		};
	return (struct explanation){
		"this writes it",
		"keep a value for each thread or CPU, in an array keyed by tid() or cpu()"
	};
}

static struct explanation explain(struct arena *arena, const struct blame *blame,
				  const struct usage *usage)
{
	if (blame->severity <= WAIT_FOR_SAME_KEY)
		return (struct explanation){ "this writes the element", use_private_key };
	if (need_lock_mode(blame->need) == SPILE_LOCK_READ)
		return (struct explanation){ blame->severity == WAIT_TO_READ_ADDITIONS ?
						     "this reads what the same probe adds to" :
						     "this reads what other hits add to",
					     "read it in a timer or an end probe" };

	const struct explanation whole = explain_whole_use(arena, blame->need, usage);

	return whole.cause ? whole : explain_write(blame, usage);
}

static const char *occasion_of(const struct blame *blame)
{
	const uint64_t points = blame->plan->upgrade_points;

	if (blame->severity <= WAIT_FOR_SAME_KEY)
		return "when their hits have the same key";
	if (blame->severity == WAIT_BETWEEN_PROBES)
		return "when hits that read it meet hits that add to it";
	/* A hit takes all of the stronger set, at whichever upgrade point it comes to. */
	if (blame->severity == WAIT_WHEN_REACHED && has_own_upgrade(blame->need))
		return points & (points - 1) ?
			       "when a hit comes here, or to another conditional write" :
			       "only when a hit comes here";
	return blame->need->branch ? "even at hits that do not come here" :
				     "at every hit that comes here";
}

/* Says when the waits do not matter, which is what the translator cannot know. */
static const char *reassurance_for(enum severity severity)
{
	switch (severity) {
	case WAIT_FOR_SAME_KEY_WHEN_REACHED:
	case WAIT_FOR_SAME_KEY:
		return "that costs little if CPUs seldom have one key at once; otherwise ";
	case WAIT_BETWEEN_PROBES:
		return "that costs little if either kind is rare; otherwise ";
	case WAIT_BEFORE_THE_TEST:
		return "";
	default:
		return "that costs little if such hits are rare; otherwise ";
	}
}

static struct wait_cause cause_of(struct arena *arena, const struct blame *blame,
				  const struct usage *usage)
{
	const struct access *access = &blame->need->access;
	const struct explanation explanation = explain(arena, blame, usage);

	return (struct wait_cause){
		.global = access->variable,
		.is_at_stripe = blame->severity <= WAIT_FOR_SAME_KEY,
		.at = access->reference->at,
		.message = arena_printf(
			arena, "the global '%s' makes CPUs wait for each other %s, since %s",
			access->variable->name, occasion_of(blame), explanation.cause),
		.hint = arena_printf(arena, "%s%s", reassurance_for(blame->severity),
				     explanation.remedy),
	};
}

/* Causes ------------------------------------------------------------------------------------- */

static void add_blames(struct arena *arena, const struct variable *global,
		       const struct usage *usage, wait_cause_list *causes)
{
	/* A user can do nothing about the rare writes of Spile's own tapset. */
	const bool notes_lock =
		usage->at_lock.severity >
		(location_is_from(global->at, SOURCE_SPILE) ? WAIT_WHEN_REACHED : NO_WAIT);
	const bool notes_stripe = usage->at_stripe.severity == WAIT_FOR_SAME_KEY &&
				  usage->at_lock.severity <= WAIT_WHEN_REACHED;

	if (usage->at_lock.severity) {
		struct wait_cause cause = cause_of(arena, &usage->at_lock, usage);

		cause.deserves_note = notes_lock && !notes_stripe;
		LIST_APPEND(arena, *causes, cause);
	}
	if (usage->at_stripe.severity) {
		struct wait_cause cause = cause_of(arena, &usage->at_stripe, usage);

		cause.deserves_note = notes_stripe;
		LIST_APPEND(arena, *causes, cause);
	}
}

/* Blames the handler's first use of each lock that shuts the frequent handlers out. */
static void add_rare_holds(struct arena *arena, const struct handler *handler, GHashTable *usages,
			   wait_cause_list *causes)
{
	g_autoptr(GHashTable) blamed = g_hash_table_new(NULL, NULL);

	LIST_FOR_EACH(plan, handler->lock_plans) {
		LIST_FOR_EACH(need, plan->needs) {
			const struct variable *global = need->access.variable;
			const struct usage *usage = g_hash_table_lookup(usages, global);

			if (!global->sharing.has_lock ||
			    (usage->modes &&
			     (usage->modes | need_lock_mode(need)) != SPILE_LOCK_WRITE) ||
			    !g_hash_table_add(blamed,
					      GUINT_TO_POINTER(global->sharing.lock_number)))
				continue;

			const struct wait_cause cause = {
				.global = global,
				.at = need->access.reference->at,
				.message = arena_printf(
					arena,
					"probe %s uses '%s' here, and keeps it locked until it ends",
					handler->sites.items[0]->listed_name, global->name),
				.hint = "make that probe shorter or rarer, or do its work in an end probe",
			};

			LIST_APPEND(arena, *causes, cause);
		}
	}
}

wait_cause_list find_wait_causes(struct arena *arena, const struct program *program)
{
	g_autoptr(GHashTable) usages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	wait_cause_list causes = { 0 };

	LIST_FOR_EACH(global, program->globals)
		g_hash_table_insert(usages, global, g_new0(struct usage, 1));
	for_each_frequent_need(program, usages, note_use);
	for_each_frequent_need(program, usages, keep_worst);
	LIST_FOR_EACH(global, program->globals)
		add_blames(arena, global, g_hash_table_lookup(usages, global), &causes);
	LIST_FOR_EACH(handler, program->handlers)
		if (!provider_is_frequent(handler->provider))
			add_rare_holds(arena, handler, usages, &causes);
	return causes;
}

void explain_contention(struct compilation *compilation, const struct program *program)
{
	const wait_cause_list causes = find_wait_causes(compilation->arena, program);

	LIST_FOR_EACH(cause, causes)
		if (cause.deserves_note)
			diagnose(&compilation->diagnostics, DIAGNOSTIC_NOTE, cause.at, "%s",
				 cause.message)
				->hint = cause.hint;
}
