/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trigger, as it is written after --start-on and --stop-on. */
#pragma once

#include "runtime/common/control.h"

#include <glib.h>

/* Those that spile-run watches for itself are SPILE_ON_CALL to the module. */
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
	uint32_t key, count;
	int64_t microseconds;
};

extern const char *const trigger_options[SPILE_TRIGGER_SIDES];

bool trigger_parse(const char *spelling, struct trigger *trigger, GError **error);
