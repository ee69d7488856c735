/* The system calls. syscalls.def lists them, and syscalls_i386.def how 32-bit programs make them.
 */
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
	SPILE_ARG_FOLDER,
	SPILE_ARG_CLOCK,
	SPILE_ARG_FCNTL_COMMAND,
	SPILE_ARG_FILE_ADVICE,
	SPILE_ARG_MEMORY_ADVICE,
	SPILE_ARG_PRIORITY_WHICH,
	SPILE_ARG_RESOURCE,
	SPILE_ARG_SCHEDULER_POLICY,
	SPILE_ARG_SIGNAL,
	SPILE_ARG_SIGNAL_HOW,
	SPILE_ARG_USAGE_WHO,
	SPILE_ARG_WAIT_WHICH,
	SPILE_ARG_WHENCE,

	/* Unsigned, and 32 bits wide. */
	SPILE_ARG_UINT,
	SPILE_ARG_HEX,
	SPILE_ARG_OCTAL,
	SPILE_ARG_ACCESS_FLAGS,
	SPILE_ARG_ACCESS_MODE,
	SPILE_ARG_ALLOCATE_MODE,
	SPILE_ARG_AT_FLAGS,
	SPILE_ARG_CLONE_FLAGS,
	SPILE_ARG_FILE_MODE,
	SPILE_ARG_INOTIFY_MASK,
	SPILE_ARG_LOCK_OPERATION,
	SPILE_ARG_MAP_FLAGS,
	SPILE_ARG_MEMFD_FLAGS,
	SPILE_ARG_MOUNT_FLAGS,
	SPILE_ARG_OPEN_FLAGS,
	SPILE_ARG_OPEN_MODE, /* shown only if the flags before it create a file */
	SPILE_ARG_OPEN_OPTIONS, /* open flags, with no access mode */
	SPILE_ARG_PROTECTION,
	SPILE_ARG_REMAP_FLAGS,
	SPILE_ARG_RENAME_FLAGS,
	SPILE_ARG_SPLICE_FLAGS,
	SPILE_ARG_STATX_FLAGS,
	SPILE_ARG_STATX_MASK,
	SPILE_ARG_SYNC_FLAGS,
	SPILE_ARG_SYNC_RANGE_FLAGS,
	SPILE_ARG_UNMOUNT_FLAGS,
	SPILE_ARG_WAIT_OPTIONS,
	SPILE_ARG_XATTR_FLAGS,

	/* As wide as the caller's `long`. Only the first is signed. */
	SPILE_ARG_LONG,
	SPILE_ARG_ULONG,
	SPILE_ARG_POINTER,
	SPILE_ARG_STRING,
	SPILE_ARG_BUFFER, /* its length is the next argument */
	SPILE_ARG_PROGRAM,
	SPILE_ARG_ARGUMENTS,
	SPILE_ARG_ENVIRONMENT,
	SPILE_ARG_CLONE_ARGUMENTS,
	SPILE_ARG_OPEN_HOW,
	SPILE_ARG_SIGNAL_SET,
	SPILE_ARG_TIMESPEC,
};

struct spile_syscall_description {
	char name[24];
	char other_name[16]; /* as in syscalls.def */
	int16_t number; /* on x86-64, or -1 for a call that only 32-bit programs have */
	uint8_t kinds[SPILE_SYSCALL_ARGUMENTS];
};

extern const struct spile_syscall_description spile_syscalls[SPILE_SYSCALL_COUNT];

/* Where a 32-bit program puts an argument: a place, a register and, for a word, its index. */
enum spile_i386_place {
	SPILE_I386_NOWHERE,
	SPILE_I386_REGISTER,
	SPILE_I386_PAIR, /* the low half, with the high half in the next register */
	SPILE_I386_PAGES, /* an offset, counted in pages */
	SPILE_I386_ID16,
	SPILE_I386_WORD, /* in an array that the register points to */
};

struct spile_i386_argument {
	uint8_t place : 4;
	uint8_t reg : 4;
	uint8_t word;
};

struct spile_i386_syscall {
	uint16_t call; /* enum spile_syscall */
	struct spile_i386_argument arguments[SPILE_SYSCALL_ARGUMENTS];
};

/* socketcall() and ipc() stand for other calls, which get numbers above the real ones. */
enum {
	SPILE_SYSCALL_NUMBERS = 512,
	SPILE_I386_SUBCALLS = 32,
	SPILE_I386_FIRST_SOCKETCALL = SPILE_SYSCALL_NUMBERS,
	SPILE_I386_FIRST_IPC = SPILE_I386_FIRST_SOCKETCALL + SPILE_I386_SUBCALLS,
	SPILE_I386_NUMBERS = SPILE_I386_FIRST_IPC + SPILE_I386_SUBCALLS,
};

extern const struct spile_i386_syscall spile_i386_syscalls[SPILE_I386_NUMBERS];
