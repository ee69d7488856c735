// SPDX-License-Identifier: GPL-2.0-or-later
/* The container that a cgroup stands for. */
#include "runtime/common/container_names.h"
#include "runtime/kernel/library/string.h"

enum {
	WORK_PER_BYTE = 30
};

void spile_container_of_cgroup(struct spile_context *c, struct spile_string *result,
			       const struct spile_string *name)
{
	const struct spile_text_part id = spile_container_named_by(name->text, name->length);

	spile_charge(c, name->length * WORK_PER_BYTE);
	string_set(result, id.start ?: "", id.length);
}
