/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a loop at the start of a function from counting as calls.
 *
 * Each instruction that leads back to the probe has a breakpoint as well. If it is about to go
 * there, it leaves a note, and the probe passes over the arrival that finds the note. A note is for
 * one probe, one thread and one stack pointer. So a signal or an interrupt between the two
 * instructions does not take it, and neither does another thread after a preemption.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/ptrace.h>

/* Call the first before arming a probe that has repeats, and the second after disarming it. */
int spile_repeats_start(void);
void spile_repeats_stop(void);

/* At a repeat, which leads to the probe if the condition holds. All three work in any context. */
void spile_repeat_note(const struct spile_probe *probe, u64 condition, const struct pt_regs *regs);
/* At the probe: whether a repeat led there. The second also removes the note. */
bool spile_repeat_is_noted(const struct spile_probe *probe, const struct pt_regs *regs);
bool spile_repeat_take(const struct spile_probe *probe, const struct pt_regs *regs);
