/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system call that a handler is running for. */
#pragma once

#include "arch_syscall.h"
#include "runtime/kernel/script.h"

static inline enum spile_syscall current_call(const struct spile_context *c)
{
	return c->probe->syscall.call;
}

static inline bool is_on_return(const struct spile_context *c)
{
	return c->probe->syscall.on_return;
}

static inline enum spile_argument_kind argument_kind(const struct spile_context *c, u64 index)
{
	return index < SPILE_SYSCALL_ARGUMENTS ?
		       spile_syscalls[current_call(c)].kinds[index] & ~SPILE_ARG_OUTPUT :
		       SPILE_ARG_END;
}

static inline bool argument_is_output(const struct spile_context *c, u32 index)
{
	return spile_syscalls[current_call(c)].kinds[index] & SPILE_ARG_OUTPUT;
}
