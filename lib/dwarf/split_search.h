/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the file that holds a skeleton's split unit. A unit is known by its id, so a file of
 * another build is never taken, and the search can afford to guess where a build folder has moved.
 */
#pragma once

#include "lib/dwarf/split_file.h"
#include "lib/elf/binary.h"

struct split_search;

/* The search, and the files that it opens, last as long as the binary's set. */
struct split_search *split_search_create(struct binary *binary);

/*
 * Looks in the binary's packages, and then for the .dwo that a skeleton names with DW_AT_comp_dir
 * and DW_AT_dwo_name. If that fails, it returns NULL and sets `problem`, which names the file.
 */
struct split_file *split_search_find(struct split_search *search, uint64_t id, const char *folder,
				     const char *name, const char **problem);

/* A text that changes when any of the files that were read so far does. */
const char *split_search_stamp(const struct split_search *search);
