/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The per-user cache. An entry is a file, whose name is a digest of the contents of all its inputs.
 *
 * An entry is written as a draft and renamed into place, so no reader sees half of one. A checksum
 * file beside it catches one that a crash or a person has damaged since. Root loads modules from
 * its cache, so a folder that another user could write to is never used.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct digest;

/* Starts a digest of several inputs. Their sizes are hashed too, so their boundaries count. */
struct digest *digest_create(void);
/* Returns 32 hexadecimal digits, to be freed, and destroys the digest. */
char *digest_finish(struct digest *digest);

void digest_add(struct digest *digest, const void *data, size_t size);
void digest_add_string(struct digest *digest, const char *text);
/* Adds a file's contents. A missing file is an input too, which differs from any contents. */
void digest_add_file(struct digest *digest, const char *path);

/*
 * Returns the path of an entry, to be freed, whether or not it exists. Its folder is made if need
 * be.
 */
char *cache_path(const char *kind, const char *name, GError **error);
/* Whether the entry is there and whole. If so, it is marked as used now. */
bool cache_has(const char *path);

/*
 * Locks an entry that takes long to make. Ask cache_has() again afterwards: this waits while
 * another process holds the lock, and tells the user that it is `task` if that is not NULL. Closing
 * the descriptor that is returned, or dying, releases the lock.
 */
int cache_claim(const char *path, const char *task);
/*
 * Stores an entry. If its kind has many more than `keep`, only the `keep` that were used last stay.
 */
bool cache_store(const char *path, GBytes *contents, guint keep, GError **error);
