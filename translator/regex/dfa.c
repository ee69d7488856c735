// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The subset construction, from the NFA to a DFA. A state of the DFA is the set of steps that are
 * waiting for a byte or for the end of the text.
 */
#include "translator/regex/regex.h"

#include <string.h>

enum {
	MOST_TRANSITIONS = 16384,
	BYTE_VALUES = 256
};

struct builder {
	struct arena *arena;
	const struct spile_regex *program;
	LIST(const uint8_t *) states; /* each has a flag for every step of the NFA */
	GHashTable *numbers; /* by state */
};

struct position {
	bool at_start, at_end;
};

/* Marks the epsilon closure of a step: all the steps that it leads to without taking a byte. */
static void add_closure(const struct spile_regex *program, uint8_t *reached, uint32_t number,
			struct position position)
{
	while (!reached[number]) {
		const struct spile_regex_step step = program->steps[number];

		reached[number++] = true;
		if (step.operation == SPILE_REGEX_BYTE || step.operation == SPILE_REGEX_ACCEPT ||
		    (step.operation == SPILE_REGEX_AT_START && !position.at_start) ||
		    (step.operation == SPILE_REGEX_AT_END && !position.at_end))
			return;
		if (step.operation == SPILE_REGEX_FORK)
			add_closure(program, reached, step.second, position);
		if (step.operation == SPILE_REGEX_FORK || step.operation == SPILE_REGEX_JUMP)
			number = step.first;
	}
}

static bool waits(struct spile_regex_step step)
{
	return step.operation == SPILE_REGEX_BYTE || step.operation == SPILE_REGEX_AT_END ||
	       step.operation == SPILE_REGEX_ACCEPT;
}

/*
 * Returns a state's number, and adds the state if it is new. A lookup never finds state 0, and must
 * not: only there can '^' follow '$'.
 */
static uint16_t number_of(struct builder *builder, uint8_t *reached)
{
	const uint32_t size = builder->program->step_count;

	for (uint32_t i = 0; i < size; i++)
		reached[i] &= waits(builder->program->steps[i]);

	g_autoptr(GBytes) key = g_bytes_new(reached, size);
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->numbers, key));

	if (known)
		return (uint16_t)known;
	g_hash_table_insert(builder->numbers, g_steal_pointer(&key),
			    GUINT_TO_POINTER(builder->states.count));
	LIST_APPEND(builder->arena, builder->states, arena_copy(builder->arena, reached, size));
	return (uint16_t)(builder->states.count - 1);
}

static uint16_t state_after(struct builder *builder, const uint8_t *state, uint8_t byte)
{
	const struct spile_regex *program = builder->program;
	g_autofree uint8_t *reached = g_malloc0(program->step_count);

	for (uint32_t i = 0; i < program->step_count; i++)
		if (state[i] && program->steps[i].operation == SPILE_REGEX_BYTE &&
		    spile_byte_set_has(&program->sets[program->steps[i].first], byte))
			add_closure(program, reached, i + 1, (struct position){ 0 });
	/* A match can begin anywhere. */
	add_closure(program, reached, 0, (struct position){ 0 });
	return number_of(builder, reached);
}

/* Says whether a text that ends in this state matches, and whether more bytes could change that. */
static uint8_t verdict_on(const struct spile_regex *program, const uint8_t *state, bool at_start)
{
	const uint32_t accept = program->step_count - 1;
	g_autofree uint8_t *reached = g_malloc0(program->step_count);

	if (state[accept])
		return SPILE_REGEX_DECIDED | SPILE_REGEX_MATCHED;
	if (!memchr(state, true, program->step_count))
		return SPILE_REGEX_DECIDED;
	for (uint32_t i = 0; i < program->step_count; i++)
		if (state[i])
			add_closure(program, reached, i, (struct position){ at_start, true });
	return reached[accept] ? SPILE_REGEX_MATCHED : 0;
}

static bool are_alike(const struct regex *regex, uint8_t a, uint8_t b)
{
	for (uint32_t i = 0; i < regex->set_count; i++)
		if (spile_byte_set_has(&regex->tables.sets[i], a) !=
		    spile_byte_set_has(&regex->tables.sets[i], b))
			return false;
	return true;
}

/* Bytes that no set tells apart share a class. Returns how many classes there are. */
static uint32_t classify(const struct regex *regex, uint8_t *classes, uint8_t *examples)
{
	uint32_t count = 0;

	for (uint32_t byte = 0; byte < BYTE_VALUES; byte++) {
		uint32_t class = 0;

		while (class < count && !are_alike(regex, examples[class], (uint8_t)byte))
			class ++;
		if (class == count)
			examples[count++] = (uint8_t)byte;
		classes[byte] = (uint8_t) class;
	}
	return count;
}

uint64_t regex_add_table(struct arena *arena, struct regex *regex)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							      (GDestroyNotify)g_bytes_unref, NULL);
	struct spile_regex *program = &regex->tables;
	struct builder builder = { .arena = arena_create(),
				   .program = program,
				   .numbers = numbers };
	uint8_t *classes = arena_alloc(arena, BYTE_VALUES), examples[BYTE_VALUES];
	uint8_t *start = arena_alloc(builder.arena, program->step_count);
	const uint32_t class_count = classify(regex, classes, examples);
	LIST(uint16_t) transitions = { 0 };
	LIST(uint8_t) verdicts = { 0 };

	add_closure(program, start, 0, (struct position){ .at_start = true });
	number_of(&builder, start);
	for (uint32_t number = 0; number < builder.states.count; number++) {
		const uint8_t *state = builder.states.items[number];
		const uint8_t verdict = verdict_on(program, state, !number);

		if (builder.states.count * class_count > MOST_TRANSITIONS)
			break;
		LIST_APPEND(builder.arena, verdicts, verdict);
		for (uint32_t class = 0; class < class_count; class ++)
			LIST_APPEND(builder.arena, transitions,
				    verdict & SPILE_REGEX_DECIDED ?
					    0 :
					    state_after(&builder, state, examples[class]));
	}
	if (verdicts.count == builder.states.count) {
		LIST_UNSHARE(arena, verdicts);
		LIST_UNSHARE(arena, transitions);
		program->verdicts = verdicts.items;
		program->classes = classes;
		program->transitions = transitions.items;
		program->class_count = class_count;
		regex->state_count = verdicts.count;
	}
	arena_destroy(builder.arena);
	return (uint64_t)transitions.count * program->step_count;
}
