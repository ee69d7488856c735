/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a dynamic loader keeps what leads to the libraries' thread-local storage (TLS). */
#pragma once

#include "lib/elf/binary.h"

/* Addresses are the loader's own, at link time. */
struct loader_layout {
	bool is_musl; /* or else glibc */
	uint64_t debug; /* of glibc's struct r_debug, or of musl's pointer to it */

	/* The rest is for glibc. */
	uint64_t slotinfo_list; /* the address of _dl_tls_dtv_slotinfo_list */
	uint32_t modid_offset, static_offset; /* of l_tls_modid and l_tls_offset in a link_map */
};

/*
 * Fails for a loader that is neither glibc's nor musl's. glibc's libc must lie beside its loader.
 */
bool loader_layout_read(struct binary *loader, struct loader_layout *layout, GError **error);
