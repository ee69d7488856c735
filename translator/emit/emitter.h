/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the files of pass 3 share. `spile -p3` prints the C that they write.
 *
 * The file
 *
 * Generated C includes only runtime/kernel/script.h. Then come, in order: string literals and
 * regular expressions, the globals, the functions with callees first, the handlers, the tables that
 * `spile_script` leads to, and the metadata that spile-run reads. Embedded C stands last. Only
 * handler bodies and tables are generated. Whatever is the same for every script is in the runtime.
 *
 * A "routine" is a handler or a function. Each becomes one C function, unless outline.c splits it:
 *
 *	static void h2_timer_s_1_(struct spile_context *c)
 *	static int64_t f1_name(struct spile_context *c, char *frame, int64_t argument0)
 *
 * `c` is the state of this hit. A name starts with a letter for its kind (g, l, f or h) and a
 * number that makes it unique, so no name in a script can clash with C's.
 *
 * Values and temporaries
 *
 * A number is an int64_t, and a string is a pointer to a struct spile_string. An expression is
 * emitted in two parts. All that has an effect or can fail is written at once as statements, in the
 * script's order of evaluation, with numbers kept in temporaries (t0, t1...). The emitter then
 * returns the "value": a piece of C that has no effect and cannot fail, which the caller may use
 * twice or not at all. A value may name a variable, so it holds only until that variable is next
 * written. emit_operands() copies one where a later operand could do that.
 *
 * So a function named emit_* writes code, and may return a value. One named c_* writes no
 * statement, and returns C text that lives in the arena.
 *
 * Frames
 *
 * The kernel's stack is too small for strings, so they live in a buffer that each CPU has. `frame`
 * points to the routine's part of it, and a callee gets the part above what its caller is using.
 * Every offset is fixed at translation time: claim_frame() allocates as from a stack, and code that
 * is done with its temporaries restores `frame_top`. A routine's frame size is the peak, with its
 * callees'. A recursive function has no such bound, so it is "guarded": it counts its nesting at
 * run time, and the buffer has room for the deepest nesting that is allowed. So is a function that
 * starts a long chain of calls, since the guard also checks the kernel's stack.
 *
 * A string is computed straight into its destination, here called `target`, wherever that is safe.
 * A function that returns a string takes its target as the parameter `result`.
 *
 * Errors
 *
 * There is no longjmp. Raising an error sets a flag and a message in `c`. After each step that can
 * fail, generated code tests for that, notes the place in the script, and jumps to `on_failure`.
 * That label is the innermost catch, or else `out` at the routine's end, where the caller tests the
 * flag in turn. `return` and `next` also go to `out`. No cleanup is needed on the way, since the
 * frame is static, and the runtime releases any locks that a handler leaves.
 *
 * Limits
 *
 * A routine that could pass MAXACTION is "counted": each statement lowers `c->actions_left`. One
 * that could take long is "metered", as work.c describes. Other routines pay for neither.
 */
#pragma once

#include "runtime/common/metadata.h"
#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* The state of the module that is being written. */
struct module_writer {
	struct compilation *compilation;
	struct arena *arena;
	const struct program *program;
	uint32_t string_room; /* the most bytes of text in a string, without the NUL */
	int64_t most_nesting; /* of guarded functions */

	GString *constants; /* the start of the file, which any emitter may add definitions to */
	GString *metadata; /* the string literals of the .spile section */
	GString *accessors; /* for embedded C: what goes before the script's top-level C */
	GString *embedded; /* the functions of embedded C, which go after that */
	GHashTable *names; /* from a variable, routine or regex to the C for it */
	GHashTable *literals; /* from a text to the C for it */
	GHashTable *entries; /* from a metadata entry to its number */
	uint32_t format_count, error_site_count, embedded_count, piece_count;
	struct location_cursor last_error_site; /* speeds up the description of the next one */
	uint32_t deltas_size; /* the bytes that the summed globals take on each CPU */
	uint32_t scratch_size; /* the most that a call into the runtime needs of `c->scratch` */
	bool keeps_names; /* the script asks which probe is running */
	uint64_t choosing_scripts; /* a bit for each script that has TRAIT_SCRIPT_CHOOSES */
	bool has_trigger_probes; /* some handler fires the run's start or stop */
	bool keeps_matches; /* the script asks what =~ matched */

