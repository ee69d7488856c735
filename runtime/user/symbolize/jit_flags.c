// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/jit_flags.h"

#include <fnmatch.h>
#include <stddef.h>

static const struct {
	const char *programs; /* a pattern */
	const char *advice;
} runtimes[] = {
	{ "java",
	  "run it with -XX:+PreserveFramePointer, and either attach with -x PID or add -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" },
	{ "node?(js)", "run it with --perf-basic-prof" },
	{ "deno", "run it with --v8-flags=--perf-basic-prof" },
	{ "@(chrome|chromium*|electron)", "run it with --no-sandbox --js-flags=--perf-basic-prof" },
	{ "dotnet", "run it with DOTNET_PerfMapEnabled=1" },
	{ "beam*", "run it with +JPperf map" },
	{ "julia*", "run it with ENABLE_JITPROFILING=1" },
	{ "php*", "run it with -d opcache.jit_debug=0x10" },
	{ "ruby*", "run it with --yjit-perf" },
	{ "postgres", "set jit_profiling_support = on" },
	{ "wasmtime", "run it with --profile=perfmap" },
	{ "qemu-*", "run it with -perfmap" },
	{ "luajit*", "build it with -DLUAJIT_USE_PERFTOOLS" },
};

const char *jit_flag_advice(const char *program)
{
	for (size_t i = 0; i < sizeof(runtimes) / sizeof(*runtimes); i++)
		if (!fnmatch(runtimes[i].programs, program, FNM_EXTMATCH))
			return runtimes[i].advice;
	return "have it write /tmp/perf-PID.map, or a jitdump";
}
