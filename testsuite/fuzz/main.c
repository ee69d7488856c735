// SPDX-License-Identifier: GPL-2.0-or-later
/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include "testsuite/fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct {
		const char *name;
		void (*run)(const uint8_t *data, size_t size);
	} targets[] = { { "script", fuzz_script },	 { "format", fuzz_format },
			{ "regex", fuzz_regex },	 { "location", fuzz_location },
			{ "unwinder", fuzz_unwinder },	 { "metadata", fuzz_metadata },
			{ "names", fuzz_names },	 { "go_table", fuzz_go_table },
			{ "jit_files", fuzz_jit_files }, { "capture", fuzz_capture } };

	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		if (!g_strcmp0(getenv("FUZZ_TARGET"), targets[i].name)) {
			targets[i].run(data, size);
			return 0;
		}
	}
	abort();
}
