// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/file_store.h"

#include "lib/base/failure.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/user/process/interrupt.h"

#include <sys/resource.h>

enum {
	/* An ordinary user's quota is half of each of these two. */
	MOST_COPIED_BYTES = 512 << 20,
	MOST_TABLE_BYTES = 256 << 20,

	/* Of the files in which functions are found. The module has room for four times as many. */
	MOST_PROBED_FILES_OF_A_USER = 1024,

	HELPERS_FOR_A_USER = 4,
	/* Each stall may leave a process that cannot be killed. */
	MOST_STALLS_OF_A_USER = 64,
	LONGEST_START_SECONDS = 5,
	WANTED_DESCRIPTORS = 1 << 18,
};

struct user_queue {
	struct file_store *store;
	GThreadPool *workers;
	uint32_t waiting; /* how many of the user's files have no table yet */
	uint32_t stalls, probed_files;
	uint64_t copied_bytes, table_bytes;
};

struct file_store {
	uint32_t needs;
	GArray *searches;
	struct helpers *helpers;
	struct table_receiver receiver;
	int is_cancelled; /* atomic */

	/* Guards the fields below, and the counts in the queues. */
	GMutex mutex;
	GCond progress;
	GPtrArray *files; /* by number */
	GHashTable *pending; /* the set of files that have no table yet */
	GHashTable *queues_by_user;
	uint64_t copied_bytes;
	bool has_initial_files;
};

void file_store_cancel(struct file_store *store)
{
	g_atomic_int_set(&store->is_cancelled, true);
}

bool file_store_is_cancelled(struct file_store *store)
{
	return g_atomic_int_get(&store->is_cancelled);
}

static bool is_running(void *store)
{
	return !file_store_is_cancelled(store);
}

/* Says in `order` what the user's quota allows, and charges any copy to it. Fails if too many of
 * the user's files have stalled. */
static bool reserve_quota(struct user_queue *queue, const struct mapped_file *file,
			  struct table_order *order, GError **error)
{
	struct file_store *store = queue->store;
	const uint32_t user = mapped_file_user(file);
	const uint64_t share = user && user != SPILE_SYSTEM_USER ? 2 : 1;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);

	(void)locker;
	if (queue->stalls >= MOST_STALLS_OF_A_USER)
		return fail(error, "too many files of its user have stalled");
	order->largest =
		MOST_TABLE_BYTES / share - MIN(queue->table_bytes, MOST_TABLE_BYTES / share);
	order->makes_copy = file->needs_copy &&
			    store->copied_bytes + file->size <= MOST_COPIED_BYTES &&
			    queue->copied_bytes + file->size <= MOST_COPIED_BYTES / share;
	store->copied_bytes += order->makes_copy ? file->size : 0;
	queue->copied_bytes += order->makes_copy ? file->size : 0;
	return true;
}

/* Charges a table of `size` bytes, and refunds a copy that was not made. Returns whether there is a
 * table that may be used: helpers work side by side, so the quota may have shrunk since the order.
 */
static bool settle_quota(struct user_queue *queue, const struct mapped_file *file,
			 const struct table_order *order, size_t size, GError **error)
{
	struct file_store *store = queue->store;
	const uint32_t user = mapped_file_user(file);
	const uint64_t unused = order->makes_copy && file->version.size >= 0 ? file->size : 0;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);

	(void)locker;
	store->copied_bytes -= unused;
	queue->copied_bytes -= unused;
	queue->stalls += g_error_matches(*error, SANDBOX_ERROR, SANDBOX_STALLED) ||
			 g_error_matches(*error, SANDBOX_ERROR, SANDBOX_TIMED_OUT);
	if (size && user && user != SPILE_SYSTEM_USER &&
	    queue->table_bytes + size > MOST_TABLE_BYTES / 2)
		return fail(error, "its user's files have had their share of the module's memory");
	queue->table_bytes += size;
	return size;
}

static bool reserve_probed_file(struct user_queue *queue, GError **error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->store->mutex);

	(void)locker;
	if (queue->probed_files == MOST_PROBED_FILES_OF_A_USER)
		return fail(error, "too many files of its user are probed already");
	queue->probed_files++;
	return true;
}

static void set_functions(void *queue_data, const struct mapped_file *file, GBytes *functions)
{
	struct user_queue *queue = queue_data;
	const struct file_store *store = queue->store;
	g_autoptr(GError) error = NULL;

	if (!reserve_probed_file(queue, &error) ||
	    !store->receiver.set_functions(store->receiver.data, file, functions, &error))
		helpers_warn(store->helpers, "no probes in %s: %s", file->path, error->message);
}

