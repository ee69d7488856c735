// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds a function's ret instructions by following its control flow, with Zydis.
 *
 * A breakpoint on a byte that is no instruction corrupts the program, and a ret that is overlooked
 * loses a return. So the search goes only where it is sure of the code, and wherever it loses track
 * it calls the function open. The runtime then watches the caller's next instruction as well.
 *
 * The search follows each direct jump, into other functions too, since a tail call returns from the
 * function that it jumps to. Two kinds of code have no direct jump to them: the cases of a jump
 * table, and the landing pads of exceptions. Only compilers make those, and they put no data among
 * the instructions, so such a function is swept from its first byte to its last.
 *
 * A ret too many does no harm: a return is reported only if the call's entry was seen.
 */

#include "lib/arch/x86_64/link_sites.h"
#include "lib/arch/x86_64/x86_64.h"
#include "lib/elf/extents.h"
#include "lib/elf/plt.h"
#include "lib/elf/uprobes.h"
#include "runtime/common/arch/x86_64/uprobe_rules.h"

#include <Zydis/Zydis.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum {
	/* Each ret costs a breakpoint, so a longer chain of tail calls is left open. */
	MOST_EXTENTS = 24,
	MOST_PASSED_INSTRUCTIONS = 4,
	LONGEST_GO_STACK_CHECK = 10,
	/* The call of morestack saves and restores each register that can pass an argument. */
	LONGEST_GO_STACK_GROWTH = 64,
};

struct instruction {
	uint64_t address;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/*
 * An extent that the search has reached: the function itself, a cold part, or a tail call's target.
 */
struct part {
	struct extent extent;
	bool is_swept; /* it has been decoded from its first byte to its last */
};

struct search {
	struct binary *binary;
	uint64_t entry;
	bool is_go;
	struct part parts[MOST_EXTENTS]; /* the first holds the entry */
	uint32_t part_count;
	GArray *pending; /* addresses that are yet to be followed */
	GHashTable *visited, *jump_targets;
	struct function_exits exits;
};

enum frame_state {
	FRAME_UNKNOWN, /* no FDE covers the address */
	FRAME_EMPTY, /* the return address is on top of the stack, as after a call */
	FRAME_BUILT, /* the return address is further up */
	FRAME_UNUSUAL, /* there is no return address, or it is not in its usual place */
};

static uint64_t place_uprobe(struct binary *binary, uint64_t address);

/* libdw gives the rule "saved at CFA - 8" as two operations: the CFA, and an addition. */
static bool keeps_return_address_below_cfa(Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *steps;
	size_t count;

	return !dwarf_frame_register(frame, X86_64_RIP, room, &steps, &count) && count == 2 &&
	       steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst &&
	       steps[1].number == (Dwarf_Word)-X86_64_WORD;
}

static enum frame_state frame_state_at(struct binary *binary, uint64_t address)
{
	g_autofree Dwarf_Frame *frame = binary_cfi_row_at(binary, address);
	Dwarf_Op *cfa;
	size_t count;

	if (!frame)
		return FRAME_UNKNOWN;
	if (!keeps_return_address_below_cfa(frame) || dwarf_frame_cfa(frame, &cfa, &count) ||
	    count != 1 || cfa->atom != DW_OP_bregx)
		return FRAME_UNUSUAL;
	if (cfa->number == X86_64_RSP)
		return cfa->number2 == X86_64_WORD ? FRAME_EMPTY : FRAME_BUILT;
	return cfa->number == X86_64_RBP ? FRAME_BUILT : FRAME_UNUSUAL;
}

static bool decode(const struct extent *extent, uint64_t address, struct instruction *instruction)
{
	ZydisDecoder decoder;

	instruction->address = address;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return address < extent->end &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeFull(
		       &decoder, extent->bytes + (address - extent->start), extent->end - address,
		       &instruction->decoded, instruction->operands));
}

static bool holds(const struct extent *extent, uint64_t address)
{
	return address - extent->start < extent->end - extent->start;
}

/* The address that an operand gives as a distance from the instruction, or 0. */
static uint64_t relative_address(const struct instruction *instruction, uint32_t number)
{
	const ZydisDecodedOperand *operand = &instruction->operands[number];
	ZyanU64 address;

	return instruction->decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE &&
			       ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->decoded, operand,
								     instruction->address,
								     &address)) ?
		       address :
		       0;
}

static uint64_t direct_target(const struct instruction *instruction)
{
	return instruction->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ?
		       relative_address(instruction, 0) :
		       0;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == wanted;
}

static bool is_epilogue_step(const struct instruction *instruction)
{
	const ZydisMnemonic mnemonic = instruction->decoded.mnemonic;

	return mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE ||
	       (mnemonic == ZYDIS_MNEMONIC_ADD &&
		is_register(&instruction->operands[0], ZYDIS_REGISTER_RSP));
}

