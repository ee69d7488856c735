/*
 * The state that the files of pass 3 share.
 *
 * An expression is emitted as statements, for all that has an effect or can fail, and a piece of C
 * that gives its value and has neither. A number is an int64_t. A string is a pointer to a struct
 * spile_string, and strings that are worked out live in a frame that is handed down the calls.
 */
#pragma once

#include "runtime/common/metadata.h"
#include "translator/compilation.h"
#include "translator/program.h"

/* One module. */
struct module_writer {
	struct compilation *compilation;
	struct arena *arena;
	const struct program *program;
	uint32_t string_room;
	int64_t most_nesting;

	GString *constants;
	GString *metadata;
	GHashTable *names; /* from a variable, function or handler to its name in C */
	GHashTable *literals; /* from a text to the C for it */
	GHashTable *entries; /* from a metadata entry to its number */
	uint32_t format_count, site_count;

	GHashTable *counted; /* the routines that count their statements */
	GHashTable *frame_sizes; /* by routine, with its callees' but for the guarded ones */
};

/* One handler or function. */
struct emitter {
	struct module_writer *module;
	struct arena *arena;
	const struct function *function; /* NULL in a handler */
	GString *code;
	uint32_t depth;
	uint32_t next_id;
	uint32_t frame_top, frame_peak;

	const char *on_failure; /* a label */
	uint32_t loop_id;
	bool in_try;
	bool counts_actions;
	const char *lock_list; /* NULL unless the handler takes locks */
	bool holds_locks;
};

/* writer.c */
const char *c_name(struct module_writer *module, const void *owner, const char *prefix,
		   const char *name);
const char *c_literal(struct module_writer *module, const char *text);
const char *c_number(struct arena *arena, int64_t number);
void add_metadata(struct module_writer *module, const char *key, const char *value);
uint32_t add_format(struct module_writer *module, enum spile_channel channel, const char *format);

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
const char *c_variable(struct emitter *emitter, const struct variable *variable);

/* call.c. `target` takes a string's result, and the C for any other is returned. */
const char *emit_call(struct emitter *emitter, const struct function *function,
		      const char *const *arguments, const char *target, struct location at);
/* Whether it checks the nesting and the stack as it is entered. */
bool function_is_guarded(const struct function *function);

/* print.c. `target` takes the text of the sprint family. */
void emit_print(struct emitter *emitter, struct expr *expr, const char *target);

/* stmt.c */
void emit_stmt(struct emitter *emitter, struct stmt *stmt);
void emit_action_check(struct emitter *emitter, struct location at);

/* routine.c */
void choose_counted_routines(struct module_writer *module);
void emit_prototype(struct module_writer *module, const struct function *function, GString *out);
void emit_function(struct module_writer *module, struct function *function, GString *out);
void emit_handler(struct module_writer *module, struct handler *handler, GString *out);
uint32_t frame_size_of(const struct module_writer *module, const struct routine *routine);
