/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The abstract syntax tree. One tree serves every pass: the parser builds it, and later passes fill
 * in fields and replace nodes in place. driver/pipeline.c gives their order.
 *
 * A file holds globals, functions, probes and aliases. Their code is made of `struct stmt` and
 * `struct expr`, each a tagged union in which `kind` says which member is live. Only syntax/walk.c
 * knows each kind's children, so a pass handles just the kinds that it cares about.
 *
 * The kinds of expression that can appear narrow as pass 2 goes on:
 *
 * - After name resolution, a variable and a call point to their declarations. A call of an unknown
 *   function keeps NULL there, and has been reported.
 * - After cdata/ has lowered C data, no EXPR_CONTEXT or EXPR_ACCESS is left, and the only builtins
 *   are those that read aggregates. EXPR_LOAD, EXPR_UNRESOLVED and calls of intrinsics take their
 *   place.
 * - After type inference, each expression that has a value has a type.
 * - When pass 2 has succeeded, no EXPR_UNRESOLVED is left.
 *
 * Nodes live in the compilation's arena, and none is freed by itself. Since passes change nodes in
 * place, a node must have only one parent: code that is needed twice, such as an alias's body, is
 * copied with stmt_clone() or expr_clone(). Every node has the location that a diagnostic about it
 * should point to, except for blocks that the translator makes.
 */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/values.h"
#include "translator/diagnostics/source.h"
#include "translator/syntax/operators.h"

enum value_type {
	TYPE_UNKNOWN, /* not inferred yet, or there is no value */
	TYPE_NUMBER,
	TYPE_STRING,
	TYPE_AGGREGATE, /* only for a global or an array's element */
};

typedef LIST(struct expr *) expr_list;
typedef LIST(struct stmt *) stmt_list;
typedef LIST(struct variable *) variable_list;
typedef LIST(struct function *) function_list;
typedef LIST(struct probe_point *) point_list;
typedef LIST(struct alias *) declared_alias_list;

/* Expressions -------------------------------------------------------------------------------- */

enum expr_kind {
	EXPR_NUMBER,
	EXPR_STRING,
	EXPR_VARIABLE,
	EXPR_CONTEXT, /* a $variable of the probed code */
	EXPR_WILDCARD, /* "*" as a key */
	EXPR_ELEMENT, /* of an array or a histogram */
	EXPR_MEMBERSHIP, /* [keys] in base */
	EXPR_UNARY,
	EXPR_BINARY,
	EXPR_STEP, /* ++ and -- */
	EXPR_ASSIGN,
	EXPR_TERNARY,
	EXPR_CALL,
	EXPR_PRINT, /* printf and its family */
	EXPR_BUILTIN, /* @name(...) */
	EXPR_ACCESS, /* a path into C data: ->, [ ], & and the $ suffix */
	EXPR_EMBEDDED, /* C between %{ and %} */
	EXPR_LOAD, /* a read of memory, which an access is lowered to */
	EXPR_UNRESOLVED, /* an access that could not be lowered */
};

/* One step of an access: "->member" or "[index]". The other field is NULL. */
struct access_step {
	const char *member;
	struct expr *index;
	struct location at;
};

/* One of the printing functions, such as sprintf or printdln. */
struct print_style {
	const char *name;
	bool to_string;
	bool has_format;
	bool has_delimiter;
	bool ends_line;
	char channel; /* an enum spile_channel, or 0 for ordinary output */
};

/* The C type that a number is known to point to, which lets a script follow it with ->. */
struct c_pointer {
	struct ctype *target; /* NULL if nothing is known */
	bool in_user; /* the address is in user space */
	bool is_ambiguous; /* it is given pointers of different types */
};

