// SPDX-License-Identifier: GPL-2.0-or-later
/* Each CPU's stack, and the ways in which it reaches a script. */
#include "runtime/kernel/unwind/stack.h"

#include "arch_kernel_stack.h"
#include "runtime/common/control.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/core/memory.h"

#include <linux/ctype.h>
#include <linux/uaccess.h>

enum {
	LONGEST_ADDRESS = sizeof("0x0123456789abcdef"),
	TAIL_BYTES = 3, /* of an address: see struct address_head */
};

struct stack *(*spile_stacks_by_cpu)[2] __read_mostly;

/* A hit never pauses in the middle of a walk, so a CPU's two stacks share all that walks use. */
static int allocate_for_cpu(struct spile_context *c)
{
	struct stack **pair = spile_stacks_by_cpu[c->cpu];
	const u32 most = spile_script.most_frames;
	struct arch_step_cache *kernel_steps = spile_allocate_for_cpu(c, sizeof(*kernel_steps));
	struct user_walker *walker = NULL;

	if (!kernel_steps)
		return -ENOMEM;
	arch_prepare_step_cache(kernel_steps);
	if (spile_script.takes_user_stacks) {
		walker = spile_allocate_for_cpu(c, struct_size(walker, stack_pointers, most));
		if (!walker)
			return -ENOMEM;
		walker->walk.cache = &walker->cache;
		walker->walk.stack_pointers = walker->stack_pointers;
	}
	for (u32 i = 0; i < ARRAY_SIZE(*spile_stacks_by_cpu); i++) {
		pair[i] = spile_allocate_for_cpu(c, struct_size(pair[i], frames, 2 * most));
		if (!pair[i])
			return -ENOMEM;
		pair[i]->kernel_steps = kernel_steps;
		pair[i]->walker = walker;
	}
	return 0;
}

static int create(void)
{
	spile_stacks_by_cpu = spile_allocate_zeroed(nr_cpu_ids, sizeof(*spile_stacks_by_cpu));
	return spile_stacks_by_cpu ? 0 : -ENOMEM;
}

static void destroy(void)
{
	kvfree(spile_stacks_by_cpu);
}

static long control(unsigned int call, void __user *argument)
{
	struct spile_kernel_symbol __user *request = argument;
	char text[KSYM_SYMBOL_LEN];
	u64 address;

	static_assert(sizeof(text) <= sizeof(request->text));
	if (call != SPILE_CONTROL_KERNEL_SYMBOL)
		return -ENOTTY;
	if (get_user(address, &request->address))
		return -EFAULT;
	sprint_symbol(text, address);
	return copy_to_user(request->text, text, strlen(text) + 1) ? -EFAULT : 0;
}

const struct spile_facility spile_stacks = {
	.create = create, .add_cpu = allocate_for_cpu, .destroy = destroy, .control = control
};

void spile_print_frames(struct spile_context *c, int64_t filled, int64_t style)
{
	const struct stack *stack = stack_of(c);
	const struct spile_stack_item item = { style, stack->ending, stack->count };
	const u32 size = stack->count * sizeof(*stack->frames);
	char *at = spile_item_start(c, SPILE_STACK_FORMAT, sizeof(item) + size);

	spile_charge(c, size);
	if (at) {
		memcpy(at, &item, sizeof(item));
		memcpy(at + sizeof(item), stack->frames, size);
	}
}

#define PAIRS_FROM(high)                                                                      \
	high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7" high "8" high \
	     "9" high "a" high "b" high "c" high "d" high "e" high "f"

/* The two hexadecimal digits of each byte. */
static const char digit_pairs[] __aligned(sizeof(u16)) = PAIRS_FROM("0") PAIRS_FROM("1")
	PAIRS_FROM("2") PAIRS_FROM("3") PAIRS_FROM("4") PAIRS_FROM("5") PAIRS_FROM("6")
		PAIRS_FROM("7") PAIRS_FROM("8") PAIRS_FROM("9") PAIRS_FROM("a") PAIRS_FROM("b")
			PAIRS_FROM("c") PAIRS_FROM("d") PAIRS_FROM("e") PAIRS_FROM("f");