	/* For cost.c, in bytes. */
	uint64_t cost; /* of the compiler's memory */
	size_t code_size, largest_function; /* of the functions' text */

	/* Each of these has a struct routine for its key. */
	GHashTable *counted; /* the set of those that count their statements */
	GHashTable *metered; /* the set of those that charge their work */
	GHashTable *worst_work; /* the worst cost of each, with its callees' */
	GHashTable *frame_sizes; /* the frame of each, with those of its unguarded callees */

	GHashTable *uncharged; /* the set of nodes that charge nothing, though they are metered */
};

/* The state of the routine that is being written. */
struct emitter {
	struct module_writer *module;
	struct arena *arena;
	const struct function *function; /* NULL in a handler */
	GString *code;
	GString *pieces; /* where an outlined routine's pieces go; NULL in a piece or a plain one */
	uint32_t depth; /* of indentation */
	uint32_t next_id; /* for temporaries and labels */
	uint32_t frame_top, frame_peak; /* the bytes of the frame in use now, and the most so far */
	LIST(const struct memo *) memos; /* of the stable functions that it calls (stable.c) */

	const char *on_failure; /* the label that an error jumps to */
	uint32_t loop_id; /* the number in the innermost loop's `continue` label */
	uint32_t loop_depth;
	bool in_try; /* so a catch could see a string that is half built */
	bool counts_actions;
	bool is_metered;
	uint64_t worst_work; /* the worst cost of all the code so far */
	uint64_t work_at_check; /* that sum at the last check which every path to here passes */
	bool has_passed_lock_point; /* so some path to here may have taken its locks */
};

/* An entry of a table from an enum to the names of its enumerators in generated code. */
#define NAMED(enumerator) [enumerator] = #enumerator

#define c_text(emitter, ...) arena_printf((emitter)->arena, __VA_ARGS__)

/* writer.c ----------------------------------------------------------------------------------- */

/* The name in C of `owner`. `prefix` and `name` are used only to make one, at the first call. */
const char *c_name(struct module_writer *module, const void *owner, const char *prefix,
		   const char *name);
/* A global's name. Those of its shape, its sum and its functions are that with a suffix. */
const char *c_global(struct module_writer *module, const struct variable *global);
/* A pointer to a constant string, which is cut to `string_room` and defined only once. */
const char *c_literal(struct module_writer *module, const char *text);
const char *c_number(struct arena *arena, int64_t number);
/* Adds an entry to the metadata. `key` is one of the SPILE_KEY_* of metadata.h. */
void add_metadata(struct module_writer *module, const char *key, const char *value);
/* Returns the number by which an item of output names this format. */
uint32_t add_format(struct module_writer *module, enum spile_channel channel, const char *format);
/* The bytes that a string takes when it has all its room: whole words. */
uint32_t string_size(const struct module_writer *module);
/* Makes sure that `c->scratch` has at least this many bytes. */
void need_scratch(struct module_writer *module, uint32_t size);

/* Writes a line. A format that ends in "{" indents the next lines, until one starts with "}". */
void emit_line(struct emitter *emitter, const char *format, ...) G_GNUC_PRINTF(2, 3);
/*
 * Writes the test for an error at `at`: if `condition` holds, the C in `raise` runs, and control
 * goes to `on_failure`. `raise` is NULL where the runtime has raised the error already.
 */
void emit_failure(struct emitter *emitter, struct location at, const char *condition,
		  const char *raise);
/* Whether the code from the offset `start` on can jump to the label. */
bool emitted_jump_to(const struct emitter *emitter, size_t start, const char *label);
/* Declares a temporary with this initial value, and returns its name. */
const char *new_number(struct emitter *emitter, const char *initial);
/* Returns the offset of `size` bytes in the frame, which last until `frame_top` is restored. */
uint32_t claim_frame(struct emitter *emitter, uint32_t size);
/* Claims a string in the frame. It is not initialized, not even to "". */
const char *new_string(struct emitter *emitter);

/* expr.c ------------------------------------------------------------------------------------- */

/* Returns the expression's value. One that has no value gives 0, and a "*" key gives NULL. */
const char *emit_value(struct emitter *emitter, struct expr *expr);
/* Computes a string into `target`, which `expr` must not read. */
void emit_string_into(struct emitter *emitter, struct expr *expr, const char *target);
/* Emits an expression for its effects alone. */
void emit_discarded(struct emitter *emitter, struct expr *expr);
/*
 * Evaluates from left to right, and copies a value if a later operand could change it. Pass
 * `globals_may_change` if the code that uses the values can write globals.
 */
