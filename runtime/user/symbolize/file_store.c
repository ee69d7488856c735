// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/file_store.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/common/stack.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/symbolize/kernel_names.h"
#include "runtime/user/session/format1_images.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	/* An ordinary user gets half of each. */
	MOST_COPIED_BYTES = 512 << 20,
	MOST_TABLE_BYTES = 256 << 20,

	HELPERS_FOR_A_USER = 4,
	/* Each may leave a process that cannot be killed. */
	MOST_STALLS_OF_A_USER = 64,
	LONGEST_START_SECONDS = 5,
	WANTED_DESCRIPTORS = 1 << 18,
};

struct user_queue {
	struct supplier *supplier;
	GThreadPool *workers;
	uint32_t waiting, stalls;
	uint64_t copied_bytes, table_bytes;
};

struct supplier {
	int control;
	uint32_t needs;
	struct helpers *helpers;
	int old_images; /* a channel, or -1 for a module of today */
	GThread *thread;
	int is_finishing, has_warned; /* atomic */

	/* For the rest, and for the counts in the lanes. */
	GMutex mutex;
	GCond progress;
	GPtrArray *files;
	GHashTable *pending, *queues_by_user;
	uint64_t copied_bytes;
	bool has_taken_first; /* those that were mapped before the run */
};

static bool is_running(void *data)
{
	struct supplier *supplier = data;

	return !g_atomic_int_get(&supplier->is_finishing);
}

/* The module checks the description, and lets the held processes go even if it refuses it. */
static void hand_over(struct supplier *supplier, uint32_t number, GBytes *table, const char *path)
{
	const struct spile_set_image request = { number, g_bytes_get_size(table),
						 (uintptr_t)g_bytes_get_data(table, NULL) };

	if (ioctl(supplier->control, SPILE_CONTROL_SET_IMAGE, &request) &&
	    !g_atomic_int_exchange(&supplier->has_warned, true)) {
		g_autofree char *printable = g_strescape(path, NULL);

		notice("warning: the module has no room for the frame data of %s, and maybe of others: stacks end there",
		       printable);
	}
	g_bytes_unref(table);
}

/* Fails if the user has had too many chances. */
static bool reserve_quota(struct user_queue *queue, const struct mapped_file *file,
			  struct table_order *order, GError **error)
{
	struct supplier *supplier = queue->supplier;
	const uint32_t user = mapped_file_user(file);
	const uint64_t share = user && user != SPILE_SYSTEM_USER ? 2 : 1;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&supplier->mutex);

	(void)locker;
	if (queue->stalls >= MOST_STALLS_OF_A_USER)
		return fail(error, "too many files of its user have stalled");
	order->largest =
		MOST_TABLE_BYTES / share - MIN(queue->table_bytes, MOST_TABLE_BYTES / share);
	order->makes_copy = file->needs_copy &&
			    supplier->copied_bytes + file->size <= MOST_COPIED_BYTES &&
			    queue->copied_bytes + file->size <= MOST_COPIED_BYTES / share;
	supplier->copied_bytes += order->makes_copy ? file->size : 0;
	queue->copied_bytes += order->makes_copy ? file->size : 0;
	return true;
}

/* Helpers work side by side, so the ration may have shrunk since the description was ordered. */
static bool settle_quota(struct user_queue *queue, const struct mapped_file *file,
			 const struct table_order *order, size_t size, GError **error)
{
	struct supplier *supplier = queue->supplier;
	const uint32_t user = mapped_file_user(file);
	const uint64_t unused = order->makes_copy && file->version.size >= 0 ? file->size : 0;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&supplier->mutex);

	(void)locker;
	supplier->copied_bytes -= unused;
	queue->copied_bytes -= unused;
	queue->stalls += g_error_matches(*error, SANDBOX_ERROR, SANDBOX_STALLED) ||
			 g_error_matches(*error, SANDBOX_ERROR, SANDBOX_TIMED_OUT);
	if (size && user && user != SPILE_SYSTEM_USER &&
	    queue->table_bytes + size > MOST_TABLE_BYTES / 2)
		return fail(error, "its user's files have had their share of the module's memory");
	queue->table_bytes += size;
	return size;
}

/* A file that cannot be read gets an empty description, and is unwound by its frame pointer. */
static void build_table(void *data, void *queue_data)
{
	struct mapped_file *file = data;
	struct user_queue *queue = queue_data;
	struct supplier *supplier = queue->supplier;
	struct table_order order = { supplier->needs, .wait_hook = { is_running, supplier } };
	g_autoptr(GError) error = NULL;

	if (!is_running(supplier))
		return;

	GBytes *table = reserve_quota(queue, file, &order, &error) ?
				mapped_file_build_table(file, supplier->helpers, &order, &error) :
				NULL;

	file->is_lost =
		!settle_quota(queue, file, &order, table ? g_bytes_get_size(table) : 0, &error);
	if (file->is_lost) {
		g_bytes_unref(table);
		table = unwind_table_build(NULL, file->path, supplier->needs, 0, NULL);
	}
	if (error)
		helpers_warn_of_loss(supplier->helpers, file->path, "names", error);
	hand_over(supplier, file->number, table, file->path);

	g_mutex_lock(&supplier->mutex);
	g_hash_table_remove(supplier->pending, file);
	queue->waiting--;
	g_cond_broadcast(&supplier->progress);
	g_mutex_unlock(&supplier->mutex);
}

/* Under the mutex. */
static struct user_queue *queue_of(struct supplier *supplier, uint32_t user)
{
	struct user_queue *queue =
		g_hash_table_lookup(supplier->queues_by_user, GUINT_TO_POINTER(user));

