// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stacks in programs: sets up a walk (walk.h) from a thread's registers and its process's code map.
 */
#include "arch_calls.h"
#include "arch_syscall.h"
#include "arch_uprobes.h"
#include "runtime/kernel/core/remote_task.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/processes.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

enum {
	LOWEST_ADDRESS = PAGE_SIZE,
	WORK_TO_PASS_A_MAPPING = 6,
};

/* For a while in an exec, the registers are the old program's and the memory is the new one's. */
static bool is_between_programs(void)
{
	const struct code_map *map;
	bool is_mapped;

	rcu_read_lock();
	map = spile_code_map_of(current, current->mm);
	is_mapped = spile_find_mapping(map->mappings, map->count, arch_pc(task_pt_regs(current)));
	rcu_read_unlock();
	return !is_mapped;
}

bool spile_has_program(const struct spile_context *c)
{
	if (c->task != current || !current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER))
		return false;
	return !current->in_execve || !is_between_programs();
}

/* The caller has disabled page faults. */
static bool read_word(u64 address, u64 *word)
{
	return address >= LOWEST_ADDRESS && !get_user(*word, (const u64 __user *)address);
}

static bool read_nothing(u64 address, u64 *word)
{
	return false;
}

/*
 * Reads a field of the thread's uprobe state, and gives 0 for a bad address. A handler can
 * interrupt the kernel after it has freed that state and before it has unlinked it.
 */
static u64 load_field(u64 structure, size_t offset)
{
	u64 value;

	return spile_load(structure + offset, sizeof(value), &value) ? value : 0;
}

/*
 * Another tracer's uretprobe replaces the return address in the slot, and the kernel keeps the
 * original.
 */
static u64 recover_return_address(u64 slot)
{
	u64 call = load_field((u64)current->utask, offsetof(struct uprobe_task, return_instances));

	for (u32 i = 0; call && i < MAX_URETPROBE_DEPTH; i++) {
		if (load_field(call, offsetof(struct return_instance, stack)) == slot)
			return load_field(call, offsetof(struct return_instance, orig_ret_vaddr));
		call = load_field(call, offsetof(struct return_instance, next));
	}
	return 0;
}

/*
 * The kernel single-steps a probed instruction out of line (XOL). This maps an address in that copy
 * back to the original.
 */
static u64 address_before_xol(u64 address)
{
	const u64 probing = (u64)current->utask;
	u64 distance;

	if (!probing || !load_field(probing, offsetof(struct uprobe_task, active_uprobe)))
		return address;
	distance = address - load_field(probing, offsetof(struct uprobe_task, xol_vaddr));
	return distance <= ARCH_LONGEST_INSTRUCTION ?
		       load_field(probing, offsetof(struct uprobe_task, vaddr)) + distance :
		       address;
}

/*
 * An NMI can come while another process's page tables are loaded. get_user() would not notice, but
 * copy_from_user_nofault() does, so one read by that clears the way for the rest.
 */
static bool can_read_memory(u64 stack_pointer)
{
	u8 byte;

	return !in_nmi() ||
	       !copy_from_user_nofault(&byte, (const void __user *)stack_pointer, sizeof(byte));
}

/* Walks on from the registers that the caller has put in the stack's walker. */
static __always_inline void add_frames(struct spile_context *c, struct stack *stack,
				       bool is_readable, int64_t most)
{
	struct walk *walk = &stack->walker->walk;
	const u32 first = stack->count;
	struct process_code code;

	rcu_read_lock();
	pagefault_disable();
	code = spile_code_of(current, current->mm);
	walk->in_memory = 0;
	walk->mappings = code.map->mappings;
	walk->mapping_count = code.map->count;
	walk->generated = code.jit ? &code.jit->code : NULL;
	walk->process = current->tgid;
	walk->first_stack_pointer = current->mm->start_stack;
	walk->is_direct = is_readable && can_read_memory(walk->registers[ARCH_DWARF_SP]);
	walk->read = walk->is_direct ? read_word : read_nothing;
	walk->recover = recover_return_address;
	stack->count += spile_walk(walk, stack->frames + stack->count, stack_depth_for(most));
	if (code.jit)
		spile_jit_stamp_frames(code.jit, walk, stack->frames + first, stack->count - first);
	pagefault_enable();
	rcu_read_unlock();
	spile_charge(c, (stack->count - first) * WORK_TO_UNWIND_A_USER_FRAME +
				(WALK_BUDGET - walk->budget) * WORK_PER_STEP_OF_FRAME_DATA);
	stack_end(stack, walk->ending, most);
}