struct expr {
	enum expr_kind kind;
	enum value_type type; /* after type inference; stays unknown where there is no value */
	struct location at;
	struct c_pointer pointer; /* set when C data is lowered */
	uint16_t height; /* of the subtree as it was parsed, to bound recursion */
	bool parenthesized;
	bool would_write; /* an unresolved assignment, which must not pass for dead code */
	bool decides_early; /* a number from @defined or folding: see FOLD_DECIDED_EARLY */
	union {
		struct {
			int64_t number;
			const char *shared_enum; /* as parsed: the enum, if it was written @NAME */
		};
		const char *text; /* of a string or a $name */
		/* Of EXPR_UNRESOLVED: the error to report if it survives. */
		struct diagnostic *problem;
		struct {
			const char *text;
			/* The variables that the C uses, once names are resolved. */
			expr_list reads, writes;
			bool is_body; /* it is a function's body, not an expression */
		} embedded;
		struct {
			const char *name;
			struct variable *variable; /* after names are resolved */
		} reference;
		struct {
			struct expr *base;
			expr_list keys;
		} element; /* for EXPR_ELEMENT and EXPR_MEMBERSHIP */
		struct {
			enum operation op;
			struct expr *operand;
			bool postfix;
		} unary; /* for EXPR_UNARY, and for EXPR_STEP with OP_ADD or OP_SUBTRACT */
		struct {
			enum operation op;
			struct expr *left, *right;
			const struct regex *regex; /* for =~ and !~, once it is compiled */
		} binary; /* for EXPR_BINARY, and for EXPR_ASSIGN, where OP_NONE is a plain "=" */
		struct {
			struct expr *condition, *then, *otherwise;
		} ternary;
		struct {
			const char *name;
			expr_list arguments;
			struct function *function; /* after names are resolved */
		} call;
		struct {
			const struct print_style *style;
			const char *text; /* the format or the delimiter */
			expr_list arguments;
		} print;
		struct {
			enum builtin which;
			expr_list arguments;
		} builtin;
		struct {
			struct expr *base;
			LIST(struct access_step) steps;
			bool address_of;
			uint8_t dollars; /* 1 or 2 for the suffix that pretty-prints, or else 0 */
		} access;
		struct {
			struct expr *address;
			uint8_t size; /* in bytes */
			/* The part of those bytes that is the value. */
			uint8_t first_bit, bit_count;
			bool is_signed;
			bool cannot_fault;
			bool in_user_space;
		} load;
	};
};

/* Statements --------------------------------------------------------------------------------- */

enum stmt_kind {
	STMT_EMPTY,
	STMT_BLOCK,
	STMT_EXPRESSION,
	STMT_IF,
	STMT_FOR, /* also a while loop */
	STMT_FOREACH,
	STMT_TRY,
	STMT_RETURN,
	STMT_DELETE,
	STMT_NEXT,
	STMT_BREAK,
	STMT_CONTINUE,
};

enum sort_by {
	SORT_NONE,
	SORT_KEY,
	SORT_VALUE
};

/* The order in which a foreach visits an array. */
struct sort_order {
	enum sort_by by;
	bool descending;
	uint32_t key; /* for SORT_KEY: which key, from 0 */
	enum builtin extractor; /* such as @count, or BUILTIN_NONE */
	int64_t part, whole; /* for @percentile */
};

/* An optional part that the script leaves out is NULL. */
struct stmt {
	enum stmt_kind kind;
	struct location at;
	bool is_alias_body; /* it is an alias's prologue or epilogue */
	/* analysis/locks.c sets these two. */
	uint8_t upgrade_point; /* one more than its number, or 0 if it is none */
	const struct lock_plan *lock_plan; /* NULL unless it is a lock point */
	union {
		stmt_list block;
		struct expr *operand; /* of an expression statement, return or delete */
		struct {
			struct expr *condition;
			struct stmt *then, *otherwise;
			bool guards_probe; /* made from "probe ... if (...)" */
		} branch;
		struct {
			struct expr *start, *condition, *step;
			struct stmt *body;
		} loop;
		struct {
			struct expr *value;
			expr_list keys;
			struct expr *base;
			expr_list slice;
			struct sort_order sort;
			struct expr *limit;
			struct stmt *body;
		} each; /* foreach (value = [keys] in base[slice] limit ...) */
		struct {
			struct stmt *body;
			struct expr *message;
			struct stmt *handler;
		} attempt; /* try body catch (message) handler */
	};
};

/* Declarations ------------------------------------------------------------------------------- */

enum variable_scope {
	SCOPE_LOCAL,
	SCOPE_PARAMETER,
	SCOPE_GLOBAL,
	SCOPE_SAVED, /* kept from a call's entry to its return, for @entry */
};

