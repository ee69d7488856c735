// SPDX-License-Identifier: GPL-2.0-or-later
/* How much memory the script's module takes, under the headings that SystemTap has. */
#include "runtime/kernel/compat/module.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/library/string.h"

#include <linux/kernel.h>
#include <linux/sizes.h>

void spile_module_size(struct spile_context *c, struct spile_string *result)
{
	const struct compat_module_size own = compat_size_of_module(THIS_MODULE);
	const u64 claimed = spile_claimed_memory();
	struct spile_context measured;
	const u64 context_size = spile_lay_out_buffers(&measured, NULL);
	u64 contexts = 0, rings = 0;

	for (u32 cpu = 0; cpu < spile_cpu_count(); cpu++) {
		contexts += context_size;
		rings += handler_state_of(spile_cpus.contexts[cpu])->ring.size;
	}
	spile_string_end_at(result, scnprintf(result->text, c->string_room + 1,
					      "%lludata/%llutext/%lluctx/%llunet/%llualloc kb",
					      own.data / SZ_1K, own.text / SZ_1K, contexts / SZ_1K,
					      rings / SZ_1K,
					      (claimed - min(claimed, contexts + rings)) / SZ_1K));
}
