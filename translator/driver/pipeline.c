// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The passes, and the only place that orders them. There are five, numbered as -p numbers them:
 *
 *   1 parse      Text to tokens, through the preprocessor, to one tree for each file. The tapset
 *                is only indexed: each of its files is parsed when pass 2 first needs a name in it.
 *   2 elaborate  Trees to a `struct program`, which is checked, typed and free of C data.
 *   3 translate  The program to C.
 *   4 build      The C to a kernel module.
 *   5 run        The process becomes spile-run.
 *
 * A pass reports a script's mistakes as diagnostics, and other failures through `error`. Either
 * ends the run after that pass. All passes change one tree in place, in the compilation's arena.
 *
 * Pass 2 has many steps, and their order is part of the language: it decides which mistakes a
 * script is told of. Code that cannot run, or whose result nobody reads, may name C data that does
 * not exist. Aliases set variables that only some kernels have, and scripts guard others with
 * @defined. So such code must be gone before anything complains about it.
 *
 *   resolve_names        Expands probe points to sites, makes their handlers, and binds each name
 *                        to its declaration, which brings in tapset files. All else needs that.
 *   classify_globals     Finds which globals are arrays or aggregates. It also finds which indexes
 *                        are into C data, so it comes before the steps of cdata/.
 *   warn_of_stray_variables, the providers' reviews, compile_regexes
 *                        These see the script as it was written, before any of it is removed.
 *   specialize_handlers  Splits a handler whose sites would read $variables differently, so that
 *                        each @defined has one answer in each handler.
 *   decide_defined       Turns @defined into 0 or 1. One that asks about a pointer in a script's
 *                        variable waits until the others are folded, as they decide its C type.
 *   simplify, early      Drops the branches that @defined rules out, and dead code. Other constant
 *                        conditions stay, since scripts write `if (0) x = 1` to give x a type.
 *   check_iterations     Refuses a change to an array inside a foreach over it, unless it is gone.
 *   lower_c_data         Turns $variables and @cast into loads and calls of intrinsics. What it
 *                        cannot find becomes EXPR_UNRESOLVED, which is not yet an error.
 *   infer_types          Needs the lowering, which tells whether C data is a number or a string.
 *   simplify, all        Folds every constant, now that types are known, and drops what that kills.
 *   report_unresolved    Whatever is still unresolved can run, and so is an error.
 *   show_unread_globals  Adds an end probe, whose formats depend on the types. The new code is then
 *                        classified, typed and analysed in its turn.
 *   recognise_additions  Comes after that, to which `n = n + 1` is a read of n.
 *   find_conflicts       Comes after all removal, so that no global is locked for a dead access.
 *   make_tests_early     Needs to know which globals have conflicts, and changes none.
 *   plan_locks           Comes last, since it marks statements that must then stay as they are.
 *
 * Effects (analysis/effects.h) describe the tree as it was when they were found, so each step that
 * relies on them finds them afresh.
 */
#include "translator/driver/pipeline.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "translator/analysis/contention.h"
#include "translator/analysis/effects.h"
#include "translator/analysis/foresight.h"
#include "translator/analysis/iteration.h"
#include "translator/analysis/locks.h"
#include "translator/analysis/sharing.h"
#include "translator/analysis/usage.h"
#include "translator/cdata/cdata.h"
#include "translator/cli/handover.h"
#include "translator/cli/listing.h"
#include "translator/cli/unused.h"
#include "translator/driver/scripts.h"
#include "translator/driver/size_limits.h"
#include "translator/elab/regexes.h"
#include "translator/emit/emit.h"
#include "translator/kbuild/module.h"
#include "translator/opt/additions.h"
#include "translator/opt/constants.h"
#include "translator/opt/dead_code.h"
#include "translator/opt/early_tests.h"
#include "translator/types/global_kinds.h"
#include "translator/types/infer.h"

#include <stdio.h>

struct pipeline {
	const struct options *options;
	struct compilation compilation;
	script_list scripts;
	struct program program;
	struct generated generated;
	GBytes *module;
	GString *result; /* what goes to stdout if the last pass succeeds */
};

static uint32_t error_count(const struct pipeline *pipeline)
{
	return pipeline->compilation.diagnostics.error_count;
}

static bool parse(struct pipeline *pipeline, GError **error)
{
	return scripts_parse(&pipeline->compilation, &pipeline->scripts,
			     pipeline->options->last_pass == PASS_PARSE ? pipeline->result : NULL,
			     error);
}

/*
 * Folds constants and removes dead code. It leaves effects and counts of uses up to date, even
 * under -u.
 */
static void simplify(struct compilation *compilation, struct program *program, enum folding folding)
{
	find_effects(compilation, program);
	if (folding == FOLD_DECIDED_EARLY || !compilation->options->unoptimized)
		fold_constants(compilation, program, folding);
	if (compilation->options->unoptimized) {
		find_effects(compilation, program);
		count_uses(program);
	} else {
		remove_dead_code(compilation, program);
	}
}

/* The last steps of pass 2, which decide how hits on different CPUs share the globals. */
static void share_globals(struct compilation *compilation, struct program *program)
{
	if (!compilation->options->unoptimized)
		recognise_additions(program);
	find_conflicts(program);
	find_foreseeable_functions(program);
	/* In guru mode a statement can change the memory that a test reads, unseen. */
	if (!compilation->options->unoptimized && !compilation->options->guru)
		make_tests_early(compilation->arena, program);
	plan_locks(compilation, program);
	if (compilation->options->run.verbosity)
		explain_contention(compilation, program);
}

/*
 * Runs the steps of pass 2. An unknown name does not stop the later steps, so that one run reports
 * all it can. A mistake that leaves the tree unsafe to work on does stop them.
 */
