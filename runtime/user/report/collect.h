/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes what a script says about its profiles. */
#pragma once

#include "runtime/common/profile.h"
#include "runtime/user/report/profiles.h"
#include "runtime/user/symbolize/symbolizer.h"

struct profile_event {
	struct spile_profile_item item;
	const char *texts[SPILE_PROFILE_TEXTS];
};

void profiles_collect(struct profiles *profiles, const struct profile_event *event,
		      struct symbolizer *symbolizer, struct sink *sink);
