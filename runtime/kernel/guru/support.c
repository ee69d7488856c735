// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/guru/support.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/ptrace.h>
#include <linux/string.h>
#include <linux/uaccess.h>

static const char *read_amount(const char *at, va_list *arguments, s16 *amount)
{
	char *end;

	if (*at == '*') {
		*amount = spile_format_clamp(va_arg(*arguments, int));
		return at + 1;
	}
	if (!isdigit(*at))
		return at;
	*amount = spile_format_clamp(simple_strtol(at, &end, 10));
	return end;
}

static const char *read_conversion(const char *at, va_list *arguments,
				   struct spile_conversion *conversion, bool *is_wide)
{
	static const char flags[] = "-0+ #";

	*conversion = spile_plain_conversion(0, 0);
	for (; *at && strchr(flags, *at); at++)
		conversion->flags |= 1 << (strchr(flags, *at) - flags);
	at = read_amount(at, arguments, &conversion->width);
	if (*at == '.')
		at = read_amount(at + 1, arguments, &conversion->precision);
	for (*is_wide = false; *at && strchr("hlLzZtj", *at); at++)
		*is_wide |= *at != 'h';
	conversion->letter = *at;
	return at + !!*at;
}

static void write_conversion(struct spile_writer *writer, struct spile_conversion conversion,
			     bool is_wide, va_list *arguments)
{
	const char letter = conversion.letter;

	if (spile_conversion_formats_bytes(conversion)) {
		const char *bytes = va_arg(*arguments, const char *) ?: "<NULL>";
		const bool sized = conversion.precision >= 0;

		spile_format_bytes(writer, conversion, bytes,
				   letter == 's' ? strnlen(bytes, sized ? conversion.precision :
									  SPILE_FORMAT_WIDEST) :
				   sized	 ? conversion.precision :
						   1);
	} else if (!letter || !strchr("bcdiopuxX", letter)) {
		spile_write_char(writer, '%');
		if (letter && letter != '%')
			spile_write_char(writer, letter);
	} else if (is_wide || letter == 'p' || letter == 'b') {
		spile_format_number(writer, conversion, va_arg(*arguments, s64));
	} else {
		const s32 value = va_arg(*arguments, s32);

		spile_format_number(writer, conversion,
				    letter == 'd' || letter == 'i' ? (s64)value : (s64)(u32)value);
	}
}

/* Returns the length. `size` counts the NUL, and is not 0. */
static u32 format_list(char *buffer, u64 size, const char *format, va_list *arguments)
{
	struct spile_writer writer = { buffer, buffer + size - 1, false };

	while (*format) {
		struct spile_conversion conversion;
		bool is_wide;

		if (*format != '%') {
			spile_write_char(&writer, *format++);
			continue;
		}
		format = read_conversion(format + 1, arguments, &conversion, &is_wide);
		write_conversion(&writer, conversion, is_wide, arguments);
	}
	*writer.at = '\0';
	return writer.at - buffer;
}

#define FORMAT_ARGUMENTS(buffer, size, format)                          \
	({                                                              \
		va_list arguments;                                      \
		u32 length;                                             \
		va_start(arguments, format);                            \
		length = format_list(buffer, size, format, &arguments); \
		va_end(arguments);                                      \
		length;                                                 \
	})

int32_t spile_guru_format(char *buffer, uint64_t size, const char *format, ...)
{
	return size ? FORMAT_ARGUMENTS(buffer, size, format) : 0;
}

int32_t spile_guru_format_list(char *buffer, uint64_t size, const char *format, va_list arguments)
{
	va_list copy;
	u32 length;

	va_copy(copy, arguments);
	length = size ? format_list(buffer, size, format, &copy) : 0;
	va_end(copy);
	return length;
}

void spile_guru_set_error(struct spile_guru *guru, const char *format, ...)
{
	FORMAT_ARGUMENTS(guru->error_buffer, guru->context->string_room + 1, format);
	guru->last_error = guru->error_buffer;
}

void spile_guru_print(uint32_t item_format, const char *format, ...)
{
	struct spile_context *c = spile_running_context();

	if (c)
		spile_print_bytes(c, item_format, c->scratch,
				  FORMAT_ARGUMENTS(c->scratch, SPILE_FORMAT_WIDEST, format));
}

void spile_guru_raise(const char *format, ...)
{
	struct spile_context *c = spile_running_context();

	if (!c)
		return;
	FORMAT_ARGUMENTS(c->scratch, SPILE_FORMAT_WIDEST, format);
	spile_fail(c, "%s", (char *)c->scratch);
}

void spile_guru_start(struct spile_guru *guru)
{
	struct spile_context *c = guru->context;

	guru->probe_point = c->probe->names->point;
	guru->user_mode_p = c->registers && user_mode(c->registers);
	*(guru->user_mode_p ? &guru->uregs : &guru->kregs) = c->registers;
}

void spile_guru_finish(struct spile_guru *guru, struct spile_string *result)
{
	if (result)
		spile_string_end_at(result, strnlen(result->text, guru->context->string_room));
	if (guru->last_error)
		spile_fail(guru->context, "%s", guru->last_error);
}

uint64_t spile_guru_copy_text(char *to, const char *from, uint64_t size)
{
	const u64 length = strlen(from);

	if (size) {
		memmove(to, from, min(length, size - 1));
		to[min(length, size - 1)] = '\0';
	}
	return length;
}

struct spile_string *spile_guru_string(struct spile_context *c, struct spile_string *to,
				       const char *text)
{
	string_set(to, text, strnlen(text, c->string_room));
	return to;
}

bool spile_guru_read(struct spile_guru *guru, void *to, uint64_t address, uint32_t size, bool user)
{
	return user ? spile_read_user(guru->context, to, address, size) :
		      spile_read_kernel(to, address, size);
}

bool spile_guru_read_text(char *to, uint64_t address, uint64_t size)
{
	u64 length = 0;

	for (u64 byte; length + 1 < size; length++) {
		if (!spile_load(address + length, 1, &byte))
			return false;
		if (!byte)
			break;
		if (to)
			to[length] = byte;
	}
	if (to && size)
		to[length] = '\0';
	return true;
}

int64_t spile_guru_read_user_text(char *to, uint64_t address, uint64_t size)
{
	for (u64 length = 0; length < size; length++) {
		if (copy_from_user_nofault(to + length, (const char __user *)address + length, 1))
			return -EFAULT;
		if (!to[length])
			return length;
	}
	return size;
}
