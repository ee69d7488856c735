/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The interpreter in a handler's process. Its memory is anyone's to write, and other threads change
 * it meanwhile, so every walk is bounded and nothing that is read is trusted.
 */
#pragma once

#include "runtime/common/python.h"
#include "runtime/kernel/script.h"

struct python_process {
	struct spile_context *c;
	const struct spile_python *python;
	const struct spile_python_layout *layout;
	u64 bias;
	u32 image;
	bool is_current;
	bool has_failed; /* some read did */
};

/* False if there is none that has started. */
bool spile_python_open(struct spile_context *c, struct python_process *process);

/* A word that cannot be read is 0. */
u64 spile_python_word(struct python_process *process, u64 address);
bool spile_python_read(struct python_process *process, void *to, u64 address, u32 size);

/* The address of the state of the handler's thread, or 0 if that runs no Python code. */
u64 spile_python_thread(struct python_process *process);
u64 spile_python_top_frame(struct python_process *process, u64 thread);
