/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel knows nothing of containers, but their runtimes name a cgroup after each. This is the
 * one list of those forms, so container_id() and --container agree.
 */
#pragma once

#include "runtime/common/types.h"

enum {
	SPILE_CONTAINER_ID_DIGITS = 64
};

/* A part of a text. Its `length` is 0 if there is none. */
struct spile_text_part {
	const char *start;
	uint32_t length;
};

/* Returns the id of the container that a cgroup is named for. `name` is one component of a path. */
struct spile_text_part spile_container_named_by(const char *name, uint32_t length);
