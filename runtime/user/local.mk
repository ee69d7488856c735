# SPDX-License-Identifier: GPL-2.0-or-later
# The sources of spile-run and spile-report, and the files that they read as they run.

bin_spile_run_SOURCES = runtime/user/cli/main.c
bin_spile_run_LDADD = libspile-user.a $(LDADD)

bin_spile_report_SOURCES = \
	runtime/user/diff/changes.c runtime/user/diff/changes.h \
	runtime/user/diff/diff.c runtime/user/diff/diff.h \
	runtime/user/diff/formats.h \
	runtime/user/diff/graph.c \
	runtime/user/diff/page.c \
	runtime/user/diff/reports.c \
	runtime/user/diff/stable_names.c runtime/user/diff/stable_names.h \
	runtime/user/diff/tables.c \
	runtime/user/query/answer.c runtime/user/query/answer.h \
	runtime/user/query/compare.c runtime/user/query/compare.h \
	runtime/user/query/database.c runtime/user/query/database.h \
	runtime/user/query/main.c \
	runtime/user/query/questions.c runtime/user/query/questions.h \
	runtime/user/query/request.h \
	runtime/user/query/tables.c runtime/user/query/tables.h
bin_spile_report_LDADD = libspile-user.a $(LDADD) $(SQLITE_LIBS) -lm

