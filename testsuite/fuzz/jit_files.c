// SPDX-License-Identifier: GPL-2.0-or-later
/* The target whose input is a file in which a JIT compiler names its code. */
#include "lib/base/files.h"
#include "runtime/user/symbolize/jitdump.h"
#include "runtime/user/symbolize/perf_maps.h"
#include "testsuite/fuzz/targets.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void check(struct code_finding found, uint64_t address, uint64_t when)
{
	g_assert_true(found.from <= when && when <= found.to);
	g_assert_true(!found.function || (address - found.function->start < found.function->size &&
					  strlen(found.function->name) <= 4096));
}

/* The input is read as both kinds of file: after its first half, after all, and once rewritten. */
void fuzz_jit_files(const uint8_t *data, size_t size)
{
	auto_close int file = memfd_create("jit", 0);
	struct perf_map *map = perf_map_create(file);
	struct jitdump *dump = jitdump_create(file);

	for (uint32_t round = 0; round < 3; round++) {
		if (round == 2)
			lseek(file, 0, SEEK_SET);
		descriptor_write_all(file, data + (round ? size / 2 : 0), (size + !!round) / 2);
		perf_map_update(map, NULL);
		jitdump_update(dump, NULL);
		for (uint64_t address = 0xff0; address < 0x1100; address += 0x20) {
			check(perf_map_find(map, address, address % 200), address, address % 200);
			check(jitdump_find(dump, address, address % 200), address, address % 200);
		}
	}
	perf_map_destroy(map);
	jitdump_destroy(dump);
}
