// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/store.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/flight_recorder.h"

#include <fcntl.h>
#include <unistd.h>

struct capture_store {
	struct flight_recorder *recorder; /* with one, the rest is not used */
	const char *path;
	int descriptor;
	bool created; /* the file did not exist before */
	bool started;
	uint64_t size;
	int failure; /* the errno of the first failure, or 0 */
};

static bool open_file(struct capture_store *store, GError **error)
{
	store->created =
		access(store->path, F_OK) && !g_file_test(store->path, G_FILE_TEST_IS_SYMLINK);
	store->descriptor = result_open(store->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return store->descriptor >= 0 ||
	       fail_errno(error, "cannot write the capture %s", store->path);
}

struct capture_store *capture_store_open(const struct run_options *options, GError **error)
{
	struct capture_store store = { .path = options->record_path, .descriptor = -1 };

	if (options->keep_last)
		store.recorder = flight_recorder_create(options, error);
	if (options->keep_last ? !store.recorder : !open_file(&store, error))
		return NULL;
	return g_memdup2(&store, sizeof(store));
}

void capture_store_close(struct capture_store *store)
{
	g_clear_pointer(&store->recorder, flight_recorder_destroy);
	descriptor_close(&store->descriptor);
	if (store->created && !store->started)
		unlink(store->path);
	g_free(store);
}

static bool append(struct capture_store *store, const void *data, size_t size)
{
	store->size += size;
	return descriptor_write_all(store->descriptor, data, size);
}

static bool start_file(struct capture_store *store)
{
	store->started = true;
	return result_start_afresh(store->descriptor) &&
	       append(store, &capture_header, sizeof(capture_header));
}

static bool write_piece(struct capture_store *store, const struct capture_piece *piece)
{
	if (!store->started && !start_file(store))
		return false;

	const struct piece_header header = piece_header_at(piece, store->size);

	return append(store, &header, sizeof(header)) &&
	       append(store, piece->stored, header.stored_size);
}

bool capture_store_add(struct capture_store *store, struct capture_piece *piece)
{
	if (store->recorder) {
		flight_recorder_add(store->recorder, piece);
		return true;
	}
	if (!store->failure && !write_piece(store, piece))
		store->failure = errno;
	piece_release(piece);
	return !store->failure;
}

void capture_store_snapshot(struct capture_store *store)
{
	if (store->recorder)
		flight_recorder_snapshot(store->recorder);
}

bool capture_store_finish(struct capture_store *store, GError **error)
{
	if (store->recorder)
		return flight_recorder_finish(store->recorder, error);
	if (close(store->descriptor) && !store->failure)
		store->failure = errno;
	descriptor_disown(&store->descriptor);
	if (store->failure)
		failure_set(error, store->failure, "cannot write the capture %s", store->path);
	return !store->failure;
}