libspile_user_a_SOURCES = \
	runtime/user/capture/carried.c runtime/user/capture/carried.h \
	runtime/user/capture/flight_recorder.c runtime/user/capture/flight_recorder.h \
	runtime/user/capture/format.h \
	runtime/user/capture/pack.c runtime/user/capture/pack.h \
	runtime/user/capture/piece.c runtime/user/capture/piece.h \
	runtime/user/capture/piece_list.c runtime/user/capture/piece_list.h \
	runtime/user/capture/prelude.c runtime/user/capture/prelude.h \
	runtime/user/capture/reader.c runtime/user/capture/reader.h \
	runtime/user/capture/receiver.c runtime/user/capture/receiver.h \
	runtime/user/capture/renamer.c runtime/user/capture/renamer.h \
	runtime/user/capture/store.c runtime/user/capture/store.h \
	runtime/user/capture/unpack.c runtime/user/capture/unpack.h \
	runtime/user/capture/window.c runtime/user/capture/window.h \
	runtime/user/capture/writer.c runtime/user/capture/writer.h \
	runtime/user/cli/job.c runtime/user/cli/job.h \
	runtime/user/cli/replay.c runtime/user/cli/replay.h \
	runtime/user/cli/saved_runs.c runtime/user/cli/saved_runs.h \
	runtime/user/cli/settings.c runtime/user/cli/settings.h \
	runtime/user/cli/trace.c runtime/user/cli/trace.h \
	runtime/user/output/presentation.c runtime/user/output/presentation.h \
	runtime/user/output/render.c runtime/user/output/render.h \
	runtime/user/output/run_description.c runtime/user/output/run_description.h \
	runtime/user/output/sink.c runtime/user/output/sink.h \
	runtime/user/output/stacks.c runtime/user/output/stacks.h \
	runtime/user/output/summary.c runtime/user/output/summary.h \
	runtime/user/process/background.c runtime/user/process/background.h \
	runtime/user/process/cgroups.c runtime/user/process/cgroups.h \
	runtime/user/process/command.c runtime/user/process/command.h \
	runtime/user/process/containers.c runtime/user/process/containers.h \
	runtime/user/process/interrupt.c runtime/user/process/interrupt.h \
	runtime/user/process/status.c runtime/user/process/status.h \
	runtime/user/process/system_commands.c runtime/user/process/system_commands.h \
	runtime/user/process/terminal.c runtime/user/process/terminal.h \
	runtime/user/report/blame.c runtime/user/report/blame.h \
	runtime/user/report/call_tree.c runtime/user/report/call_tree.h \
	runtime/user/report/collect.c runtime/user/report/collect.h \
	runtime/user/report/flame_graph.c runtime/user/report/flame_graph.h \
	runtime/user/report/folded.c \
	runtime/user/report/formats.h \
	runtime/user/report/grouping.c runtime/user/report/grouping.h \
	runtime/user/report/live_table.c runtime/user/report/live_table.h \
	runtime/user/report/page.c runtime/user/report/page.h \
	runtime/user/report/page_profiles.c \
	runtime/user/report/page_tables.c runtime/user/report/page_tables.h \
	runtime/user/report/page_threads.c \
	runtime/user/report/pprof.h \
	runtime/user/report/pprof_fields.c runtime/user/report/pprof_fields.h \
	runtime/user/report/pprof_read.c \
	runtime/user/report/pprof_write.c \
	runtime/user/report/profiles.c runtime/user/report/profiles.h \
	runtime/user/report/report_size.c runtime/user/report/report_size.h \
	runtime/user/report/reports.c runtime/user/report/reports.h \
	runtime/user/report/thread_states.c \
	runtime/user/report/top.c runtime/user/report/top.h \
	runtime/user/report/top_json.c \
	runtime/user/report/trace_events.c runtime/user/report/trace_events.h \
	runtime/user/sandbox/channel.c runtime/user/sandbox/channel.h \
	runtime/user/sandbox/confinement.c runtime/user/sandbox/confinement.h \
	runtime/user/sandbox/sandbox.c runtime/user/sandbox/sandbox.h \
	runtime/user/sandbox/spawner.c runtime/user/sandbox/spawner.h \
	runtime/user/session/backlog.c runtime/user/session/backlog.h \
	runtime/user/session/control.c runtime/user/session/control.h \
	runtime/user/session/definer.c runtime/user/session/definer.h \
	runtime/user/session/format1_images.c runtime/user/session/format1_images.h \
	runtime/user/session/input.c runtime/user/session/input.h \
	runtime/user/session/live.c runtime/user/session/live.h \
	runtime/user/session/loader.c runtime/user/session/loader.h \
	runtime/user/session/narrowing.c runtime/user/session/narrowing.h \
	runtime/user/session/probed_files.c runtime/user/session/probed_files.h \
	runtime/user/session/reader.c runtime/user/session/reader.h \
	runtime/user/session/rings.c runtime/user/session/rings.h \
	runtime/user/session/run_facts.c runtime/user/session/run_facts.h \
	runtime/user/session/triggers.c runtime/user/session/triggers.h \
	runtime/user/session/unwind_loader.c runtime/user/session/unwind_loader.h \
	runtime/user/stream/definitions.c runtime/user/stream/definitions.h \
	runtime/user/stream/items.c runtime/user/stream/items.h \
	runtime/user/stream/metadata.c runtime/user/stream/metadata.h \
	runtime/user/stream/records.c runtime/user/stream/records.h \
	runtime/user/stream/stream.h \
	runtime/user/symbolize/answers.c runtime/user/symbolize/answers.h \
	runtime/user/symbolize/code_history.c runtime/user/symbolize/code_history.h \
	runtime/user/symbolize/debug_files.c runtime/user/symbolize/debug_files.h \
	runtime/user/symbolize/file_helper.c runtime/user/symbolize/file_helper.h \
	runtime/user/symbolize/file_store.c runtime/user/symbolize/file_store.h \
	runtime/user/symbolize/function_search.c runtime/user/symbolize/function_search.h \
	runtime/user/symbolize/helper_client.c runtime/user/symbolize/helper_client.h \
	runtime/user/symbolize/image_names.c runtime/user/symbolize/image_names.h \
	runtime/user/symbolize/jit_flags.c runtime/user/symbolize/jit_flags.h \
	runtime/user/symbolize/jit_helper.c runtime/user/symbolize/jit_helper.h \
	runtime/user/symbolize/jit_names.c runtime/user/symbolize/jit_names.h \
	runtime/user/symbolize/jitdump.c runtime/user/symbolize/jitdump.h \
	runtime/user/symbolize/jvm.c runtime/user/symbolize/jvm.h \
	runtime/user/symbolize/kernel_debug_files.c runtime/user/symbolize/kernel_debug_files.h \
	runtime/user/symbolize/kernel_names.c runtime/user/symbolize/kernel_names.h \
	runtime/user/symbolize/lookup_pool.c runtime/user/symbolize/lookup_pool.h \
	runtime/user/symbolize/mapped_file.c runtime/user/symbolize/mapped_file.h \
	runtime/user/symbolize/packages.c runtime/user/symbolize/packages.h \
	runtime/user/symbolize/perf_maps.c runtime/user/symbolize/perf_maps.h \
	runtime/user/symbolize/recorded_helper.c runtime/user/symbolize/recorded_helper.h \
	runtime/user/symbolize/recorded_names.c runtime/user/symbolize/recorded_names.h \
	runtime/user/symbolize/requests.h \
	runtime/user/symbolize/symbolizer.c runtime/user/symbolize/symbolizer.h \
	runtime/user/timeline/builder.h \
	runtime/user/timeline/critical_path.c runtime/user/timeline/critical_path.h \
	runtime/user/timeline/path_end.c runtime/user/timeline/path_end.h \
	runtime/user/timeline/recording.c runtime/user/timeline/recording.h \
	runtime/user/timeline/scheduling.c \
	runtime/user/timeline/stretches.c runtime/user/timeline/stretches.h \
	runtime/user/timeline/threads.c \
	runtime/user/timeline/timeline.c runtime/user/timeline/timeline.h \
	runtime/user/timeline/weights.c runtime/user/timeline/weights.h \
	runtime/user/vm/agent.c runtime/user/vm/agent.h \
	runtime/user/vm/console.c runtime/user/vm/console.h \
	runtime/user/vm/guest.c runtime/user/vm/guest.h \
	runtime/user/vm/initramfs.c runtime/user/vm/initramfs.h \
	runtime/user/vm/protocol.c runtime/user/vm/protocol.h \
	runtime/user/vm/qemu.c runtime/user/vm/qemu.h \
	runtime/user/vm/timed_reports.c runtime/user/vm/timed_reports.h

