/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control-flow graph of one compiled function, with a node for each instruction.
 *
 * A compiler puts no data among its instructions, so they are decoded in a row. Only direct jumps
 * make edges. The cases of a jump table and the landing pads of exceptions have no predecessor, and
 * a call is taken to return.
 */
#pragma once

#include "lib/elf/binary.h"

enum transfer {
	TRANSFER_NONE,
	TRANSFER_CALL,
	TRANSFER_BRANCH, /* a conditional jump */
	TRANSFER_JUMP,
	TRANSFER_RETURN,
	TRANSFER_TRAP,
};

/* What the graph needs to know of an instruction, on any processor. */
struct machine_instruction {
	uint64_t address;
	uint64_t target; /* of a direct call, branch or jump; otherwise 0 */
	/* Copies of an instruction have equal signatures, whichever registers they were given. */
	uint64_t signature;
	enum transfer transfer;
	uint8_t length;
	/*
	 * The conditions, for the runtime's arch_condition_holds(), under which it goes to `target`
	 * and to the next instruction. Either is NO_CONDITION if a probe here could not foretell
	 * that, or if the stack pointer changes on the way.
	 */
	uint8_t to_target, to_next;
	bool is_padding;
	bool is_copy; /* it only moves a constant or a value among registers and the stack */
	bool has_effect; /* it is a call, or it stores to memory other than the stack */
	bool pops_frame;
};

enum {
	NO_CONDITION = UINT8_MAX,
	NO_STEP = -1,
};

struct step {
	struct machine_instruction instruction;
	int32_t next, jump; /* the steps that it falls into and jumps to, or NO_STEP */
	int32_t first_jumper, next_jumper; /* a list of the steps that jump to this one */
};

struct code_range {
	uint64_t start, end;
};

struct flow {
	struct step *steps; /* in the order of their addresses */
	uint32_t count;
};

/* Decodes the ranges, which it sorts. The flow is empty if the file does not hold their code. */
struct flow flow_decode(struct binary *binary, struct code_range *ranges, uint32_t count);
void flow_free(struct flow *flow);

/* The first step at or after the address, or the number of steps. */
uint32_t flow_step_from(const struct flow *flow, uint64_t address);
/* The step that starts at the address, or NO_STEP. */
int32_t flow_step_at(const struct flow *flow, uint64_t address);
/* The step that falls into this one, or NO_STEP. */
int32_t flow_step_before(const struct flow *flow, int32_t step);
bool flow_starts_block(const struct flow *flow, int32_t step);

/* Visits each step that leads to `step`. One that both falls and jumps there comes twice. */
#define FOR_EACH_PREDECESSOR(from, flow, step)                         \
	for (int32_t from##_jumper = (flow)->steps[step].first_jumper, \
		     from = flow_step_before(flow, step);              \
	     from != NO_STEP || flow_take_jumper(flow, &from##_jumper, &from); from = NO_STEP)
bool flow_take_jumper(const struct flow *flow, int32_t *list, int32_t *step);

/* A set of steps is an array of a bool for each. This one is empty, and is to be freed. */
bool *flow_new_set(const struct flow *flow);
/*
 * Returns the set of the steps that a path of one edge or more leads to from a step of `from`, or
 * leads from to one. The steps between a path's ends must all be in `through`.
 */
bool *flow_reach(const struct flow *flow, const bool *from, const bool *through);
bool *flow_reach_back(const struct flow *flow, const bool *to, const bool *through);
bool *flow_reach_from_step(const struct flow *flow, int32_t step, const bool *through);
