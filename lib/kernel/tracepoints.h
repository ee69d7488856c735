/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kernel's own data says of its tracepoints and its system calls. */
#pragma once

#include "lib/elf/binary.h"

struct tracepoint {
	const char *system; /* "" for one that has no event */
	const char *name;
	struct binary *binary;
	uint64_t address;
};

typedef LIST(struct tracepoint) tracepoint_list;

/* Of the kernel or a module, which must be open. */
tracepoint_list tracepoints_of(struct binary *binary);
/* Their formulas are event words. */
c_variable_list tracepoint_arguments(const struct tracepoint *tracepoint);

/* The names of the modules that may have a tracepoint that matches. The first call for a kernel
 * reads every module. */
string_list tracepoint_modules(struct binary_set *set, const char *system_pattern,
			       const char *name_pattern);

/* The arguments of a system call by the kernel's names, with no pieces yet. */
c_variable_list syscall_parameters(struct binary *kernel, const char *call);