nobase_dist_pkgdata_DATA += \
	runtime/user/query/questions/cputop.sql \
	runtime/user/query/questions/critical-path.sql \
	runtime/user/query/questions/iolatency.sql \
	runtime/user/query/questions/irqstats.sql \
	runtime/user/query/questions/latency.sql \
	runtime/user/query/questions/overview.sql \
	runtime/user/query/questions/processes.sql \
	runtime/user/query/questions/schedlatency.sql \
	runtime/user/query/questions/syscallstats.sql \
	runtime/user/report/page/address.js \
	runtime/user/report/page/call_tree.js \
	runtime/user/report/page/data.js \
	runtime/user/report/page/details_view.js \
	runtime/user/report/page/elements.js \
	runtime/user/report/page/entries.js \
	runtime/user/report/page/function_details.js \
	runtime/user/report/page/function_view.js \
	runtime/user/report/page/graph_view.js \
	runtime/user/report/page/header.js \
	runtime/user/report/page/main.js \
	runtime/user/report/page/moment_details.js \
	runtime/user/report/page/page.css \
	runtime/user/report/page/page.html \
	runtime/user/report/page/palette.js \
	runtime/user/report/page/scope.js \
	runtime/user/report/page/search.js \
	runtime/user/report/page/splitters.js \
	runtime/user/report/page/stacks.js \
	runtime/user/report/page/threads.js \
	runtime/user/report/page/timeline_drawing.js \
	runtime/user/report/page/timeline_overlay.js \
	runtime/user/report/page/timeline_overview.js \
	runtime/user/report/page/timeline_rows.js \
	runtime/user/report/page/timeline_view.js \
	runtime/user/report/page/toolbar.js \
	runtime/user/report/page/tree_view.js \
	runtime/user/report/page/units.js \
	runtime/user/report/page/virtual_list.js \
	runtime/user/report/page/weights.js \
	runtime/user/vm/init.sh