const char **emit_operands(struct emitter *emitter, expr_list operands, bool globals_may_change);
/* Evaluates from left to right, and copies every value, so that no later code can change one. */
const char **emit_copied_operands(struct emitter *emitter, expr_list operands);
/* A scalar variable: an lvalue for a number, and a pointer for a string. */
const char *c_variable(struct emitter *emitter, const struct variable *variable);
/* Returns `value`, the right operand of `expr`, after a test for 0 if it is a divisor. */
const char *emit_right_operand(struct emitter *emitter, const struct expr *expr, const char *value);
/* A binary operation on numbers. A divisor must have come from emit_right_operand(). */
const char *c_arithmetic(struct emitter *emitter, enum operation op, const char *left,
			 const char *right);

/* assignment.c ------------------------------------------------------------------------------- */

/* Emits =, an operator with =, or <<<, and returns the expression's value. */
const char *emit_assignment(struct emitter *emitter, struct expr *expr);
/* Emits ++ or --, and returns the expression's value. */
const char *emit_step(struct emitter *emitter, const struct expr *expr);
/* Emits a statement that adds to a summed global. Returns false for any other expression. */
bool emit_summed_addition(struct emitter *emitter, const struct expr *expr);
/* Sets a scalar variable to a value. */
void emit_store(struct emitter *emitter, const struct variable *variable, const char *value);
/* Deletes a scalar, a whole array, an element or a slice. */
void emit_delete(struct emitter *emitter, struct expr *place);

/* globals.c, probes.c and facilities.c ------------------------------------------------------- */

/* Defines the globals, with their shapes and their locks. */
/* Whether the module holds the global at all. */
bool global_needs_storage(const struct variable *global);
void emit_globals(struct module_writer *module, GString *out);
/* Gives each value that a handler keeps by @entry its offset, and sets its `saved_size`. */
void place_saved_variables(struct module_writer *module, struct handler *handler);
/* These append tables to `out`, and initializers for members of `spile_script` to `fields`. */
void emit_global_tables(struct module_writer *module, GString *out, GString *fields);
void emit_probe_tables(struct module_writer *module, GString *out, GString *fields);
/* Call this after emit_probe_tables(), which can add anchors. */
void emit_facilities(struct module_writer *module, GString *fields);

/* waits.c ------------------------------------------------------------------------------------ */

/* Adds the metadata for the report of waits that -t makes. */
void describe_wait_places(struct module_writer *module);

/* array.c. An entry's "fields" are its keys and then its value, numbered from 0 -------------- */

/* Defines an array, its shape, and its functions to find, add and remove an entry. */
void emit_array(struct module_writer *module, const struct variable *array, GString *out);
/* The initializer of a field's struct spile_field. */
const char *c_field_shape(struct module_writer *module, const struct variable *array,
			  uint32_t field);
/* One field of `entry`, which is not NULL: an lvalue for a number, and a pointer for a string. */
const char *c_field(struct module_writer *module, const struct variable *array, const char *entry,
		    uint32_t field);
/* The value of `entry`, or 0 or "" if that is NULL when the code runs. */
const char *c_value_or_default(struct module_writer *module, const struct variable *array,
			       const char *entry);
/* An array of union spile_key. A value is NULL for a "*" key. */
const char *c_keys(struct arena *arena, const struct variable *array, const char *const *values);
/* Declares a parameter for each key, each with a comma before it, and sets `names` to theirs. */
const char *c_key_parameters(struct arena *arena, const struct variable *array,
			     const char *string_type, const char **names);
/* A call of one of the array's functions. `action` is "find", "add" or "remove". */
const char *c_lookup(struct module_writer *module, const struct variable *array, const char *action,
		     const char *const *keys);
/* Has a bit for each key that is not "*". */
uint32_t slice_key_mask(expr_list keys);
/* Declares a temporary that points to an entry, and returns its name. */
const char *new_entry(struct emitter *emitter, const char *initial);
/* Returns a temporary with the entry that has these keys, which is NULL if there is none. */
const char *emit_find(struct emitter *emitter, const struct expr *element, const char *const *keys);
/*
 * Returns a temporary with the entry, which is added if need be, or in an array of aggregates with
 * this CPU's tally of it. A full array is an error.
 */
