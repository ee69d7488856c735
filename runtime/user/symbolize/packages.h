/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the user which debug packages would name the frames that went unnamed. */
#pragma once

#include "lib/base/arena.h"

struct unnamed_file {
	const char *path;
	bool is_system_file; /* no ordinary user can make a look at that path stall */
};

typedef LIST(struct unnamed_file) unnamed_list;

/* The paths must be printable. Prints nothing for an empty list. */
void note_missing_debuginfo(unnamed_list files);