	if (!queue) {
		queue = g_new0(struct user_queue, 1);
		queue->supplier = supplier;
		queue->workers =
			g_thread_pool_new(build_table, queue, HELPERS_FOR_A_USER, FALSE, NULL);
		g_hash_table_insert(supplier->queues_by_user, GUINT_TO_POINTER(user), queue);
	}
	return queue;
}

static void finish_queue(void *data)
{
	struct user_queue *queue = data;

	g_thread_pool_free(queue->workers, TRUE, TRUE);
	g_free(queue);
}

static bool take_image(struct supplier *supplier, struct spile_take_image *image)
{
	if (supplier->old_images < 0) {
		if (!TEMP_FAILURE_RETRY(ioctl(supplier->control, SPILE_CONTROL_TAKE_IMAGE, image)))
			return true;
		if (errno != ENOTTY)
			return false;
		supplier->old_images = format1_images_start(supplier->control);
	}
	return format1_images_take(supplier->old_images, image,
				   (struct wait_hook){ is_running, supplier });
}

static bool supply_next(struct supplier *supplier, bool waits)
{
	struct spile_take_image image = { .waits = waits };

	if (!is_running(supplier) || !take_image(supplier, &image))
		return false;

	struct mapped_file *file = mapped_file_create(&image);

	g_mutex_lock(&supplier->mutex);

	struct user_queue *queue = queue_of(supplier, mapped_file_user(file));

	queue->waiting++;
	g_ptr_array_add(supplier->files, file);
	g_hash_table_add(supplier->pending, file);
	g_mutex_unlock(&supplier->mutex);
	if (supplier->old_images >= 0) {
		build_table(file, queue);
		return true;
	}
	g_thread_pool_push(queue->workers, file, NULL);
	/* A process is held for this file, but for none that was mapped before the run. */
	if (waits)
		g_thread_pool_move_to_front(queue->workers, file);
	return true;
}

static void *supply_until_the_end(void *data)
{
	struct supplier *supplier = data;

	while (supply_next(supplier, false))
		;
	g_mutex_lock(&supplier->mutex);
	supplier->has_taken_first = true;
	g_cond_broadcast(&supplier->progress);
	g_mutex_unlock(&supplier->mutex);
	while (supply_next(supplier, true))
		;
	return NULL;
}

/* The system's files are waited for as long as they keep coming, since all users need them. */
static void wait_for_first_files(struct supplier *supplier)
{
	const int64_t limits = LONGEST_START_SECONDS * G_TIME_SPAN_SECOND;
	int64_t deadline = g_get_monotonic_time() + limits;
	guint awaited = G_MAXUINT;

	g_mutex_lock(&supplier->mutex);
	while (!interrupt_time() && g_get_monotonic_time() < deadline &&
	       (!supplier->has_taken_first || g_hash_table_size(supplier->pending))) {
		g_cond_wait_until(&supplier->progress, &supplier->mutex,
				  g_get_monotonic_time() + limits / 50);
		if (supplier->has_taken_first && awaited == G_MAXUINT)
			awaited = supplier->files->len;
		if (supplier->files->len <= awaited &&
		    queue_of(supplier, SPILE_SYSTEM_USER)->waiting)
			deadline = g_get_monotonic_time() + limits;
	}
	g_mutex_unlock(&supplier->mutex);
}

static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= WANTED_DESCRIPTORS)
		return;
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ WANTED_DESCRIPTORS,
						       MAX(limit.rlim_max, WANTED_DESCRIPTORS) }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct supplier *supplier_start(const struct loaded_module *module, uint32_t needs,
				struct helpers *helpers)
{
	struct supplier *supplier = g_new0(struct supplier, 1);
	GBytes *kernel_lines = needs & SPILE_NEEDS_KERNEL_LINES ? kernel_line_table() : NULL;

	supplier->control = module->control;
	supplier->needs = needs;
	supplier->helpers = helpers;
	supplier->old_images = -1;
	supplier->files = g_ptr_array_new_with_free_func(mapped_file_destroy);
	supplier->pending = g_hash_table_new(NULL, NULL);
	supplier->queues_by_user = g_hash_table_new_full(NULL, NULL, NULL, finish_queue);
	g_mutex_init(&supplier->mutex);
	g_cond_init(&supplier->progress);
	if (kernel_lines)
		hand_over(supplier, SPILE_KERNEL_IMAGE, kernel_lines, "the kernel");
	if (!helpers)
		return supplier;
	allow_many_files();
	supplier->thread = g_thread_new("spile-run", supply_until_the_end, supplier);
	wait_for_first_files(supplier);
	return supplier;
}

const struct mapped_file *supplier_file(struct supplier *supplier, uint32_t number, int64_t longest,
					bool *has_table)
{
	const int64_t deadline = g_get_monotonic_time() + longest;
	const struct mapped_file *file;

	g_mutex_lock(&supplier->mutex);
	do {
		file = number < supplier->files->len ? supplier->files->pdata[number] : NULL;
		*has_table = file && !g_hash_table_contains(supplier->pending, file);
	} while (!*has_table && g_cond_wait_until(&supplier->progress, &supplier->mutex, deadline));
	g_mutex_unlock(&supplier->mutex);
	return file;
}

void supplier_finish(struct supplier *supplier)
{
	g_atomic_int_set(&supplier->is_finishing, true);
	if (supplier->thread)
		g_thread_join(supplier->thread);
	g_hash_table_unref(supplier->queues_by_user);
	descriptor_close(&supplier->old_images);
	g_hash_table_unref(supplier->pending);
	g_ptr_array_unref(supplier->files);
	g_cond_clear(&supplier->progress);
	g_mutex_clear(&supplier->mutex);
	g_free(supplier);
}
