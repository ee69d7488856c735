// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Run-time errors. Raising one writes its message into the context and sets SPILE_PENDING_ERROR.
 * Generated code then unwinds, either to a catch or out of the handler, where outcome.c reports it.
 */
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/library/string.h"

#include <linux/kernel.h>

enum {
	WORK_FOR_AN_ERROR = 3000, /* with the fault that may have caused it */
	WORK_PER_BYTE = 16,
};

void spile_fail(struct spile_context *c, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	c->error->length = vscnprintf(c->error->text, ERROR_MESSAGE_ROOM + 1, format, arguments);
	va_end(arguments);
	spile_charge(c, WORK_FOR_AN_ERROR + WORK_PER_BYTE * c->error->length);
	c->error_length = c->error->length;
	c->error_site = SPILE_NO_SITE;
	c->pending |= SPILE_PENDING_ERROR;
}

void spile_raise(struct spile_context *c, const struct spile_string *message)
{
	spile_fail(c, "%s", message->text);
}

void spile_advise(struct spile_context *c, const char *format, ...)
{
	struct spile_string *error = c->error;
	va_list arguments;

	va_start(arguments, format);
	error->length +=
		scnprintf(error->text + error->length, ERROR_MESSAGE_ROOM + 1 - error->length,
			  "; %pV", &(struct va_format){ format, &arguments });
	va_end(arguments);
}

void spile_fail_to_read(struct spile_context *c, int64_t address)
{
	spile_fail(c, SPILE_READ_FAULT, address);
}

void spile_fail_for_nesting(struct spile_context *c)
{
	spile_fail(c, c->nesting_left < 0 ? "MAXNESTING exceeded" :
					    "calls nested too deeply for the kernel's stack");
	if (c->nesting_left < 0)
		spile_advise(c, "calls may nest %llu deep: raise that with -DMAXNESTING=N",
			     spile_script.most_nesting);
	else
		spile_advise(c, "use a loop instead");
}

bool spile_catch(struct spile_context *c, struct spile_string *message)
{
	if (c->pending & SPILE_PENDING_UNCATCHABLE)
		return false;
	c->pending &= ~SPILE_PENDING_ERROR;
	if (message)
		string_set(message, c->error->text, min(c->error_length, c->string_room));
	return true;
}
