/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says why probes in programs saw nothing, or too little, from the state of their files. */
#pragma once

#include "runtime/common/counters.h"
#include "runtime/user/stream/metadata.h"

struct probed_files;

/* Notes what each of the script's files is now. `metadata` must outlive the result. */
struct probed_files *probed_files_note(const struct metadata *metadata, bool has_target);
void probed_files_free(struct probed_files *files);

/* Whether a probe's `failure` says that it matched no process. */
bool is_unmatched(int32_t failure);
/* Warns of such a probe. A cause that an earlier warning gave for the same file is not repeated. */
void probed_files_explain(struct probed_files *files, const struct spile_probe_losses *losses);
/* Warns of the files that were replaced during the run, unless that has been said. */
void probed_files_warn_of_changes(struct probed_files *files);