static __always_inline void start_from(struct walk *walk, struct pt_regs *regs,
				       const struct mm_struct *memory)
{
#pragma GCC unroll 64
	for (u32 number = 0; number < ARCH_DWARF_REGISTERS; number++)
		walk->registers[number] = *spile_register_in(regs, number);
	walk->known = ALL_REGISTERS;
	/*
	 * A system call may be the last instruction of its function, so its address counts as a
	 * return address. That does not hold for the exec that starts a program.
	 */
	walk->is_exact = !arch_entered_by_syscall(regs) || arch_sp(regs) == memory->start_stack;
}

static bool read_remote_word(u64 address, u64 *word)
{
	return spile_read_remote(word, address, sizeof(*word));
}

/*
 * Walks another thread's stack. Reading its memory can sleep, so the walk has its own copy of the
 * code map. The result counts only if the thread did not run meanwhile.
 */
static noinline void add_remote_frames(struct stack *stack, int64_t most)
{
	struct task_struct *task = spile_remote.task;
	struct walk walk = { .process = task->tgid,
			     .first_stack_pointer = spile_remote.memory->start_stack,
			     .cache = &stack->walker->cache,
			     .stack_pointers = stack->walker->stack_pointers };
	struct jit *const jit = spile_process_pin_jit(task, spile_remote.memory);
	const struct code_map *map;
	struct pt_regs regs;

	rcu_read_lock();
	map = spile_code_map_of(task, spile_remote.memory);
	walk.mappings = kmemdup(map->mappings, map->count * sizeof(*map->mappings),
				GFP_ATOMIC | __GFP_NOWARN);
	walk.mapping_count = walk.mappings ? map->count : 0;
	rcu_read_unlock();
	walk.generated = jit ? &jit->code : NULL;
	for (u32 tries = 0; tries < REMOTE_WALK_TRIES; tries++) {
		const u64 switches = context_switch_stamp(task);
		u32 count;

		if (!switches ||
		    copy_from_kernel_nofault(&regs, task_pt_regs(task), sizeof(regs)) ||
		    !user_mode(&regs))
			continue;
		start_from(&walk, &regs, spile_remote.memory);
		walk.in_memory = 0;
		walk.read = arch_runs_native_code(&regs) ? read_remote_word : read_nothing;
		count = spile_walk(&walk, stack->frames + stack->count, stack_depth_for(most));
		if (switches == context_switch_stamp(task)) {
			if (jit)
				spile_jit_stamp_frames(jit, &walk, stack->frames + stack->count,
						       count);
			stack->count += count;
			stack_end(stack, walk.ending, most);
			break;
		}
	}
	kfree(walk.mappings);
}

/* The CFI of 32-bit programs is not read, so their stacks end after one frame. */
void spile_walk_user_stack(struct spile_context *c, int64_t most)
{
	struct stack *stack = stack_of(c);
	struct pt_regs *regs =
		c->registers && user_mode(c->registers) ? c->registers : task_pt_regs(current);

	if (!stack->walker)
		return;
	if (c->task != current && c->task == spile_remote.task && spile_remote.memory)
		add_remote_frames(stack, most);
	if (!spile_has_program(c) || !user_mode(regs))
		return;
	start_from(&stack->walker->walk, regs, current->mm);
	stack->walker->walk.registers[ARCH_DWARF_PC] = address_before_xol(arch_pc(regs));
	add_frames(c, stack, arch_runs_native_code(regs), most);
}

int64_t spile_add_user_stack(struct spile_context *c, int64_t filled, int64_t most)
{
	const struct stack *stack = filled ? stack_of(c) : stack_emptied(c);

	spile_walk_user_stack(c, most);
	return stack->count;
}

int64_t spile_take_user_stack_from(struct spile_context *c, int64_t address, int64_t stack_pointer,
				   int64_t frame_pointer)
{
	struct stack *stack = stack_emptied(c);
	struct walk *walk = &stack->walker->walk;

	walk->registers[ARCH_DWARF_PC] = address;
	walk->registers[ARCH_DWARF_SP] = stack_pointer;
	walk->registers[ARCH_DWARF_FP] = frame_pointer;
	walk->known = register_bit(ARCH_DWARF_PC) | register_bit(ARCH_DWARF_SP) |
		      register_bit(ARCH_DWARF_FP);
	walk->is_exact = true;
	if (spile_has_program(c))
		add_frames(c, stack, true, -1);
	return stack->count;
}

