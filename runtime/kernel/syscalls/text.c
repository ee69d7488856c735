// SPDX-License-Identifier: GPL-2.0-or-later
/* A system call's arguments and result, as text. */
#include "runtime/kernel/constants/constants.h"
#include "runtime/kernel/syscalls/arguments.h"
#include "runtime/kernel/syscalls/values.h"

#include <linux/fcntl.h>
#include <linux/sched/task_stack.h>
#include <linux/socket.h>
#include <uapi/linux/futex.h>

/* A long path leaves this much of the string for the arguments after it. */
enum {
	ROOM_FOR_LATER_ARGUMENTS = 96
};

static enum spile_argument_kind kind_for_fcntl(u32 command)
{
	switch (command) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETSIG:
	case F_GETLEASE:
	case F_GETPIPE_SZ:
	case F_GET_SEALS:
		return SPILE_ARG_UNUSED;
	case F_SETFD:
		return SPILE_ARG_DESCRIPTOR_FLAGS;
	case F_SETFL:
		return SPILE_ARG_OPEN_FLAGS;
	case F_ADD_SEALS:
		return SPILE_ARG_SEALS;
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETPIPE_SZ:
		return SPILE_ARG_INT;
	case F_GETLK ... F_SETLKW:
	case F_OFD_GETLK ... F_OFD_SETLKW:
		return SPILE_ARG_FILE_LOCK;
	default:
		return SPILE_ARG_POINTER;
	}
}

/* Each futex operation gives its own meanings to the last three arguments. */
static enum spile_argument_kind kind_for_futex(u32 operation, u32 index)
{
	static const u8 kinds[][3] = {
		[FUTEX_WAIT] = { SPILE_ARG_TIMESPEC },
		[FUTEX_REQUEUE] = { SPILE_ARG_INT, SPILE_ARG_POINTER },
		[FUTEX_CMP_REQUEUE] = { SPILE_ARG_INT, SPILE_ARG_POINTER, SPILE_ARG_INT },
		[FUTEX_WAKE_OP] = { SPILE_ARG_INT, SPILE_ARG_POINTER, SPILE_ARG_HEX },
		[FUTEX_LOCK_PI] = { SPILE_ARG_TIMESPEC },
		[FUTEX_WAIT_BITSET] = { SPILE_ARG_TIMESPEC, 0, SPILE_ARG_FUTEX_BITS },
		[FUTEX_WAKE_BITSET] = { 0, 0, SPILE_ARG_FUTEX_BITS },
		[FUTEX_WAIT_REQUEUE_PI] = { SPILE_ARG_TIMESPEC, SPILE_ARG_POINTER },
		[FUTEX_CMP_REQUEUE_PI] = { SPILE_ARG_INT, SPILE_ARG_POINTER, SPILE_ARG_INT },
	};

	operation &= FUTEX_CMD_MASK;
	return operation < ARRAY_SIZE(kinds) ? kinds[operation][index - 3] : SPILE_ARG_POINTER;
}

static enum spile_argument_kind kind_for_level(u32 level)
{
	return level == SOL_SOCKET ? SPILE_ARG_SOCKET_OPTION :
	       level == SOL_TCP	   ? SPILE_ARG_TCP_OPTION :
	       level == SOL_IP	   ? SPILE_ARG_IP_OPTION :
	       level == SOL_IPV6   ? SPILE_ARG_IPV6_OPTION :
				     SPILE_ARG_INT;
}

static enum spile_argument_kind kind_for_family(u32 family)
{
	return family == AF_INET || family == AF_INET6 ? SPILE_ARG_PROTOCOL :
	       family == AF_NETLINK		       ? SPILE_ARG_NETLINK_PROTOCOL :
							 SPILE_ARG_INT;
}

/* Returns the argument's kind, which for some calls depends on the value of another argument. */
static enum spile_argument_kind kind_in_effect(struct spile_context *c, u32 index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);
	const enum spile_syscall call = current_call(c);

	if (kind == SPILE_ARG_SOCKET_OPTION)
		return kind_for_level(spile_syscall_argument(c, index - 1));
	if (kind == SPILE_ARG_PROTOCOL)
		return kind_for_family(spile_syscall_argument(c, 0));
	if (call == SPILE_SYS_fcntl && index == 2)
		return kind_for_fcntl(spile_syscall_argument(c, 1));
	if (call == SPILE_SYS_futex && index >= 3)
		return kind_for_futex(spile_syscall_argument(c, 1), index);
	if (call == SPILE_SYS_setsockopt && index == 3 && spile_syscall_argument(c, 4) == 4)
		return SPILE_ARG_ONE_INT;
	return kind;
}

/* Returns the size, or the number of items, of what a pointer argument points to. */
static u64 count_for(struct spile_context *c, u32 index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);
	u32 size = 0;

	if (kind == SPILE_ARG_DESCRIPTOR_SET || kind == SPILE_ARG_INTS)
		return spile_syscall_argument(c, 0);
	if (argument_kind(c, index + 1) != SPILE_ARG_ONE_INT)
		return spile_syscall_argument(c, index + 1);
	spile_read_user(c, &size, spile_syscall_argument(c, index + 1), sizeof(size));
	return size;
}

