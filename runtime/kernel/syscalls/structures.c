// SPDX-License-Identifier: GPL-2.0-or-later
/* The structures that system calls take, as lists of fields. The fields are laid out as C would. */
#include "arch_syscall.h"
#include "runtime/kernel/syscalls/values.h"

#include <linux/kernel.h>

enum {
	MOST_FIELDS = 10,
	MOST_ITEMS_SHOWN = 8
};

enum width {
	WIDTH_16,
	WIDTH_32,
	WIDTH_64,
	WIDTH_PACKED, /* 64 bits, at any multiple of 4 bytes */
	WIDTH_LONG,
	WIDTH_TIME,
};

/*
 * `before` is the text that precedes the value. A pointer to several items is followed by the field
 * that counts them.
 */
struct field {
	const char *before;
	u8 width, kind;
};

struct structure {
	const struct field *fields;
	const char *after;
	bool is_array;
	bool is_native_only; /* not decoded for 32-bit programs, whose layouts vary */
};

/* clang-format off */
#define SHOW(before, width, kind) { before, WIDTH_##width, SPILE_ARG_##kind }
#define SKIP(width) SHOW("", width, UNUSED)
#define NANO(before) SHOW(before, TIME, LONG), SHOW(".", TIME, NANOSECONDS)
#define MICRO(before) SHOW(before, LONG, LONG), SHOW(".", LONG, MICROSECONDS)
#define DESCRIBE(kind, after, is_array, is_native_only, ...) [SPILE_ARG_##kind - SPILE_ARG_TIMESPEC] = \
	{ (const struct field[]){ __VA_ARGS__, {} }, after, is_array, is_native_only }
#define ONE(kind, after, ...) DESCRIBE(kind, after, false, false, __VA_ARGS__)
#define NATIVE(kind, after, ...) DESCRIBE(kind, after, false, true, __VA_ARGS__)
#define MANY(kind, after, ...) DESCRIBE(kind, after, true, false, __VA_ARGS__)

static const struct structure structures[] = {
	ONE(TIMESPEC, "]", NANO("[")),
	ONE(TIMESPEC_PAIR, "]", NANO("["), NANO("][")),
	ONE(ITIMERSPEC, "]", NANO("["), NANO(",")),
	ONE(TIMEVAL, "]", MICRO("[")),
	ONE(TIMEVAL_PAIR, "]", MICRO("["), MICRO("][")),
	ONE(ITIMERVAL, "]", MICRO("["), MICRO(",")),
	ONE(LONG_PAIR, "]", SHOW("[", LONG, LONG), SHOW(", ", LONG, LONG)),
	ONE(INT_PAIR, "]", SHOW("[", 32, INT), SHOW(", ", 32, INT)),
	ONE(ONE_INT, "]", SHOW("[", 32, INT)),
	ONE(OFFSET, "]", SHOW("[", 64, LONG)),
	ONE(CHILD_STATUS, "]", SHOW("[", 32, WAIT_STATUS)),
	ONE(LIMITS, "]", SHOW("[", LONG, LIMIT), SHOW(",", LONG, LIMIT)),
	ONE(WIDE_LIMITS, "]", SHOW("[", 64, LIMIT), SHOW(",", 64, LIMIT)),
	ONE(SIGNAL_SET, "", SHOW("", 64, SIGNALS)),
	ONE(SIGNAL_STACK, "}", SHOW("{", LONG, POINTER), SHOW(", ", 32, SIGNAL_STACK_FLAGS),
	    SHOW(", ", LONG, ULONG)),
	ONE(SIGNAL_INFO, ", ...}", SHOW("{si_signo=", 32, SIGNAL), SKIP(32),
	    SHOW(", si_code=", 32, SIGNAL_CODE)),
	ONE(CLONE_ARGUMENTS, ", ...}", SHOW("{flags=", 64, CLONE_FLAGS), SKIP(64), SKIP(64), SKIP(64),
	    SHOW(", exit_signal=", 64, SIGNAL)),
	ONE(SCHEDULING, ", ...}", SKIP(32), SHOW("{policy=", 32, SCHEDULER_POLICY), SKIP(64),
	    SHOW(", nice=", 32, INT), SHOW(", priority=", 32, UINT)),
	ONE(OPEN_HOW, "}", SHOW("{flags=", 64, OPEN_FLAGS), SHOW(", mode=", 64, OCTAL),
	    SHOW(", resolve=", 64, RESOLVE_FLAGS)),
	NATIVE(FILE_LOCK, "}", SHOW("{", 16, LOCK_TYPE), SHOW(", ", 16, WHENCE),
	       SHOW(", start=", 64, LONG), SHOW(", len=", 64, LONG)),
	ONE(EXTENDED_STATUS, ", ...}", SKIP(64), SKIP(64), SKIP(64), SKIP(32),
	    SHOW("{stx_mode=", 16, FILE_MODE), SKIP(16), SKIP(64), SHOW(", stx_size=", 64, ULONG)),
	ONE(MESSAGE, "}", SHOW("{msg_name=", LONG, SOCKET_ADDRESS), SKIP(32),
	    SHOW(", msg_iov=", LONG, VECTORS), SKIP(LONG), SKIP(LONG),
	    SHOW(", msg_controllen=", LONG, ULONG)),
	MANY(VECTORS, "}", SHOW("{", LONG, BUFFER), SHOW(", ", LONG, ULONG)),
	MANY(POLLS, "}", SHOW("{fd=", 32, INT), SHOW(", events=", 16, POLL_EVENTS), SKIP(16)),
	MANY(INTS, "", SHOW("", 32, INT)),
	MANY(SEMAPHORE_STEPS, "}", SHOW("{", 16, UINT), SHOW(", ", 16, INT),
	     SHOW(", ", 16, SEMAPHORE_FLAGS)),
#include "arch_structures.def"
};
/* clang-format on */

