/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state that the files of pass 3 share.
 *
 * An expression is emitted as statements, for all that has an effect or can fail, and a piece of C
 * that gives its value and has neither. A number is an int64_t. A string is a pointer to a struct
 * spile_string, and strings that are worked out live in a frame that is handed down the calls.
 */
#pragma once

#include "runtime/common/metadata.h"
#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* One module. */
struct module_writer {
	struct compilation *compilation;
	struct arena *arena;
	const struct program *program;
	uint32_t string_room;
	int64_t most_nesting;

	GString *constants;
	GString *metadata;
	GString *accessors, *embedded; /* what goes before, and after, the script's top-level C */
	GHashTable *names; /* from a variable, function or handler to its name in C */
	GHashTable *literals; /* from a text to the C for it */
	GHashTable *entries; /* from a metadata entry to its number */
	uint32_t format_count, site_count, embedded_count, piece_count;
	struct location_cursor last_site;
	uint32_t scratch_size;
	bool keeps_names; /* the script asks which probe is running */
	bool has_trigger_probes;
	bool keeps_matches; /* the script asks what =~ matched */

	uint64_t cost; /* see cost.c */
	size_t code_size, largest_function;

	GHashTable *counted; /* the routines that count their statements */
	GHashTable *metered; /* those that charge their work */
	GHashTable *worst_work; /* by routine, with its callees' */
	GHashTable *frame_sizes; /* by routine, with its callees' but for the guarded ones */
};

/* One handler or function. */
struct emitter {
	struct module_writer *module;
	struct arena *arena;
	const struct function *function; /* NULL in a handler */
	GString *code;
	GString *pieces; /* where a large routine is outlined to; otherwise, and in a piece, NULL */
	uint32_t depth;
	uint32_t next_id;
	uint32_t frame_top, frame_peak;

	const char *on_failure; /* a label */
	uint32_t loop_id, loop_depth;
	bool in_try;
	bool counts_actions;
	bool is_metered;
	uint64_t worst_work; /* of all the code so far */
	uint64_t work_at_check; /* that sum at the last check which every path to here passes */
	const char *lock_list; /* NULL unless the handler takes locks */
	bool holds_locks;
};

/* An entry of a table from an enum to the names of its enumerators in generated code. */
#define NAMED(enumerator) [enumerator] = #enumerator

/* writer.c */
const char *c_name(struct module_writer *module, const void *owner, const char *prefix,
		   const char *name);
const char *c_global(struct module_writer *module, const struct variable *global);
const char *c_literal(struct module_writer *module, const char *text);
const char *c_number(struct arena *arena, int64_t number);
void add_metadata(struct module_writer *module, const char *key, const char *value);
uint32_t add_format(struct module_writer *module, enum spile_channel channel, const char *format);

/* The bytes that a string takes when it has all its room: whole words. */
uint32_t string_size(const struct module_writer *module);
void need_scratch(struct module_writer *module, uint32_t size);

