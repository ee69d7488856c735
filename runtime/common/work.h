/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The amounts of work, in instructions, on which the translator and the runtime agree. */
#pragma once

enum {
	/* A hit that can pause does so after about this much work. */
	SPILE_WORK_SLICE = 500000,
	/* A hit that cannot pause fails after this much work, at the default limits. */
	SPILE_USUAL_WORK = 5000000,
};
