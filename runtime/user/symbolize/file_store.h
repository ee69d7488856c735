/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps each file that is mapped as code, to name its frames later, and has a helper build the
 * file's unwind table. Any thread may use the store.
 *
 * Each user's files wait in a queue of their own, which has its own threads, and each user has a
 * quota of the memory for tables and for copies of files. So no user's files can hold up or crowd
 * out another's. Every file gets a table, if only an empty one, since a process may be held until
 * its file has one.
 */
#pragma once

#include "runtime/user/symbolize/mapped_file.h"

/* Both are called in the store's threads. */
struct table_receiver {
	/* Takes over each file's table. */
	void (*call)(void *data, uint32_t number, GBytes *table, const char *path);
	/* Comes before that for a file in which the searches found functions, as in struct
	 * function_receiver. */
	bool (*set_functions)(void *data, const struct mapped_file *file, GBytes *functions,
			      GError **error);
	void *data;
};

enum table_urgency {
	TABLE_IN_TURN,
	TABLE_FIRST, /* a process is being held for it */
	TABLE_AT_ONCE, /* in the caller's thread, which keeps the tables in order */
};

/* `needs` has the bits of enum spile_stack_need. The store takes over `searches`, an array of
 * struct spile_function_search. */
struct file_store *file_store_create(uint32_t needs, GArray *searches, struct helpers *helpers,
				     struct table_receiver receiver);
/* Gives up the tables that are being built, and builds no more. */
void file_store_cancel(struct file_store *store);
bool file_store_is_cancelled(struct file_store *store);
/* The store must have been cancelled, and no other thread may be adding to it. */
void file_store_destroy(struct file_store *store);

/* Takes over the image's descriptors. Images must be added in the order of their numbers. */
void file_store_add(struct file_store *store, const struct spile_take_image *image,
		    enum table_urgency urgency);
/* Says that every file that was mapped before the run has been added. */
void file_store_end_initial_files(struct file_store *store);
/* Returns once those files have their tables, but waits only a few seconds for ordinary users'. */
void file_store_await_initial_files(struct file_store *store);

/* Waits at most `longest` microseconds for the file to have its table. Until it has, only its
 * number, its path and its user may be read. Gives NULL for a file that has not been added. */
const struct mapped_file *file_store_find(struct file_store *store, uint32_t number,
					  int64_t longest, bool *has_table);
