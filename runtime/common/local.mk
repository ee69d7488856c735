# SPDX-License-Identifier: GPL-2.0-or-later
# Freestanding code. The commands link it, and it is installed as source for the kernel runtime.

libspile_a_SOURCES += \
	runtime/common/container_names.c \
	runtime/common/eh_frame.c \
	runtime/common/format.c \
	runtime/common/format_parse.c \
	runtime/common/histogram.c \
	runtime/common/regex.c \
	runtime/common/soft_float.c \
	runtime/common/soft_float_single.c \
	runtime/common/soft_float_text.c \
	runtime/common/stack.c \
	runtime/common/syscall_table.c \
	runtime/common/writer.c

nobase_dist_pkgdata_DATA += \
	runtime/common/arch/x86_64/conditions.h \
	runtime/common/arch/x86_64/dwarf_registers.h \
	runtime/common/arch/x86_64/uprobe_rules.h \
	runtime/common/constant_sets.def \
	runtime/common/container_names.c runtime/common/container_names.h \
	runtime/common/control.h \
	runtime/common/counters.h \
	runtime/common/cursor.h \
	runtime/common/eh_frame.c runtime/common/eh_frame.h \
	runtime/common/format.c runtime/common/format.h \
	runtime/common/format_parse.c \
	runtime/common/function_search.h \
	runtime/common/histogram.c runtime/common/histogram.h \
	runtime/common/image.h \
	runtime/common/intrinsics.def \
	runtime/common/intrinsics.h \
	runtime/common/jit.h \
	runtime/common/metadata.h \
	runtime/common/probes.h \
	runtime/common/profile.h \
	runtime/common/python.h \
	runtime/common/record.h \
	runtime/common/regex.c runtime/common/regex.h \
	runtime/common/soft_float.c runtime/common/soft_float.h \
	runtime/common/soft_float_single.c \
	runtime/common/soft_float_text.c \
	runtime/common/stack.c runtime/common/stack.h \
	runtime/common/syscall_table.c runtime/common/syscall_table.h \
	runtime/common/syscalls.def \
	runtime/common/timed.h \
	runtime/common/trigger.h \
	runtime/common/types.h \
	runtime/common/values.h \
	runtime/common/work.h \
	runtime/common/writer.c runtime/common/writer.h
