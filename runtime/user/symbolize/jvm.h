/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asks a running JVM to write its perf map, as `jcmd PID Compiler.perfmap` does. The JVM and its
 * /tmp are a user's, so the asking is done by a helper process that has only that user's rights.
 */
#pragma once

#include "runtime/user/sandbox/sandbox.h"

enum jvm_answer {
	JVM_NOT_ONE, /* the process is no JVM, or has ended */
	JVM_WROTE_MAP,
	JVM_WROTE_MAP_BUT_OMITS_FRAME_POINTERS,
	JVM_FAILED,
};

/* For the spawner of those helpers. */
extern const struct helper_role jvm_helper_role;

/* Sets `error` for JVM_FAILED. */
enum jvm_answer jvm_ask_for_map(struct spawner *spawner, int32_t pid, struct wait_hook wait_hook,
				GError **error);