/* The statistics that a script reads of an aggregate. The runtime keeps no others. */
struct aggregate_use {
	uint32_t extractors; /* a bit for each enum builtin */
	uint32_t shift; /* the bits of extra precision that @variance is given */
	bool has_shift;
	uint32_t bucket_count; /* 0 if it has no histogram */
	int64_t start, step; /* of @hist_linear; both are 0 for @hist_log */
};

/* How CPUs share a global. analysis/sharing.c has the model. */
struct sharing {
	bool is_changed; /* by an atomic handler */
	bool needs_lock; /* a hit must have taken its locks before it uses the global */
	bool has_lock; /* beside any stripes; other globals may have the same one */
	uint32_t lock_number;
	bool is_summed;
	uint32_t stripe_columns; /* a bit for each key that chooses the stripe; 0 if it has none */
	struct variable *stripe_owner; /* the array whose stripes have the locks */
	enum spile_array_walk walk;
};

struct variable {
	const char *name;
	struct location at;
	enum variable_scope scope;
	enum value_type type; /* as declared, and then as inferred */

	/* Globals only. */
	bool is_private;
	bool wraps; /* declared with "%": when full, it drops an old entry */
	int64_t size; /* the most entries, or 0 if that is not declared */
	struct expr *initial; /* a literal, or NULL */

	/* Filled in by the passes. */
	uint32_t key_count; /* 0 for a scalar */
	enum value_type key_types[SPILE_MOST_KEYS];
	struct aggregate_use aggregate;
	struct c_pointer pointer;
	bool holds_pointer; /* so it is shown in hexadecimal if it is left unread */
	uint32_t reads, writes; /* how many places do so, from count_uses() */
	bool is_never_shown; /* though unread: a delete statement or a probe's condition names it */
	bool is_optional; /* an alias, a foreach or a catch sets it, so it need not be read */
	struct sharing sharing;
};

/* What running a routine can do, with all that it calls. analysis/effects.c has the model. */
struct effects {
	bool observable; /* so a call of it may not be removed */
	bool lasts; /* it can have an effect that starting the hit again would repeat */
	bool can_fail; /* it can raise an error */
	bool uses_globals, writes_globals;
	bool loops, recurses;
	bool walks_arrays; /* one statement sorts or slices a whole array */
	bool may_take_long; /* for a reason that is unknown here, as embedded C may */
	uint32_t call_depth; /* the longest chain of script functions below it */
	uint64_t statements; /* an upper bound, if it neither loops nor recurses */
};

/* The part that functions and probe handlers share. All but the body is filled in by the passes. */
struct routine {
	struct stmt *body;
	variable_list locals;
	struct effects effects;
	bool uses_locks, is_foreseeable; /* for a function, as the lock analysis finds */
	struct handler *context; /* the handler at whose site it reads C data, or NULL */
	bool at_entry; /* in a return probe, it runs at the call's entry */
};

struct function {
	const char *name;
	struct location at;
	bool is_private;
	enum value_type type; /* as declared, and then as inferred */
	variable_list parameters;
	int64_t priority; /* among overloads, where the lowest is tried first; 0 if not declared */

	struct routine routine;
	struct expr *embedded; /* if the body is C, which the routine then returns */
	const struct intrinsic *intrinsic; /* if it is declared with @runtime, and has no body */

	struct c_pointer pointer; /* what its result points to */
	struct function *fallback; /* the overload that `next` goes on to */
};

/* One dotted part of a probe point, such as function("f"). */
struct point_component {
	const char *name;
	struct expr *argument; /* a literal, or NULL */
};

struct probe_point {
	LIST(struct point_component) components;
	struct location at;
	bool optional, sufficient; /* "?" sets the first, and "!" sets both */
	struct expr *condition; /* from "if (...)", or NULL */
};

struct probe {
	point_list points;
	struct stmt *body;
};

/* probe name = points { prologue }, or probe name += points { epilogue }. It may have both. */
struct alias {
	struct probe_point *name;
	point_list points;
	struct stmt *prologue, *epilogue;
};