/*
 * Whether the call has filled in an output argument. wait4() leaves the status alone if it returns
 * 0.
 */
static bool was_filled(struct spile_context *c, u32 index)
{
	return is_on_return(c) &&
	       spile_syscall_result(c) >= (argument_kind(c, index) == SPILE_ARG_CHILD_STATUS);
}

static void write_argument(struct spile_context *c, struct decoder *decoder, u32 index)
{
	const bool is_output = argument_is_output(c, index);
	const enum spile_argument_kind kind =
		is_output && !was_filled(c, index) ? SPILE_ARG_POINTER : kind_in_effect(c, index);
	const s64 value = spile_syscall_argument(c, index);

	decoder->filled = is_output ? spile_syscall_result(c) : U64_MAX;
	spile_write_value(decoder, kind, kind < SPILE_ARG_UINT ? (s32)value : value,
			  kind > SPILE_ARG_POINTER ? count_for(c, index) : 0);
}

static bool is_shown(struct spile_context *c, u32 index)
{
	const enum spile_argument_kind kind = kind_in_effect(c, index);

	if (kind == SPILE_ARG_OPEN_MODE)
		return spile_syscall_argument(c, index - 1) & (O_CREAT | __O_TMPFILE);
	/*
	 * execve()'s argv is shown with its program. Its environment is not shown, as it holds
	 * secrets.
	 */
	return kind >= SPILE_ARG_INT && kind != SPILE_ARG_ARGUMENTS &&
	       kind != SPILE_ARG_ENVIRONMENT;
}

static void write_listed_argument(struct spile_context *c, struct decoder *decoder, u32 index)
{
	struct spile_writer *writer = &decoder->writer;
	char *const end = writer->end;

	if (argument_kind(c, index) == SPILE_ARG_PROGRAM) {
		spile_write_command(decoder, spile_syscall_argument(c, index),
				    spile_syscall_argument(c, index + 1));
		return;
	}
	if (argument_kind(c, index) == SPILE_ARG_STRING && argument_kind(c, index + 1) &&
	    end - writer->at > 2 * ROOM_FOR_LATER_ARGUMENTS)
		writer->end -= ROOM_FOR_LATER_ARGUMENTS;
	write_argument(c, decoder, index);
	writer->end = end;
}

static struct decoder decoder_for(struct spile_context *c, struct spile_string *result)
{
	const bool is_compat = arch_syscall_is_compat();

	return (struct decoder){ c, string_open(c, result, 0), U64_MAX, is_compat,
				 is_compat && arch_compat_time_is_32_bit(
						      arch_syscall_number(task_pt_regs(current))) };
}

void spile_syscall_arguments_text(struct spile_context *c, struct spile_string *result)
{
	struct decoder decoder = decoder_for(c, result);

	for (u32 index = 0; argument_kind(c, index); index++) {
		if (!is_shown(c, index))
			continue;
		if (decoder.writer.at != result->text)
			write_text(&decoder, ", ");
		write_listed_argument(c, &decoder, index);
	}
	spile_string_close_marked(result, &decoder.writer);
}

void spile_syscall_argument_text(struct spile_context *c, struct spile_string *result,
				 int64_t index)
{
	struct decoder decoder = decoder_for(c, result);

	write_argument(c, &decoder, index);
	spile_string_close_marked(result, &decoder.writer);
}

void spile_socket_address_text(struct spile_context *c, struct spile_string *result,
			       int64_t address, int64_t size)
{
	struct decoder decoder = decoder_for(c, result);

	spile_write_value(&decoder, SPILE_ARG_SOCKET_ADDRESS, address, size);
	spile_string_close_marked(result, &decoder.writer);
}

void spile_syscall_argument_unquoted(struct spile_context *c, struct spile_string *result,
				     int64_t index)
{
	struct spile_writer writer = string_open(c, result, 0);
	const u64 address = spile_syscall_argument(c, index);
	const bool counted = argument_kind(c, index) == SPILE_ARG_BUFFER;

	if (!spile_write_user_string(c, &writer, address,
				     counted ? spile_syscall_argument(c, index + 1) : U64_MAX,
				     STRING_RAW))
		spile_write_hex(&writer, address);
	string_close(result, &writer);
}

void spile_syscall_result_text(struct spile_context *c, struct spile_string *result)
{
	struct spile_writer writer = string_open(c, result, 0);
	const enum spile_syscall call = current_call(c);
	const s64 value = spile_syscall_result(c);
	const char *error = value < 0 ? spile_errno_name(-(u64)value) : NULL;

	if (value >= 0 &&
	    (call == SPILE_SYS_mmap || call == SPILE_SYS_mremap || call == SPILE_SYS_shmat))
		spile_write_hex(&writer, value);
	else if (call == SPILE_SYS_umask)
		spile_write_constant(&writer, SPILE_ARG_OCTAL, value);
	else
		spile_write_decimal(&writer, value);
	if (error) {
		spile_write_text(&writer, " (");
		spile_write_text(&writer, error);
		spile_write_char(&writer, ')');
	}
	string_close(result, &writer);
}
