// SPDX-License-Identifier: GPL-2.0-or-later
/* Each CPU's stack, and the ways in which it reaches a script. */
#include "runtime/kernel/unwind/stack.h"

#include "runtime/common/control.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/core/memory.h"

#include <linux/ctype.h>
#include <linux/uaccess.h>

enum {
	LONGEST_ADDRESS = sizeof("0x0123456789abcdef")
};

struct stack *(*spile_stacks_by_cpu)[2] __read_mostly;

/* A hit never pauses in the middle of a walk, so a CPU's two stacks can share one cache of rows. */
static int allocate_for_cpu(struct spile_context *c)
{
	struct stack **pair = spile_stacks_by_cpu[c->cpu];
	const size_t size = struct_size(pair[0], frames, 2 * spile_script.most_frames);

	pair[0] = spile_allocate_for_cpu(c, size);
	pair[1] = spile_allocate_for_cpu(c, size);
	if (!pair[0] || !pair[1])
		return -ENOMEM;
	if (!spile_script.takes_user_stacks)
		return 0;
	pair[0]->cache = spile_allocate_for_cpu(c, sizeof(*pair[0]->cache));
	pair[1]->cache = pair[0]->cache;
	return pair[0]->cache ? 0 : -ENOMEM;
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

/*
 * Converts 32 bits to eight hexadecimal digits at once, as the bytes of a word in printing order.
 */
static u64 hexadecimal_digits(u32 value)
{
	u64 digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	digits += ((digits + 0x0606060606060606) >> 4 & 0x0101010101010101) * ('a' - '9' - 1) +
		  0x3030303030303030;
	return swab64(digits);
}

/* Writes the address and a space, and returns their end. `at` needs room for LONGEST_ADDRESS. */
static char *put_address(char *at, u64 address)
{
	const u32 zeros = __builtin_clzll(address | 1) / 4;
	const u64 shifted = address << 4 * zeros;
	const u64 digits[] = { hexadecimal_digits(shifted >> 32), hexadecimal_digits(shifted) };

	__builtin_memcpy(at, "0x", 2);
	__builtin_memcpy(at + 2, digits, sizeof(digits));
	at += LONGEST_ADDRESS - zeros;
	at[-1] = ' ';
	return at;
}

static bool is_in_kernel(const struct stack *stack)
{
	return !stack->count || spile_frame_kind(stack->frames[0]) == SPILE_FRAME_IN_KERNEL;
}

void spile_frame_addresses(struct spile_context *c, struct spile_string *result, int64_t filled,
			   int64_t ends_with_space)
{
	const struct stack *stack = stack_of(c);
	const char *const end = result->text + c->string_room;
	char *at = result->text;
	u32 count = 0;

	while (count < stack->count && end - at >= LONGEST_ADDRESS)
		at = put_address(at, stack->frames[count++].address);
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
