/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes from the module each file that is mapped as code, has a helper describe it, and keeps it to
 * name its frames later. Each user's files wait in a queue of their own, and have a ration of the
 * memory for descriptions and copies, so that no user's files can hold up or crowd out another's.
 */
#pragma once

#include "runtime/user/session/loader.h"
#include "runtime/user/symbolize/mapped_file.h"

/* Returns once the files that are mapped already have been described, though it waits only a few
 * seconds for those of ordinary users. `inquiries` is NULL for a script with no user stacks. */
struct supplier *supplier_start(const struct loaded_module *module, uint32_t needs,
				struct helpers *helpers);
/* The run must have ended. */
void supplier_finish(struct supplier *supplier);

/* Waits at most that many microseconds for the file to be described. Until it is, only its path and
 * its user may be read. NULL if the module has not passed it on. */
const struct mapped_file *supplier_file(struct supplier *supplier, uint32_t number, int64_t longest,
					bool *has_table);
