// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/files.h"

#include "lib/base/failure.h"
#include "lib/base/interrupts.h"
#include "lib/base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	LARGEST_STREAM = 256 << 20,
	DEEPEST_FOLDER = 16
};

void descriptor_disown(int *descriptor)
{
	*descriptor = -1;
}

void descriptor_close(int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

GBytes *descriptor_read_up_to(int descriptor, size_t most, const char *name, GError **error)
{
	g_autoptr(GByteArray) contents = g_byte_array_new();
	uint8_t block[64 * 1024];

	for (ssize_t size = 1; size && contents->len <= most;) {
		size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof(block)));
		if (size < 0) {
			fail_errno(error, "cannot read %s", name);
			return NULL;
		}
		g_byte_array_append(contents, block, (guint)size);
	}
	return g_byte_array_free_to_bytes(g_steal_pointer(&contents));
}

GBytes *descriptor_read_all(int descriptor, const char *name, GError **error)
{
	g_autoptr(GBytes) contents = descriptor_read_up_to(descriptor, LARGEST_STREAM, name, error);

	if (!contents || g_bytes_get_size(contents) <= LARGEST_STREAM)
		return g_steal_pointer(&contents);
	fail(error, "cannot read %s: it is longer than %d MB", name, LARGEST_STREAM >> 20);
	return NULL;
}

GBytes *file_read(const char *path, GError **error)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status)) {
		fail_errno(error, "cannot read %s", path);
		return NULL;
	}
	if (S_ISREG(status.st_mode) && status.st_size) {
		g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);

		if (mapped)
			return g_mapped_file_get_bytes(mapped);
	}
	return descriptor_read_all(descriptor, path, error);
}

/* The advice would erase memory that is no file's, and map_files has only the ranges of files. */
void file_release_pages(GBytes *file)
{
	size_t size;
	const void *start = g_bytes_get_data(file, &size);
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	g_autofree char *range = g_strdup_printf("/proc/self/map_files/%zx-%zx", (size_t)start,
						 (size_t)start + (size + page - 1) / page * page);

	if (g_file_test(range, G_FILE_TEST_IS_SYMLINK))
		madvise((void *)start, size, MADV_DONTNEED);
}

char *file_read_trimmed(const char *path)
{
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

bool descriptor_write_all(int descriptor, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		const ssize_t written = write(descriptor, at, size);

		if (written >= 0) {
			at += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = descriptor, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}

static mode_t result_mode(void)
{
	return geteuid() ? 0666 : 0600;
}

static void give_to_caller(int descriptor, const char *path)
{
	int64_t user, group;

	if (!geteuid() && number_parse(getenv("SUDO_UID") ?: "", &user) &&
	    number_parse(getenv("SUDO_GID") ?: "-1", &group) &&
	    fchown(descriptor, (uid_t)user, (gid_t)group))
		notice("warning: cannot give %s to user %u: %s", path, (uid_t)user,
		       g_strerror(errno));
}

int result_open(const char *path, int flags)
{
	const int created = open(path, flags | O_CREAT | O_EXCL, result_mode());

	if (created < 0)
		return open(path, flags | O_CREAT, result_mode());
	give_to_caller(created, path);
	return created;
}

/* A file system that has no modes, such as FAT, refuses the change, as it ignores a new file's. */
bool result_start_afresh(int descriptor)
{
	struct stat status;

	if (fstat(descriptor, &status) || !S_ISREG(status.st_mode))
		return true;
	fchmod(descriptor, status.st_mode & result_mode());
	return !ftruncate(descriptor, 0);
}

/* Has `write` fill the temporary file, and closes its descriptor. */
static bool fill_draft(int descriptor, const char *path, bool is_result, file_writer *write,
		       const void *data, GError **error)
{
	FILE *out = fdopen(descriptor, "w");

	if (!out) {
		fail_errno(error, "cannot write %s", path);
		close(descriptor);
		return false;
	}
	if (is_result)
		give_to_caller(descriptor, path);

	bool ok = write(out, data, error);

	if (ok &&
	    (fflush(out) || ferror(out) || (is_result && fdatasync(descriptor) && errno != EINVAL)))
		ok = fail_errno(error, "cannot write %s", path);
	if (fclose(out) && ok)
		ok = fail_errno(error, "cannot write %s", path);
	return ok;
}

static bool replace(const char *path, bool is_result, file_writer *write, const void *data,
		    GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);

	if (g_mkdir_with_parents(folder, 0755))
		return fail_errno(error, "cannot make the folder %s", folder);

	DEFER_INTERRUPTS;
	const int descriptor =
		g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, is_result ? (int)result_mode() : 0644);

	if (descriptor < 0)
		return fail_errno(error, "cannot write %s", path);
	if (fill_draft(descriptor, path, is_result, write, data, error) &&
	    (!rename(draft, path) || fail_errno(error, "cannot write %s", path)))
		return true;
	unlink(draft);
	return false;
}

static bool write_bytes(FILE *out, const void *bytes, GError **error G_GNUC_UNUSED)
{
	size_t size;
	const void *data = g_bytes_get_data((GBytes *)bytes, &size);

	if (size)
		fwrite(data, 1, size, out);
	return true;
}

bool file_replace(const char *path, const void *data, size_t size, GError **error)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);

	return file_replace_bytes(path, bytes, error);
}

bool result_replace(const char *path, file_writer *write, const void *data, GError **error)
{
	return replace(path, true, write, data, error);
}

const void *bytes_region(GBytes *bytes, size_t offset, size_t size)
{
	size_t whole;
	const char *data = g_bytes_get_data(bytes, &whole);

	return data && offset <= whole && size <= whole - offset ? data + offset : NULL;
}

bool file_replace_bytes(const char *path, GBytes *bytes, GError **error)
{
	return replace(path, false, write_bytes, bytes, error);
}

bool file_copy(const char *from, const char *to, GError **error)
{
	g_autoptr(GBytes) contents = file_read(from, error);

	return contents && file_replace_bytes(to, contents, error);
}

int memory_file_create(GBytes *contents, GError **error)
{
	int descriptor = memfd_create("spile", 0);

	if (descriptor < 0 ||
	    !descriptor_write_all(descriptor, g_bytes_get_data(contents, NULL),
				  g_bytes_get_size(contents)) ||
	    lseek(descriptor, 0, SEEK_SET)) {
		fail_errno(error, "cannot make a file in memory");
		descriptor_close(&descriptor);
	}
	return descriptor;
}

static void list_folder(const char *root, const char *folder, uint32_t depth, GPtrArray *files)
{
	g_autofree char *path = g_build_filename(root, folder, NULL);
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *relative = g_build_filename(folder, name, NULL);
		g_autofree char *full = g_build_filename(root, relative, NULL);
		struct stat status;

		if (name[0] == '.' || stat(full, &status))
			continue;
		if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER)
			list_folder(root, relative, depth + 1, files);
		else if (S_ISREG(status.st_mode))
			g_ptr_array_add(files, g_steal_pointer(&relative));
	}
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *tree_list(const char *root)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);

	list_folder(root, "", 0, files);
	g_ptr_array_sort(files, compare_paths);
	return files;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	remove(path);
	return 0;
}

void tree_remove(const char *root)
{
	nftw(root, remove_entry, DEEPEST_FOLDER, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
