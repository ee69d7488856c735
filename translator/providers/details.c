// SPDX-License-Identifier: GPL-2.0-or-later
/* The layouts of the structs that stand inside others. Each provider defines those of its own. */
#include "translator/providers/details.h"

DEFINE_LAYOUT(spile_address, anchor, offset);
DEFINE_LAYOUT(spile_watch, pid, program, point, can_widen);
DEFINE_LAYOUT(spile_semaphore_details, address, data_address, data_offset, is_left_to_kernel,
	      mark_byte);
DEFINE_LAYOUT(spile_repeat_details, distances, conditions);
DEFINE_LAYOUT(spile_return_details, exits, own_exit_count, slots, is_open, is_tail_recursive,
	      may_be_tail_recursive, is_go);
