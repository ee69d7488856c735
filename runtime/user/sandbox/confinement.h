/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a helper gives up root, before it reads a byte that a traced process controls.
 *
 * Only its file system ids, its groups and its root folder are the traced process's. Its other user
 * ids are nobody's, so that the user can neither signal, trace nor renice it, and its files may be
 * shared with other users. FUSE alone insists on the user's own ids. A seccomp filter leaves it no
 * way to write a file, reach a network or run a program. The filter also refuses every open() but
 * those of confinement_open(), which stops the ones that libdw would make by itself.
 */
#pragma once

#include "runtime/common/image.h"

#include <glib.h>
#include <stdbool.h>

struct confinement {
	struct spile_credentials credentials;
	bool takes_all_ids; /* for a file on FUSE */
	/* The helper works for the user who runs this command, who need not be root. It has no
	 * right that the user lacks, so it goes on if it may not change its ids. */
	bool is_for_own_user;
	bool has_root_folder; /* if not, nothing can be opened by its path */
};

/* In the spawner. Both forget root's environment and keys, and the second installs the filter. */
void confinement_forget_secrets(void);
void confinement_prepare(void);

/*
 * `root` is a folder with O_PATH, or negative for spile-run's own. `*mapped` is a file with O_PATH
 * that the process has mapped, or negative, and is replaced by a descriptor for reading. The
 * process may have had no right to read it, as with an execute-only program, so permissions are
 * overridden for that one file. A crash is reported on `channel` from here on.
 */
bool confinement_enter(const struct confinement *confinement, int channel, int root, int *mapped,
		       GError **error);

/* For a helper that must signal a process and talk to it, and so has no filter: takes that user's
 * ids and that root folder, and keeps no privilege. */
bool confinement_become_user(uint32_t uid, uint32_t gid, int root, GError **error);

/* Opens a regular file for reading, and never a FIFO or a device: for those errno is ENXIO. `flags`
 * may have O_NOFOLLOW. */
int confinement_open(const char *path, int flags);
/* The path by which this process would reach the descriptor's file, or NULL. To be freed. */
char *confinement_path_of(int descriptor);
