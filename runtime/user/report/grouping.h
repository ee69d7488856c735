/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Regroups a profile by its samples' owners. */
#pragma once

#include "runtime/user/report/profiles.h"

/* What stands for an owner of that process, in place of the process's name. To be freed. */
char *group_label(enum spile_grouping grouping, const char *process, const struct owner *owner);

/*
 * Returns the profile as its `grouping` asks: with a group's label at the root of each path. The
 * result is not among the profiles' own, and lasts as long as they do.
 */
const struct profile *profile_grouped(struct profiles *profiles, const struct profile *profile);
