/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Matches -G and NAME=VALUE to the globals of a module. */
#pragma once

#include "runtime/user/cli/job.h"

/* Fills the job's settings, from its options and its metadata. */
bool settings_resolve(struct job *job, GError **error);