const char *emit_find_or_add(struct emitter *emitter, const struct expr *element,
			     const char *const *keys);
/* These emit `array[keys]`, `[keys] in array` and `delete array[keys]`. */
const char *emit_element(struct emitter *emitter, struct expr *element);
const char *emit_membership(struct emitter *emitter, struct expr *membership);
void emit_element_delete(struct emitter *emitter, struct expr *element);

/* aggregate.c. `entry` and `keys` are NULL for an aggregate that is not in an array ---------- */

/* The global that an extractor or a histogram reads. */
const struct variable *aggregate_of(const struct expr *builtin);
/* The statistic that an extractor such as @sum reads. */
enum spile_statistic statistic_of(enum builtin extractor);
bool has_sketch(const struct aggregate_use *use);
/* Has a bit for each enum spile_statistic that the script reads from an aggregate. */
uint32_t statistics_read(const struct aggregate_use *use);
/* The aggregate's list of tallies, by CPU. */
const char *c_tallies(struct emitter *emitter, const struct variable *global, const char *entry);
/* Emits @count, @sum or the like, and returns its value. */
const char *emit_extractor(struct emitter *emitter, struct expr *builtin);
const char *emit_percentile(struct emitter *emitter, struct expr *builtin);
/* Emits `histogram[bucket]` or `[bucket] in histogram`, and returns its value. */
const char *emit_bucket(struct emitter *emitter, struct expr *element);
/* Returns the count in one bucket, given keys and a bucket that are evaluated already. */
const char *emit_bucket_count(struct emitter *emitter, const struct expr *histogram,
			      const char *const *keys, const char *bucket);
/* Prints a histogram or, if `target` is not NULL, puts its text there. */
void emit_histogram(struct emitter *emitter, struct expr *histogram, const char *target);

/* foreach.c and match.c ---------------------------------------------------------------------- */

void emit_foreach(struct emitter *emitter, struct stmt *stmt);
/* Emits =~ or !~, and returns its value. */
const char *emit_match(struct emitter *emitter, struct expr *expr);

/* stable.c ----------------------------------------------------------------------------------- */

/* Gives the routine an empty memo for each stable function that it calls. */
void emit_memos(struct emitter *emitter, struct routine *routine);
/* Does as emit_call(), but uses the routine's memo of the function if there is one. */
const char *emit_memoized_call(struct emitter *emitter, const struct function *function,
			       const char *const *arguments, const char *target,
			       struct location at);

/* embedded.c --------------------------------------------------------------------------------- */

/* Runs embedded C. A string result goes to `target`. With no target, the value is returned. */
const char *emit_embedded(struct emitter *emitter, struct expr *code, const char *target);

/* embedded_section.c ------------------------------------------------------------------------- */

/* Appends the code behind a #line, so that the compiler's messages give the script's positions. */
void append_embedded_code(GString *out, const struct expr *code);
/* Whether the module has any embedded C. Ask once all the routines have been emitted. */
bool module_has_embedded(const struct module_writer *module);
/* Writes the end of such a module: the kernel's headers, and all the embedded C. */
void emit_embedded_section(struct module_writer *module, GString *out);

/* call.c ------------------------------------------------------------------------------------- */

/* Calls a function. A string result goes to `target`. Returns a numeric result, or else NULL. */
const char *emit_call(struct emitter *emitter, const struct function *function,
		      const char *const *arguments, const char *target, struct location at);
/* Whether the function checks the nesting and the kernel's stack as it is entered. */
bool function_is_guarded(const struct function *function);
/* Whether the function is one of the tapset's short ones, which the compiler is asked to inline. */
bool function_is_small(const struct function *function);
/* The traits of all the intrinsics that a routine can reach. */
uint32_t traits_of_callees(struct routine *routine);

/* print.c ------------------------------------------------------------------------------------ */

/* Emits a print, with a `target` of NULL, or a sprint, whose text goes to `target`. */
void emit_print(struct emitter *emitter, struct expr *expr, const char *target);
bool prints_histogram(const struct expr *print);
/* Appends the text of a sprint to `target`. It must not be of a histogram. */
void emit_sprint_appended(struct emitter *emitter, struct expr *expr, const char *target);

/* stmt.c ------------------------------------------------------------------------------------- */

