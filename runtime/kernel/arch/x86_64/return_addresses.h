/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A return probe replaces the return address on the stack with that of a trampoline. From kernel
 * commit 19138af1bd88 on, the kernel's unwinder sees through that. Before, a stack would end there,
 * so the addresses that Spile's own probes replace are noted here, by their places on the stack.
 */
#pragma once

#include <asm/unwind.h>
#include <linux/types.h>

#if defined(CONFIG_ARCH_CORRECT_STACKTRACE_ON_KRETPROBE) || defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define COMPAT_NOTES_RETURN_ADDRESSES false
#else
#define COMPAT_NOTES_RETURN_ADDRESSES true
#endif

/* At the entry of a call whose return is to be probed. */
void spile_note_return_address(const u64 *place);
/* Puts the frame's true address back into the state, if it has the trampoline's. */
void spile_see_through_trampoline(struct unwind_state *state);
