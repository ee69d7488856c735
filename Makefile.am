# The build folder is laid out like a prefix, with bin/ and share/spile/, so Spile runs from it.

# GLib warns of any function that is newer than RHEL 9's version.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	-DSPILE_BINDIR='"$(bindir)"' -DSPILE_DATADIR='"$(pkgdatadir)"' \
	$(patsubst -I%,-isystem %,$(GLIB_CFLAGS) $(ELF_CFLAGS) $(DW_CFLAGS) $(BPF_CFLAGS) $(XXHASH_CFLAGS) $(EVDEV_CFLAGS) \
		$(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(LZ4_CFLAGS) $(ZSTD_CFLAGS) $(JSON_CFLAGS) $(PROTOBUF_CFLAGS))
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
LDADD = libspile.a $(GLIB_LIBS) $(DW_LIBS) $(ELF_LIBS) $(BPF_LIBS) $(XXHASH_LIBS) $(ZLIB_LIBS) $(LZMA_LIBS) \
	$(LZ4_LIBS) $(ZSTD_LIBS) $(EVDEV_LIBS) $(JSON_LIBS) $(PROTOBUF_LIBS)

bin_PROGRAMS = bin/spile bin/spile-run bin/spile-mark
check_PROGRAMS = bin/float-check bin/regex-check bin/unwind-check
noinst_LIBRARIES = libspile.a
ARFLAGS = cr

libspile_a_SOURCES = \
	lib/base/arena.c lib/base/arena.h \
	lib/base/cache.c lib/base/cache.h \
	translator/diagnostics/diagnostics.c translator/diagnostics/diagnostics.h \
	lib/base/failure.c lib/base/failure.h \
	lib/base/files.c lib/base/files.h \
	lib/cli/install.c lib/cli/install.h \
	lib/base/interrupts.h \
	lib/cli/memory_limit.c lib/cli/memory_limit.h \
	lib/base/numbers.c lib/base/numbers.h \
	lib/cli/run_options.c lib/cli/run_options.h \
	lib/base/scratch.c lib/base/scratch.h \
	translator/diagnostics/source.c translator/diagnostics/source.h \
	lib/base/spawn.c lib/base/spawn.h \
	lib/base/suggest.c lib/base/suggest.h \
	lib/base/text.c lib/base/text.h \
	lib/cli/trigger.c lib/cli/trigger.h \
	lib/arch/x86_64/abi.c \
	lib/elf/binary.c lib/elf/binary.h \
	lib/ctypes/btf_types.c lib/ctypes/btf_types.h \
	lib/dwarf/code.h \
	lib/dwarf/code_lines.c \
	lib/dwarf/code_search.c \
	lib/dwarf/code_variables.c \
	lib/ctypes/ctype.c lib/ctypes/ctype.h \
	lib/elf/debug_search.c lib/elf/debug_search.h \
	lib/elf/unwind_table.c \
	lib/dwarf/dwarf_entry.c lib/dwarf/dwarf_entry.h \
	lib/dwarf/dwarf_index.c lib/dwarf/dwarf_index.h \
	lib/dwarf/dwarf_location.c lib/dwarf/dwarf_location.h \
	lib/dwarf/dwarf_scan.c \
	lib/ctypes/dwarf_types.c lib/ctypes/dwarf_types.h \
	lib/elf/elf_image.c lib/elf/elf_image.h \
	lib/arch/x86_64/exits.c lib/arch/x86_64/exits.h \
	lib/elf/extents.c lib/elf/extents.h \
	lib/elf/frames.c lib/elf/frames.h \
	lib/kernel/hazards.c \
	lib/kernel/kallsyms.c lib/kernel/kallsyms.h \
	lib/kernel/kernel.c lib/kernel/kernel.h \
	lib/elf/marks.c lib/elf/marks.h \
	lib/kernel/module_image.c lib/kernel/module_image.h \
	lib/elf/plt.c \
	lib/python/python.c lib/python/python.h \
	lib/python/python_versions.c lib/python/python_versions.h \
	lib/elf/sections.c \
	lib/elf/symbols.c \
	lib/kernel/tracepoints.c lib/kernel/tracepoints.h \
	lib/dwarf/variable.c lib/dwarf/variable.h \
	lib/kernel/distribution.c lib/kernel/distribution.h \
	lib/kernel/release.c lib/kernel/release.h \
	lib/kernel/roots.c lib/kernel/roots.h \
	lib/kernel/running.c lib/kernel/running.h \
	lib/kernel/unpack.c lib/kernel/unpack.h \
	runtime/common/format.c \
	runtime/common/format_parse.c \
	runtime/common/frame_rules.c \
	runtime/common/histogram.c \
	runtime/common/regex.c \
	runtime/common/soft_float.c \
	runtime/common/soft_float_text.c \
	runtime/common/stack.c \
	runtime/common/syscall_table.c \
	runtime/common/writer.c

bin_spile_SOURCES = \
	translator/providers/addresses.c translator/providers/addresses.h \
	translator/cdata/cdata.h \
	translator/cdata/entry.c \
	translator/cdata/formulas.c \
	translator/cdata/lower.c \
	translator/cdata/lowering.h \
	translator/cdata/places.c \
	translator/cdata/pointers.c \
	translator/cdata/pretty.c \
	translator/cdata/roots.c \
	translator/cdata/specialize.c \
	translator/cli/machine_check.c translator/cli/machine_check.h \
	translator/driver/compilation.c translator/driver/compilation.h \
	translator/analysis/accesses.c translator/analysis/accesses.h \
	translator/analysis/effects.c translator/analysis/effects.h \
	translator/elab/embedded.c translator/elab/embedded.h \
	translator/elab/handlers.c translator/elab/handlers.h \
	translator/analysis/iteration.c translator/analysis/iteration.h \
	translator/analysis/locks.c translator/analysis/locks.h \
	translator/elab/names.c translator/elab/names.h \
	translator/elab/point_match.c translator/elab/point_match.h \
	translator/elab/points.c translator/elab/points.h \
	translator/elab/regexes.c translator/elab/regexes.h \
	translator/elab/scope.c translator/elab/scope.h \
	translator/elab/shapes.c translator/elab/shapes.h \
	translator/elab/tapset.c translator/elab/tapset.h \
	translator/elab/unbuilt.c translator/elab/unbuilt.h \
	translator/analysis/unread_globals.c translator/analysis/unread_globals.h \
	translator/analysis/usage.c translator/analysis/usage.h \
	translator/emit/aggregate.c \
	translator/emit/array.c \
	translator/emit/assignment.c \
	translator/emit/call.c \
	translator/emit/cost.c \
	translator/emit/embedded.c \
	translator/emit/emit.c translator/emit/emit.h \
	translator/emit/emitter.h \
	translator/emit/expr.c \
	translator/emit/facilities.c \
	translator/emit/foreach.c \
	translator/emit/globals.c \
	translator/emit/match.c \
	translator/emit/outline.c \
	translator/emit/print.c \
	translator/emit/probes.c \
	translator/emit/routine.c \
	translator/emit/stmt.c \
	translator/emit/work.c \
	translator/emit/writer.c \
	translator/cli/examples.c translator/cli/examples.h \
	translator/cli/foreign_options.c translator/cli/foreign_options.h \
	translator/cli/handover.c translator/cli/handover.h \
	translator/kbuild/compiler_errors.c translator/kbuild/compiler_errors.h \
	translator/kbuild/headers.c translator/kbuild/headers.h \
	translator/kbuild/kbuild.c translator/kbuild/kbuild.h \
	translator/kbuild/keys.c translator/kbuild/keys.h \
	translator/kbuild/module.c translator/kbuild/module.h \
	translator/kbuild/parts.c translator/kbuild/parts.h \
	translator/kbuild/recipe.c translator/kbuild/recipe.h \
	translator/kbuild/runtime.c translator/kbuild/runtime.h \
	translator/kbuild/signing.c translator/kbuild/signing.h \
	translator/driver/limits.c translator/driver/limits.h \
	translator/cli/listing.c translator/cli/listing.h \
	translator/cli/main.c \
	translator/opt/constants.c translator/opt/constants.h \
	translator/opt/dead_code.c translator/opt/dead_code.h \
	translator/cli/options.c translator/cli/options.h \
	translator/driver/pipeline.c translator/driver/pipeline.h \
	translator/elab/program.c translator/elab/program.h \
	translator/providers/code.c translator/providers/code.h \
	translator/providers/kprobe.c \
	translator/providers/lifecycle.c \
	translator/providers/netfilter.c \
	translator/providers/perf.c \
	translator/providers/procfs.c \
	translator/providers/programs.c translator/providers/programs.h \
	translator/providers/provider.h \
	translator/providers/registry.c \
	translator/providers/site.c \
	translator/providers/syscall.c \
	translator/providers/task.c \
	translator/providers/timer.c \
	translator/providers/tracepoint.c \
	translator/providers/trigger.c \
	translator/providers/uprobe.c \
	translator/providers/watchpoint.c \
	translator/regex/pattern.c translator/regex/pattern.h \
	translator/regex/regex.c translator/regex/regex.h \
	translator/regex/table.c \
	translator/driver/size_limits.c translator/driver/size_limits.h \
	translator/syntax/build.h \
	translator/syntax/build_expr.c \
	translator/syntax/build_item.c \
	translator/syntax/build_point.c \
	translator/syntax/build_stmt.c \
	translator/syntax/characters.c \
	translator/syntax/check.c \
	translator/syntax/conditionals.c \
	translator/syntax/macros.c \
	translator/syntax/operators.c translator/syntax/operators.h \
	translator/syntax/parse.c translator/syntax/parse.h \
	translator/syntax/preprocess.c translator/syntax/preprocess.h \
	translator/syntax/print_styles.c translator/syntax/print_styles.h \
	translator/syntax/printer.c translator/syntax/printer.h \
	translator/syntax/printer_expr.c \
	translator/syntax/token.h \
	translator/syntax/tree.c translator/syntax/tree.h \
	translator/syntax/walk.c translator/syntax/walk.h \
	translator/types/cells.c translator/types/cells.h \
	translator/types/infer.c translator/types/infer.h

bin_spile_run_SOURCES = \
	runtime/user/process/background.c runtime/user/process/background.h \
	runtime/user/session/backlog.c runtime/user/session/backlog.h \
	runtime/user/process/command.c runtime/user/process/command.h \
	runtime/user/process/system_commands.c runtime/user/process/system_commands.h \
	runtime/user/session/input.c runtime/user/session/input.h \
	runtime/user/process/interrupt.c runtime/user/process/interrupt.h \
	runtime/user/cli/job.c runtime/user/cli/job.h \
	runtime/user/session/loader.c runtime/user/session/loader.h \
	runtime/user/cli/main.c \
	runtime/user/session/metadata.c runtime/user/session/metadata.h \
	runtime/user/session/reader.c runtime/user/session/reader.h \
	runtime/user/output/render.c runtime/user/output/render.h \
	runtime/user/report/call_tree.c runtime/user/report/call_tree.h \
	runtime/user/report/collect.c runtime/user/report/collect.h \
	runtime/user/report/flame_graph.c \
	runtime/user/report/folded.c \
	runtime/user/report/formats.h \
	runtime/user/report/live_table.c runtime/user/report/live_table.h \
	runtime/user/report/page.c \
	runtime/user/report/pprof.h \
	runtime/user/report/pprof_fields.c runtime/user/report/pprof_fields.h \
	runtime/user/report/pprof_read.c \
	runtime/user/report/pprof_write.c \
	runtime/user/report/profiles.c runtime/user/report/profiles.h \
	runtime/user/report/report_size.c runtime/user/report/report_size.h \
	runtime/user/report/reports.c runtime/user/report/reports.h \
	runtime/user/report/top.c runtime/user/report/top.h \
	runtime/user/report/trace_events.c \
	runtime/user/session/rings.c runtime/user/session/rings.h \
	runtime/user/sandbox/channel.c runtime/user/sandbox/channel.h \
	runtime/user/sandbox/confinement.c runtime/user/sandbox/confinement.h \
	runtime/user/sandbox/sandbox.c runtime/user/sandbox/sandbox.h \
	runtime/user/sandbox/spawner.c runtime/user/sandbox/spawner.h \
	runtime/user/output/sink.c runtime/user/output/sink.h \
	runtime/user/output/summary.c runtime/user/output/summary.h \
	runtime/user/symbolize/debug_files.c runtime/user/symbolize/debug_files.h \
	runtime/user/symbolize/file_helper.c runtime/user/symbolize/file_helper.h \
	runtime/user/symbolize/image_names.c runtime/user/symbolize/image_names.h \
	runtime/user/symbolize/inquiry.c runtime/user/symbolize/inquiry.h \
	runtime/user/symbolize/jit_names.c runtime/user/symbolize/jit_names.h \
	runtime/user/symbolize/kernel_names.c runtime/user/symbolize/kernel_names.h \
	runtime/user/symbolize/mapped_file.c runtime/user/symbolize/mapped_file.h \
	runtime/user/symbolize/namers.c runtime/user/symbolize/namers.h \
	runtime/user/symbolize/old_images.c runtime/user/symbolize/old_images.h \
	runtime/user/symbolize/packages.c runtime/user/symbolize/packages.h \
	runtime/user/symbolize/perf_maps.c runtime/user/symbolize/perf_maps.h \
	runtime/user/symbolize/requests.h \
	runtime/user/symbolize/supplier.c runtime/user/symbolize/supplier.h \
	runtime/user/symbolize/symbolizer.c runtime/user/symbolize/symbolizer.h \
	runtime/user/output/terminal.c runtime/user/output/terminal.h \
	runtime/user/cli/trace.c runtime/user/cli/trace.h \
	runtime/user/vm/agent.c runtime/user/vm/agent.h \
	runtime/user/vm/console.c runtime/user/vm/console.h \
	runtime/user/vm/guest.c runtime/user/vm/guest.h \
	runtime/user/vm/initramfs.c runtime/user/vm/initramfs.h \
	runtime/user/vm/protocol.c runtime/user/vm/protocol.h \
	runtime/user/vm/qemu.c runtime/user/vm/qemu.h \
	runtime/user/session/waiting.c runtime/user/session/waiting.h

bin_spile_mark_SOURCES = runtime/mark/main.c
bin_spile_mark_LDADD =

bin_unwind_check_SOURCES = testsuite/unit/unwind_check.c runtime/common/frame_rules.c \
	runtime/kernel/unwind/expression.c runtime/kernel/unwind/walk.c
bin_unwind_check_CFLAGS = $(AM_CFLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all

# testsuite/fuzz/run.py builds this, in a tree of its own that has clang's sanitizers.
EXTRA_PROGRAMS = bin/fuzz
bin_fuzz_SOURCES = testsuite/fuzz/location.c testsuite/fuzz/main.c testsuite/fuzz/targets.h testsuite/fuzz/texts.c \
	testsuite/fuzz/unwinder.c runtime/kernel/unwind/expression.c runtime/kernel/unwind/walk.c runtime/user/session/metadata.c
fuzzed_objects = $(filter-out translator/main.o,$(bin_spile_OBJECTS))
bin_fuzz_LDADD = $(fuzzed_objects) $(LDADD)
EXTRA_bin_fuzz_DEPENDENCIES = $(fuzzed_objects)
bin_fuzz_LDFLAGS = -fsanitize=fuzzer

bin_float_check_SOURCES = testsuite/unit/float_check.c
bin_float_check_LDADD = $(LDADD) -lm

bin_regex_check_SOURCES = testsuite/unit/regex_check.c translator/regex/pattern.c \
	translator/regex/regex.c translator/regex/table.c

# The kernel runtime is installed as source, and built for each kernel on first use.
nobase_dist_pkgdata_DATA = \
	runtime/common/control.h \
	runtime/common/cursor.h \
	runtime/common/format.c runtime/common/format.h \
	runtime/common/format_parse.c \
	runtime/common/frame_rules.c runtime/common/frame_rules.h \
	runtime/common/histogram.c runtime/common/histogram.h \
	runtime/common/metadata.h \
	runtime/common/profile.h \
	runtime/common/python.h \
	runtime/common/record.h \
	runtime/common/regex.c runtime/common/regex.h \
	runtime/common/soft_float.c runtime/common/soft_float.h \
	runtime/common/soft_float_text.c \
	runtime/common/stack.c runtime/common/stack.h \
	runtime/common/constant_sets.def \
	runtime/common/syscall_table.c runtime/common/syscall_table.h \
	runtime/common/syscalls.def \
	runtime/common/syscalls_i386.def \
	runtime/common/types.h \
	runtime/common/uprobe_rules.h \
	runtime/common/work.h \
	runtime/common/writer.c runtime/common/writer.h \
	runtime/kernel/arch/x86_64/count.h \
	runtime/kernel/arch/x86_64/load.h \
	runtime/kernel/arch/x86_64/registers.c runtime/kernel/arch/x86_64/registers.h \
	runtime/kernel/arch/x86_64/syscall.h \
	runtime/kernel/arch/x86_64/threads.h \
	runtime/kernel/arch/x86_64/user_frames.h \
	runtime/kernel/compat/checks/get_kretprobe.c \
	runtime/kernel/compat/checks/gup_no_fault.c \
	runtime/kernel/compat/checks/gup_remote_without_areas.c \
	runtime/kernel/compat/checks/pde_data.c \
	runtime/kernel/compat/checks/rdmsrq.c \
	runtime/kernel/compat/checks/trace_puts_size.c \
	runtime/kernel/compat/checks/typed_fixups.c \
	runtime/kernel/compat/checks/uprobe_session_data.c \
	runtime/kernel/compat/exports.txt \
	runtime/kernel/compat/files.h \
	runtime/kernel/compat/ftrace.h \
	runtime/kernel/compat/kernel.h \
	runtime/kernel/compat/kprobes.h \
	runtime/kernel/compat/precompiled.h \
	runtime/kernel/compat/rcu.h \
	runtime/kernel/compat/realtime.h \
	runtime/kernel/compat/remote_pages.h \
	runtime/kernel/compat/return_addresses.c runtime/kernel/compat/return_addresses.h \
	runtime/kernel/compat/runtime.mk \
	runtime/kernel/compat/task_work.h \
	runtime/kernel/compat/uprobes.h \
	runtime/kernel/core/addresses.c runtime/kernel/core/addresses.h \
	runtime/kernel/core/control.c \
	runtime/kernel/core/deferred.c runtime/kernel/core/deferred.h \
	runtime/kernel/core/error.c \
	runtime/kernel/core/gate.c runtime/kernel/core/gate.h \
	runtime/kernel/core/handler.c runtime/kernel/core/handler.h \
	runtime/kernel/containers/locks.c runtime/kernel/containers/locks.h \
	runtime/kernel/core/long_hit.c runtime/kernel/core/long_hit.h \
	runtime/kernel/library/machine.c \
	runtime/kernel/core/memory.c runtime/kernel/core/memory.h \
	runtime/kernel/core/modules.c \
	runtime/kernel/library/names.c \
	runtime/kernel/core/provider.h \
	runtime/kernel/core/session.c runtime/kernel/core/session.h \
	runtime/kernel/core/stack_room.c runtime/kernel/core/stack_room.h \
	runtime/kernel/core/timing.c runtime/kernel/core/timing.h \
	runtime/kernel/core/triggers.c \
	runtime/kernel/core/troubles.c runtime/kernel/core/troubles.h \
	runtime/kernel/core/visit.c runtime/kernel/core/visit.h \
	runtime/kernel/containers/aggregate.c runtime/kernel/containers/aggregate.h \
	runtime/kernel/containers/array.c runtime/kernel/containers/array.h \
	runtime/kernel/containers/array_sort.c \
	runtime/kernel/library/dump.c \
	runtime/kernel/library/entry_registers.c \
	runtime/kernel/containers/growth.c runtime/kernel/containers/growth.h \
	runtime/kernel/memory/kernel_memory.c \
	runtime/kernel/library/long_text.c \
	runtime/kernel/memory/mappings.c \
	runtime/kernel/library/match.c \
	runtime/kernel/memory/memory_lock.h \
	runtime/kernel/memory/page_cache.c runtime/kernel/memory/page_cache.h \
	runtime/kernel/containers/pool.c runtime/kernel/containers/pool.h \
	runtime/kernel/containers/storage.c runtime/kernel/containers/storage.h \
	runtime/kernel/library/string.c runtime/kernel/library/string.h \
	runtime/kernel/library/text.c \
	runtime/kernel/memory/user_memory.c runtime/kernel/memory/user_memory.h \
	runtime/kernel/guru/actions.c \
	runtime/kernel/guru/guru.h \
	runtime/kernel/guru/store.c \
	runtime/kernel/guru/support.c runtime/kernel/guru/support.h \
	runtime/kernel/library.h \
	runtime/kernel/library/floats.c \
	runtime/kernel/library/tasks.c \
	runtime/kernel/library/wide_text.c \
	runtime/kernel/probes/arrivals.c runtime/kernel/probes/arrivals.h \
	runtime/kernel/probes/callers.c runtime/kernel/probes/callers.h \
	runtime/kernel/probes/calls.c runtime/kernel/probes/calls.h \
	runtime/kernel/probes/details.h \
	runtime/kernel/probes/entry_batch.c runtime/kernel/probes/entry_batch.h \
	runtime/kernel/probes/hooks.c runtime/kernel/probes/hooks.h \
	runtime/kernel/probes/kprobe.c \
	runtime/kernel/probes/lifecycle.c \
	runtime/kernel/probes/netfilter.c \
	runtime/kernel/probes/perf.c \
	runtime/kernel/probes/procfs.c \
	runtime/kernel/probes/return_sites.c runtime/kernel/probes/return_sites.h \
	runtime/kernel/probes/syscall.c \
	runtime/kernel/probes/task.c \
	runtime/kernel/probes/threads.c \
	runtime/kernel/probes/timer.c \
	runtime/kernel/probes/tracepoint.c \
	runtime/kernel/probes/uprobe.c \
	runtime/kernel/probes/user_calls.c runtime/kernel/probes/user_calls.h \
	runtime/kernel/probes/user_returns.c runtime/kernel/probes/user_returns.h \
	runtime/kernel/probes/watch.c runtime/kernel/probes/watch.h \
	runtime/kernel/python/code.c runtime/kernel/python/code.h \
	runtime/kernel/python/frames.c runtime/kernel/python/frames.h \
	runtime/kernel/python/lines.c \
	runtime/kernel/python/process.c runtime/kernel/python/process.h \
	runtime/kernel/python/stack.c \
	runtime/kernel/script.h \
	runtime/kernel/stand_in.c \
	runtime/kernel/constants/errno_names.c \
	runtime/kernel/constants/files.c \
	runtime/kernel/constants/kernel.c \
	runtime/kernel/constants/network.c \
	runtime/kernel/constants/processes.c \
	runtime/kernel/constants/constants.c runtime/kernel/constants/constants.h \
	runtime/kernel/constants/table.h \
	runtime/kernel/syscalls/arguments.c runtime/kernel/syscalls/arguments.h \
	runtime/kernel/syscalls/socket_address.c \
	runtime/kernel/syscalls/structures.c \
	runtime/kernel/syscalls/text.c \
	runtime/kernel/syscalls/values.c runtime/kernel/syscalls/values.h \
	runtime/kernel/transport/ring.c runtime/kernel/transport/ring.h \
	runtime/kernel/transport/transport.c runtime/kernel/transport/transport.h \
	runtime/kernel/unwind/expression.c \
	runtime/kernel/unwind/holds.c \
	runtime/kernel/unwind/images.c runtime/kernel/unwind/images.h \
	runtime/kernel/unwind/kernel_stack.c \
	runtime/kernel/unwind/names.c \
	runtime/kernel/unwind/owners.c runtime/kernel/unwind/owners.h \
	runtime/kernel/unwind/processes.c runtime/kernel/unwind/processes.h \
	runtime/kernel/unwind/profile.c \
	runtime/kernel/unwind/reserve.c runtime/kernel/unwind/reserve.h \
	runtime/kernel/unwind/stack.c runtime/kernel/unwind/stack.h \
	runtime/kernel/unwind/table.c \
	runtime/kernel/unwind/tracking.c \
	runtime/kernel/unwind/user_stack.c \
	runtime/kernel/unwind/walk.c runtime/kernel/unwind/walk.h \
	tapset/ansi.stp \
	tapset/c_data.stpm \
	tapset/constants.stp \
	tapset/context.stp \
	tapset/control.stp \
	tapset/devices.stp \
	tapset/files.stp \
	tapset/floating_point.stp \
	tapset/guru.stp \
	tapset/indent.stp \
	tapset/inet.stp \
	tapset/input.stp \
	tapset/ioblock.stp \
	tapset/ipmib.stp \
	tapset/irq.stp \
	tapset/json.stp \
	tapset/json.stpm \
	tapset/kernel_memory.stp \
	tapset/kernel_stack.stp \
	tapset/kprocess.stp \
	tapset/latency.stp \
	tapset/memory.stp \
	tapset/namespaces.stp \
	tapset/netdev.stp \
	tapset/netfilter.stp \
	tapset/network.stp \
	tapset/nfs.stp \
	tapset/nfsd.stp \
	tapset/partial.stp \
	tapset/perf.stp \
	tapset/process.stp \
	tapset/profile.stp \
	tapset/prometheus.stp \
	tapset/prometheus.stpm \
	tapset/python.stp \
	tapset/queue_stats.stp \
	tapset/registers.stp \
	tapset/report.stp \
	tapset/scheduler.stp \
	tapset/scsi.stp \
	tapset/signal.stp \
	tapset/socket.stp \
	tapset/speculation.stp \
	tapset/stack.stp \
	tapset/stack.stpm \
	tapset/stopwatch.stp \
	tapset/string.stp \
	tapset/summary.stp \
	tapset/syscall.stp \
	tapset/target_set.stp \
	tapset/task.stp \
	tapset/tcp_udp.stp \
	tapset/tcpmib.stp \
	tapset/this.stp \
	tapset/this.stpm \
	tapset/time.stp \
	tapset/tty.stp \
	tapset/units.stp \
	tapset/usage.stp \
	tapset/user_memory.stp \
	tapset/user_stack.stp \
	tapset/vfs.stp \
	tapset/vm.stp \
	tapset/wide_strings.stp \
	runtime/user/report/page/data.js \
	runtime/user/report/page/drawing.js \
	runtime/user/report/page/page.css \
	runtime/user/report/page/page.html \
	runtime/user/report/page/page.js \
	runtime/user/report/page/tables.js \
	runtime/user/vm/init.sh

nobase_dist_pkgdata_SCRIPTS = \
	examples/call-rate.stp \
	examples/execs.stp \
	examples/failures.stp \
	examples/login/exec-log.stp \
	examples/login/guru-stacks.stp \
	examples/login/open-log.stp \
	examples/login/profile.stp \
	examples/login/slow-stacks.stp \
	examples/login/sys-prof.stp \
	examples/opens.stp \
	examples/profile/alloc.stp \
	examples/profile/cpu.stp \
	examples/profile/offcpu.stp \
	examples/profile/stalls.stp \
	examples/python/pydump.stp \
	examples/python/pygil.stp \
	examples/python/pytop.stp \
	examples/signals.stp \
	examples/system/cputop.stp \
	examples/system/iolatency.stp \
	examples/system/iousage.stp \
	examples/system/irqstats.stp \
	examples/system/memtop.stp \
	examples/system/periods.stp \
	examples/system/schedlatency.stp \
	examples/system/syscallstats.stp

dist_man_MANS = docs/spile.1
dist_doc_DATA = README.md COPYING docs/architecture.md docs/compatibility.md docs/language.md \
	docs/performance.md docs/platforms.md docs/login-timing.md docs/probes.md docs/profiling.md docs/python.md docs/safety.md docs/report.png docs/stacks.md docs/tapset.md docs/testing.md

nodist_bin_spile_SOURCES = translator/syntax/lexer.c translator/syntax/parser.c
nodist_bin_spile_run_SOURCES = runtime/user/report/pprof.pb-c.c
BUILT_SOURCES = translator/syntax/parser.h runtime/user/report/pprof.pb-c.h
CLEANFILES = $(nodist_bin_spile_SOURCES) $(nodist_bin_spile_run_SOURCES) $(BUILT_SOURCES)
EXTRA_DIST = translator/syntax/lexer.l translator/syntax/parser.y quickstart scripts \
	testsuite $(wildcard $(srcdir)/bench/*.*) bench/floor runtime/user/cli/spile@.service.in runtime/user/report/pprof.proto

translator/syntax/parser.c: translator/syntax/parser.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall -Werror=conflicts-sr -Werror=conflicts-rr -d -o $@ $<
translator/syntax/parser.h: translator/syntax/parser.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }
translator/syntax/lexer.c: translator/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<

runtime/user/report/pprof.pb-c.c: runtime/user/report/pprof.proto
	$(AM_V_GEN)$(PROTOC) -I$(srcdir) --c_out=. $(srcdir)/runtime/user/report/pprof.proto
runtime/user/report/pprof.pb-c.h: runtime/user/report/pprof.pb-c.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }

all-local:
	@$(MKDIR_P) share/spile
	@for part in runtime tapset examples; do ln -sfn '$(abs_srcdir)'/$$part share/spile/$$part; done

clean-local:
	rm -rf share

# SystemTap's command names, unless another program has them.
install-exec-hook:
	@for pair in stap:spile staprun:spile-run; do \
		name=$${pair%:*} target=$${pair#*:}; link="$(DESTDIR)$(bindir)/$$name"; \
		if test "$$(readlink "$$link")" = $$target; then \
			:; \
		elif test -e "$$link" || test -L "$$link"; then \
			echo "$$link is another program, and is left as it is: use $$target instead"; \
		else \
			$(LN_S) $$target "$$link" || exit; \
		fi; \
	done

unitdir = $(prefix)/lib/systemd/system

install-data-hook:
	ln -sf spile.1 "$(DESTDIR)$(man1dir)/spile-run.1"
	ln -sf spile.1 "$(DESTDIR)$(man1dir)/spile-mark.1"
	$(MKDIR_P) "$(DESTDIR)$(unitdir)"
	sed 's|[@]bindir[@]|$(bindir)|' '$(srcdir)/runtime/user/cli/spile@.service.in' >"$(DESTDIR)$(unitdir)/spile@.service"
	chmod 644 "$(DESTDIR)$(unitdir)/spile@.service"

uninstall-hook:
	rm -f "$(DESTDIR)$(man1dir)/spile-run.1" "$(DESTDIR)$(man1dir)/spile-mark.1" "$(DESTDIR)$(unitdir)/spile@.service"
	@for pair in stap:spile staprun:spile-run; do \
		link="$(DESTDIR)$(bindir)/$${pair%:*}"; \
		test "$$(readlink "$$link")" != $${pair#*:} || rm -f "$$link"; \
	done

# The system's Python, which is the one that Debian's pytest is installed for.
PYTHON = /usr/bin/python3
PYTEST_FLAGS =
# Each worker runs one guest at a time, and a guest that shares its core misses its times.
TEST_WORKERS = 2
PYTEST = SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B -m pytest -n $(TEST_WORKERS)

check-local: all $(check_PROGRAMS)
	$(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py'
	$(PYTEST) $(PYTEST_FLAGS) '$(srcdir)/testsuite'

KERNELS = all
check-kernels: all $(check_PROGRAMS)
	KERNELS='$(KERNELS)' $(PYTHON) -B '$(srcdir)/testsuite/harness/kernels.py' --update
	KERNELS='$(KERNELS)' $(PYTEST) -m by_kernel $(PYTEST_FLAGS) '$(srcdir)/testsuite'

check-compat: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/compat/run.py' $(EXAMPLES)

fuzzers: $(BUILT_SOURCES) all-local
	$(MAKE) $(AM_MAKEFLAGS) bin/fuzz

FUZZ_SECONDS = 300
check-fuzz: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/fuzz/run.py' fuzz $(FUZZ_SECONDS) $(TARGETS)

check-debug-kernel: all
	SPILE_BIN='$(abs_builddir)/bin' PYTHONPATH='$(srcdir)/testsuite' $(PYTHON) -B '$(srcdir)/testsuite/checking/debug_kernel.py' $(CASES)

check-soak: all
	SPILE_BIN='$(abs_builddir)/bin' PYTHONPATH='$(srcdir)/testsuite' $(PYTHON) -B '$(srcdir)/testsuite/checking/soak.py' $(PARTS)

check-distributions:
	'$(srcdir)/testsuite/checking/distributions.sh' $(PARTS)

check-analyzer: all
	'$(srcdir)/.ci/lint' deep-analysis

check-limits: all
	SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)/testsuite/checking/limits.py' $(KINDS)

.PHONY: check-limits

check-released: all
	SPILE_BIN='$(abs_builddir)/bin' '$(srcdir)/testsuite/checking/released.sh'

BENCHMARKS = event_cost interrupts_off build_time footprint stack_accuracy overhead python_cost
bench: all
	for name in $(BENCHMARKS); do \
		SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)'/bench/$$name.py || exit; \
	done

.PHONY: bench check-analyzer check-compat check-debug-kernel check-distributions check-fuzz check-kernels check-released check-soak fuzzers