/*
 * Whether the instruction loads the stack pointer. A coroutine that is left so can be resumed by
 * any other code.
 */
static bool may_switch_stacks(const struct instruction *instruction)
{
	const ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
	const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;

	if (mnemonic == ZYDIS_MNEMONIC_XCHG)
		return is_register(to, ZYDIS_REGISTER_RSP) || is_register(from, ZYDIS_REGISTER_RSP);
	return mnemonic == ZYDIS_MNEMONIC_MOV && is_register(to, ZYDIS_REGISTER_RSP) &&
	       !is_register(from, ZYDIS_REGISTER_RBP) &&
	       !(from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->mem.base == ZYDIS_REGISTER_RBP);
}

static bool is_trap(const struct instruction *instruction)
{
	const ZydisMnemonic mnemonic = instruction->decoded.mnemonic;

	return mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
	       mnemonic == ZYDIS_MNEMONIC_HLT;
}

/*
 * Returns the part that holds an address, adding it if it is new. If it cannot, it marks the exits
 * as open and returns NULL.
 */
static struct part *part_at(struct search *search, uint64_t address)
{
	struct part *part = search->parts;

	for (; part < search->parts + search->part_count; part++)
		if (holds(&part->extent, address))
			return part;
	if (search->part_count == MOST_EXTENTS ||
	    !binary_extent_at(search->binary, address, &part->extent)) {
		search->exits.is_open = true;
		return NULL;
	}
	search->part_count++;
	return part;
}

/*
 * Queues the start of each basic block that nothing falls into. Returns false if it had been done.
 */
static bool sweep_part(struct search *search, struct part *part)
{
	const guint before = search->pending->len;
	struct instruction instruction;
	uint64_t address = part->extent.start;

	if (part->is_swept)
		return false;
	part->is_swept = true;
	for (bool starts_block = true; decode(&part->extent, address, &instruction);
	     address += instruction.decoded.length) {
		const ZydisInstructionCategory category = instruction.decoded.meta.category;

		/* Padding leads nowhere, though it would seem to run off the part's end. */
		if (instruction.decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
		    instruction.decoded.mnemonic == ZYDIS_MNEMONIC_INT3)
			continue;
		if (starts_block)
			g_array_append_val(search->pending, address);
		starts_block = category == ZYDIS_CATEGORY_RET ||
			       category == ZYDIS_CATEGORY_UNCOND_BR || is_trap(&instruction);
	}
	if (address != part->extent.end) {
		g_array_set_size(search->pending, before);
		search->exits.is_open = true;
	}
	return true;
}

/*
 * Sweeps a part and its cold part, into which a jump table can lead too. The cold part is known by
 * its FDE, which comes next in .eh_frame and starts with a frame already built.
 */
static void sweep(struct search *search, struct part *part)
{
	const uint64_t next = part->extent.next_fde;
	struct part *cold;

	if (sweep_part(search, part) && next &&
	    frame_state_at(search->binary, next) == FRAME_BUILT && (cold = part_at(search, next)))
		sweep_part(search, cold);
}

static void add_return(struct search *search, const struct part *part,
		       const struct instruction *instruction)
{
	address_list *list = part == search->parts ? &search->exits.own : &search->exits.shared;
	const ZydisDecodedInstruction *decoded = &instruction->decoded;

	if (decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_NEAR || decoded->operand_count_visible ||
	    place_uprobe(search->binary, instruction->address) != instruction->address)
		search->exits.is_open = true;
	else
		LIST_APPEND(search->binary->arena, *list, instruction->address);
}

static void add_jump(struct search *search, const struct part *part, uint64_t target)
{
	search->exits.is_tail_recursive |= target == search->entry && part != search->parts;
	g_hash_table_add(search->jump_targets, GSIZE_TO_POINTER(target));
	g_array_append_val(search->pending, target);
}

static void add_unknown_jump(struct search *search, uint64_t address)
{
	struct section section;

	search->exits.is_open = true;
	search->exits.may_be_tail_recursive |=
		!search->is_go && binary_section_at(search->binary, address, &section) &&
		!g_str_has_prefix(section.name, ".plt");
}

/* A library's functions jump to each other through the PLT, and may so come back to the entry. */
static void add_jump_through_pointer(struct search *search, const struct part *part,
				     const struct instruction *jump)
{
	const uint64_t slot = relative_address(jump, 0);
	const uint64_t own = slot ? got_slot_own_function(search->binary, slot) : 0;

	add_unknown_jump(search, jump->address);
	if (own)
		add_jump(search, part, own);
}

/*
 * Tells a jump table from a tail call through a pointer. A function whose frame is still built
 * cannot be leaving. Some compilers give no call frame information for an epilogue, hence
 * `follows_epilogue`.
 */