static u32 size_of_field(const struct decoder *decoder, enum width width)
{
	if (width == WIDTH_16)
		return sizeof(u16);
	return width == WIDTH_32 || (width == WIDTH_LONG && decoder->is_narrow) ||
			       (width == WIDTH_TIME && decoder->has_narrow_time) ?
		       sizeof(u32) :
		       sizeof(u64);
}

/* Moves `address` past the structure. */
static bool write_one(struct decoder *decoder, const struct structure *structure, u64 *address)
{
	u64 values[MOST_FIELDS + 1] = {};
	u32 count = 0, offset = 0;

	for (const struct field *field; (field = &structure->fields[count])->before; count++) {
		const u32 size = size_of_field(decoder, field->width);
		const u32 most_alignment = field->width == WIDTH_PACKED ? sizeof(u32) :
					   decoder->is_narrow		? ARCH_COMPAT_ALIGNMENT :
									  size;

		offset = ALIGN(offset, min(size, most_alignment));
		if (!spile_read_user(decoder->c, &values[count], *address + offset, size))
			return false;
		if (spile_argument_is_signed(field->kind))
			values[count] = sign_extend64(values[count], 8 * size - 1);
		offset += size;
	}
	for (u32 i = 0; i < count; i++) {
		write_text(decoder, structure->fields[i].before);
		spile_write_value(decoder, structure->fields[i].kind, values[i], values[i + 1]);
	}
	write_text(decoder, structure->after);
	*address += offset;
	return true;
}

bool spile_write_structures(struct decoder *decoder, enum spile_argument_kind kind, u64 address,
			    u64 count)
{
	const struct structure *structure = &structures[kind - SPILE_ARG_TIMESPEC];

	if (structure->is_native_only && decoder->is_narrow)
		return false;
	if (!structure->is_array)
		return write_one(decoder, structure, &address);
	if (kind != SPILE_ARG_VECTORS)
		count = min(count, decoder->filled);
	write_text(decoder, "[");
	for (u32 i = 0; i < min_t(u64, count, MOST_ITEMS_SHOWN); i++) {
		write_text(decoder, i ? ", " : "");
		if (!write_one(decoder, structure, &address))
			return false;
	}
	write_text(decoder, count > MOST_ITEMS_SHOWN ? ", ...]" : "]");
	return true;
}
