// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/mapped_file.h"

#include "lib/base/files.h"
#include "runtime/user/symbolize/debug_files.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"

enum {
	LARGEST_COPY = 64 << 20,
	LONGEST_TABLE_SECONDS = 60,
};

static int copy_of_vdso(void)
{
	const Elf64_Ehdr *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
	int descriptor = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (descriptor >= 0 &&
	    !descriptor_write_all(descriptor, header,
				  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize))
		descriptor_close(&descriptor);
	return descriptor;
}

struct mapped_file *mapped_file_create(const struct spile_take_image *image)
{
	const bool is_vdso = image->descriptor == SPILE_IMAGE_IS_VDSO;
	const size_t mark_length =
		g_str_has_suffix(image->path, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
	/* A package manager puts a new file in the old one's place, but anyone else may write over
	 * the file. */
	const bool is_packaged = !image->owner && g_str_has_prefix(image->path, "/usr/");
	const struct mapped_file file = {
		.number = image->number,
		.path = g_strndup(image->path, strlen(image->path) - mark_length),
		.descriptor = is_vdso ? copy_of_vdso() : image->descriptor,
		.root = image->root,
		.confinement = { image->credentials, image->is_on_fuse,
				 .has_root_folder =
					 image->root >= 0 || image->root == SPILE_ROOT_IS_TRACERS },
		.size = image->size,
		.needs_copy = !is_vdso && !is_packaged && image->size <= LARGEST_COPY,
	};

	return g_memdup2(&file, sizeof(file));
}

void mapped_file_destroy(void *data)
{
	struct mapped_file *file = data;

	descriptor_close(&file->descriptor);
	descriptor_close(&file->root);
	g_free(file->path);
	g_free(file->build_id);
	g_free(file);
}

static bool start_job(const struct mapped_file *file, struct file_job *job, int copy,
		      struct helper_client *client, GError **error)
{
	const struct descriptors descriptors = {
		{ [JOB_FILE] = file->descriptor, [JOB_ROOT] = file->root, [JOB_COPY] = copy }
	};

	job->confinement = file->confinement;
	job->version = file->version;
	g_strlcpy(job->path, file->path, sizeof(job->path));
	client->path = file->path;
	return helper_client_start(client, job, descriptors, error);
}

bool mapped_file_start_helper(const struct mapped_file *file, enum file_task task, uint32_t needs,
			      int copy, struct helper_client *client, GError **error)
{
	return start_job(file, &(struct file_job){ task, .needs = needs }, copy, client, error);
}

static bool start_table_job(const struct mapped_file *file, const struct table_order *order,
			    int copy, struct helper_client *client, GError **error)
{
	const GArray *searches = order->searches;
	struct file_job job = { TASK_BUILD_TABLE, .needs = order->needs,
				.search_count = searches->len };

	if (!start_job(file, &job, copy, client, error))
		return false;
	if (searches->len)
		sandbox_send(client->helper, 0, searches->data,
			     searches->len * sizeof(struct spile_function_search), NO_DESCRIPTORS);
	return true;
}

static bool pass_on_functions(const struct mapped_file *file, const struct table_order *order,
			      struct helper_client *client, struct wait_limits *limits,
			      GError **error)
{
	g_autoptr(GBytes) functions = helper_client_await_bytes(
		client, ANSWER_FOUND_FUNCTIONS,
		(SPILE_MOST_FOUND_FUNCTIONS + 1) * sizeof(struct spile_found_function), limits,
		error);

	if (functions && g_bytes_get_size(functions))
		order->receiver.call(order->receiver.data, file, functions);
	return functions;
}

/* The helper can fill this memory, but not change its size. */
static int create_room_for_copy(uint64_t size)
{
	int copy = memfd_create("image", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (copy >= 0 &&
	    (ftruncate(copy, (off_t)size) || fcntl(copy, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK)))
		descriptor_close(&copy);
	return copy;
}

GBytes *mapped_file_build_table(struct mapped_file *file, struct helpers *helpers,
				const struct table_order *order, GError **error)
{
	struct wait_limits limits = { LONGEST_TABLE_SECONDS * G_TIME_SPAN_SECOND,
				      longest_stall_for(mapped_file_user(file)), order->wait_hook,
				      0 };
	struct helper_client client = { .helpers = helpers };
	auto_close int copy = order->makes_copy ? create_room_for_copy(file->size) : -1;
	g_autoptr(GVariant) opened =
		start_table_job(file, order, copy, &client, error) ?
			helper_client_await(&client, ANSWER_OPENED, OPENED_TYPE, &limits, error) :
			NULL;
	gboolean is_copied;
	const char *build_id;

	if (!opened ||
	    (order->searches->len && !pass_on_functions(file, order, &client, &limits, error)))
		return NULL;
	g_variant_get(opened, "(xxb^&ay)", &file->version.size, &file->version.modified, &is_copied,
		      &build_id);
	file->build_id = is_build_id(build_id) ? g_strdup(build_id) : NULL;
	if (is_copied && dup3(copy, file->descriptor, O_CLOEXEC) >= 0)
		file->version.size = -1;

	GBytes *table =
		helper_client_await_bytes(&client, ANSWER_TABLE, order->largest, &limits, error);

	helper_client_stop(&client);
	return table;
}
