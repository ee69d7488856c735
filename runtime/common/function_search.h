/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The search for the functions of process.defining(), which goes on during the run. The module
 * lists its searches, a helper carries them out on each image, and spile-run hands the functions
 * that were found to the module. Covered by SPILE_FORMAT_VERSION.
 */
#pragma once

#include "runtime/common/types.h"

enum {
	SPILE_MOST_SEARCHES = 64,
	SPILE_SEARCH_TEXT_ROOM = 1024,
	SPILE_MOST_FOUND_FUNCTIONS = 2048, /* in one file */
	SPILE_MOST_FOUND_EXITS = 64, /* of one function. One that has more counts as open. */
	SPILE_FOUND_NAME_ROOM = 256,
};

/* Stands between the alternatives of a search's texts, each of which is a name or a glob. */
#define SPILE_SEARCH_SEPARATOR "|"

struct spile_function_search {
	uint32_t number; /* in: searches are numbered from 0 */
	uint32_t on_return;
	char defining[SPILE_SEARCH_TEXT_ROOM]; /* a function that the file must define */
	char function[SPILE_SEARCH_TEXT_ROOM]; /* the functions to probe in such a file */
};

/* The fields from `exit_count` on are set only for a return, as in struct spile_return_details. */
struct spile_found_function {
	uint64_t offset; /* of the entry's breakpoint, in the file */
	uint32_t search; /* its number */
	char name[SPILE_FOUND_NAME_ROOM];
	uint32_t exit_count, own_exit_count;
	uint8_t is_open, is_tail_recursive, may_be_tail_recursive, is_go;
	uint64_t exits[SPILE_MOST_FOUND_EXITS];
};

/* The functions of one image. They come before its unwind table, which lets its processes go. */
struct spile_set_functions {
	uint32_t image; /* its number */
	int32_t descriptor; /* of its file, which may have O_PATH */
	uint64_t count, functions; /* how many struct spile_found_function, and their address */
};
