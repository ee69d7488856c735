// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/regex.h"

struct path_list {
	struct spile_regex_path *paths;
	uint32_t count;
};

struct search {
	const struct spile_regex *regex;
	const char *text;
	uint32_t group;
	struct spile_regex_path *postponed; /* a stack of the forks' second choices */
	uint32_t *visited; /* by step: one more than the last position at which it was reached */
	uint32_t steps_taken; /* since the pacer was last told */
	bool found;
	struct spile_regex_path best;
	uint32_t best_end;
};

/* A later match is a longer one, so it wins unless it starts further right. */
static void accept(struct search *search, struct spile_regex_path path, uint32_t at)
{
	if (search->found && path.start > search->best.start)
		return;
	search->found = true;
	search->best = path;
	search->best_end = at;
}

/* Moves the path over one step that takes no byte. Returns false if it goes no further. */
static bool move(struct search *search, struct spile_regex_path *path, uint32_t at)
{
	const struct spile_regex_step step = search->regex->steps[path->step++];

	switch (step.operation) {
	case SPILE_REGEX_FORK:
	case SPILE_REGEX_JUMP:
		path->step = step.first;
		return true;
	case SPILE_REGEX_OPEN:
	case SPILE_REGEX_CLOSE:
		if (step.first == search->group && step.operation == SPILE_REGEX_OPEN)
			path->group.from = at;
		if (step.first == search->group)
			path->group.to = at;
		return true;
	case SPILE_REGEX_AT_START:
		return !at;
	case SPILE_REGEX_AT_END:
		return !search->text[at];
	default:
		accept(search, *path, at);
		return false;
	}
}

/* Adds, in order of preference, every path from this one that next needs a byte. */
static void follow(struct search *search, struct spile_regex_path path, uint32_t at,
		   struct path_list *list)
{
	for (uint32_t postponed = 0;;) {
		const struct spile_regex_step *step = &search->regex->steps[path.step];
		const bool is_new = search->visited[path.step] != at + 1;

		search->steps_taken++;
		search->visited[path.step] = at + 1;
		if (is_new && step->operation == SPILE_REGEX_FORK) {
			search->postponed[postponed] = path;
			search->postponed[postponed++].step = step->second;
		}
		if (is_new && step->operation == SPILE_REGEX_BYTE)
			list->paths[list->count++] = path;
		else if (is_new && move(search, &path, at))
			continue;
		if (!postponed)
			return;
		path = search->postponed[--postponed];
	}
}

bool spile_regex_find(const struct spile_regex *regex, const char *text, uint32_t group,
		      void *scratch, const struct spile_regex_pacer *pacer, struct spile_span *span)
{
	struct path_list now = { scratch, 0 }, next = { now.paths + regex->step_count, 0 };
	struct search search = { regex, text, group, .postponed = next.paths + regex->step_count };

	search.visited = (uint32_t *)(search.postponed + regex->step_count);
	__builtin_memset(search.visited, 0, regex->step_count * sizeof(*search.visited));
	for (uint32_t at = 0;; at++) {
		if (!search.found)
			follow(&search, (struct spile_regex_path){ .start = at }, at, &now);
		if (pacer && !pacer->may_go_on(pacer->data, search.steps_taken + now.count)) {
			*span = (struct spile_span){ 0, 0 };
			return false;
		}
		search.steps_taken = 0;
		if (!text[at] || (search.found && !now.count))
			break;
		for (uint32_t i = 0; i < now.count; i++) {
			struct spile_regex_path path = now.paths[i];

			if (spile_byte_set_has(&regex->sets[regex->steps[path.step++].first],
					       (uint8_t)text[at]))
				follow(&search, path, at + 1, &next);
		}

		const struct path_list spent = { now.paths, 0 };

		now = next;
		next = spent;
	}
	*span = group ? search.best.group :
			(struct spile_span){ search.best.start, search.best_end };
	return search.found;
}

bool spile_regex_matches(const struct spile_regex *regex, const char *text, void *scratch)
{
	struct spile_span span;
	uint32_t state = 0;

	if (!regex->verdicts)
		return spile_regex_find(regex, text, 0, scratch, NULL, &span);
	for (; *text && !(regex->verdicts[state] & SPILE_REGEX_DECIDED); text++)
		state = regex->transitions[state * regex->class_count +
					   regex->classes[(uint8_t)*text]];
	return regex->verdicts[state] & SPILE_REGEX_MATCHED;
}
