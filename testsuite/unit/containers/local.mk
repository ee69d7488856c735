# SPDX-License-Identifier: GPL-2.0-or-later
# The runtime's freestanding parts and their cases, built once for each kind of sanitizer.

containers_check_sources = \
	runtime/kernel/containers/aggregate.c \
	runtime/kernel/containers/array.c \
	runtime/kernel/containers/array_sort.c \
	runtime/kernel/containers/deltas.c \
	runtime/kernel/containers/locks.c \
	runtime/kernel/containers/pool.c \
	runtime/kernel/containers/sketch.c \
	runtime/kernel/containers/stripes.c \
	runtime/kernel/containers/tallies.c \
	runtime/kernel/containers/texts.c \
	runtime/kernel/containers/waits.c \
	runtime/kernel/core/run_state.c \
	runtime/kernel/library/string.c \
	runtime/kernel/transport/ring.c \
	runtime/user/session/rings.c \
	testsuite/unit/containers/aggregates.c \
	testsuite/unit/containers/arrays.c \
	testsuite/unit/containers/check.c \
	testsuite/unit/containers/deltas.c \
	testsuite/unit/containers/growth.c \
	testsuite/unit/containers/list_sort.c \
	testsuite/unit/containers/locks.c \
	testsuite/unit/containers/percentiles.c \
	testsuite/unit/containers/platform.c \
	testsuite/unit/containers/ring.c \
	testsuite/unit/containers/run_state.c \
	testsuite/unit/containers/stripes.c \
	testsuite/unit/containers/tallies.c \
	testsuite/unit/containers/texts.c \
	testsuite/unit/containers/waits.c

# The runtime is written for kbuild's flags, which are those of the second line.
containers_check_flags = $(AM_CFLAGS) -pthread -I$(srcdir)/testsuite/unit/containers -include preemption.h \
	-fno-strict-aliasing -fno-strict-overflow -Wno-unused-parameter -Wno-missing-field-initializers

bin_containers_asan_SOURCES = $(containers_check_sources)
bin_containers_asan_CFLAGS = $(containers_check_flags) -fsanitize=address,undefined -fno-sanitize-recover=all

bin_containers_tsan_SOURCES = $(containers_check_sources)
bin_containers_tsan_CFLAGS = $(containers_check_flags) -fsanitize=thread