static void elaborate_program(struct pipeline *pipeline)
{
	struct compilation *compilation = &pipeline->compilation;
	struct program *program = &pipeline->program;
	const bool has_good_targets = scripts_resolve(pipeline->scripts, program);

	if (compilation->is_too_large)
		return;
	if (!error_count(pipeline) && !program->sites.count)
		semantic_error(compilation, (struct location){ 0 }, "the script has no probes");
	if (!classify_globals(compilation, program) || !has_good_targets)
		return;
	if (!error_count(pipeline))
		warn_of_stray_variables(compilation, program);
	for (const struct provider *const *provider = providers; *provider; provider++)
		if ((*provider)->review)
			(*provider)->review(compilation, program);
	compile_regexes(compilation, program);
	specialize_handlers(compilation, program);
	if (compilation->is_too_large)
		return;
	if (decide_defined(compilation, program, false)) {
		fold_constants(compilation, program, FOLD_DECIDED_EARLY);
		decide_defined(compilation, program, true);
	}
	simplify(compilation, program, FOLD_DECIDED_EARLY);
	check_iterations(compilation, program);
	lower_c_data(compilation, program);
	if (compilation->is_too_large)
		return;
	infer_types(compilation, program);
	simplify(compilation, program, FOLD_ALL);
	report_unresolved(compilation, program);
	if (error_count(pipeline))
		return;
	if (!compilation->options->hides_unread_globals &&
	    scripts_show_unread_globals(pipeline->scripts)) {
		if (compilation->is_too_large)
			return;
		classify_globals(compilation, program);
		infer_types(compilation, program);
		find_effects(compilation, program);
	}
	share_globals(compilation, program);
}

static bool elaborate(struct pipeline *pipeline, GError **error)
{
	const struct options *options = pipeline->options;
	struct script *first = pipeline->scripts.items[0];
	bool ok = true;

	if (options_only_list(options))
		script_join(first, &pipeline->program);
	if (options->dump)
		dump_library(&first->resolver, options->dump, pipeline->result);
	else if (options->listed_point)
		ok = list_points(&first->resolver, first->files.items[0], pipeline->result, error);
	else
		elaborate_program(pipeline);
	if (!options_only_list(options) && options->last_pass == PASS_ELABORATE &&
	    !error_count(pipeline))
		program_print(pipeline->result, &pipeline->program);
	return ok;
}

static bool translate(struct pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
	pipeline->generated = emit_module(&pipeline->compilation, &pipeline->program);
	if (pipeline->options->last_pass == PASS_TRANSLATE)
		g_string_append(pipeline->result, pipeline->generated.code->str);
	return true;
}

static bool build(struct pipeline *pipeline, GError **error)
{
	g_autofree char *path = NULL;

	if (pipeline->options->last_pass == PASS_RUN &&
	    !handover_check(&pipeline->compilation, error))
		return false;
	pipeline->module = module_build(&pipeline->compilation, pipeline->generated, &path, error);
	if (pipeline->module && pipeline->options->last_pass == PASS_BUILD)
		g_string_append_printf(pipeline->result, "%s\n", path);
	return pipeline->module;
}

static bool run(struct pipeline *pipeline, GError **error)
{
	return handover(&pipeline->compilation, pipeline->module, error);
}

static const struct {
	bool (*run)(struct pipeline *pipeline, GError **error);
	const char *done; /* for -v */
} passes[] = {
	[PASS_PARSE] = { parse, "parsed the script" },
	[PASS_ELABORATE] = { elaborate, "elaborated it" },
	[PASS_TRANSLATE] = { translate, "translated it to C" },
	[PASS_BUILD] = { build, "built the module" },
	[PASS_RUN] = { run, "ran it" },
};

static bool run_pass(struct pipeline *pipeline, enum pass pass, GError **error)
{
	const int64_t start = g_get_monotonic_time();
	bool ok = passes[pass].run(pipeline, error) && !error_count(pipeline);

	diagnostics_flush(&pipeline->compilation.diagnostics);
	if (ok && pipeline->options->warnings_are_errors &&
	    pipeline->compilation.diagnostics.warning_count)
		ok = fail(error, "-W makes the warnings above errors");
	if (ok && pipeline->options->run.verbosity)
		fprintf(stderr, "Pass %d: %s in %.1f ms.\n", pass, passes[pass].done,
			(double)(g_get_monotonic_time() - start) / 1000);
	return ok;
}

bool run_pipeline(const struct options *options, GError **error)
{
	g_autoptr(GString) result = g_string_new(NULL);
	struct pipeline pipeline = { .options = options, .result = result };
	const enum pass last = options_only_list(options) ?
				       MIN(options->last_pass, PASS_ELABORATE) :
				       options->last_pass;
	bool ok = compilation_init(&pipeline.compilation, options, error) &&
		  memory_limit_check(error);

	size_limits_enforce(&pipeline.compilation);
	for (enum pass pass = PASS_PARSE; ok && pass <= last; pass++) {
		ok = run_pass(&pipeline, pass, error);
		if (ok && pass == MIN(last, PASS_ELABORATE))
			warn_of_unread_words(&pipeline.compilation);
	}
	if (ok && (fputs(result->str, stdout) < 0 || fflush(stdout)))
		ok = fail_errno(error, "cannot write the result to stdout");
	if (pipeline.generated.code)
		g_string_free(pipeline.generated.code, TRUE);
	g_clear_pointer(&pipeline.module, g_bytes_unref);
	scripts_close(pipeline.scripts);
	compilation_deinit(&pipeline.compilation);
	return ok;
}
