/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This processor's code_is_mark() and code_find_got_calls(), which lib/elf/uprobes.h describes. */
#pragma once

#include "lib/elf/uprobes.h"

bool x86_64_is_mark(struct binary *binary, uint64_t address);
got_call_list x86_64_find_got_calls(struct binary *binary, const struct section *code,
				    GHashTable *slots);
