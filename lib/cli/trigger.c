// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/trigger.h"

#include "lib/base/failure.h"
#include "runtime/common/image.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"

#include <libevdev/libevdev.h>
#include <string.h>

enum {
	MOST_PRESSES = 1000000,
};

const char *const trigger_options[SPILE_TRIGGER_SIDES] = { "--start-on", "--stop-on" };

static const struct {
	const char *name;
	enum spile_trigger_kind kind;
	enum trigger_watch watch;
	const char *example; /* NULL if nothing follows the name */
} forms[] = {
	{ "now", SPILE_ON_NOW, WATCH_NOTHING, NULL },
	{ "never", SPILE_ON_CALL, WATCH_NOTHING, NULL },
	{ "signal", SPILE_ON_CALL, WATCH_SIGNAL, NULL },
	{ "after", SPILE_ON_CALL, WATCH_DELAY, "10s" },
	{ "idle", SPILE_ON_CALL, WATCH_IDLE, "2s" },
	{ "key", SPILE_ON_KEY, WATCH_NOTHING, "enter:2" },
	{ "exec", SPILE_ON_EXEC, WATCH_NOTHING, "bash" },
	{ "exit", SPILE_ON_EXIT, WATCH_NOTHING, "bash" },
	{ "open", SPILE_ON_OPEN, WATCH_NOTHING, "/etc/profile" },
	{ "mark", SPILE_ON_MARK, WATCH_NOTHING, "done" },
	{ "probe", SPILE_ON_PROBE, WATCH_NOTHING, "syscall.sync" },
};

void trigger_complete(struct completion *completion)
{
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		completion_offer(completion, forms[i].name, forms[i].example ? ":" : " ");
}

bool trigger_parse_duration(const char *text, int64_t *microseconds, GError **error)
{
	int64_t nanoseconds;

	*microseconds = duration_parse(text, &nanoseconds) ? nanoseconds / 1000 : 0;
	return *microseconds > 0 ||
	       fail(error, "'%s' is not a length of time, such as 500ms, 2s, 5m or 1h", text);
}

static bool parse_key(struct trigger *trigger, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(trigger->text, ":", 2);
	g_autofree char *upper = g_ascii_strup(parts[0] ?: "", -1);
	g_autofree char *name = g_strconcat("KEY_",
					    !strcmp(upper, "RETURN") ? "ENTER" :
					    !strcmp(upper, "ESCAPE") ? "ESC" :
								       upper,
					    NULL);
	const int code = libevdev_event_code_from_name(EV_KEY, name);
	int64_t count = 1;

	if (code <= 0)
		return fail(
			error,
			"there is no key '%s': the names are the kernel's, such as enter, esc, f12 or leftctrl",
			parts[0] ?: "");
	if (parts[1] &&
	    !number_parse_option("the number of presses", parts[1], 1, MOST_PRESSES, &count, error))
		return false;
	trigger->key = (uint32_t)code;
	trigger->count = (uint32_t)count;
	return true;
}

static bool parse_argument(struct trigger *trigger, GError **error)
{
	if (strlen(trigger->text) >= SPILE_PATH_ROOM)
		return fail(error, "a trigger may have %d bytes, and this has more",
			    SPILE_PATH_ROOM - 1);
	if (trigger->watch == WATCH_DELAY || trigger->watch == WATCH_IDLE)
		return trigger_parse_duration(trigger->text, &trigger->microseconds, error);
	if (trigger->kind == SPILE_ON_KEY)
		return parse_key(trigger, error);
	if ((trigger->kind == SPILE_ON_EXEC || trigger->kind == SPILE_ON_EXIT) &&
	    strchr(trigger->text, '/'))
		trigger->text = strrchr(trigger->text, '/') + 1;
	if (!*trigger->text || (trigger->kind == SPILE_ON_MARK && *trigger->text == '-'))
		return fail(error, "'%s' has no name that can be used", trigger->spelling);
	return true;
}

bool trigger_parse(const char *spelling, struct trigger *trigger, GError **error)
{
	g_autofree char *name = g_strndup(spelling, strcspn(spelling, ":"));
	const char *rest = spelling + strlen(name);
	struct suggestion suggestion = { .wanted = name };

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		suggestion_offer(&suggestion, forms[i].name);
		if (strcmp(name, forms[i].name) != 0)
			continue;
		*trigger = (struct trigger){ spelling, forms[i].kind, forms[i].watch,
					     .text = rest + !!*rest };
		if (!forms[i].example)
			return !*rest || fail(error, "nothing may follow the trigger '%s'", name);
		if (!*trigger->text)
			return fail(error, "the trigger '%1$s' needs more, as in %1$s:%2$s", name,
				    forms[i].example);
		return parse_argument(trigger, error);
	}
	if (suggestion.count)
		return fail(error, "there is no trigger '%s'; did you mean '%s'?", name,
			    suggestion.nearest[0]);
	return fail(
		error,
		"there is no trigger '%s'; they are now, never, key, exec, exit, open, mark, idle, after, signal and probe",
		name);
}
