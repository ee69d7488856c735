/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the module keeps about a file of CPython: the interpreter, or the _asyncio module. */
#pragma once

#include "runtime/common/stack.h"

#include <linux/string.h>

struct python_image {
	struct spile_python interpreter; /* its version is 0 if the file holds only the module */
	struct spile_python_extension extension;
};

/* Copies both parts from an unwind table. Returns false if the table has none. */
static inline bool python_image_load(struct python_image *image,
				     const struct spile_image_header *header, const char *texts)
{
	const u64 offset = header->python.extension;

	if (!offset || offset + sizeof(image->extension) > header->text_size)
		return false;
	image->interpreter = header->python;
	memcpy(&image->extension, texts + offset, sizeof(image->extension));
	/* The offsets only ever lead to reads that may fail, but this number is a shift count. */
	return image->extension.objects.text_state_shift < 32;
}
