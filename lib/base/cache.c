// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/cache.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define CHECKSUM_ENDING ".seal"
/* Files are written in this folder, under a shared lock on it, and then moved into place. */
#define DRAFTS "drafts"

enum {
	/* A larger entry is read again only if its stamp has changed. */
	LARGEST_ALWAYS_CHECKED = 1 << 20,
	/* A process that has been stopped holds its claim for ever. */
	LONGEST_CLAIM_WAIT_US = 600 * G_USEC_PER_SEC,
	CLAIM_PAUSE_US = 20000,
};

/* Each start hashes megabytes of kernel files, which with SHA-256 would outlast the compiler. */
struct digest {
	XXH3_state_t *state;
};

struct digest *digest_create(void)
{
	struct digest *digest = g_new(struct digest, 1);

	digest->state = XXH3_createState();
	XXH3_128bits_reset(digest->state);
	return digest;
}

char *digest_finish(struct digest *digest)
{
	const XXH128_hash_t hash = XXH3_128bits_digest(digest->state);

	XXH3_freeState(digest->state);
	g_free(digest);
	return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	XXH3_128bits_update(digest->state, &size, sizeof(size));
	XXH3_128bits_update(digest->state, data, size);
}

void digest_add_string(struct digest *digest, const char *text)
{
	digest_add(digest, text, strlen(text));
}

void digest_add_file(struct digest *digest, const char *path)
{
	g_autoptr(GBytes) contents = file_read(path, NULL);

	digest_add_string(digest, contents ? "file" : "missing");
	if (contents)
		digest_add(digest, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

/* Root loads what it finds in its cache, so no other user may control any folder above it. */
static bool only_root_controls(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	struct stat status;

	if (!stat(path, &status)) {
		const bool shared =
			status.st_mode & S_IWOTH || (status.st_mode & S_IWGRP && status.st_gid);

		if (status.st_uid || (shared && !(status.st_mode & S_ISVTX)))
			return false;
	}
	return !strcmp(parent, path) || only_root_controls(parent);
}

/* Makes the folder, and returns its real path if this user alone controls it. Otherwise NULL. */
static char *accept_root(const char *wanted)
{
	struct stat status;

	if (!g_path_is_absolute(wanted) || (!geteuid() && !only_root_controls(wanted)) ||
	    g_mkdir_with_parents(wanted, 0700))
		return NULL;

	g_autofree char *path = realpath(wanted, NULL);

	if (!path || stat(path, &status) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH) || access(path, W_OK) ||
	    (!geteuid() && !only_root_controls(path)))
		return NULL;
	return g_steal_pointer(&path);
}

/* The later choices serve `sudo -E`, and accounts that have no home. */
static char *find_root(GError **error)
{
	g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "spile", NULL);
	char *root = accept_root(usual);

	if (root)
		return root;

	const struct passwd *account = getpwuid(geteuid());
	g_autofree char *own =
		g_build_filename(account ? account->pw_dir : "", ".cache/spile", NULL);
	g_autofree char *last = g_strdup_printf("/var/tmp/spile-cache-%u", geteuid());

	root = accept_root(own) ?: accept_root(last);
	if (!root)
		fail(error,
		     "cannot use %s as the cache: set XDG_CACHE_HOME to a folder that only "
		     "you can write",
		     usual);
	return root;
}

/* While no process is writing, each draft is one that SIGKILL cut short. */
static void remove_stale_drafts(const char *root)
{
	g_autofree char *folder = g_build_filename(root, DRAFTS, NULL);
	auto_close int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	g_autoptr(GDir) listing =
		lock >= 0 && !flock(lock, LOCK_EX | LOCK_NB) ? g_dir_open(folder, 0, NULL) : NULL;

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		unlinkat(lock, name, 0);
}

char *cache_path(const char *kind, const char *name, GError **error)
{
	static char *root;

	if (!root && (root = find_root(error)))
		remove_stale_drafts(root);
	if (!root)
		return NULL;

	g_autofree char *folder = g_build_filename(root, kind, NULL);

	if (mkdir(folder, 0700) && errno != EEXIST) {
		fail_errno(error, "cannot make the folder %s", folder);
		return NULL;
	}
	return g_build_filename(folder, name, NULL);
}

static bool put_in_place(const char *path, const void *data, size_t size, GError **error)
{
	g_autofree char *name = g_uuid_string_random();
	g_autofree char *draft = cache_path(DRAFTS, name, error);

	if (!draft)
		return false;

	DEFER_INTERRUPTS;
	g_autofree char *folder = g_path_get_dirname(draft);
	auto_close int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock >= 0)
		flock(lock, LOCK_SH);

	auto_close int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (file >= 0 && descriptor_write_all(file, data, size) && !rename(draft, path))
		return true;
	fail_errno(error, "cannot write %s", path);
	unlink(draft);
	return false;
}

/*
 * A file's stamp changes if it is written, and at each boot, since a crash may have lost some of
 * it.
 */
