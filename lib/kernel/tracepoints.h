/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kernel's own data says of its tracepoints and its system calls. */
#pragma once

#include "lib/elf/binary.h"

struct tracepoint {
	const char *system; /* such as "sched"; "" for a tracepoint that has no trace event */
	const char *name;
	struct binary *binary;
	uint64_t address; /* of its struct tracepoint */
};

typedef LIST(struct tracepoint) tracepoint_list;

/* Lists the tracepoints of the kernel or of a module, which must be open. */
tracepoint_list tracepoints_of(struct binary *binary);
/* A tracepoint's arguments, each with a formula that is a FORMULA_EVENT_WORD. */
c_variable_list tracepoint_arguments(const struct tracepoint *tracepoint);

/* The names of the modules that may have a tracepoint that matches. The first call for a kernel
 * reads every module. */
string_list tracepoint_modules(struct binary_set *set, const char *system_pattern,
			       const char *name_pattern);

/* The arguments of a system call by the kernel's names, with no pieces yet. */
c_variable_list syscall_parameters(struct binary *kernel, const char *call);