/* A line that ends in "{" indents those after it, until one that starts with "}". */
void emit_line(struct emitter *emitter, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Emits `if (condition) { raise; }` and the unwinding. `raise` is NULL if that has been done. */
void emit_failure(struct emitter *emitter, struct location at, const char *condition,
		  const char *raise);
const char *new_number(struct emitter *emitter, const char *initial);
/* Both last until the statement ends. The string holds nothing yet, not even "". */
const char *new_string(struct emitter *emitter);
uint32_t claim_frame(struct emitter *emitter, uint32_t size);

#define c_text(emitter, ...) arena_printf((emitter)->arena, __VA_ARGS__)

/* expr.c. An expression that has no value gives 0. */
const char *emit_value(struct emitter *emitter, struct expr *expr);
/* `target` is a string that `expr` does not read. */
void emit_string_into(struct emitter *emitter, struct expr *expr, const char *target);
void emit_discarded(struct emitter *emitter, struct expr *expr);
/* Evaluates from left to right, and copies a value if what comes later could change it. */
const char **emit_operands(struct emitter *emitter, expr_list operands, bool globals_may_change);
/* The same, with values that nothing can change later. A wildcard gives NULL, in both. */
const char **emit_lasting_operands(struct emitter *emitter, expr_list operands);
const char *c_variable(struct emitter *emitter, const struct variable *variable);
/* Checks a divisor, which c_arithmetic() does not. */
const char *emit_right_operand(struct emitter *emitter, const struct expr *expr, const char *value);
const char *c_arithmetic(struct emitter *emitter, enum operation op, const char *left,
			 const char *right);

/* assignment.c */
const char *emit_assignment(struct emitter *emitter, struct expr *expr);
const char *emit_step(struct emitter *emitter, const struct expr *expr);
void emit_store(struct emitter *emitter, const struct variable *variable, const char *value);
void emit_delete(struct emitter *emitter, struct expr *place);

/* globals.c. `fields` takes initializers for the struct spile_script. */
void emit_globals(struct module_writer *module, GString *out);
void emit_global_tables(struct module_writer *module, GString *out, GString *fields);

/* probes.c */
void place_saved_variables(struct module_writer *module, struct handler *handler);
void emit_probe_tables(struct module_writer *module, GString *out, GString *fields);

/* array.c. An entry's fields are its keys and then its value. */
void emit_array(struct module_writer *module, const struct variable *array, GString *out);
const char *c_field_shape(struct module_writer *module, const struct variable *array,
			  uint32_t field);
const char *c_field(struct module_writer *module, const struct variable *array, const char *entry,
		    uint32_t field);
const char *c_value_or_default(struct module_writer *module, const struct variable *array,
			       const char *entry);
const char *c_keys(struct arena *arena, const struct variable *array, const char *const *values);
/* Each parameter has a comma before it. Sets `names`. */
const char *c_key_parameters(struct arena *arena, const struct variable *array,
			     const char *string_type, const char **names);
/* `action` is "find" or "add". */
const char *c_lookup(struct module_writer *module, const struct variable *array, const char *action,
		     const char *const *keys);
/* A bit for each key that is no wildcard. */
uint32_t chosen_keys(expr_list keys);
const char *new_entry(struct emitter *emitter, const char *initial);
const char *emit_find(struct emitter *emitter, const struct expr *element, const char *const *keys);
const char *emit_find_or_add(struct emitter *emitter, const struct expr *element,
			     const char *const *keys);
const char *emit_element(struct emitter *emitter, struct expr *element);
const char *emit_membership(struct emitter *emitter, struct expr *membership);
void emit_element_delete(struct emitter *emitter, struct expr *element);

/* aggregate.c. `entry` and `keys` are NULL for an aggregate that is not in an array. */
const struct variable *aggregate_of(const struct expr *builtin);
/* The statistic that an extractor such as @sum reads. */
enum spile_statistic statistic_of(enum builtin extractor);
/* A bit for each enum spile_statistic that the script reads from an aggregate. */
uint32_t statistics_read(const struct aggregate_use *use);
const char *c_tallies(struct emitter *emitter, const struct variable *global, const char *entry);
const char *emit_extractor(struct emitter *emitter, struct expr *builtin);
/* For an element of a histogram, or a test of membership in one. */
const char *emit_bucket(struct emitter *emitter, struct expr *element);
const char *emit_bucket_count(struct emitter *emitter, const struct expr *histogram,
			      const char *const *keys, const char *bucket);
/* Prints it, unless there is a `target` for its text. */
void emit_histogram(struct emitter *emitter, struct expr *histogram, const char *target);

/* foreach.c */
void emit_foreach(struct emitter *emitter, struct stmt *stmt);

/* match.c */
const char *emit_match(struct emitter *emitter, struct expr *expr);

/* embedded.c. `target` takes a string's result, and the C for any other is returned. */
const char *emit_embedded(struct emitter *emitter, struct expr *code, const char *target);
bool module_has_embedded(const struct module_writer *module);
void emit_embedded_section(struct module_writer *module, GString *out);

/* call.c. `target` takes a string's result, and the C for any other is returned. */
const char *emit_call(struct emitter *emitter, const struct function *function,
		      const char *const *arguments, const char *target, struct location at);
/* Whether it checks the nesting and the stack as it is entered. */
bool function_is_guarded(const struct function *function);

/* print.c. `target` takes the text of the sprint family. */
void emit_print(struct emitter *emitter, struct expr *expr, const char *target);
bool prints_histogram(const struct expr *print);
/* For one of the sprint family that prints no histogram. */
void emit_sprint_appended(struct emitter *emitter, struct expr *expr, const char *target);

/* stmt.c */
void emit_stmt(struct emitter *emitter, struct stmt *stmt);
/* Takes the handler's locks, unless they are held or nothing in the statement needs them. */
void emit_locks_for(struct emitter *emitter, struct stmt *stmt);
void emit_action_check(struct emitter *emitter, struct location at);
/* A turn of a loop starts with the first, and ends with the second, where `continue` leads. */
void emit_loop_turn(struct emitter *emitter, struct stmt *loop);
void emit_loop_body(struct emitter *emitter, struct stmt *body);
void emit_next(struct emitter *emitter, struct location at);

/* work.c */
void choose_metered_routines(struct module_writer *module);
/* If so it may raise the error for too much work, whether or not it is metered. */
bool function_checks_work(const struct module_writer *module, const struct function *function);
void emit_work_check(struct emitter *emitter, const char *work, struct location at);
/* The first two come before the code that they pay for, and the last after it. `string` is the
 * expression's value, or NULL if that is no string. */
void emit_statement_work(struct emitter *emitter, struct stmt *stmt);
void emit_turn_work(struct emitter *emitter, struct stmt *loop);
void emit_expression_work(struct emitter *emitter, const struct expr *expr, const char *string);
/* Whether a timer or the stop is to run it where it can pause. */
bool handler_is_report(struct handler *handler);
int64_t most_work(const struct limits *limits);

/* outline.c */
bool routine_is_outlined(const struct routine *routine);
/* Returns false for a statement that is to be emitted in place. */
bool emit_outlined(struct emitter *emitter, struct stmt *stmt);

/* cost.c. Once these find the script too large, nothing more need be emitted. */
void charge_for_declarations(struct module_writer *module);
void charge_for_call(struct module_writer *module);
/* `size` is the length of a C function's text. */
void charge_for_function(struct module_writer *module, size_t size);
/* For all of the finished file that is not a function. */
void charge_for_data(struct module_writer *module, const GString *file);

/* routine.c */
const char *c_parameter_type(const struct variable *parameter);
const char *c_lock_list(struct module_writer *module, const struct handler *handler);
void choose_counted_routines(struct module_writer *module);
void emit_prototype(struct module_writer *module, const struct function *function, GString *out);
void emit_function(struct module_writer *module, struct function *function, GString *out);
void emit_handler(struct module_writer *module, struct handler *handler, GString *out);
uint32_t frame_size_of(const struct module_writer *module, const struct routine *routine);

/* facilities.c. It comes after the probes' tables, which add the anchors. */
void emit_facilities(struct module_writer *module, GString *fields);
