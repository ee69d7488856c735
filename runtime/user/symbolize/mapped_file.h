/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file that a process has mapped as code. spile-run never opens, reads or even looks at one: it
 * only holds it for the helpers. */
#pragma once

#include "runtime/common/function_search.h"
#include "runtime/user/symbolize/helper_client.h"

struct mapped_file {
	uint32_t number; /* the image's number in the module */
	char *path;
	int descriptor; /* with O_PATH, or of a copy in memory; or negative */
	int root; /* the process's, with O_PATH; or negative */
	struct confinement confinement;
	uint64_t size; /* as it was mapped */
	bool needs_copy; /* it could be written over before its frames are named */

	/* These are set as the file's unwind table is built. */
	struct file_version version; /* the size is -1 for a copy, which cannot change */
	char *build_id; /* in hexadecimal, or NULL */
	bool is_lost; /* it could not be read, and the user has been told */
};

/* Takes over the image's descriptors. */
struct mapped_file *mapped_file_create(const struct spile_take_image *image);
void mapped_file_destroy(void *file);

static inline uint32_t mapped_file_user(const struct mapped_file *file)
{
	return file->confinement.credentials.user;
}

/* Starts a helper on this file. `copy` is as JOB_COPY, or negative for none. */
bool mapped_file_start_helper(const struct mapped_file *file, enum file_task task, uint32_t needs,
			      int copy, struct helper_client *client, GError **error);

/* Is given the functions that a helper found, as an array of struct spile_found_function, while the
 * file's descriptor is still that of the file itself. */
struct function_receiver {
	void (*call)(void *data, const struct mapped_file *file, GBytes *functions);
	void *data;
};

struct table_order {
	uint32_t needs; /* the bits of enum spile_stack_need */
	bool makes_copy; /* the file is copied into memory, and the copy takes its place */
	size_t largest; /* the most bytes that the table may take */
	struct wait_hook wait_hook;
	const GArray *searches; /* of struct spile_function_search; it may be empty */
	struct function_receiver receiver;
};

/* Has a helper build the unwind table of runtime/common/stack.h, and sets the file's version and
 * build id. The helper first carries out the order's searches. */
GBytes *mapped_file_build_table(struct mapped_file *file, struct helpers *helpers,
				const struct table_order *order, GError **error);
