/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the stacks that a script asks to have printed. */
#pragma once

#include "runtime/user/output/sink.h"
#include "runtime/user/stream/definitions.h"
#include "runtime/user/stream/items.h"

/* Returns false at a frame that has not been defined. */
bool print_stack(struct sink *sink, const struct definitions *definitions,
		 const struct stack_item *item);
