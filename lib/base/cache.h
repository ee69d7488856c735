/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The per-user cache. An entry's name is a digest of the contents of all its inputs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct digest;

struct digest *digest_create(void);
/* Returns 32 hexadecimal digits, to be freed, and destroys the digest. */
char *digest_finish(struct digest *digest);

void digest_add(struct digest *digest, const void *data, size_t size);
void digest_add_string(struct digest *digest, const char *text);
/* A missing file is an input too, unlike any contents. */
void digest_add_file(struct digest *digest, const char *path);

/* Returns the path of an entry, whether or not it exists. Its folder does. */
char *cache_path(const char *kind, const char *name, GError **error);
/* Whether the entry is there and whole. If so, it is marked as used now. */
bool cache_has(const char *path);

/*
 * Call this before making an entry that takes long, and then ask cache_has() again. It waits while
 * another process makes the entry, and says so if `task` is given. Closing the descriptor that it
 * returns, or dying, lets the next one go on.
 */
int cache_claim(const char *path, const char *task);
/* Also removes all but the `keep` entries of its kind that were used last. */
bool cache_store(const char *path, GBytes *contents, guint keep, GError **error);
