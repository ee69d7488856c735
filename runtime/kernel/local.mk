# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel runtime is installed as source, and built for each kernel on first use.

# The unit programs and the fuzzers compile parts of it for the build machine's processor.
AM_CPPFLAGS += -I$(srcdir)/runtime/kernel/arch/$(shell uname -m)

nobase_dist_pkgdata_DATA += \
	runtime/kernel/arch/README.md \
	runtime/kernel/arch/x86_64/arch_calls.h \
	runtime/kernel/arch/x86_64/arch_constants.h \
	runtime/kernel/arch/x86_64/arch_cpu.h \
	runtime/kernel/arch/x86_64/arch_kernel_stack.h \
	runtime/kernel/arch/x86_64/arch_kernel_unwind.h \
	runtime/kernel/arch/x86_64/arch_load.h \
	runtime/kernel/arch/x86_64/arch_registers.h \
	runtime/kernel/arch/x86_64/arch_structures.def \
	runtime/kernel/arch/x86_64/arch_syscall.h \
	runtime/kernel/arch/x86_64/arch_syscall_numbers.def \
	runtime/kernel/arch/x86_64/arch_unwind.h \
	runtime/kernel/arch/x86_64/arch_uprobes.h \
	runtime/kernel/arch/x86_64/arch_watchpoints.h \
	runtime/kernel/arch/x86_64/call_instruction.h \
	runtime/kernel/arch/x86_64/checks/fpstate.c \
	runtime/kernel/arch/x86_64/checks/rdmsrq.c \
	runtime/kernel/arch/x86_64/checks/typed_fixups.c \
	runtime/kernel/arch/x86_64/checks/x86_task_fpu.c \
	runtime/kernel/arch/x86_64/orc_steps.h \
	runtime/kernel/arch/x86_64/registers.c \
	runtime/kernel/arch/x86_64/return_addresses.c \
	runtime/kernel/arch/x86_64/syscalls_i386.c \
	runtime/kernel/arch/x86_64/syscalls_i386.def \
	runtime/kernel/arch/x86_64/vectors.c \
	runtime/kernel/compat/checks/ftrace_hook_type.c \
	runtime/kernel/compat/checks/get_kretprobe.c \
	runtime/kernel/compat/checks/gup_no_fault.c \
	runtime/kernel/compat/checks/gup_remote_without_areas.c \
	runtime/kernel/compat/checks/kprobe_fault_handler.c \
	runtime/kernel/compat/checks/pde_data.c \
	runtime/kernel/compat/checks/trace_puts_size.c \
	runtime/kernel/compat/checks/uprobe_session_data.c \
	runtime/kernel/compat/embedded.h \
	runtime/kernel/compat/exports.txt \
	runtime/kernel/compat/files.h \
	runtime/kernel/compat/ftrace.h \
	runtime/kernel/compat/ftrace_hook.h \
	runtime/kernel/compat/kernel.h \
	runtime/kernel/compat/kprobes.h \
	runtime/kernel/compat/module.h \
	runtime/kernel/compat/precompiled.h \
	runtime/kernel/compat/rcu.h \
	runtime/kernel/compat/realtime.h \
	runtime/kernel/compat/remote_pages.h \
	runtime/kernel/compat/runtime.mk \
	runtime/kernel/compat/stand_in.c \
	runtime/kernel/compat/task_work.h \
	runtime/kernel/compat/uprobes.h \
	runtime/kernel/constants/constants.c runtime/kernel/constants/constants.h \
	runtime/kernel/constants/errno_names.c \
	runtime/kernel/constants/files.c \
	runtime/kernel/constants/kernel.c \
	runtime/kernel/constants/network.c \
	runtime/kernel/constants/processes.c \
	runtime/kernel/constants/table.h \
	runtime/kernel/containers/aggregate.c runtime/kernel/containers/aggregate.h \
	runtime/kernel/containers/array.c runtime/kernel/containers/array.h \
	runtime/kernel/containers/array_sort.c \
	runtime/kernel/containers/bitmap.h \
	runtime/kernel/containers/deltas.c runtime/kernel/containers/deltas.h \
	runtime/kernel/containers/locks.c runtime/kernel/containers/locks.h \
	runtime/kernel/containers/platform.h \
	runtime/kernel/containers/pool.c runtime/kernel/containers/pool.h \
	runtime/kernel/containers/sketch.c runtime/kernel/containers/sketch.h \
	runtime/kernel/containers/spin.h \
	runtime/kernel/containers/store.h \
	runtime/kernel/containers/stripes.c runtime/kernel/containers/stripes.h \
	runtime/kernel/containers/tallies.c runtime/kernel/containers/tallies.h \
	runtime/kernel/containers/tally_walk.h \
	runtime/kernel/containers/texts.c runtime/kernel/containers/texts.h \
	runtime/kernel/containers/waits.c runtime/kernel/containers/waits.h \
	runtime/kernel/core/addresses.c runtime/kernel/core/addresses.h \
	runtime/kernel/core/control.c \
	runtime/kernel/core/cpus.c runtime/kernel/core/cpus.h \
	runtime/kernel/core/deferred.c runtime/kernel/core/deferred.h \
	runtime/kernel/core/error.c \
	runtime/kernel/core/gate.c runtime/kernel/core/gate.h \
	runtime/kernel/core/groups.c runtime/kernel/core/groups.h \
	runtime/kernel/core/handler.c runtime/kernel/core/handler.h \
	runtime/kernel/core/interrupts.h \
	runtime/kernel/core/long_hit.c runtime/kernel/core/long_hit.h \
	runtime/kernel/core/losses.c runtime/kernel/core/losses.h \
	runtime/kernel/core/memory.c runtime/kernel/core/memory.h \
	runtime/kernel/core/modules.c \
	runtime/kernel/core/narrowing.c runtime/kernel/core/narrowing.h \
	runtime/kernel/core/outcome.c runtime/kernel/core/outcome.h \
	runtime/kernel/core/provider.h \
	runtime/kernel/core/remote_task.c runtime/kernel/core/remote_task.h \
	runtime/kernel/core/run_state.c runtime/kernel/core/run_state.h \
	runtime/kernel/core/session.c runtime/kernel/core/session.h \
	runtime/kernel/core/stack_room.c runtime/kernel/core/stack_room.h \
	runtime/kernel/core/timing.c runtime/kernel/core/timing.h \
	runtime/kernel/core/triggers.c runtime/kernel/core/triggers.h \
	runtime/kernel/guru/actions.c \
	runtime/kernel/guru/extended.h \
	runtime/kernel/guru/guru.h \
	runtime/kernel/guru/heap.c \
	runtime/kernel/guru/store.c \
	runtime/kernel/guru/support.c runtime/kernel/guru/support.h \
	runtime/kernel/library.h \
	runtime/kernel/library/blocking.c \
	runtime/kernel/library/cgroups.c \
	runtime/kernel/library/clock.c \
	runtime/kernel/library/coverage.c \
	runtime/kernel/library/dump.c \
	runtime/kernel/library/entry_registers.c \
	runtime/kernel/library/floats.c \
	runtime/kernel/library/ip_addresses.c \
	runtime/kernel/library/long_text.c \
	runtime/kernel/library/machine.c \
	runtime/kernel/library/match.c \
	runtime/kernel/library/module_size.c \
	runtime/kernel/library/names.c \
	runtime/kernel/library/registers.c \
	runtime/kernel/library/string.c runtime/kernel/library/string.h \
	runtime/kernel/library/tasks.c \
	runtime/kernel/library/text.c \
	runtime/kernel/library/timeline.c \
	runtime/kernel/library/wide_text.c \
	runtime/kernel/memory/auxv.h \
	runtime/kernel/memory/kernel_memory.c \
	runtime/kernel/memory/link_maps.c runtime/kernel/memory/link_maps.h \
	runtime/kernel/memory/mappings.c \
	runtime/kernel/memory/memory_lock.h \
	runtime/kernel/memory/page_cache.c runtime/kernel/memory/page_cache.h \
	runtime/kernel/memory/tls.c \
	runtime/kernel/memory/user_memory.c runtime/kernel/memory/user_memory.h \
	runtime/kernel/probes/breakpoints.c runtime/kernel/probes/breakpoints.h \
	runtime/kernel/probes/callers.c runtime/kernel/probes/callers.h \
	runtime/kernel/probes/calls.c runtime/kernel/probes/calls.h \
	runtime/kernel/probes/counters.c \
	runtime/kernel/probes/cpu_hotplug.c runtime/kernel/probes/cpu_hotplug.h \
	runtime/kernel/probes/entry_batch.c runtime/kernel/probes/entry_batch.h \
	runtime/kernel/probes/followed.c \
	runtime/kernel/probes/function_search.c \
	runtime/kernel/probes/hooks.c runtime/kernel/probes/hooks.h \
	runtime/kernel/probes/kprobe.c \
	runtime/kernel/probes/lifecycle.c \
	runtime/kernel/probes/netfilter.c \
	runtime/kernel/probes/perf.c \
	runtime/kernel/probes/procfs.c \
	runtime/kernel/probes/repeats.c runtime/kernel/probes/repeats.h \
	runtime/kernel/probes/return_sites.c runtime/kernel/probes/return_sites.h \
	runtime/kernel/probes/semaphores.c runtime/kernel/probes/semaphores.h \
	runtime/kernel/probes/sightings.c runtime/kernel/probes/sightings.h \
	runtime/kernel/probes/syscall.c \
	runtime/kernel/probes/task.c \
	runtime/kernel/probes/thread_events.c runtime/kernel/probes/thread_events.h \
	runtime/kernel/probes/threads.c \
	runtime/kernel/probes/timer.c \
	runtime/kernel/probes/tracepoint.c \
	runtime/kernel/probes/uprobe.c \
	runtime/kernel/probes/user_calls.c runtime/kernel/probes/user_calls.h \
	runtime/kernel/probes/user_returns.c runtime/kernel/probes/user_returns.h \
	runtime/kernel/probes/user_watchpoints.c \
	runtime/kernel/probes/watch.c runtime/kernel/probes/watch.h \
	runtime/kernel/python/code.c runtime/kernel/python/code.h \
	runtime/kernel/python/coroutines.c runtime/kernel/python/coroutines.h \
	runtime/kernel/python/frames.c runtime/kernel/python/frames.h \
	runtime/kernel/python/image.h \
	runtime/kernel/python/lines.c \
	runtime/kernel/python/objects.c runtime/kernel/python/objects.h \
	runtime/kernel/python/process.c runtime/kernel/python/process.h \
	runtime/kernel/python/stack.c \
	runtime/kernel/python/tasks.c \
	runtime/kernel/python/text.c \
	runtime/kernel/python/thread_name.c \
	runtime/kernel/script.h \
	runtime/kernel/storage/growth.c runtime/kernel/storage/growth.h \
	runtime/kernel/storage/stamps.c runtime/kernel/storage/stamps.h \
	runtime/kernel/storage/storage.c \
	runtime/kernel/syscalls/arguments.c runtime/kernel/syscalls/arguments.h \
	runtime/kernel/syscalls/numbers.c runtime/kernel/syscalls/numbers.h \
	runtime/kernel/syscalls/socket_address.c \
	runtime/kernel/syscalls/structures.c \
	runtime/kernel/syscalls/text.c \
	runtime/kernel/syscalls/values.c runtime/kernel/syscalls/values.h \
	runtime/kernel/transport/ring.c runtime/kernel/transport/ring.h \
	runtime/kernel/transport/transport.c runtime/kernel/transport/transport.h \
	runtime/kernel/unwind/atomic_memory.c runtime/kernel/unwind/atomic_memory.h \
	runtime/kernel/unwind/cfi.c runtime/kernel/unwind/cfi.h \
	runtime/kernel/unwind/credentials.c runtime/kernel/unwind/credentials.h \
	runtime/kernel/unwind/expression.c \
	runtime/kernel/unwind/holds.c runtime/kernel/unwind/holds.h \
	runtime/kernel/unwind/images.c runtime/kernel/unwind/images.h \
	runtime/kernel/unwind/jit.c runtime/kernel/unwind/jit.h \
	runtime/kernel/unwind/jit_files.c \
	runtime/kernel/unwind/kernel_stack.c \
	runtime/kernel/unwind/names.c \
	runtime/kernel/unwind/owners.c runtime/kernel/unwind/owners.h \
	runtime/kernel/unwind/processes.c runtime/kernel/unwind/processes.h \
	runtime/kernel/unwind/profile.c \
	runtime/kernel/unwind/row_cache.h \
	runtime/kernel/unwind/short_rules.c \
	runtime/kernel/unwind/stack.c runtime/kernel/unwind/stack.h \
	runtime/kernel/unwind/stack_table.c \
	runtime/kernel/unwind/tracking.c \
	runtime/kernel/unwind/user_stack.c \
	runtime/kernel/unwind/waiters.c \
	runtime/kernel/unwind/walk.c runtime/kernel/unwind/walk.h