/* The definitions of one source file, each list in the order in which they are written. */
struct script_file {
	const struct source *source;
	expr_list embedded; /* the C at the top level */
	variable_list globals;
	function_list functions;
	declared_alias_list aliases;
	LIST(struct probe *) probes;
};

/* Making nodes ------------------------------------------------------------------------------- */

/* Returns a node whose other fields are zero. */
struct expr *expr_create(struct arena *arena, enum expr_kind kind, struct location at);
struct expr *expr_number(struct arena *arena, struct location at, int64_t number);
/* `kind` is EXPR_STRING or EXPR_CONTEXT. */
struct expr *expr_text(struct arena *arena, enum expr_kind kind, struct location at,
		       const char *text);
struct expr *expr_embedded(struct arena *arena, struct location at, const char *text);
struct expr *expr_variable(struct arena *arena, struct location at, const char *name);
struct expr *expr_unary(struct arena *arena, struct location at, enum operation op,
			struct expr *operand);
struct expr *expr_binary(struct arena *arena, struct location at, enum operation op,
			 struct expr *left, struct expr *right);

struct stmt *stmt_create(struct arena *arena, enum stmt_kind kind, struct location at);
struct stmt *stmt_with_operand(struct arena *arena, enum stmt_kind kind, struct location at,
			       struct expr *operand);
struct stmt *stmt_if(struct arena *arena, struct location at, struct expr *condition,
		     struct stmt *then, struct stmt *otherwise);
/* Returns a block of two statements, either of which may be NULL. */
struct stmt *stmt_sequence(struct arena *arena, struct stmt *first, struct stmt *second);

/* NULL counts as empty. */
static inline bool stmt_is_empty(const struct stmt *stmt)
{
	return !stmt || stmt->kind == STMT_EMPTY ||
	       (stmt->kind == STMT_BLOCK && !stmt->block.count);
}

static inline bool stmt_is_loop(const struct stmt *stmt)
{
	return stmt->kind == STMT_FOR || stmt->kind == STMT_FOREACH;
}

static inline bool expr_is_builtin(const struct expr *expr, enum builtin which)
{
	return expr->kind == EXPR_BUILTIN && expr->builtin.which == which;
}

/* What the second argument of a @percentile is a part of. */
static inline int64_t percentile_whole(const struct expr *percentile)
{
	const expr_list arguments = percentile->builtin.arguments;

	return arguments.count > 2 ? arguments.items[2]->number : 100;
}

static inline bool expr_is_histogram(const struct expr *expr)
{
	return expr_is_builtin(expr, BUILTIN_HIST_LOG) ||
	       expr_is_builtin(expr, BUILTIN_HIST_LINEAR);
}

static inline bool expr_is_match(const struct expr *expr)
{
	return expr->kind == EXPR_BINARY &&
	       operations[expr->binary.op].precedence == PRECEDENCE_MATCH;
}

/* The variable that `expr` is, or is an element of. NULL for any other expression. */
static inline const struct expr *expr_base_variable(const struct expr *expr)
{
	const struct expr *base = expr->kind == EXPR_ELEMENT ? expr->element.base : expr;

	return base->kind == EXPR_VARIABLE ? base : NULL;
}

/* Whether `expr` is an element or a test of membership that has a "*" among its keys. */
bool expr_is_slice(const struct expr *expr);

/* What an assignment, ++ or -- changes, or NULL for any other expression. */
static inline struct expr *expr_target(const struct expr *expr)
{
	return expr->kind == EXPR_ASSIGN ? expr->binary.left :
	       expr->kind == EXPR_STEP	 ? expr->unary.operand :
					   NULL;
}

/*
 * The local or the parameter that `expr` sets with a plain "=", or NULL for any other expression.
 */
static inline struct variable *expr_assigned_local(const struct expr *expr)
{
	if (expr->kind != EXPR_ASSIGN || expr->binary.op != OP_NONE ||
	    expr->binary.left->kind != EXPR_VARIABLE)
		return NULL;

	struct variable *variable = expr->binary.left->reference.variable;

	return variable->scope == SCOPE_LOCAL || variable->scope == SCOPE_PARAMETER ? variable :
										      NULL;
}