/*
 * Sets the frame's image and offset from the current process's code map, if its address is there.
 */
static bool locate_in_process(const struct spile_context *c, struct spile_frame *frame)
{
	const struct mapping *mapping;
	const struct code_map *map;

	if (!spile_has_program(c))
		return false;
	rcu_read_lock();
	map = spile_code_map_of(current, current->mm);
	mapping = spile_find_mapping(map->mappings, map->count,
				     frame->address - spile_frame_lag(*frame));
	if (mapping) {
		frame->owner = (frame->owner & SPILE_FRAME_EXACT) | SPILE_FRAME_IN_IMAGE |
			       mapping->image->number;
		frame->offset = frame->address - mapping->bias;
	}
	rcu_read_unlock();
	return mapping;
}

/*
 * Finds the image of an address that a script gave, in the current process or from the record of
 * addresses. A timer or an end probe runs in a process that has nothing to do with the script's
 * addresses, so there the record comes first.
 */
static void locate(const struct spile_context *c, struct spile_frame *frame)
{
	const bool prefers_record =
		c->probe->context == SPILE_IN_SLEEPABLE || c->probe->context == SPILE_IN_INTERRUPT;
	struct spile_frame recalled = *frame;
	enum spile_stack_ending ending;
	const bool is_recalled = spile_recall_addresses(&recalled, 1, &ending);

	/*
	 * Where the two agree, the record is used, since it also knows whether this is a return
	 * address.
	 */
	if (is_recalled && (prefers_record || !locate_in_process(c, frame) ||
			    !((frame->origin ^ recalled.origin) & ~(u64)SPILE_FRAME_EXACT)))
		*frame = recalled;
	else if (!is_recalled)
		locate_in_process(c, frame);
}

/* The owner for a frame that is in no image. */
static u32 owner_without_image(const struct spile_context *c)
{
	return SPILE_FRAME_IN_PROCESS | (spile_has_program(c) ? current->tgid : 0);
}

int64_t spile_parse_user_stack(struct spile_context *c, const struct spile_string *text)
{
	struct stack *stack = spile_parse_stack(c, text, owner_without_image(c));

	if (!spile_recall_addresses(stack->frames, stack->count, &stack->ending))
		for (u32 i = 0; i < stack->count; i++)
			locate(c, &stack->frames[i]);
	return stack->count;
}

/* Moves the frame into the mapping's image, if that has a symbol there. */
static bool locate_beside(const struct mapping *mapping, struct spile_frame *frame)
{
	const u64 offset = frame->address - mapping->bias;
	struct spile_frame moved = *frame;
	struct spile_frame_name name = {};

	if (offset > U32_MAX)
		return false;
	moved.owner = SPILE_FRAME_EXACT | SPILE_FRAME_IN_IMAGE | mapping->image->number;
	moved.offset = offset;
	spile_image_name_frame(moved, &name);
	if (name.function)
		*frame = moved;
	return name.function;
}

/* A code map has no data, but a file's variables lie just after its code or just before. */
static void locate_variable(struct spile_context *c, struct spile_frame *frame)
{
	const struct code_map *map;
	u32 above = 0;

	rcu_read_lock();
	map = spile_code_map_of(current, current->mm);
	while (above < map->count && map->mappings[above].start <= frame->address)
		above++;
	spile_charge(c, above * WORK_TO_PASS_A_MAPPING + 2 * WORK_TO_NAME_A_FRAME);
	if (!(above && locate_beside(&map->mappings[above - 1], frame)) && above < map->count)
		locate_beside(&map->mappings[above], frame);
	rcu_read_unlock();
}

int64_t spile_take_user_address(struct spile_context *c, int64_t address)
{
	struct stack *stack = stack_emptied(c);

	stack->frames[stack->count++] =
		(struct spile_frame){ .address = address,
				      .owner = owner_without_image(c) | SPILE_FRAME_EXACT };
	locate(c, stack->frames);
	if (spile_frame_kind(stack->frames[0]) == SPILE_FRAME_IN_PROCESS && spile_has_program(c))
		locate_variable(c, stack->frames);
	return 1;
}

int64_t spile_user_address(struct spile_context *c)
{
	struct spile_frame frame = { .owner = owner_without_image(c) | SPILE_FRAME_EXACT };

	if (!spile_has_program(c))
		return 0;
	frame.address = address_before_xol(arch_pc(task_pt_regs(current)));
	if (locate_in_process(c, &frame))
		spile_remember_addresses(&frame, 1, SPILE_STACK_WHOLE);
	return frame.address;
}