static bool is_table_jump(const struct search *search, const struct instruction *jump,
			  bool follows_epilogue)
{
	return !follows_epilogue && !(jump->decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) &&
	       frame_state_at(search->binary, jump->address) == FRAME_BUILT;
}

/* A call into the function's own body, or the address of a label, is a jump in disguise. */
static bool hides_jump(const struct part *part, const struct instruction *instruction)
{
	const uint64_t address = instruction->decoded.meta.category == ZYDIS_CATEGORY_CALL ?
					 direct_target(instruction) :
				 instruction->decoded.mnemonic == ZYDIS_MNEMONIC_LEA ?
					 relative_address(instruction, 1) :
					 0;

	return address != part->extent.start && holds(&part->extent, address);
}

/* Goes through the instructions from `address` until one that never leads to the next. */
static void follow(struct search *search, struct part *part, uint64_t address)
{
	struct instruction instruction;
	bool follows_epilogue = false;

	while (g_hash_table_add(search->visited, GSIZE_TO_POINTER(address))) {
		if (!decode(&part->extent, address, &instruction)) {
			search->exits.is_open = true;
			return;
		}

		const ZydisInstructionCategory category = instruction.decoded.meta.category;
		const bool jumps = instruction.decoded.mnemonic == ZYDIS_MNEMONIC_JMP;
		const uint64_t target = direct_target(&instruction);

		follows_epilogue = category != ZYDIS_CATEGORY_CALL &&
				   (follows_epilogue || is_epilogue_step(&instruction));
		search->exits.is_open |= may_switch_stacks(&instruction);
		if (hides_jump(part, &instruction))
			add_unknown_jump(search, address);
		if (category == ZYDIS_CATEGORY_RET)
			add_return(search, part, &instruction);
		else if (target && category != ZYDIS_CATEGORY_CALL)
			add_jump(search, part, target);
		else if (jumps && is_table_jump(search, &instruction, follows_epilogue))
			sweep(search, part);
		else if (jumps)
			add_jump_through_pointer(search, part, &instruction);
		if (jumps || category == ZYDIS_CATEGORY_RET || is_trap(&instruction))
			return;
		address += instruction.decoded.length;
		if (address == part->extent.end) {
			/* A call at the very end never returns. Anything else runs on. */
			if (category != ZYDIS_CATEGORY_CALL &&
			    instruction.decoded.mnemonic != ZYDIS_MNEMONIC_INT3)
				g_array_append_val(search->pending, address);
			return;
		}
	}
}

/* Finds the exits, and adds to `jump_targets` every address that a direct jump leads to. */
static struct function_exits search_from(struct binary *binary, uint64_t entry,
					 GHashTable *jump_targets)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	struct search search = { .binary = binary,
				 .entry = entry,
				 .is_go = binary_is_go(binary),
				 .pending = pending,
				 .visited = visited,
				 .jump_targets = jump_targets };

	g_array_append_val(pending, entry);
	while (pending->len) {
		const uint64_t address = g_array_index(pending, uint64_t, pending->len - 1);
		struct part *part = part_at(&search, address);

		g_array_set_size(pending, pending->len - 1);
		if (!part)
			continue;
		/* A Go function that recovers from a panic is resumed as at a landing pad. */
		if (part->extent.has_landing_pads || (search.is_go && !part->extent.has_fde))
			sweep(&search, part);
		follow(&search, part, address);
	}
	return search.exits;
}

static struct function_exits find_exits(struct binary *binary, uint64_t entry)
{
	g_autoptr(GHashTable) jump_targets = g_hash_table_new(NULL, NULL);

	return search_from(binary, entry, jump_targets);
}

static bool is_entered_by_call(struct binary *binary, uint64_t entry)
{
	const enum frame_state state = frame_state_at(binary, entry);

	return entry != binary_entry_point(binary) &&
	       (state == FRAME_EMPTY || state == FRAME_UNKNOWN);
}

static bool can_uprobe(const struct extent *code, uint64_t address)
{
	uint8_t bytes[SPILE_LONGEST_INSTRUCTION] = { 0 };

	memcpy(bytes, code->bytes + (address - code->start),
	       MIN(sizeof(bytes), code->end - address));
	return spile_can_uprobe(bytes);
}

/* A probe may be moved past such an instruction. changed_vectors() tells what that loses. */
static bool changes_only_vectors(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;

	for (uint32_t i = 0; i < decoded->operand_count; i++) {
		const ZydisDecodedOperand *operand = &instruction->operands[i];

		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
		    (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		     ZydisRegisterGetLargestEnclosing(decoded->machine_mode, operand->reg.value) -
				     ZYDIS_REGISTER_RAX <=
			     (unsigned)ZYDIS_REGISTER_R15 - ZYDIS_REGISTER_RAX))
			return false;
	}
	return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ||
	       decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_NOP;
}

