// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/syscalls/values.h"

#include "runtime/kernel/constants/constants.h"

#include <linux/sched.h>
#include <linux/signal.h>

enum {
	MOST_DESCRIPTORS = 1024,
	STOPPED_STATUS = 0x7f,
	DUMPED_CORE = 0x80,
	CONTINUED_STATUS = 0xffff,
};

static void write_string(struct decoder *decoder, u64 address, enum string_style style)
{
	if (!spile_write_user_string(decoder->c, &decoder->writer, address, U64_MAX, style))
		spile_write_hex(&decoder->writer, address);
}

/* Reads entry `index` of an array of pointers. */
static bool read_pointer(const struct decoder *decoder, u64 array, u64 index, u64 *pointer)
{
	const u32 size = decoder->is_narrow ? sizeof(u32) : sizeof(u64);

	*pointer = 0;
	return spile_read_user(decoder->c, pointer, array + index * size, size);
}

void spile_write_command(struct decoder *decoder, u64 program, u64 arguments)
{
	write_string(decoder, program, STRING_WORD);
	for (u64 i = 0, word; arguments && !decoder->writer.cut; i++) {
		if (!read_pointer(decoder, arguments, i, &word)) {
			write_text(decoder, " ");
			spile_write_hex(&decoder->writer, arguments);
			return;
		}
		if (!word)
			return;
		if (i) {
			write_text(decoder, " ");
			write_string(decoder, word, STRING_WORD);
		}
	}
}

static bool write_string_list(struct decoder *decoder, u64 array)
{
	u64 string;

	if (!read_pointer(decoder, array, 0, &string))
		return false;
	write_text(decoder, "[");
	for (u64 i = 1; string && !decoder->writer.cut; i++) {
		write_string(decoder, string, STRING_QUOTED);
		if (!read_pointer(decoder, array, i, &string))
			write_text(decoder, ", ...");
		else if (string)
			write_text(decoder, ", ");
	}
	write_text(decoder, "]");
	return true;
}

static bool write_descriptors(struct decoder *decoder, u64 address, u64 count)
{
	const char *separator = "";
	u8 bits = 0;

	write_text(decoder, "[");
	for (u32 i = 0; i < min_t(u64, count, MOST_DESCRIPTORS); i++, bits >>= 1) {
		if (!(i % 8) && !spile_read_user(decoder->c, &bits, address + i / 8, 1))
			return false;
		if (bits & 1) {
			write_text(decoder, separator);
			spile_write_decimal(&decoder->writer, i);
			separator = " ";
		}
	}
	write_text(decoder, count > MOST_DESCRIPTORS ? " ...]" : "]");
	return true;
}

static bool write_pointed_to(struct decoder *decoder, enum spile_argument_kind kind, u64 address,
			     u64 count)
{
	switch (kind) {
	case SPILE_ARG_STRING:
	case SPILE_ARG_PROGRAM:
		return spile_write_user_string(decoder->c, &decoder->writer, address, U64_MAX,
					       STRING_QUOTED);
	case SPILE_ARG_BUFFER:
		count = min(count, decoder->filled);
		decoder->filled -= decoder->filled == U64_MAX ? 0 : count;
		return spile_write_user_buffer(decoder->c, &decoder->writer, address, count);
	case SPILE_ARG_ARGUMENTS:
	case SPILE_ARG_ENVIRONMENT:
		return write_string_list(decoder, address);
	case SPILE_ARG_SOCKET_ADDRESS:
		return spile_write_socket_address(decoder, address, count);
	case SPILE_ARG_DESCRIPTOR_SET:
		return write_descriptors(decoder, address, count);
	default:
		return spile_write_structures(decoder, kind, address, count);
	}
}

/* A set that is mostly full is shown as "~" and the signals that it lacks. */
static void write_signals(struct decoder *decoder, u64 set)
{
	if (hweight64(set) > _NSIG / 2) {
		write_text(decoder, "~");
		set = ~set;
	}
	write_text(decoder, set ? "[" : "[EMPTY");
	for (; set; set &= set - 1) {
		spile_write_constant(&decoder->writer, SPILE_ARG_SIGNAL, __ffs64(set) + 1);
		write_text(decoder, set & (set - 1) ? "|" : "");
	}
	write_text(decoder, "]");
}

/* clone() takes the child's exit signal in the low byte of its flags. */
static void write_clone_flags(struct decoder *decoder, u64 flags)
{
	if (flags & ~CSIGNAL || !flags)
		spile_write_constant(&decoder->writer, SPILE_ARG_CLONE_FLAGS, flags & ~CSIGNAL);
	write_text(decoder, flags & ~CSIGNAL && flags & CSIGNAL ? "|" : "");
	if (flags & CSIGNAL)
		spile_write_constant(&decoder->writer, SPILE_ARG_SIGNAL, flags & CSIGNAL);
}

static void write_wait_status(struct decoder *decoder, u32 status)
{
	const u32 signal = status & STOPPED_STATUS, detail = status >> 8 & 0xff;

	if (status == CONTINUED_STATUS) {
		write_text(decoder, "continued");
		return;
	}
	write_text(decoder, !signal		     ? "exited with " :
			    signal == STOPPED_STATUS ? "stopped by " :
						       "killed by ");
	spile_write_constant(&decoder->writer, signal ? SPILE_ARG_SIGNAL : SPILE_ARG_INT,
			     signal && signal != STOPPED_STATUS ? signal : detail);
	write_text(decoder, status & DUMPED_CORE ? " (core dumped)" : "");
}

static void write_digits(struct decoder *decoder, s64 value, int32_t digits)
{
	struct spile_conversion conversion = spile_plain_conversion('d', 0);

	conversion.precision = digits;
	spile_format_number(&decoder->writer, conversion, decoder->is_narrow ? (s32)value : value);
}

void spile_write_value(struct decoder *decoder, enum spile_argument_kind kind, s64 value, u64 count)
{
	struct spile_writer *writer = &decoder->writer;
	const struct spile_writer start = *writer;

	if (kind < SPILE_ARG_INT)
		return;
	if (kind == SPILE_ARG_LIMIT && value == -1)
		write_text(decoder, "RLIM_INFINITY");
	else if (kind == SPILE_ARG_UINT || kind == SPILE_ARG_ULONG || kind == SPILE_ARG_LIMIT)
		spile_format_number(writer, spile_plain_conversion('u', 0), value);
	else if (kind == SPILE_ARG_LONG)
		spile_write_decimal(writer, value);
	else if (kind == SPILE_ARG_CLONE_FLAGS_AND_SIGNAL)
		write_clone_flags(decoder, value);
	else if (kind == SPILE_ARG_WAIT_STATUS)
		write_wait_status(decoder, value);
	else if (kind < SPILE_ARG_LONG)
		spile_write_constant(writer, kind, value);
	else if (kind == SPILE_ARG_MICROSECONDS || kind == SPILE_ARG_NANOSECONDS)
		write_digits(decoder, value, kind == SPILE_ARG_MICROSECONDS ? 6 : 9);
	else if (kind == SPILE_ARG_SIGNALS)
		write_signals(decoder, value);
	else if (kind == SPILE_ARG_HANDLER && (u64)value <= 1)
		write_text(decoder, value ? "SIG_IGN" : "SIG_DFL");
	else if (!value && kind >= SPILE_ARG_SOCKET_ADDRESS)
		write_text(decoder, "NULL");
	else if (kind <= SPILE_ARG_POINTER || !write_pointed_to(decoder, kind, value, count)) {
		*writer = start;
		spile_write_hex(writer, value);
	}
}
