// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/flow.h"

#include "lib/elf/uprobes.h"

#include <stdlib.h>

static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void decode_range(struct binary *binary, struct code_range range, GArray *steps)
{
	struct step step = { .next = NO_STEP, .first_jumper = NO_STEP, .next_jumper = NO_STEP };
	struct section section;

	if (!binary_section_at(binary, range.start, &section) || !section.is_code || !section.bytes)
		return;
	range.end = MIN(range.end, section.address + section.size);
	for (uint64_t at = range.start;
	     at < range.end && code_decode(binary, section.bytes + (at - section.address),
					   range.end - at, at, &step.instruction);
	     at += step.instruction.length)
		g_array_append_val(steps, step);
}

static void link_step(const struct flow *flow, int32_t number)
{
	struct step *step = &flow->steps[number];
	const struct machine_instruction *instruction = &step->instruction;
	const enum transfer transfer = instruction->transfer;

	if (transfer != TRANSFER_JUMP && transfer != TRANSFER_RETURN && transfer != TRANSFER_TRAP &&
	    (uint32_t)number + 1 < flow->count &&
	    step[1].instruction.address == instruction->address + instruction->length)
		step->next = number + 1;
	step->jump = transfer == TRANSFER_JUMP || transfer == TRANSFER_BRANCH ?
			     flow_step_at(flow, instruction->target) :
			     NO_STEP;
	if (step->jump != NO_STEP) {
		step->next_jumper = flow->steps[step->jump].first_jumper;
		flow->steps[step->jump].first_jumper = number;
	}
}

struct flow flow_decode(struct binary *binary, struct code_range *ranges, uint32_t count)
{
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	struct flow flow;
	uint64_t decoded = 0;

	if (count)
		qsort(ranges, count, sizeof(*ranges), compare_ranges);
	for (uint32_t i = 0; i < count; i++) {
		if (ranges[i].start >= decoded)
			decode_range(binary, ranges[i], steps);
		decoded = MAX(decoded, ranges[i].end);
	}
	flow.count = steps->len;
	flow.steps = (struct step *)g_array_free(steps, FALSE);
	for (uint32_t i = 0; i < flow.count; i++)
		link_step(&flow, (int32_t)i);
	return flow;
}

void flow_free(struct flow *flow)
{
	g_free(flow->steps);
}

uint32_t flow_step_from(const struct flow *flow, uint64_t address)
{
	uint32_t low = 0;

	for (uint32_t high = flow->count; low < high;) {
		const uint32_t middle = low + (high - low) / 2;

		if (flow->steps[middle].instruction.address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int32_t flow_step_at(const struct flow *flow, uint64_t address)
{
	const uint32_t step = flow_step_from(flow, address);

	return step < flow->count && flow->steps[step].instruction.address == address ?
		       (int32_t)step :
		       NO_STEP;
}

int32_t flow_step_before(const struct flow *flow, int32_t step)
{
	return step && flow->steps[step - 1].next == step ? step - 1 : NO_STEP;
}

bool flow_starts_block(const struct flow *flow, int32_t step)
{
	return flow->steps[step].first_jumper != NO_STEP ||
	       flow_step_before(flow, step) == NO_STEP ||
	       flow->steps[step - 1].instruction.transfer == TRANSFER_BRANCH;
}

bool flow_take_jumper(const struct flow *flow, int32_t *list, int32_t *step)
{
	*step = *list;
	if (*step != NO_STEP)
		*list = flow->steps[*step].next_jumper;
	return *step != NO_STEP;
}

bool *flow_new_set(const struct flow *flow)
{
	return g_new0(bool, flow->count + 1);
}

struct walk {
	const bool *from, *through;
	bool *reached;
	int32_t *pending; /* each step is put here at most once */
	uint32_t pending_count;
};

static void arrive(struct walk *walk, int32_t step)
{
	if (step == NO_STEP || walk->reached[step])
		return;
	walk->reached[step] = true;
	if (walk->through[step] && !walk->from[step])
		walk->pending[walk->pending_count++] = step;
}

static bool *reach(const struct flow *flow, const bool *from, const bool *through, bool backward)
{
	g_autofree int32_t *pending = g_new(int32_t, flow->count + 1);
	struct walk walk = { from, through, flow_new_set(flow), pending, 0 };

	for (uint32_t i = 0; i < flow->count; i++)
		if (from[i])
			pending[walk.pending_count++] = (int32_t)i;
	while (walk.pending_count) {
		const int32_t step = pending[--walk.pending_count];

		if (backward) {
			FOR_EACH_PREDECESSOR(before, flow, step)
				arrive(&walk, before);
		} else {
			arrive(&walk, flow->steps[step].next);
			arrive(&walk, flow->steps[step].jump);
		}
	}
	return walk.reached;
}

bool *flow_reach(const struct flow *flow, const bool *from, const bool *through)
{
	return reach(flow, from, through, false);
}

bool *flow_reach_back(const struct flow *flow, const bool *to, const bool *through)
{
	return reach(flow, to, through, true);
}

bool *flow_reach_from_step(const struct flow *flow, int32_t step, const bool *through)
{
	g_autofree bool *from = flow_new_set(flow);

	from[step] = true;
	return flow_reach(flow, from, through);
}