static char *stamp_of(const char *path)
{
	g_autofree char *boot = file_read_trimmed("/proc/sys/kernel/random/boot_id");
	struct stat status = { 0 };

	stat(path, &status);
	return g_strdup_printf("%s %ju %jd %jd.%ld", boot ?: "", (uintmax_t)status.st_ino,
			       (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
			       status.st_ctim.tv_nsec);
}

static char *digest_of(GBytes *contents)
{
	struct digest *digest = digest_create();

	digest_add(digest, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
	return digest_finish(digest);
}

/*
 * An entry's checksum file holds its digest, and the stamp that it had when that was last checked.
 */
static bool write_checksum(const char *path, const char *digest, GError **error)
{
	g_autofree char *checksum_path = g_strconcat(path, CHECKSUM_ENDING, NULL);
	g_autofree char *stamp = stamp_of(path);
	g_autofree char *checksum = g_strconcat(digest, stamp, NULL);

	return put_in_place(checksum_path, checksum, strlen(checksum), error);
}

bool cache_has(const char *path)
{
	g_autofree char *checksum_path = g_strconcat(path, CHECKSUM_ENDING, NULL);
	g_autofree char *checksum = file_read_trimmed(checksum_path);
	struct stat status;

	if (!checksum || stat(path, &status))
		return false;
	/* The time of the last use is kept only to the hour, which spares most runs a write. */
	if (time(NULL) - status.st_mtime > 3600)
		utimensat(AT_FDCWD, path, NULL, 0);

	g_autofree char *stamp = stamp_of(path);
	const bool has_same_stamp = g_str_has_suffix(checksum, stamp);

	if (has_same_stamp && status.st_size > LARGEST_ALWAYS_CHECKED)
		return true;

	g_autoptr(GBytes) contents = file_read(path, NULL);
	g_autofree char *digest = contents ? digest_of(contents) : NULL;

	if (!digest || !g_str_has_prefix(checksum, digest))
		return false;
	if (!has_same_stamp)
		write_checksum(path, digest, NULL);
	return true;
}

/* Returns 1 if this process now has the only lock on the byte, 0 if it has none, and -1 if the file
 * system has no locks. */
static int try_claim(int folder, off_t byte)
{
	struct flock own = { .l_type = F_RDLCK, .l_start = byte, .l_len = 1 }, other = own;

	other.l_type = F_WRLCK;
	if (fcntl(folder, F_OFD_SETLK, &own) || fcntl(folder, F_OFD_GETLK, &other))
		return -1;
	if (other.l_type == F_UNLCK)
		return 1;
	own.l_type = F_UNLCK;
	return fcntl(folder, F_OFD_SETLK, &own);
}

/*
 * A claim is a lock on one byte of the entry's folder, so that no lock file is ever left behind. A
 * folder takes only shared locks. So each process takes one and then looks for another's, and two
 * that see each other both let go and try again after a random pause.
 */
int cache_claim(const char *path, const char *task)
{
	g_autofree char *folder = g_path_get_dirname(path);
	const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const int64_t start = g_get_monotonic_time();

	while (!try_claim(descriptor, g_str_hash(path))) {
		const int64_t waited = g_get_monotonic_time() - start;

		if (waited > LONGEST_CLAIM_WAIT_US)
			break;
		if (task && waited > G_USEC_PER_SEC)
			notice("waiting for another Spile, which is %s", g_steal_pointer(&task));
		g_usleep((gulong)g_random_int_range(CLAIM_PAUSE_US, 2 * CLAIM_PAUSE_US));
	}
	return descriptor;
}

struct dated_entry {
	char *path;
	time_t used;
};

static int newest_first(const void *left, const void *right)
{
	const struct dated_entry *a = left, *b = right;

	return (a->used < b->used) - (a->used > b->used);
}

static void trim(const char *path, guint keep)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (!g_str_has_suffix(name, CHECKSUM_ENDING))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	/* The slack keeps a full cache from being scanned for every new entry. */
	if (paths->len <= keep + keep / 4)
		return;

	g_autofree struct dated_entry *entries = g_new(struct dated_entry, paths->len);

	for (guint i = 0; i < paths->len; i++) {
		struct stat status;

		entries[i].path = paths->pdata[i];
		entries[i].used = stat(entries[i].path, &status) ? 0 : status.st_mtime;
	}
	qsort(entries, paths->len, sizeof(*entries), newest_first);
	for (guint i = keep; i < paths->len; i++) {
		g_autofree char *checksum = g_strconcat(entries[i].path, CHECKSUM_ENDING, NULL);

		if (strcmp(entries[i].path, path) != 0) {
			unlink(checksum);
			tree_remove(entries[i].path);
		}
	}
}

bool cache_store(const char *path, GBytes *contents, guint keep, GError **error)
{
	g_autofree char *digest = digest_of(contents);

	DEFER_INTERRUPTS;

	trim(path, keep);
	return put_in_place(path, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents),
			    error) &&
	       write_checksum(path, digest, error);
}
