/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The triggers of --start-on and --stop-on, as a module knows them. Covered by
 * SPILE_FORMAT_VERSION. */
#pragma once

enum spile_trigger_side {
	SPILE_START,
	SPILE_STOP,
	SPILE_TRIGGER_SIDES
};

enum spile_trigger_kind {
	SPILE_ON_NOW, /* as soon as the begin probes have run */
	SPILE_ON_CALL, /* only when spile-run fires it, by a control call */
	SPILE_ON_KEY,
	SPILE_ON_EXEC,
	SPILE_ON_EXIT,
	SPILE_ON_OPEN,
	SPILE_ON_MARK, /* when SPILE_MARK_PROGRAM is run with the mark's name */
	SPILE_ON_PROBE, /* at a probe point that was built into the module */
	SPILE_TRIGGER_KINDS,
};

#define SPILE_MARK_PROGRAM "spile-mark"
