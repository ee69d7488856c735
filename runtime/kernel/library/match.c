// SPDX-License-Identifier: GPL-2.0-or-later
/* The =~ operator, and the intrinsics that ask what it last matched. */
#include "runtime/kernel/library/string.h"

enum {
	WORK_PER_STEP = 50
};

static bool charge_steps(void *c, uint32_t steps)
{
	return spile_work(c, WORK_PER_STEP * (steps + 1));
}

/* Runs the NFA, which is slower than the DFA but also finds the span of one group. */
static bool find(struct spile_context *c, const struct spile_regex *regex,
		 const struct spile_string *text, u32 group, struct spile_span *span)
{
	spile_charge(c, regex->step_count * sizeof(u32));
	return spile_regex_find(regex, text->text, group, c->scratch,
				&(struct spile_regex_pacer){ charge_steps, c }, span);
}

bool spile_match(struct spile_context *c, const struct spile_regex *regex,
		 const struct spile_string *text)
{
	struct spile_span span;

	return regex->verdicts ? spile_regex_matches(regex, text->text, NULL) :
				 find(c, regex, text, 0, &span);
}

bool spile_match_and_keep(struct spile_context *c, const struct spile_regex *regex,
			  const struct spile_string *text)
{
	c->matched = spile_match(c, regex, text) ? regex : NULL;
	if (c->matched)
		spile_string_copy(c->matched_text, text);
	return c->matched;
}

int64_t spile_group_count(struct spile_context *c)
{
	if (c->matched)
		return c->matched->group_count;
	spile_fail(c, "Attempted to get subexpression count from failed match");
	return 0;
}

void spile_matched_group(struct spile_context *c, struct spile_string *result, int64_t group)
{
	struct spile_span span = { 0, 0 };

	if (!c->matched)
		spile_fail(c, "Attempted to get subexpression %lld from failed match", group);
	else if ((uint64_t)group >= c->matched->group_count)
		spile_fail(c, "Attempted to get nonexistent subexpression %lld", group);
	else
		find(c, c->matched, c->matched_text, group, &span);
	string_set(result, c->matched_text->text + span.from, span.to - span.from);
}
