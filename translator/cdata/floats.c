// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A C float reads as the bits of the double that equals it, as in SystemTap, so that the fp_
 * functions take either. Scripts for Spile's first release got its own 32 bits, and passed those to
 * fp32_to_fp64(). So in a script that reads a float, that function lets such a double through.
 */
#include "translator/cdata/lowering.h"

struct expr *widen_float(struct lowering *lowering, struct expr *bits)
{
	lowering->program->reads_floats |= !lowering->is_trial;
	return call_intrinsic(lowering, bits->at, INTRINSIC_spile_fp_from_single, bits, NULL);
}

static void redirect_widening(struct walker *walker, struct expr **slot)
{
	struct lowering *lowering = (struct lowering *)walker;
	struct expr *call = *slot;
	const struct function *called = call->kind == EXPR_CALL ? call->call.function : NULL;

	walk_expr_children(walker, call);
	/* The translator's own calls have a declaration of their own, and are left alone. */
	if (called && called->intrinsic == &intrinsics[INTRINSIC_spile_fp_from_single] &&
	    called != lowering->compilation->intrinsic_functions[INTRINSIC_spile_fp_from_single])
		*slot = call_intrinsic(lowering, call->at, INTRINSIC_spile_fp_widen_once,
				       call->call.arguments.items[0], NULL);
}

void widen_floats_only_once(struct compilation *compilation, struct program *program)
{
	if (program->reads_floats)
		lower_each_routine(compilation, program,
				   (struct walker){ .on_expr = redirect_widening }, false);
}
