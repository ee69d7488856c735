/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a wildcard from counting one event twice. The tapset has several names for some events: a
 * group such as `nfs.fop.entries` stands for its members, and `nfs.proc3.read` for a part of
 * `nfs.proc.read`. All such names lead to their sites through one and the same alias, and the
 * tapset defines the name that covers the others first.
 */
#pragma once

#include "translator/elab/points.h"

/*
 * The sites from `first` on are those of one wildcard, which stands inside the wrapping `outside`.
 * Where several of the tapset's names reach a site through the same alias, only the first is kept.
 */
void drop_synonyms(found_site_list *found, uint32_t first, const struct wrapping *outside);
