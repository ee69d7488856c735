/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Private temporary folders. Neither they nor the tools that work in them outlive this process. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/*
 * Makes a folder, and returns its path, to be freed, which is safe to hand to make. Folders nest:
 * the last one made is the first to be removed or kept.
 */
char *scratch_create(GError **error);
/* These remove the latest folder, or leave it for good. Both end any tool that still runs in it. */
void scratch_remove(void);
void scratch_keep(void);

/* The process group for a tool that works in the latest folder, or 0 if there is no folder. */
pid_t scratch_group(void);
