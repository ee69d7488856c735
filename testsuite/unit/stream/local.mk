# SPDX-License-Identifier: GPL-2.0-or-later
# Of session/ this links only the definer, so the link fails if the presentation needs a source.

presentation_sources = \
	runtime/user/output/presentation.c runtime/user/output/render.c runtime/user/output/sink.c \
	runtime/user/output/run_description.c runtime/user/output/stacks.c runtime/user/output/summary.c \
	runtime/user/process/system_commands.c runtime/user/process/terminal.c \
	runtime/user/report/blame.c \
	runtime/user/report/call_tree.c runtime/user/report/collect.c runtime/user/report/flame_graph.c \
	runtime/user/report/folded.c runtime/user/report/grouping.c \
	runtime/user/report/live_table.c runtime/user/report/page.c runtime/user/report/page_profiles.c \
	runtime/user/report/page_tables.c runtime/user/report/page_threads.c \
	runtime/user/report/pprof_fields.c runtime/user/report/pprof_read.c runtime/user/report/pprof_write.c \
	runtime/user/report/profiles.c runtime/user/report/report_size.c runtime/user/report/reports.c \
	runtime/user/report/top.c runtime/user/report/trace_events.c \
	runtime/user/report/thread_states.c runtime/user/timeline/scheduling.c runtime/user/timeline/threads.c \
	runtime/user/timeline/critical_path.c runtime/user/timeline/path_end.c runtime/user/timeline/stretches.c \
	runtime/user/timeline/timeline.c runtime/user/timeline/weights.c
stream_sources = \
	runtime/user/stream/definitions.c runtime/user/stream/items.c runtime/user/stream/metadata.c \
	runtime/user/stream/records.c
capture_sources = \
	runtime/user/capture/carried.c runtime/user/capture/flight_recorder.c runtime/user/capture/pack.c \
	runtime/user/capture/piece.c runtime/user/capture/piece_list.c runtime/user/capture/prelude.c \
	runtime/user/capture/reader.c runtime/user/capture/store.c runtime/user/capture/unpack.c \
	runtime/user/capture/window.c runtime/user/capture/writer.c

bin_present_stream_SOURCES = testsuite/unit/stream/present_stream.c testsuite/unit/stream/made_up_module.c \
	runtime/common/format.c runtime/common/format_parse.c runtime/common/histogram.c \
	runtime/common/stack.c runtime/common/writer.c \
	runtime/user/session/definer.c \
	$(presentation_sources) $(stream_sources)
nodist_bin_present_stream_SOURCES = $(nodist_libspile_user_a_SOURCES)
bin_present_stream_CFLAGS = $(AM_CFLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all

bin_record_stream_SOURCES = testsuite/unit/stream/record_stream.c runtime/common/format_parse.c \
	$(capture_sources) \
	runtime/user/stream/items.c runtime/user/stream/metadata.c runtime/user/stream/records.c
bin_record_stream_CFLAGS = $(bin_present_stream_CFLAGS)
