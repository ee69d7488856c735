// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the compressed kernel in a bzImage. The kernel's Documentation/arch/x86/boot.rst gives the
 * setup header. <asm/bootparam.h> has it too, but only where Spile is built on x86.
 */
#include "lib/arch/x86_64/x86_64.h"
#include "lib/base/files.h"

#include <string.h>

#define HEADER_MAGIC "HdrS"

/* Offsets in the file. */
enum {
	SETUP_SECTS_AT = 0x1f1,
	HEADER_MAGIC_AT = 0x202,
	PAYLOAD_OFFSET_AT = 0x248,
	PAYLOAD_LENGTH_AT = 0x24c,
};

enum {
	SECTOR_SIZE = 512,
	DEFAULT_SETUP_SECTS = 4, /* what a setup_sects of 0 means */
};

GBytes *x86_64_find_payload(GBytes *image)
{
	uint32_t offset, length;
	const uint8_t *header = bytes_region(image, 0, PAYLOAD_LENGTH_AT + sizeof(length));

	if (!header || memcmp(header + HEADER_MAGIC_AT, HEADER_MAGIC, strlen(HEADER_MAGIC)) != 0)
		return NULL;
	memcpy(&offset, header + PAYLOAD_OFFSET_AT, sizeof(offset));
	memcpy(&length, header + PAYLOAD_LENGTH_AT, sizeof(length));

	/* The offset counts from the end of the boot sector and the setup sectors. */
	const size_t start =
		(size_t)(1 + (header[SETUP_SECTS_AT] ?: DEFAULT_SETUP_SECTS)) * SECTOR_SIZE +
		offset;

	return bytes_region(image, start, length) ? g_bytes_new_from_bytes(image, start, length) :
						    NULL;
}
