// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/unwind_loader.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/session/control.h"
#include "runtime/user/session/format1_images.h"
#include "runtime/user/symbolize/kernel_names.h"

struct unwind_loader {
	int control;
	int format1_channel; /* or -1 for a module of a later format */
	struct file_store *files;
	GThread *thread;
	int has_warned; /* atomic */
};

/* The module checks the table, and lets the held processes go even if it refuses the table. */
static void hand_over(void *data, uint32_t number, GBytes *table, const char *path)
{
	struct unwind_loader *loader = data;

	if (!control_set_image(loader->control, number, table) &&
	    !g_atomic_int_exchange(&loader->has_warned, true)) {
		g_autofree char *printable = g_strescape(path, NULL);

		notice("warning: the module has no room for the frame data of %s, and maybe of others: stacks end there",
		       printable);
	}
	g_bytes_unref(table);
}

/* The module checks each function, and puts its breakpoints in before the call returns. */
static bool set_functions(void *data, const struct mapped_file *file, GBytes *functions,
			  GError **error)
{
	const struct unwind_loader *loader = data;
	const struct spile_set_functions request = { file->number, file->descriptor,
						     g_bytes_get_size(functions) /
							     sizeof(struct spile_found_function),
						     (uintptr_t)g_bytes_get_data(functions, NULL) };

	if (request.count > SPILE_MOST_FOUND_FUNCTIONS)
		return fail(error, "more than %d of its functions match",
			    SPILE_MOST_FOUND_FUNCTIONS);
	if (control_set_functions(loader->control, &request))
		return true;
	return fail(error, "%s",
		    errno == ESTALE  ? "it has been written over since it was mapped" :
		    errno == EREMOTE ? "it is on FUSE, or on a file system that a user mounted" :
				       g_strerror(errno));
}

/* The array is empty for a script with no process.defining(), and for an older module. */
static GArray *read_searches(int control)
{
	GArray *searches = g_array_new(FALSE, FALSE, sizeof(struct spile_function_search));

	for (uint32_t number = 0; number < SPILE_MOST_SEARCHES; number++) {
		struct spile_function_search search = { .number = number };

		if (!control_read_function_search(control, &search))
			break;
		g_array_append_val(searches, search);
	}
	return searches;
}

static bool is_running(void *data)
{
	const struct unwind_loader *loader = data;

	return !file_store_is_cancelled(loader->files);
}

/* A module of format 1 is known by not having the usual call. */
static bool take_image(struct unwind_loader *loader, struct spile_take_image *image)
{
	if (loader->format1_channel < 0) {
		if (control_take_image(loader->control, image))
			return true;
		if (errno != ENOTTY)
			return false;
		loader->format1_channel = format1_images_start(loader->control);
	}
	return format1_images_take(loader->format1_channel, image,
				   (struct wait_hook){ is_running, loader });
}

/* A process is held for an image that had to be waited for, but for none from before the run. */
static bool load_next(struct unwind_loader *loader, bool waits)
{
	struct spile_take_image image = { .waits = waits };

	if (!is_running(loader) || !take_image(loader, &image))
		return false;
	file_store_add(loader->files, &image,
		       loader->format1_channel >= 0 ? TABLE_AT_ONCE :
		       waits			    ? TABLE_FIRST :
						      TABLE_IN_TURN);
	return true;
}

static void *load_until_the_end(void *data)
{
	struct unwind_loader *loader = data;

	while (load_next(loader, false))
		;
	file_store_end_initial_files(loader->files);
	while (load_next(loader, true))
		;
	return NULL;
}

struct unwind_loader *unwind_loader_start(int control, uint32_t needs, struct helpers *helpers)
{
	struct unwind_loader *loader = g_new(struct unwind_loader, 1);
	GBytes *kernel_lines = needs & SPILE_NEEDS_KERNEL_LINES ? kernel_line_table() : NULL;

	*loader = (struct unwind_loader){ .control = control, .format1_channel = -1 };
	if (kernel_lines)
		hand_over(loader, SPILE_KERNEL_IMAGE, kernel_lines, "the kernel");
	if (!helpers)
		return loader;
	loader->files =
		file_store_create(needs, read_searches(control), helpers,
				  (struct table_receiver){ hand_over, set_functions, loader });
	loader->thread = g_thread_new("spile-run", load_until_the_end, loader);
	file_store_await_initial_files(loader->files);
	return loader;
}

void unwind_loader_finish(struct unwind_loader *loader)
{
	if (loader->files) {
		file_store_cancel(loader->files);
		g_thread_join(loader->thread);
		file_store_destroy(loader->files);
	}
	descriptor_close(&loader->format1_channel);
	g_free(loader);
}

struct file_store *unwind_loader_files(const struct unwind_loader *loader)
{
	return loader->files;
}