void emit_stmt(struct emitter *emitter, struct stmt *stmt);
/* In a counted routine, raises an error if the hit has no actions left. */
void emit_action_check(struct emitter *emitter, struct location at);
/* Counts and checks one iteration of a loop. It comes before the body. */
void emit_iteration_start(struct emitter *emitter, struct stmt *loop);
/* Emits a loop's body, and after it the label that `continue` jumps to. */
void emit_loop_body(struct emitter *emitter, struct stmt *body);
/* Emits `next`, which ends a handler, or goes on to a function's next overload. */
void emit_next(struct emitter *emitter, struct location at);

/* locks.c ------------------------------------------------------------------------------------ */

/* The name of a plan's usual struct spile_lock_set. */
const char *c_lock_set(struct module_writer *module, const struct lock_plan *plan);
/* A pointer to a global's struct spile_global_lock, or "NULL" if it has none. */
const char *c_global_lock(struct module_writer *module, const struct variable *global);
/* Defines the sets of locks that a handler can take. */
void emit_lock_sets(struct module_writer *module, const struct handler *handler, GString *out);
/* These come before a statement, and write nothing unless it is such a point. */
void emit_upgrade_point(struct emitter *emitter, const struct stmt *stmt);
void emit_lock_point(struct emitter *emitter, const struct stmt *stmt);
/* Whether the handler needs the label `restart`, before it sets anything up. */
bool handler_may_restart(const struct handler *handler);
/* Writes what follows a handler's label `out`. */
void emit_unlock(struct emitter *emitter, const struct handler *handler);

/* work.c ------------------------------------------------------------------------------------- */

/* Fills in the module's `worst_work` and `metered`, before any routine is emitted. */
void choose_metered_routines(struct module_writer *module);
/* Whether a call of the function may raise the error for too much work, metered or not. */
bool function_checks_work(const struct module_writer *module, const struct function *function);
/* Charges the amount that the C in `work` gives, and checks the total. */
void emit_work_check(struct emitter *emitter, const char *work, struct location at);
/* These charge for a statement and for one iteration of a loop, and come before that code. */
void emit_statement_work(struct emitter *emitter, struct stmt *stmt);
void emit_iteration_work(struct emitter *emitter, struct stmt *loop);
/* Charges for an expression after it has run. `string` is its value, or NULL for no string. */
void emit_expression_work(struct emitter *emitter, const struct expr *expr, const char *string);
/* Whether the handler is a "report", which a timer or trigger.stop runs where it can pause. */
bool handler_is_report(struct handler *handler);
/* The work after which a hit that cannot pause fails. */
int64_t most_work(const struct limits *limits);

/* repetition.c ------------------------------------------------------------------------------- */

/*
 * Fills in the module's `uncharged`, once it has `metered`. The routines in `costly_handlers` could
 * take long even outside their loops, so they charge for everything, as do their callees.
 */
void find_uncharged_code(struct module_writer *module, GHashTable *costly_handlers);

/* outline.c ---------------------------------------------------------------------------------- */

bool routine_is_outlined(const struct routine *routine);
/* Emits a statement as one or more pieces. Returns false for one that is to be emitted in place. */
bool emit_outlined(struct emitter *emitter, struct stmt *stmt);

/* cost.c. Each adds to the estimate of the compiler's memory, and may set `is_too_large` ----- */

/* Adds the arrays, the aggregates and the functions, before any is emitted. */
void cost_add_declarations(struct module_writer *module);
/* Adds one call of one of the script's functions. */
void cost_add_call(struct module_writer *module);
/* Adds a C function whose text has `size` bytes. */
void cost_add_function(struct module_writer *module, size_t size);
/* Adds all of the finished file that is not a function. */
void cost_add_data(struct module_writer *module, const GString *file);

/* routine.c ---------------------------------------------------------------------------------- */

/* The C type of a function's parameter, ready to have a name appended. */
const char *c_parameter_type(const struct variable *parameter);
/* Fills in the module's `counted`, before any routine is emitted. */
void choose_counted_routines(struct module_writer *module);
/* Writes a function's declarator, with no semicolon. */
void emit_prototype(struct module_writer *module, const struct function *function, GString *out);
/* These write a whole routine. Its unguarded callees must have been written already. */
void emit_function(struct module_writer *module, struct function *function, GString *out);
void emit_handler(struct module_writer *module, struct handler *handler, GString *out);
/* The size of the frame of a routine that has been written. */
uint32_t frame_size_of(const struct module_writer *module, const struct routine *routine);
