// SPDX-License-Identifier: GPL-2.0-or-later
/* Thompson's construction: from a pattern's tree to the steps of an NFA. */
#include "translator/regex/regex.h"

#include "lib/base/failure.h"
#include "translator/regex/pattern.h"

#include <string.h>

/* A handler may run every step for each byte of the text, so the steps are limited. */
enum {
	MOST_STEPS = 4096,
	MOST_WORK = 100 * MOST_STEPS
};

struct assembler {
	struct arena *arena;
	LIST(struct spile_regex_step) steps;
	LIST(struct spile_byte_set) sets;
	uint32_t work;
};

typedef LIST(uint16_t) step_numbers;

static void assemble(struct assembler *assembler, const struct pattern *pattern);

static bool is_too_large(const struct assembler *assembler)
{
	return assembler->steps.count > MOST_STEPS || assembler->work > MOST_WORK;
}

static uint16_t here(const struct assembler *assembler)
{
	return (uint16_t)assembler->steps.count;
}

static uint16_t add_step(struct assembler *assembler, enum spile_regex_operation operation,
			 uint32_t first)
{
	LIST_APPEND(assembler->arena, assembler->steps,
		    ((struct spile_regex_step){ operation, (uint16_t)first, 0 }));
	return (uint16_t)(here(assembler) - 1);
}

/* Adds a fork that prefers the step after it. The caller fills in the other target. */
static uint16_t add_fork(struct assembler *assembler)
{
	return add_step(assembler, SPILE_REGEX_FORK, here(assembler) + 1U);
}

static uint32_t add_set(struct assembler *assembler, const struct spile_byte_set *set)
{
	for (uint32_t i = 0; i < assembler->sets.count; i++)
		if (!memcmp(&assembler->sets.items[i], set, sizeof(*set)))
			return i;
	LIST_APPEND(assembler->arena, assembler->sets, *set);
	return assembler->sets.count - 1;
}

static void assemble_choice(struct assembler *assembler, const struct pattern *choice)
{
	step_numbers exits = { 0 };

	for (uint32_t i = 0; i + 1 < choice->parts.count && !is_too_large(assembler); i++) {
		const uint16_t fork = add_fork(assembler);

		assemble(assembler, choice->parts.items[i]);
		LIST_APPEND(assembler->arena, exits, add_step(assembler, SPILE_REGEX_JUMP, 0));
		assembler->steps.items[fork].second = here(assembler);
	}
	assemble(assembler, choice->parts.items[choice->parts.count - 1]);
	LIST_FOR_EACH(jump, exits)
		assembler->steps.items[jump].first = here(assembler);
}

static void assemble_repeat(struct assembler *assembler, const struct pattern *repeat)
{
	const bool endless = repeat->most == PATTERN_NO_LIMIT;
	const int32_t copies = endless ? MAX(repeat->least, 1) : repeat->most;
	step_numbers skips = { 0 };
	uint16_t last_copy = 0;

	for (int32_t i = 0; i < copies && !is_too_large(assembler); i++) {
		if (i >= repeat->least)
			LIST_APPEND(assembler->arena, skips, add_fork(assembler));
		last_copy = here(assembler);
		assemble(assembler, repeat->parts.items[0]);
	}
	if (endless)
		LIST_APPEND(assembler->arena, skips,
			    add_step(assembler, SPILE_REGEX_FORK, last_copy));
	LIST_FOR_EACH(fork, skips)
		assembler->steps.items[fork].second = here(assembler);
}

static void assemble(struct assembler *assembler, const struct pattern *pattern)
{
	assembler->work++;
	if (is_too_large(assembler))
		return;
	switch (pattern->kind) {
	case PATTERN_BYTE:
		add_step(assembler, SPILE_REGEX_BYTE, add_set(assembler, &pattern->set));
		break;
	case PATTERN_START:
		add_step(assembler, SPILE_REGEX_AT_START, 0);
		break;
	case PATTERN_END:
		add_step(assembler, SPILE_REGEX_AT_END, 0);
		break;
	case PATTERN_SEQUENCE:
		LIST_FOR_EACH(part, pattern->parts)
			assemble(assembler, part);
		break;
	case PATTERN_CHOICE:
		assemble_choice(assembler, pattern);
		break;
	case PATTERN_GROUP:
		add_step(assembler, SPILE_REGEX_OPEN, pattern->group);
		assemble(assembler, pattern->parts.items[0]);
		add_step(assembler, SPILE_REGEX_CLOSE, pattern->group);
		break;
	case PATTERN_REPEAT:
		assemble_repeat(assembler, pattern);
		break;
	}
}

struct regex *regex_compile_steps(struct arena *arena, const char *text, GError **error)
{
	struct regex *regex = ARENA_NEW(arena, struct regex);
	const struct pattern *pattern =
		pattern_parse(arena, text, &regex->tables.group_count, error);
	struct assembler assembler = { .arena = arena };

	if (!pattern)
		return NULL;
	assemble(&assembler, pattern);
	add_step(&assembler, SPILE_REGEX_ACCEPT, 0);
	if (is_too_large(&assembler) || regex->tables.group_count > MOST_STEPS) {
		fail(error, "it may have %d steps with its repeats written out, and has more",
		     MOST_STEPS);
		return NULL;
	}
	regex->tables.steps = assembler.steps.items;
	regex->tables.step_count = assembler.steps.count;
	regex->tables.sets = assembler.sets.items;
	regex->set_count = assembler.sets.count;
	return regex;
}

struct regex *regex_compile(struct arena *arena, const char *text, GError **error)
{
	struct regex *regex = regex_compile_steps(arena, text, error);

	if (regex)
		regex_add_table(arena, regex);
	return regex;
}
