/* =~, and the functions that ask about its last use. */
#include "runtime/kernel/data/string.h"

bool spile_match_and_keep(struct spile_context *c, const struct spile_regex *regex,
			  const struct spile_string *text)
{
	c->matched = spile_regex_matches(regex, text->text, c->scratch) ? regex : NULL;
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
		spile_regex_find(c->matched, c->matched_text->text, group, c->scratch, &span);
	string_set(result, c->matched_text->text + span.from, span.to - span.from);
}
