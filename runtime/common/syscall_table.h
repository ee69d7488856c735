/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls of every processor, which syscalls.def lists. Their numbers are in the ports. */
#pragma once

#include "runtime/common/types.h"

enum spile_syscall {
	SPILE_SYS_NONE,
#define SYSCALL(name, ...) SPILE_SYS_##name,
#include "runtime/common/syscalls.def"
#undef SYSCALL
	SPILE_SYSCALL_COUNT,
};

enum {
	SPILE_SYSCALL_ARGUMENTS = 6
};

/* Says how wide an argument is, and how it is shown. */
enum spile_argument_kind {
	SPILE_ARG_END,
	SPILE_ARG_ABSENT, /* only a later form of the call has it: it reads as 0 */
	SPILE_ARG_UNUSED,

	/* Signed, and 32 bits wide. */
	SPILE_ARG_INT,
#define CHOICE(set) SPILE_ARG_##set,
#define BITS(set)
#include "runtime/common/constant_sets.def"
#undef CHOICE
#undef BITS

	/* Unsigned, and 32 bits wide. */
	SPILE_ARG_UINT,
	SPILE_ARG_HEX,
	SPILE_ARG_OCTAL,
	SPILE_ARG_OPEN_MODE, /* shown only if the flags before it create a file */
	SPILE_ARG_CLONE_FLAGS_AND_SIGNAL,
	SPILE_ARG_WAIT_STATUS,
#define CHOICE(set)
#define BITS(set) SPILE_ARG_##set,
#include "runtime/common/constant_sets.def"
#undef CHOICE
#undef BITS

	/* As wide as the caller's `long`. Only the first four are signed. */
	SPILE_ARG_LONG,
	SPILE_ARG_LIMIT,
	SPILE_ARG_MICROSECONDS,
	SPILE_ARG_NANOSECONDS,
	SPILE_ARG_ULONG,
	SPILE_ARG_SIGNALS,
	SPILE_ARG_HANDLER,
	SPILE_ARG_POINTER,

	/* Pointers that are followed. The size of one, if it has any, is the next argument. */
	SPILE_ARG_STRING,
	SPILE_ARG_BUFFER,
	SPILE_ARG_PROGRAM,
	SPILE_ARG_ARGUMENTS,
	SPILE_ARG_ENVIRONMENT,
	SPILE_ARG_SOCKET_ADDRESS,
	SPILE_ARG_DESCRIPTOR_SET, /* for this and INTS it is the first */

	/* Those that runtime/kernel/syscalls/structures.c describes. */
	SPILE_ARG_TIMESPEC,
	SPILE_ARG_TIMESPEC_PAIR,
	SPILE_ARG_ITIMERSPEC,
	SPILE_ARG_TIMEVAL,
	SPILE_ARG_TIMEVAL_PAIR,
	SPILE_ARG_ITIMERVAL,
	SPILE_ARG_LONG_PAIR,
	SPILE_ARG_INT_PAIR,
	SPILE_ARG_ONE_INT,
	SPILE_ARG_OFFSET,
	SPILE_ARG_CHILD_STATUS,
	SPILE_ARG_LIMITS,
	SPILE_ARG_WIDE_LIMITS,
	SPILE_ARG_SIGNAL_SET,
	SPILE_ARG_SIGNAL_ACTION,
	SPILE_ARG_SIGNAL_STACK,
	SPILE_ARG_SIGNAL_INFO,
	SPILE_ARG_CLONE_ARGUMENTS,
	SPILE_ARG_SCHEDULING,
	SPILE_ARG_OPEN_HOW,
	SPILE_ARG_FILE_LOCK,
	SPILE_ARG_FILE_STATUS,
	SPILE_ARG_EXTENDED_STATUS,
	SPILE_ARG_MESSAGE,
	SPILE_ARG_EPOLL_EVENT,
	SPILE_ARG_EPOLL_EVENTS,
	SPILE_ARG_VECTORS,
	SPILE_ARG_POLLS,
	SPILE_ARG_INTS,
	SPILE_ARG_SEMAPHORE_STEPS,

	/* Added to a kind: the kernel fills it in, so until the return it is only an address. */
	SPILE_ARG_OUTPUT = 0x100,
};

_Static_assert(SPILE_ARG_SEMAPHORE_STEPS < SPILE_ARG_OUTPUT, "a kind fits a byte");

static inline bool spile_argument_is_signed(enum spile_argument_kind kind)
{
	return kind < SPILE_ARG_UINT || (kind >= SPILE_ARG_LONG && kind < SPILE_ARG_ULONG);
}

/* It starts as a script's string does, so that the name can be copied by words. */
struct spile_syscall_description {
	uint32_t name_length;
	char name[28];
	char other_name[16]; /* as in syscalls.def */
	uint16_t kinds[SPILE_SYSCALL_ARGUMENTS];
} __attribute__((aligned(8)));

extern const struct spile_syscall_description spile_syscalls[SPILE_SYSCALL_COUNT];
