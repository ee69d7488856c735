/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The points of the uprobe provider that need no symbols. The file's binary must be open. */
#pragma once

#include "translator/providers/programs.h"

/* marks.c: adds the sites of a .mark point in one file, or sets `error`. */
void find_marks(struct site_request *request, struct probed_file file, GError **error);
/* Says how to raise a mark's semaphore. NULL if it has none, or none that can be raised. */
const struct spile_semaphore_details *make_semaphore_details(struct binary *binary,
							     const struct mark *mark);

/* plt.c: adds the sites of a .plt point in one file, or sets `error`. */
void find_plt_stubs(struct site_request *request, struct probed_file file, GError **error);
