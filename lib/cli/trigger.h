/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trigger, as it is written after --start-on and --stop-on. */
#pragma once

#include "lib/cli/completion.h"
#include "runtime/common/trigger.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The triggers that spile-run watches for itself. To the module, each of them is SPILE_ON_CALL. */
enum trigger_watch {
	WATCH_NOTHING,
	WATCH_DELAY,
	WATCH_IDLE,
	WATCH_SIGNAL
};

struct trigger {
	const char *spelling;
	enum spile_trigger_kind kind;
	enum trigger_watch watch;
	const char *text; /* a name, a path or a probe point, within the spelling; or "" */
	uint32_t key, count; /* for key: the kernel's code for the key, and the number of presses */
	int64_t microseconds; /* for after and idle */
};

/* The option's name for each side. */
extern const char *const trigger_options[SPILE_TRIGGER_SIDES];

/* Fills `trigger`, which points into `spelling`. */
bool trigger_parse(const char *spelling, struct trigger *trigger, GError **error);
/* Parses a length of time as the triggers have it, such as 500ms or 2s. It is above 0. */
bool trigger_parse_duration(const char *text, int64_t *microseconds, GError **error);
/* Offers the kinds of trigger. */
void trigger_complete(struct completion *completion);
