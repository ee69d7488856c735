/* A system call's arguments and result, as text. What cannot be read shows as its address. */
#include "runtime/kernel/data/string.h"
#include "runtime/kernel/data/user_memory.h"
#include "runtime/kernel/syscalls/arguments.h"
#include "runtime/kernel/syscalls/symbols.h"

#include <linux/fcntl.h>
#include <linux/signal.h>

/* A long path leaves this much of the string for the arguments after it. */
enum {
	ROOM_FOR_LATER_ARGUMENTS = 96
};

static void write_string(const struct spile_context *c, struct spile_writer *writer, u64 address,
			 enum string_style style)
{
	if (!spile_write_user_string(c, writer, address, U64_MAX, style))
		spile_write_hex(writer, address);
}

/* Reads entry `index` of an array of pointers. */
static bool read_pointer(const struct spile_context *c, u64 array, u64 index, u64 *pointer)
{
	const u32 size = syscall_is_i386() ? sizeof(u32) : sizeof(u64);

	*pointer = 0;
	return spile_read_user(c, pointer, array + index * size, size);
}

/* Writes the arguments after the first, each after a space, as a shell would be given them. */
static void write_command_words(const struct spile_context *c, struct spile_writer *writer,
				u64 array)
{
	for (u64 i = 0, word; array && !writer->cut; i++) {
		if (!read_pointer(c, array, i, &word)) {
			spile_write_char(writer, ' ');
			spile_write_hex(writer, array);
			return;
		}
		if (!word)
			return;
		if (i) {
			spile_write_char(writer, ' ');
			write_string(c, writer, word, STRING_WORD);
		}
	}
}

static bool write_string_list(const struct spile_context *c, struct spile_writer *writer, u64 array)
{
	u64 string;

	if (!read_pointer(c, array, 0, &string))
		return false;
	spile_write_char(writer, '[');
	for (u64 i = 1; string && !writer->cut; i++) {
		write_string(c, writer, string, STRING_QUOTED);
		if (!read_pointer(c, array, i, &string))
			spile_write_text(writer, ", ...");
		else if (string)
			spile_write_text(writer, ", ");
	}
	spile_write_char(writer, ']');
	return true;
}

static bool write_timespec(const struct spile_context *c, struct spile_writer *writer, u64 address)
{
	struct spile_conversion nine_digits = spile_plain_conversion('d', 0);
	const bool narrow = syscall_is_i386() && syscall_number(c->event) < I386_NR_FIRST_TIME64;
	const u32 size = narrow ? sizeof(s32) : sizeof(s64);
	s64 seconds = 0, nanoseconds = 0;

	if (!spile_read_user(c, &seconds, address, size) ||
	    !spile_read_user(c, &nanoseconds, address + size, size))
		return false;
	nine_digits.precision = 9;
	spile_write_char(writer, '[');
	spile_write_decimal(writer, narrow ? (s32)seconds : seconds);
	spile_write_char(writer, '.');
	spile_format_number(writer, nine_digits,
			    syscall_is_i386() ? (s32)nanoseconds : nanoseconds);
	spile_write_char(writer, ']');
	return true;
}

static bool write_signal_set(const struct spile_context *c, struct spile_writer *writer,
			     u64 address)
{
	u64 set;

	if (!spile_read_user(c, &set, address, sizeof(set)))
		return false;
	/* A set that is mostly full is shown by what it lacks. */
	if (hweight64(set) > _NSIG / 2) {
		spile_write_char(writer, '~');
		set = ~set;
	}
	spile_write_text(writer, set ? "[" : "[EMPTY");
	for (; set; set &= set - 1) {
		spile_write_symbols(writer, SPILE_ARG_SIGNAL, __ffs64(set) + 1);
		if (set & (set - 1))
			spile_write_char(writer, '|');
	}
	spile_write_char(writer, ']');
	return true;
}

/* struct open_how and struct clone_args both begin with 64 bits of flags. */
static bool write_flags_structure(const struct spile_context *c, struct spile_writer *writer,
				  u64 address, enum spile_argument_kind flags_kind)
{
	u64 flags;

	if (!spile_read_user(c, &flags, address, sizeof(flags)))
		return false;
	spile_write_text(writer, "{flags=");
	spile_write_symbols(writer, flags_kind, flags);
	spile_write_text(writer, ", ...}");
	return true;
}

