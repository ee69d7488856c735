/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A release's kernel and modules as binaries: their files, debug files, symbols and BTF. */
#pragma once

#include "lib/elf/binary.h"
#include "lib/kernel/release.h"

typedef LIST(struct binary *) binary_list;

/* Makes a set that holds the release's kernel, not yet open. The release must outlive the set. If
 * it is NULL, the kernel must never be opened. */
struct binary_set *kernel_binary_set_create(struct arena *arena, struct release *release);

/* Whether the address is that of a per-CPU variable, of which each CPU has a copy elsewhere. */
bool kernel_address_is_per_cpu(struct binary *kernel, uint64_t address);

/*
 * The types in the BTF of the kernel or a module, which need not be open. Without BTF it returns
 * NULL, and the error says what to install.
 */
struct ctype_source *kernel_btf(struct binary *binary, GError **error);

/*
 * Adds the modules that match to the set, and returns them. `pattern` is a name with wildcards, in
 * which '-' and '_' are alike, or the path of a .ko file. Other names are offered to `suggestion`,
 * which may be NULL.
 */
binary_list kernel_find_modules(struct binary_set *set, const char *pattern,
				struct suggestion *suggestion);

/* Why a kprobe at the address would fail or endanger the machine, or NULL if it is safe. */
const char *kernel_probe_hazard(struct binary *binary, const char *function, uint64_t address,
				bool on_return);
/* Whether the hazard is only that the code is gone, so that a probe would miss nothing there. */
bool kernel_hazard_is_harmless(const char *hazard);

/* The vmlinux that has the DWARF, as a binary of its own, which needs no image unpacked. NULL if
 * none is installed. */
struct binary *kernel_debug_image(struct binary_set *set);
