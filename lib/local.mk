# SPDX-License-Identifier: GPL-2.0-or-later
# What both commands link.

include lib/arch/local.mk

libspile_a_SOURCES += \
	lib/base/arena.c lib/base/arena.h \
	lib/base/cache.c lib/base/cache.h \
	lib/base/failure.c lib/base/failure.h \
	lib/base/files.c lib/base/files.h \
	lib/base/interrupts.h \
	lib/base/numbers.c lib/base/numbers.h \
	lib/base/scratch.c lib/base/scratch.h \
	lib/base/spawn.c lib/base/spawn.h \
	lib/base/suggest.c lib/base/suggest.h \
	lib/base/text.c lib/base/text.h \
	lib/base/varint.h \
	lib/cli/completion.c lib/cli/completion.h \
	lib/cli/given_options.c lib/cli/given_options.h \
	lib/cli/input_limits.c lib/cli/input_limits.h \
	lib/cli/install.c lib/cli/install.h \
	lib/cli/memory_limit.c lib/cli/memory_limit.h \
	lib/cli/result_paths.c lib/cli/result_paths.h \
	lib/cli/run_options.c lib/cli/run_options.h \
	lib/cli/trigger.c lib/cli/trigger.h \
	lib/ctypes/btf_types.c lib/ctypes/btf_types.h \
	lib/ctypes/ctype.c lib/ctypes/ctype.h \
	lib/ctypes/float_formulas.c lib/ctypes/float_formulas.h \
	lib/ctypes/variable.c lib/ctypes/variable.h \
	lib/distribution/distribution.c lib/distribution/distribution.h \
	lib/dwarf/body.c lib/dwarf/body.h \
	lib/dwarf/code.h \
	lib/dwarf/code_lines.c \
	lib/dwarf/code_search.c \
	lib/dwarf/code_variables.c \
	lib/dwarf/die.c lib/dwarf/die.h \
	lib/dwarf/dwarf_enums.c lib/dwarf/dwarf_enums.h \
	lib/dwarf/dwarf_index.c lib/dwarf/dwarf_index.h \
	lib/dwarf/dwarf_location.c lib/dwarf/dwarf_location.h \
	lib/dwarf/dwarf_passing.c lib/dwarf/dwarf_passing.h \
	lib/dwarf/dwarf_scan.c \
	lib/dwarf/dwarf_types.c lib/dwarf/dwarf_types.h \
	lib/dwarf/entries.c lib/dwarf/entries.h \
	lib/dwarf/entry_guess.c \
	lib/dwarf/entry_markers.c \
	lib/dwarf/entry_pieces.c \
	lib/dwarf/go_entries.c lib/dwarf/go_entries.h \
	lib/dwarf/go_variables.c lib/dwarf/go_variables.h \
	lib/dwarf/name_pattern.c lib/dwarf/name_pattern.h \
	lib/dwarf/signature.c lib/dwarf/signature.h \
	lib/dwarf/source.c lib/dwarf/source.h \
	lib/dwarf/split_dwarf.c lib/dwarf/split_dwarf.h \
	lib/dwarf/split_file.c lib/dwarf/split_file.h \
	lib/dwarf/split_search.c lib/dwarf/split_search.h \
	lib/dwarf/statement_copies.c \
	lib/elf/binary.c lib/elf/binary.h \
	lib/elf/debug_search.c lib/elf/debug_search.h \
	lib/elf/elf_image.c lib/elf/elf_image.h \
	lib/elf/extents.c lib/elf/extents.h \
	lib/elf/flow.c lib/elf/flow.h \
	lib/elf/functions.c lib/elf/functions.h \
	lib/elf/go_binary.c lib/elf/go_binary.h \
	lib/elf/loader_layout.c lib/elf/loader_layout.h \
	lib/elf/loading.c lib/elf/loading.h \
	lib/elf/marks.c lib/elf/marks.h \
	lib/elf/overloads.c lib/elf/overloads.h \
	lib/elf/plt.c lib/elf/plt.h \
	lib/elf/section_set.c lib/elf/section_set.h \
	lib/elf/sections.c lib/elf/sections.h \
	lib/elf/semaphores.c lib/elf/semaphores.h \
	lib/elf/symbols.c lib/elf/symbols.h \
	lib/elf/uprobes.c lib/elf/uprobes.h \
	lib/go/pclntab.c lib/go/pclntab.h \
	lib/kernel/hazards.c \
	lib/kernel/kallsyms.c lib/kernel/kallsyms.h \
	lib/kernel/kernel.c lib/kernel/kernel.h \
	lib/kernel/module_image.c lib/kernel/module_image.h \
	lib/kernel/release.c lib/kernel/release.h \
	lib/kernel/release_completion.c lib/kernel/release_completion.h \
	lib/kernel/roots.c lib/kernel/roots.h \
	lib/kernel/running.c lib/kernel/running.h \
	lib/kernel/tracepoints.c lib/kernel/tracepoints.h \
	lib/kernel/unpack.c lib/kernel/unpack.h \
	lib/names/cxx_match.c lib/names/cxx_match.h \
	lib/names/cxx_name.c lib/names/cxx_name.h \
	lib/names/cxx_spellings.c lib/names/cxx_spellings.h \
	lib/names/go_name.c lib/names/go_name.h \
	lib/names/mangling.c lib/names/mangling.h \
	lib/python/python.c lib/python/python.h \
	lib/python/python_versions.c lib/python/python_versions.h \
	lib/unwind/go_cfi.c lib/unwind/go_cfi.h \
	lib/unwind/unwind_table.c lib/unwind/unwind_table.h