/* Writes the digits of the low `bytes` bytes of a number, with any leading zeros. */
static __always_inline void put_digits(char *at, u64 number, u32 bytes)
{
#pragma GCC unroll 8
	for (u32 i = 0; i < bytes; i++)
		__builtin_memcpy(at + 2 * i,
				 (const u16 *)digit_pairs + (u8)(number >> 8 * (bytes - 1 - i)), 2);
}

/*
 * The text of the last address, up to the digits of its low bytes. Most addresses of a stack share
 * that with the one before.
 */
struct address_head {
	u64 value; /* the address without TAIL_BYTES, or U64_MAX if there is no such text */
	u64 length;
	u64 text[2];
};

static __always_inline char *put_whole_address(char *at, struct address_head *head, u64 address)
{
	const u32 zeros = __builtin_clzll(address | 1) / 4;
	const u32 length = LONGEST_ADDRESS - 1 - zeros;

	__builtin_memcpy(at, "0x", 2);
	put_digits(at + 2, address << 4 * zeros, sizeof(address));
	head->value = address >> 8 * TAIL_BYTES ?: U64_MAX;
	head->length = length - 2 * TAIL_BYTES;
	__builtin_memcpy(head->text, at, sizeof(head->text));
	at[length] = ' ';
	return at + length + 1;
}

/* Writes the address and a space, and returns their end. `at` needs room for LONGEST_ADDRESS. */
static __always_inline char *put_address(char *at, struct address_head *head, u64 address)
{
	if (unlikely(address >> 8 * TAIL_BYTES != head->value))
		return put_whole_address(at, head, address);
	__builtin_memcpy(at, head->text, sizeof(head->text));
	at += head->length;
	put_digits(at, address, TAIL_BYTES);
	at[2 * TAIL_BYTES] = ' ';
	return at + 2 * TAIL_BYTES + 1;
}

static bool is_in_kernel(const struct stack *stack)
{
	return !stack->count || spile_frame_kind(stack->frames[0]) == SPILE_FRAME_IN_KERNEL;
}

void spile_frame_addresses(struct spile_context *c, struct spile_string *result, int64_t filled,
			   int64_t ends_with_space)
{
	const struct stack *stack = stack_of(c);
	const struct spile_frame *frame = stack->frames, *const end = frame + stack->count;
	const char *const last_start = result->text + c->string_room - LONGEST_ADDRESS;
	struct address_head head = { .value = U64_MAX };
	char *at = result->text;
	u32 count;

	for (; frame < end && at <= last_start; frame++)
		at = put_address(at, &head, frame->address);
	count = frame - stack->frames;
	spile_string_end_at(result, at - result->text - (count && !ends_with_space));
	if (!is_in_kernel(stack))
		spile_remember_addresses(stack->frames, count,
					 count < stack->count ? SPILE_STACK_STRING_FULL :
								stack->ending);
}

int64_t spile_frame_address(struct spile_context *c, int64_t filled, int64_t level)
{
	const struct stack *stack = stack_of(c);

	if ((u64)level >= stack->count)
		return 0;
	if (!is_in_kernel(stack))
		spile_remember_addresses(&stack->frames[level], 1, SPILE_STACK_WHOLE);
	return stack->frames[level].address;
}

struct stack *spile_parse_stack(const struct spile_context *c, const struct spile_string *text,
				u32 owner)
{
	struct stack *stack = stack_emptied(c);

	for (char *at = skip_spaces(text->text);
	     isxdigit(*at) && stack->count < spile_script.most_frames; at = skip_spaces(at)) {
		stack->frames[stack->count] =
			(struct spile_frame){ .address = simple_strtoull(at, &at, 16),
					      .owner = owner |
						       (stack->count ? 0 : SPILE_FRAME_EXACT) };
		stack->count++;
	}
	return stack;
}
