/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The procedure linkage table (PLT), and the slots of the global offset table (GOT) behind it. */
#pragma once

#include "lib/elf/binary.h"

/* A slot of the GOT, into which the dynamic loader puts an address. */
struct got_slot {
	uint64_t address;
	/* The symbol that goes there. An IFUNC of the file's own has a name for each alias. */
	string_list names;
};

struct plt_stub {
	uint64_t address;
	struct got_slot slot; /* that it jumps through */
};

typedef struct got_slot_list {
	struct got_slot *items;
	uint32_t count;
} got_slot_list;
typedef LIST(struct plt_stub) plt_stub_list;

/* The slots of an open binary that may hold a function's address. Each has at least one name. */
got_slot_list got_slots_of(struct binary *binary);
/* The stubs of an open binary's PLT. */
plt_stub_list plt_stubs_of(struct binary *binary);
/* The file's own function that the slot leads to unless another file takes its name, or 0. */
uint64_t got_slot_own_function(struct binary *binary, uint64_t slot);