static bool write_pointed_to(struct spile_context *c, struct spile_writer *writer, u32 index,
			     u64 address)
{
	switch (argument_kind(c, index)) {
	case SPILE_ARG_STRING:
	case SPILE_ARG_PROGRAM:
		return spile_write_user_string(c, writer, address, U64_MAX, STRING_QUOTED);
	case SPILE_ARG_BUFFER:
		return spile_write_user_buffer(c, writer, address,
					       spile_syscall_argument(c, index + 1));
	case SPILE_ARG_ARGUMENTS:
	case SPILE_ARG_ENVIRONMENT:
		return write_string_list(c, writer, address);
	case SPILE_ARG_CLONE_ARGUMENTS:
		return write_flags_structure(c, writer, address, SPILE_ARG_CLONE_FLAGS);
	case SPILE_ARG_OPEN_HOW:
		return write_flags_structure(c, writer, address, SPILE_ARG_OPEN_FLAGS);
	case SPILE_ARG_SIGNAL_SET:
		return write_signal_set(c, writer, address);
	case SPILE_ARG_TIMESPEC:
		return write_timespec(c, writer, address);
	default:
		return false;
	}
}

/* clone() takes the child's exit signal in the low byte of its flags. */
static void write_clone_flags(struct spile_writer *writer, u64 flags)
{
	if (flags & ~CSIGNAL || !flags)
		spile_write_symbols(writer, SPILE_ARG_CLONE_FLAGS, flags & ~CSIGNAL);
	if (flags & ~CSIGNAL && flags & CSIGNAL)
		spile_write_char(writer, '|');
	if (flags & CSIGNAL)
		spile_write_symbols(writer, SPILE_ARG_SIGNAL, flags & CSIGNAL);
}

static void write_argument(struct spile_context *c, struct spile_writer *writer, u32 index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);
	const s64 value = spile_syscall_argument(c, index);

	if (kind < SPILE_ARG_INT)
		return;
	if (kind == SPILE_ARG_UINT || kind == SPILE_ARG_ULONG)
		spile_format_number(writer, spile_plain_conversion('u', 0), value);
	else if (kind == SPILE_ARG_LONG)
		spile_write_decimal(writer, value);
	else if (kind == SPILE_ARG_CLONE_FLAGS && current_call(c) == SPILE_SYS_clone)
		write_clone_flags(writer, value);
	else if (kind < SPILE_ARG_LONG)
		spile_write_symbols(writer, kind, value);
	else if (!value && kind >= SPILE_ARG_CLONE_ARGUMENTS)
		spile_write_text(writer, "NULL");
	else if (!write_pointed_to(c, writer, index, value))
		spile_write_hex(writer, value);
}

static bool is_shown(struct spile_context *c, u32 index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);

	if (kind == SPILE_ARG_OPEN_MODE)
		return spile_syscall_argument(c, index - 1) & (O_CREAT | __O_TMPFILE);
	/* The arguments are shown with the program. The environment holds secrets. */
	return kind >= SPILE_ARG_INT && kind != SPILE_ARG_ARGUMENTS &&
	       kind != SPILE_ARG_ENVIRONMENT;
}

static void write_listed_argument(struct spile_context *c, struct spile_writer *writer, u32 index)
{
	char *const end = writer->end;

	if (argument_kind(c, index) == SPILE_ARG_PROGRAM) {
		write_string(c, writer, spile_syscall_argument(c, index), STRING_WORD);
		write_command_words(c, writer, spile_syscall_argument(c, index + 1));
		return;
	}
	if (argument_kind(c, index) == SPILE_ARG_STRING && argument_kind(c, index + 1) &&
	    end - writer->at > 2 * ROOM_FOR_LATER_ARGUMENTS)
		writer->end -= ROOM_FOR_LATER_ARGUMENTS;
	write_argument(c, writer, index);
	writer->end = end;
}

void spile_syscall_arguments_text(struct spile_context *c, struct spile_string *result)
{
	struct spile_writer writer = string_open(c, result, 0);

	for (u32 index = 0; argument_kind(c, index); index++) {
		if (!is_shown(c, index))
			continue;
		if (writer.at != result->text)
			spile_write_text(&writer, ", ");
		write_listed_argument(c, &writer, index);
	}
	spile_string_close_marked(result, &writer);
}

void spile_syscall_argument_text(struct spile_context *c, struct spile_string *result,
				 int64_t index)
{
	struct spile_writer writer = string_open(c, result, 0);

	write_argument(c, &writer, index);
	spile_string_close_marked(result, &writer);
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
		spile_write_symbols(&writer, SPILE_ARG_OCTAL, value);
	else
		spile_write_decimal(&writer, value);
	if (error) {
		spile_write_text(&writer, " (");
		spile_write_text(&writer, error);
		spile_write_char(&writer, ')');
	}
	string_close(result, &writer);
}
