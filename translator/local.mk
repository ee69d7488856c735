# SPDX-License-Identifier: GPL-2.0-or-later
# The sources of spile.

bin_spile_SOURCES = \
	translator/analysis/accesses.c translator/analysis/accesses.h \
	translator/analysis/contention.c translator/analysis/contention.h \
	translator/analysis/effects.c translator/analysis/effects.h \
	translator/analysis/foresight.c translator/analysis/foresight.h \
	translator/analysis/iteration.c translator/analysis/iteration.h \
	translator/analysis/lock_paths.c translator/analysis/lock_paths.h \
	translator/analysis/lock_plan.h \
	translator/analysis/locks.c translator/analysis/locks.h \
	translator/analysis/sharing.c translator/analysis/sharing.h \
	translator/analysis/usage.c translator/analysis/usage.h \
	translator/analysis/wanted_values.c translator/analysis/wanted_values.h \
	translator/cdata/cdata.h \
	translator/cdata/entry.c \
	translator/cdata/enums.c \
	translator/cdata/floats.c \
	translator/cdata/formulas.c \
	translator/cdata/lower.c \
	translator/cdata/lowering.h \
	translator/cdata/places.c \
	translator/cdata/pointers.c \
	translator/cdata/pretty.c \
	translator/cdata/roots.c \
	translator/cdata/specialize.c \
	translator/cdata/thread_locals.c \
	translator/cli/completion.c translator/cli/completion.h \
	translator/cli/examples.c translator/cli/examples.h \
	translator/cli/foreign_options.c translator/cli/foreign_options.h \
	translator/cli/handover.c translator/cli/handover.h \
	translator/cli/listing.c translator/cli/listing.h \
	translator/cli/machine_check.c translator/cli/machine_check.h \
	translator/cli/main.c \
	translator/cli/options.c translator/cli/options.h \
	translator/cli/point_completion.c \
	translator/cli/unused.c translator/cli/unused.h \
	translator/diagnostics/diagnostics.c translator/diagnostics/diagnostics.h \
	translator/diagnostics/source.c translator/diagnostics/source.h \
	translator/driver/compilation.c translator/driver/compilation.h \
	translator/driver/limits.c translator/driver/limits.h \
	translator/driver/pipeline.c translator/driver/pipeline.h \
	translator/driver/released.c translator/driver/released.h \
	translator/driver/scripts.c translator/driver/scripts.h \
	translator/driver/size_limits.c translator/driver/size_limits.h \
	translator/elab/absent_points.c translator/elab/absent_points.h \
	translator/elab/candidates.c translator/elab/candidates.h \
	translator/elab/embedded.c translator/elab/embedded.h \
	translator/elab/handlers.c translator/elab/handlers.h \
	translator/elab/names.c translator/elab/names.h \
	translator/elab/own_variables.c translator/elab/own_variables.h \
	translator/elab/point_match.c translator/elab/point_match.h \
	translator/elab/points.c translator/elab/points.h \
	translator/elab/program.c translator/elab/program.h \
	translator/elab/regexes.c translator/elab/regexes.h \
	translator/elab/scope.c translator/elab/scope.h \
	translator/elab/synonyms.c translator/elab/synonyms.h \
	translator/elab/tapset.c translator/elab/tapset.h \
	translator/elab/unimplemented.c translator/elab/unimplemented.h \
	translator/elab/unread_globals.c translator/elab/unread_globals.h \
	translator/emit/aggregate.c \
	translator/emit/array.c \
	translator/emit/assignment.c \
	translator/emit/call.c \
	translator/emit/cost.c \
	translator/emit/details.c translator/emit/details.h \
	translator/emit/embedded.c \
	translator/emit/embedded_section.c \
	translator/emit/emit.c translator/emit/emit.h \
	translator/emit/emitter.h \
	translator/emit/expr.c \
	translator/emit/facilities.c \
	translator/emit/foreach.c \
	translator/emit/globals.c \
	translator/emit/locks.c \
	translator/emit/match.c \
	translator/emit/outline.c \
	translator/emit/print.c \
	translator/emit/probes.c \
	translator/emit/repetition.c \
	translator/emit/routine.c \
	translator/emit/stable.c \
	translator/emit/stmt.c \
	translator/emit/waits.c \
	translator/emit/work.c \
	translator/emit/writer.c \
	translator/kbuild/compiler_errors.c translator/kbuild/compiler_errors.h \
	translator/kbuild/configuration.c translator/kbuild/configuration.h \
	translator/kbuild/headers.c translator/kbuild/headers.h \
	translator/kbuild/kbuild.c translator/kbuild/kbuild.h \
	translator/kbuild/keys.c translator/kbuild/keys.h \
	translator/kbuild/module.c translator/kbuild/module.h \
	translator/kbuild/part_compiler.c translator/kbuild/part_compiler.h \
	translator/kbuild/parts.c translator/kbuild/parts.h \
	translator/kbuild/recipe.c translator/kbuild/recipe.h \
	translator/kbuild/runtime.c translator/kbuild/runtime.h \
	translator/kbuild/signing.c translator/kbuild/signing.h \
	translator/kbuild/sources.c translator/kbuild/sources.h \
	translator/opt/additions.c translator/opt/additions.h \
	translator/opt/constants.c translator/opt/constants.h \
	translator/opt/dead_code.c translator/opt/dead_code.h \
	translator/opt/early_tests.c translator/opt/early_tests.h \
	translator/providers/addresses.c translator/providers/addresses.h \
	translator/providers/code.c translator/providers/code.h \
	translator/providers/counter.c translator/providers/counter.h \
	translator/providers/details.c translator/providers/details.h \
	translator/providers/followed.c \
	translator/providers/function_names.c \
	translator/providers/function_search.c \
	translator/providers/kprobe.c \
	translator/providers/lifecycle.c \
	translator/providers/marks.c translator/providers/marks.h \
	translator/providers/netfilter.c \
	translator/providers/perf.c \
	translator/providers/plt.c \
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
	translator/regex/dfa.c \
	translator/regex/pattern.c translator/regex/pattern.h \
	translator/regex/regex.c translator/regex/regex.h \
	translator/syntax/build.h \
	translator/syntax/build_expr.c \
	translator/syntax/build_item.c \
	translator/syntax/build_point.c \
	translator/syntax/build_stmt.c \
	translator/syntax/characters.c \
	translator/syntax/check.c \
	translator/syntax/conditionals.c \
	translator/syntax/intrinsics.c translator/syntax/intrinsics.h \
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
	translator/types/global_kinds.c translator/types/global_kinds.h \
	translator/types/infer.c translator/types/infer.h