/* Whether the code at `address` makes a call and then starts the function at `entry` over. */
static bool calls_and_restarts(const struct extent *code, uint64_t address, uint64_t entry)
{
	struct instruction instruction;
	bool has_called = false;

	for (uint32_t i = 0; i < LONGEST_GO_STACK_GROWTH && decode(code, address, &instruction);
	     i++) {
		const ZydisInstructionCategory category = instruction.decoded.meta.category;

		if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_COND_BR ||
		    category == ZYDIS_CATEGORY_RET)
			return has_called && direct_target(&instruction) == entry;
		has_called |= category == ZYDIS_CATEGORY_CALL;
		address += instruction.decoded.length;
	}
	return false;
}

/*
 * A Go function starts by comparing the stack pointer with its goroutine's limit. If the stack must
 * grow, or the goroutine is to be preempted, it calls morestack and starts over. Gives the address
 * past that check, which each call reaches once, or `entry` if there is none.
 *
 * The comparison differs with the release, the ABI, the frame's size and the build mode. So the
 * check is known by where its branches lead.
 */
static uint64_t skip_go_stack_check(const struct extent *code, uint64_t entry)
{
	struct instruction instruction;
	uint64_t address = entry, past_check = entry;

	for (uint32_t i = 0; i < LONGEST_GO_STACK_CHECK && decode(code, address, &instruction);
	     i++) {
		const ZydisInstructionCategory category = instruction.decoded.meta.category;

		address += instruction.decoded.length;
		if (category == ZYDIS_CATEGORY_COND_BR &&
		    calls_and_restarts(code, direct_target(&instruction), entry))
			past_check = address;
		else if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_RET ||
			 category == ZYDIS_CATEGORY_UNCOND_BR)
			break;
	}
	return past_check;
}

static uint32_t vectors_written_by(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	uint32_t written = decoded->mnemonic == ZYDIS_MNEMONIC_VZEROALL ? UINT32_MAX : 0;

	for (uint32_t i = 0; i < decoded->operand_count; i++) {
		const ZydisDecodedOperand *operand = &instruction->operands[i];

		if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;

		const uint32_t number = ZydisRegisterGetLargestEnclosing(decoded->machine_mode,
									 operand->reg.value) -
					ZYDIS_REGISTER_ZMM0;

		written |= number < X86_64_VECTOR_COUNT ? 1U << number : 0;
	}
	return written;
}

static uint32_t changed_vectors(struct binary *binary, uint64_t address)
{
	const uint64_t placed = place_uprobe(binary, address);
	struct instruction instruction;
	struct section section;
	uint32_t changed = 0;

	if (placed == address || !binary_section_at(binary, address, &section) || !section.bytes)
		return 0;

	const struct extent code = { section.address, section.address + section.size,
				     .bytes = section.bytes };

	for (; address < placed && decode(&code, address, &instruction);
	     address += instruction.decoded.length)
		changed |= vectors_written_by(&instruction);
	return address == placed ? changed : UINT32_MAX;
}

static uint64_t place_uprobe(struct binary *binary, uint64_t address)
{
	g_autoptr(GHashTable) jump_targets = g_hash_table_new(NULL, NULL);
	struct instruction instruction;
	struct section section;
	struct extent code;

	if (!binary_section_at(binary, address, &section) || !section.bytes)
		return 0;
	code = (struct extent){ section.address, section.address + section.size,
				.bytes = section.bytes };
	if (binary_is_go(binary))
		address = skip_go_stack_check(&code, address);
	if (can_uprobe(&code, address))
		return address;
	if (!decode(&code, address, &instruction) || !changes_only_vectors(&instruction) ||
	    !binary_extent_at(binary, address, &code))
		return 0;
	search_from(binary, code.start, jump_targets);
	for (uint32_t passed = 0; passed < MOST_PASSED_INSTRUCTIONS; passed++) {
		if (!decode(&code, address, &instruction) || !changes_only_vectors(&instruction))
			return 0;
		address += instruction.decoded.length;
		/* The probe would fire for each jump there as well. */
		if (address == code.end ||
		    g_hash_table_contains(jump_targets, GSIZE_TO_POINTER(address)))
			return 0;
		if (can_uprobe(&code, address))
			return address;
	}
	return 0;
}

const struct arch_uprobes x86_64_uprobes = {
	.arch = &x86_64_arch,
	.find_exits = find_exits,
	.is_entered_by_call = is_entered_by_call,
	.place_uprobe = place_uprobe,
	.changed_vectors = changed_vectors,
	.is_mark = x86_64_is_mark,
	.decode = x86_64_decode,
	.find_got_calls = x86_64_find_got_calls,
};
