/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel, its modules and programs are all loaded at addresses that differ from run to run, so
 * a script's module holds no absolute ones. An address in the kernel or in a module is kept as an
 * offset from an "anchor": a symbol that the runtime can find. An address in a program is kept as
 * an offset in its file. The address book lists the anchors and the files that a script needs.
 */
#pragma once

#include "lib/elf/binary.h"
#include "runtime/common/probes.h"

/* The symbol that stands for one section of a module. It becomes a struct spile_anchor. */
struct anchor {
	struct binary *module;
	size_t section;
	const struct symbol *symbol;
};

struct address_book {
	LIST(struct anchor) anchors;
	LIST(struct binary *) files;
	const struct symbol *kernel_anchor; /* NULL until an address in the kernel is needed */
	uint32_t watched_points; /* how many have a number in their struct spile_watch */
};

/*
 * Turns a link-time address in the kernel or in a module into an offset from an anchor, and adds
 * the anchor to the book if it is new.
 */
bool address_book_relate(struct address_book *book, struct binary *binary, uint64_t address,
			 struct spile_address *relative, GError **error);
/*
 * Returns the number by which the runtime knows a program or a library, and adds it if it is new.
 */
uint32_t address_book_add_file(struct address_book *book, struct binary *file);
