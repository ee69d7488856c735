/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The modules and files whose addresses a script holds, which are settled only when it runs. */
#pragma once

#include "lib/elf/binary.h"
#include "runtime/common/probes.h"

/* As struct spile_anchor. */
struct anchor {
	struct binary *module;
	size_t section;
	const struct symbol *symbol;
};

struct address_book {
	LIST(struct anchor) anchors;
	LIST(struct binary *) files;
	const struct symbol *kernel_anchor; /* NULL until an address in the kernel is needed */
};

/* `binary` is the kernel or a module. */
bool address_book_relate(struct address_book *book, struct binary *binary, uint64_t address,
			 struct spile_address *relative, GError **error);
/* Returns the number of a program or a library. */
uint32_t address_book_add_file(struct address_book *book, struct binary *file);
