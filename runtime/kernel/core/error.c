/* Run-time errors: raised into the context, then caught, or reported when the handler returns. */
#include "runtime/kernel/core/handler.h"

#include <linux/kernel.h>

void spile_fail(struct spile_context *c, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	c->error->length = vscnprintf(c->error->text, ERROR_MESSAGE_ROOM + 1, format, arguments);
	va_end(arguments);
	c->error_site = SPILE_NO_SITE;
	c->pending |= SPILE_PENDING_ERROR;
}

void spile_raise(struct spile_context *c, const struct spile_string *message)
{
	spile_fail(c, "%s", message->text);
}

void spile_fail_to_read(struct spile_context *c, int64_t address, bool user)
{
	spile_fail(c, "%s read fault at 0x%llx", user ? "user" : "kernel", address);
}

void spile_fail_for_actions(struct spile_context *c)
{
	const bool sleepable = c->probe->context == SPILE_IN_SLEEPABLE;
	const u64 limit =
		sleepable ? spile_script.most_sleepable_actions : spile_script.most_actions;

	spile_fail(c,
		   "MAXACTION exceeded: the handler ran more than %llu statements; raise the "
		   "limit with -DMAXACTION=N",
		   limit);
	c->pending |= SPILE_PENDING_UNCATCHABLE;
}

void spile_fail_for_nesting(struct spile_context *c)
{
	if (c->nesting_left < 0)
		spile_fail(c,
			   "MAXNESTING exceeded: calls nested more than %llu deep; raise the "
			   "limit with -DMAXNESTING=N",
			   spile_script.most_nesting);
	else
		spile_fail(c, "calls nested too deeply for the kernel's stack; use a loop instead");
}

bool spile_catch(struct spile_context *c, struct spile_string *message)
{
	if (c->pending & SPILE_PENDING_UNCATCHABLE)
		return false;
	c->pending &= ~SPILE_PENDING_ERROR;
	if (message) {
		spile_string_end_at(message, 0);
		spile_append(c, message, c->error);
	}
	return true;
}
