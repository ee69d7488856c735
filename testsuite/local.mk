# SPDX-License-Identifier: GPL-2.0-or-later
# The programs that the tests run, and the targets that run the tests.

check_PROGRAMS = bin/float-check bin/regex-check bin/unwind-check
check_PROGRAMS += bin/containers-asan
check_PROGRAMS += bin/containers-tsan
include testsuite/unit/containers/local.mk
check_PROGRAMS += bin/print-details
include testsuite/unit/details/local.mk
check_PROGRAMS += bin/present-stream bin/record-stream
include testsuite/unit/stream/local.mk

check_PROGRAMS += bin/package-hints
bin_package_hints_SOURCES = testsuite/commands/package_hints.c runtime/user/symbolize/packages.c

bin_unwind_check_SOURCES = testsuite/unit/unwind_check.c runtime/common/eh_frame.c \
	runtime/kernel/unwind/cfi.c runtime/kernel/unwind/expression.c runtime/kernel/unwind/walk.c \
	runtime/kernel/unwind/short_rules.c
bin_unwind_check_CFLAGS = $(AM_CFLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all

# testsuite/fuzz/run.py builds this, in a tree of its own that has clang's sanitizers.
EXTRA_PROGRAMS = bin/fuzz
bin_fuzz_SOURCES = testsuite/fuzz/location.c testsuite/fuzz/main.c testsuite/fuzz/names.c testsuite/fuzz/targets.h \
	testsuite/fuzz/texts.c testsuite/fuzz/unwinder.c runtime/kernel/unwind/cfi.c runtime/kernel/unwind/expression.c runtime/kernel/unwind/walk.c \
	runtime/kernel/unwind/short_rules.c testsuite/fuzz/jit_files.c \
	runtime/user/symbolize/code_history.c runtime/user/symbolize/jitdump.c runtime/user/symbolize/perf_maps.c \
	testsuite/fuzz/capture.c runtime/user/cli/replay.c runtime/user/process/command.c \
	$(capture_sources) $(presentation_sources) $(stream_sources)
nodist_bin_fuzz_SOURCES = $(nodist_libspile_user_a_SOURCES)
fuzzed_objects = $(filter-out translator/cli/main.o,$(bin_spile_OBJECTS))
bin_fuzz_LDADD = $(fuzzed_objects) $(LDADD)
EXTRA_bin_fuzz_DEPENDENCIES = $(fuzzed_objects)
bin_fuzz_LDFLAGS = -fsanitize=fuzzer

bin_float_check_SOURCES = testsuite/unit/float_check.c
bin_float_check_LDADD = $(LDADD) -lm

bin_regex_check_SOURCES = testsuite/unit/regex_check.c translator/regex/pattern.c \
	translator/regex/regex.c translator/regex/dfa.c

# The system's Python, which is the one that Debian's pytest is installed for.
PYTHON = /usr/bin/python3
PYTEST_FLAGS =
# Each worker runs one guest at a time, and a guest that shares its core misses its times.
TEST_WORKERS = 2
PYTEST = SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B -m pytest -n $(TEST_WORKERS)

check-local: all $(check_PROGRAMS)
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	$(PYTEST) -m 'not slow' $(PYTEST_FLAGS) '$(srcdir)/testsuite'

check-slow: all $(check_PROGRAMS)
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	$(PYTEST) -m slow $(PYTEST_FLAGS) '$(srcdir)/testsuite'

KERNELS = all
check-kernels: all $(check_PROGRAMS)
	KERNELS='$(KERNELS)' $(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py' --update
	KERNELS='$(KERNELS)' $(PYTEST) -m by_kernel $(PYTEST_FLAGS) '$(srcdir)/testsuite'

check-compat: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/compat/run.py' compat $(COMPAT_FLAGS) $(EXAMPLES)

check-systemtap: all
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	$(PYTEST) -n0 $(PYTEST_FLAGS) '$(srcdir)/testsuite/compat/same_output.py'

check-runtimes: all
	'$(srcdir)/scripts/install-packages' default-jdk-headless nodejs hugo postgresql redis-server linux-perf
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	$(PYTEST) -rP $(PYTEST_FLAGS) '$(srcdir)/testsuite/profiling/real_runtimes.py'

fuzzers: $(BUILT_SOURCES) all-local
	$(MAKE) $(AM_MAKEFLAGS) bin/fuzz

FUZZ_SECONDS = 300
check-fuzz: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/fuzz/run.py' fuzz $(FUZZ_SECONDS) $(TARGETS)

check-debug-kernel: all
	SPILE_BIN='$(abs_builddir)/bin' PYTHONPATH='$(srcdir)/testsuite' $(PYTHON) -B '$(srcdir)/testsuite/checking/debug_kernel.py' $(CASES)

check-soak: all
	SPILE_BIN='$(abs_builddir)/bin' PYTHONPATH='$(srcdir)/testsuite' $(PYTHON) -B '$(srcdir)/testsuite/checking/soak.py' $(PARTS)

SEEDS = 0-999
check-atomicity: all
	SPILE_BIN='$(abs_builddir)/bin' PYTHONPATH='$(srcdir)/testsuite' $(PYTHON) -B '$(srcdir)/testsuite/atomicity/check.py' $(SEEDS)

GUEST_SEEDS = 0-39
check-many-cpus: all
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	GUEST_SEEDS='$(GUEST_SEEDS)' $(PYTEST) $(PYTEST_FLAGS) '$(srcdir)/testsuite/atomicity/test_sixteen_cpus.py'

BUILDS = *
check-counts: all
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	BUILDS='$(BUILDS)' $(PYTEST) $(PYTEST_FLAGS) '$(srcdir)/testsuite/counts'

PYTHONS = all
check-python: all
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	PYTHONS='$(PYTHONS)' $(PYTEST) $(PYTEST_FLAGS) '$(srcdir)/testsuite/profiling/test_python.py'

check-distributions:
	'$(srcdir)/testsuite/checking/distributions.sh' $(PARTS)

check-analyzer: all
	'$(srcdir)/.ci/lint' deep-analysis

check-limits: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/checking/limits.py' $(KINDS)

check-released: all
	SPILE_BIN='$(abs_builddir)/bin' '$(srcdir)/testsuite/checking/released.sh'

.PHONY: check-analyzer check-atomicity check-compat check-counts check-debug-kernel check-distributions check-fuzz check-kernels check-limits check-many-cpus check-python check-released check-runtimes check-slow check-soak check-systemtap fuzzers