/* A file that cannot be read gets an empty table, and is unwound by its frame pointer. */
static void build_table(void *data, void *queue_data)
{
	struct mapped_file *file = data;
	struct user_queue *queue = queue_data;
	struct file_store *store = queue->store;
	struct table_order order = { store->needs, .wait_hook = { is_running, store },
				     .searches = store->searches,
				     .receiver = { set_functions, queue } };
	g_autoptr(GError) error = NULL;

	if (!is_running(store))
		return;

	GBytes *table = reserve_quota(queue, file, &order, &error) ?
				mapped_file_build_table(file, store->helpers, &order, &error) :
				NULL;

	file->is_lost =
		!settle_quota(queue, file, &order, table ? g_bytes_get_size(table) : 0, &error);
	if (file->is_lost) {
		g_bytes_unref(table);
		table = unwind_table_build(NULL, file->path, store->needs, 0, NULL);
	}
	if (error)
		helpers_warn_of_loss(store->helpers, file->path,
				     store->searches->len ? "names or probes" : "names", error);
	store->receiver.call(store->receiver.data, file->number, table, file->path);

	g_mutex_lock(&store->mutex);
	g_hash_table_remove(store->pending, file);
	queue->waiting--;
	g_cond_broadcast(&store->progress);
	g_mutex_unlock(&store->mutex);
}

/* The caller holds the mutex. */
static struct user_queue *queue_of(struct file_store *store, uint32_t user)
{
	struct user_queue *queue =
		g_hash_table_lookup(store->queues_by_user, GUINT_TO_POINTER(user));

	if (!queue) {
		queue = g_new0(struct user_queue, 1);
		queue->store = store;
		queue->workers =
			g_thread_pool_new(build_table, queue, HELPERS_FOR_A_USER, FALSE, NULL);
		g_hash_table_insert(store->queues_by_user, GUINT_TO_POINTER(user), queue);
	}
	return queue;
}

static void finish_queue(void *data)
{
	struct user_queue *queue = data;

	g_thread_pool_free(queue->workers, TRUE, TRUE);
	g_free(queue);
}

void file_store_add(struct file_store *store, const struct spile_take_image *image,
		    enum table_urgency urgency)
{
	struct mapped_file *file = mapped_file_create(image);

	g_mutex_lock(&store->mutex);

	struct user_queue *queue = queue_of(store, mapped_file_user(file));

	queue->waiting++;
	g_ptr_array_add(store->files, file);
	g_hash_table_add(store->pending, file);
	g_mutex_unlock(&store->mutex);
	if (urgency == TABLE_AT_ONCE)
		build_table(file, queue);
	else
		g_thread_pool_push(queue->workers, file, NULL);
	if (urgency == TABLE_FIRST)
		g_thread_pool_move_to_front(queue->workers, file);
}

void file_store_end_initial_files(struct file_store *store)
{
	g_mutex_lock(&store->mutex);
	store->has_initial_files = true;
	g_cond_broadcast(&store->progress);
	g_mutex_unlock(&store->mutex);
}

/* The system's files are waited for as long as they keep coming, since all users need them. */
void file_store_await_initial_files(struct file_store *store)
{
	const int64_t longest = LONGEST_START_SECONDS * G_TIME_SPAN_SECOND;
	int64_t deadline = g_get_monotonic_time() + longest;
	guint awaited = G_MAXUINT;

	g_mutex_lock(&store->mutex);
	while (!interrupt_time() && g_get_monotonic_time() < deadline &&
	       (!store->has_initial_files || g_hash_table_size(store->pending))) {
		g_cond_wait_until(&store->progress, &store->mutex,
				  g_get_monotonic_time() + longest / 50);
		if (store->has_initial_files && awaited == G_MAXUINT)
			awaited = store->files->len;
		if (store->files->len <= awaited && queue_of(store, SPILE_SYSTEM_USER)->waiting)
			deadline = g_get_monotonic_time() + longest;
	}
	g_mutex_unlock(&store->mutex);
}

/* The store keeps up to two descriptors for every file that any process maps. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= WANTED_DESCRIPTORS)
		return;
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ WANTED_DESCRIPTORS,
						       MAX(limit.rlim_max, WANTED_DESCRIPTORS) }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct file_store *file_store_create(uint32_t needs, GArray *searches, struct helpers *helpers,
				     struct table_receiver receiver)
{
	struct file_store *store = g_new0(struct file_store, 1);

	store->needs = needs;
	store->searches = searches;
	store->helpers = helpers;
	store->receiver = receiver;
	store->files = g_ptr_array_new_with_free_func(mapped_file_destroy);
	store->pending = g_hash_table_new(NULL, NULL);
	store->queues_by_user = g_hash_table_new_full(NULL, NULL, NULL, finish_queue);
	g_mutex_init(&store->mutex);
	g_cond_init(&store->progress);
	allow_many_files();
	return store;
}

const struct mapped_file *file_store_find(struct file_store *store, uint32_t number,
					  int64_t longest, bool *has_table)
{
	const int64_t deadline = g_get_monotonic_time() + longest;
	const struct mapped_file *file;

	g_mutex_lock(&store->mutex);
	do {
		file = number < store->files->len ? store->files->pdata[number] : NULL;
		*has_table = file && !g_hash_table_contains(store->pending, file);
	} while (!*has_table && g_cond_wait_until(&store->progress, &store->mutex, deadline));
	g_mutex_unlock(&store->mutex);
	return file;
}

void file_store_destroy(struct file_store *store)
{
	g_hash_table_unref(store->queues_by_user);
	g_hash_table_unref(store->pending);
	g_ptr_array_unref(store->files);
	g_array_unref(store->searches);
	g_cond_clear(&store->progress);
	g_mutex_clear(&store->mutex);
	g_free(store);
}
