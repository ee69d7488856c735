/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The compiler reads this before a script's generated C, which is otherwise left as it is. */
#pragma once

#define SPILE_HEADERLESS
#include "testsuite/atomicity/machine.h"

/* A handler may release its locks here, before it returns to the driver. */
#define spile_unlock(...) \
	((c->pending & SPILE_PENDING_LOCKS ? take_ticket() : (void)0), spile_unlock(__VA_ARGS__))

/* With so short a slice, even a small report pauses. */
#define SPILE_WORK_SLICE 200
