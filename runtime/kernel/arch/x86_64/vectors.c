// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads a program's xmm registers, and changes none.
 *
 * The kernel leaves them in the processor when a task enters it. It saves them only when it
 * switches tasks or needs them itself, and then sets TIF_NEED_FPU_LOAD until the return to user
 * space. A uprobe's hit can sleep before its handler runs, so both cases occur.
 */
#include "kernel_features.h"
#include "runtime/kernel/script.h"

#include <asm/cpufeature.h>
#include <linux/irqflags.h>
#include <linux/sched.h>
#include <linux/thread_info.h>

static const union fpregs_state *saved_state(void)
{
#if defined(SPILE_HAS_x86_task_fpu)
	/* x86_task_fpu() is not exported where it is a function, which only adds a check. */
	return &((const struct fpu *)(current + 1))->fpstate->regs;
#elif defined(SPILE_HAS_fpstate)
	return &current->thread.fpu.fpstate->regs;
#else
	return &current->thread.fpu.state;
#endif
}

static void read_saved(u32 number, u64 words[2])
{
	const union fpregs_state *state = saved_state();

	/*
	 * XSAVE need not write registers that are all zero, and leaves stale bytes in their place.
	 */
	if (!boot_cpu_has(X86_FEATURE_XSAVE) || state->xsave.header.xfeatures & XFEATURE_MASK_SSE)
		memcpy(words, &state->fxsave.xmm_space[4 * number], 2 * sizeof(u64));
}

#define READ_LIVE(number)                                                              \
	case number:                                                                   \
		asm volatile("movups %%xmm" #number ", %0" : "=m"(*(u64(*)[2])words)); \
		break

static void read_live(u32 number, u64 words[2])
{
	switch (number) {
		READ_LIVE(0);
		READ_LIVE(1);
		READ_LIVE(2);
		READ_LIVE(3);
		READ_LIVE(4);
		READ_LIVE(5);
		READ_LIVE(6);
		READ_LIVE(7);
		READ_LIVE(8);
		READ_LIVE(9);
		READ_LIVE(10);
		READ_LIVE(11);
		READ_LIVE(12);
		READ_LIVE(13);
		READ_LIVE(14);
		READ_LIVE(15);
	}
}

/*
 * Only a uprobe's handler calls this, and nothing can save the registers while interrupts are off.
 */
int64_t spile_vector_word(struct spile_context *c, int64_t word)
{
	const u32 number = (u64)word / 2 % X86_64_VECTOR_COUNT;
	u64 words[2] = { 0 };

	lockdep_assert_irqs_disabled();
	if (test_thread_flag(TIF_NEED_FPU_LOAD))
		read_saved(number, words);
	else
		read_live(number, words);
	return words[word & 1];
}
