// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/memory/user_memory.h"

#include "runtime/kernel/core/remote_task.h"
#include "runtime/kernel/memory/page_cache.h"
#include "runtime/kernel/library/string.h"

#include <linux/ctype.h>
#include <linux/mm.h>
#include <linux/string.h>
#include <linux/uaccess.h>

enum {
	ROOM_FOR_AN_ARGUMENT_BUFFER = 50, /* in argstr, with the quotes */
	ROOM_FOR_A_NUL = 4, /* SystemTap writes \0 and counts \000, and so cuts sooner */
	WORK_FOR_A_READ = 150,
	WORK_FOR_A_FAULT = 3000,
};

#define CUT_MARK "\"..."

static u32 bytes_to_page_end(u64 address)
{
	return PAGE_SIZE - offset_in_page(address);
}

const struct mm_struct *spile_memory_of(const struct spile_context *c)
{
	return c->task == current	    ? current->mm :
	       c->task == spile_remote.task ? spile_remote.memory :
					      NULL;
}

bool spile_read_user(struct spile_context *c, void *to, u64 address, u32 size)
{
	const bool may_lock = c->probe->context == SPILE_IN_TASK;

	if (c->task != current)
		return c->task == spile_remote.task && spile_read_remote(to, address, size);
	while (size) {
		const u32 part = min(size, bytes_to_page_end(address));

		spile_charge(c, WORK_FOR_A_READ + part);
		if (copy_from_user_nofault(to, (const void __user *)address, part)) {
			spile_charge(c, WORK_FOR_A_FAULT);
			if (!may_lock || !spile_read_untouched_page(to, address, part))
				return false;
		}
		to += part;
		address += part;
		size -= part;
	}
	return true;
}

bool spile_read_next_chunk(struct byte_reader *reader)
{
	reader->address += reader->count;
	reader->next = 0;
	reader->count = min_t(u32, sizeof(reader->chunk), bytes_to_page_end(reader->address));
	return reader->in_kernel ?
		       spile_read_kernel(reader->chunk, reader->address, reader->count) :
		       spile_read_user(reader->c, reader->chunk, reader->address, reader->count);
}

static bool is_word_byte(u8 byte)
{
	return isascii(byte) && (isalnum(byte) || strchr("%+,-./:=@^_", byte));
}

enum copy_result {
	COPIED,
	UNREADABLE,
	NEEDS_QUOTES
};

static enum copy_result copy_bare(struct byte_reader *reader, struct spile_writer *writer, u64 most,
				  bool as_word)
{
	for (u64 i = 0; i < most && !writer->cut; i++) {
		const int byte = read_byte(reader);

		if (byte < 0)
			return UNREADABLE;
		if (as_word && (byte ? !is_word_byte(byte) : !i))
			return NEEDS_QUOTES;
		if (!byte)
			break;
		spile_write_char(writer, byte);
	}
	return COPIED;
}

/* The bytes that have been read and not yet escaped. There are several only within UTF-8. */
struct lookahead {
	char bytes[SPILE_LONGEST_CHARACTER];
	u32 count;
	u64 unread; /* of a buffer's size, or U64_MAX until a string's NUL has been seen */
};

/* Reads until a whole character is held, or there is no more. Returns false at a bad address. */
static bool look_ahead(struct byte_reader *reader, struct lookahead *next)
{
	while (next->unread && next->count < SPILE_LONGEST_CHARACTER &&
	       (!next->count || !isascii(next->bytes[next->count - 1]))) {
		const int byte = read_byte(reader);

		if (byte < 0)
			return false;
		if (!byte && next->unread == U64_MAX) {
			next->unread = 0;
		} else {
			next->bytes[next->count++] = byte;
			next->unread -= next->unread != U64_MAX;
		}
	}
	return true;
}

/*
 * Writes a C literal in at most `room` bytes, though always has room for ""... `length` is a
 * buffer's size, or U64_MAX for a string, which ends at its NUL. A cut comes between escapes.
 */
static enum copy_result copy_quoted(struct byte_reader *reader, struct spile_writer *writer,
				    u64 room, u64 length)
{
	struct lookahead next = { .unread = length };
	s64 left = min_t(u64, max_t(u64, room, strlen("\"" CUT_MARK)), writer->end - writer->at) -
		   strlen("\"\"");
	struct spile_writer at_cut; /* the last place after which the mark of a cut still fits */

	spile_write_char(writer, '"');
	for (at_cut = *writer; look_ahead(reader, &next);) {
		const char *const start = writer->at;
		u32 used;

		if (!next.count) {
			spile_write_char(writer, '"');
			return COPIED;
		}
		used = spile_write_escaped_character(writer, next.bytes, next.count);
		left -= next.bytes[0] ? writer->at - start : ROOM_FOR_A_NUL;
		if (left < 0 || writer->cut) {
			*writer = at_cut;
			spile_write_text(writer, CUT_MARK);
			return COPIED;
		}
		if (left >= strlen("..."))
			at_cut = *writer;
		next.count -= used;
		if (next.count)
			memmove(next.bytes, next.bytes + used, next.count);
	}
	return UNREADABLE;
}

static bool write_user(struct spile_context *c, struct spile_writer *writer, u64 address, u64 most,
		       u64 length, enum string_style style)
{
	struct byte_reader reader = { .c = c, .address = address };
	const struct spile_writer start = *writer;
	const enum copy_result result =
		style == STRING_QUOTED ? copy_quoted(&reader, writer, most, length) :
					 copy_bare(&reader, writer, most, style == STRING_WORD);

	if (result == COPIED)
		return true;
	*writer = start;
	return result == NEEDS_QUOTES &&
	       write_user(c, writer, address, most, length, STRING_QUOTED);
}

bool spile_write_user_string(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 most, enum string_style style)
{
	return write_user(c, writer, address, most, U64_MAX, style);
}

bool spile_write_user_buffer(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 length)
{
	return write_user(c, writer, address, ROOM_FOR_AN_ARGUMENT_BUFFER, min(length, U64_MAX - 1),
			  STRING_QUOTED);
}

int64_t spile_user_number(struct spile_context *c, int64_t address, int64_t size)
{
	u64 value = 0;

	if (!spile_read_user(c, &value, address, min_t(u64, size, sizeof(value))))
		spile_fail_to_read(c, address);
	return value;
}

void spile_user_string(struct spile_context *c, struct spile_string *result, int64_t address,
		       int64_t most)
{
	struct spile_writer writer = string_open(c, result, 0);

	if (!spile_write_user_string(c, &writer, address, most, STRING_RAW))
		spile_fail(c, "user string copy fault -14 at 0x%llx [man error::fault]", address);
	string_close(result, &writer);
}

void spile_user_string_quoted(struct spile_context *c, struct spile_string *result, int64_t address)
{
	struct spile_writer writer = string_open(c, result, 0);

	if (!spile_write_user_string(c, &writer, address, U64_MAX, STRING_QUOTED))
		spile_write_hex(&writer, address);
	string_close(result, &writer);
}

void spile_buffer_quoted(struct spile_context *c, struct spile_string *result, int64_t address,
			 int64_t size, int64_t most, int64_t user)
{
	struct byte_reader reader = { .c = c, .address = address, .in_kernel = !user };
	struct spile_writer writer = string_open(c, result, 0);

	if (copy_quoted(&reader, &writer, most, max_t(s64, size, 0)) != COPIED) {
		writer = string_open(c, result, 0);
		spile_write_hex(&writer, address);
	}
	string_close(result, &writer);
}
