/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script as a tree. The parser builds it, and later passes fill in the parts so marked. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/values.h"
#include "translator/diagnostics/source.h"
#include "translator/syntax/operators.h"

enum value_type {
	TYPE_UNKNOWN,
	TYPE_NUMBER,
	TYPE_STRING,
	TYPE_AGGREGATE, /* only a global, or an array's element */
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
	EXPR_CONTEXT, /* $name */
	EXPR_WILDCARD, /* "*" as a key */
	EXPR_ELEMENT, /* of an array or a histogram */
	EXPR_MEMBERSHIP, /* [keys] in base */
	EXPR_UNARY,
	EXPR_BINARY,
	EXPR_STEP, /* ++ and -- */
	EXPR_ASSIGN,
	EXPR_TERNARY,
	EXPR_CALL,
	EXPR_PRINT,
	EXPR_BUILTIN, /* @name(...) */
	EXPR_ACCESS, /* into C data: ->, [ ], & and the $ suffix */
	EXPR_EMBEDDED,
	EXPR_LOAD, /* what an access becomes once its types are known */
	EXPR_UNRESOLVED, /* or else this */
};

/* Either a member's name or an index. */
struct access_step {
	const char *member;
	struct expr *index;
	struct location at;
};

struct print_style {
	const char *name;
	bool to_string;
	bool has_format;
	bool has_delimiter;
	bool ends_line;
	char channel; /* an enum spile_channel, in the styles that only Spile's own code can name */
};

/* What a number is known to be the address of. */
struct c_pointer {
	struct ctype *target; /* NULL if nothing is known */
	bool in_user;
	bool is_ambiguous;
};

struct expr {
	enum expr_kind kind;
	enum value_type type; /* after type inference; stays unknown where there is no value */
	struct location at;
	struct c_pointer pointer; /* of C data, once it is lowered */
	uint16_t height; /* as parsed */
	bool parenthesized;
	bool would_write; /* an unresolved assignment, which must not pass for dead code */
	bool decides_early; /* a number that comes from @defined, or from folding */
	union {
		struct {
			int64_t number;
			const char *shared_enum; /* as parsed: the enum, if it was written @NAME */
		};
		const char *text; /* of a string or a $name */
		struct diagnostic *problem; /* why it is unresolved */
		struct {
			const char *text;
			expr_list reads,
				writes; /* once names are resolved: the variables that it uses */
			bool is_body; /* of a function, and so statements */
		} embedded;
		struct {
			const char *name;
			struct variable *variable; /* after names are resolved */
		} reference;
		struct {
			struct expr *base;
			expr_list keys;
		} element; /* and membership */
		struct {
			enum operation op;
			struct expr *operand;
			bool postfix;
		} unary; /* and step, whose operation is OP_ADD or OP_SUBTRACT */
		struct {
			enum operation op;
			struct expr *left, *right;
			const struct regex *regex; /* for =~ and !~, once it is compiled */
		} binary; /* and assignment, where OP_NONE is a plain "=" */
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
			uint8_t dollars;
		} access;
		struct {
			struct expr *address;
			uint8_t size;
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
	STMT_FOR,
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

struct sort_order {
	enum sort_by by;
	bool descending;
	uint32_t key;
	enum builtin extractor; /* BUILTIN_NONE unless one is named */
};

/* In every statement, a part that may be left out is then NULL. */
struct stmt {
	enum stmt_kind kind;
	struct location at;
	bool is_alias_body;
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
		} each;
		struct {
			struct stmt *body;
			struct expr *message;
			struct stmt *handler;
		} attempt;
	};
};

/* Declarations ------------------------------------------------------------------------------- */

enum variable_scope {
	SCOPE_LOCAL,
	SCOPE_PARAMETER,
	SCOPE_GLOBAL,
	SCOPE_SAVED, /* from a call's entry to its return */
};

/* What a script reads of an aggregate, and so all that is kept of it. */
struct aggregate_use {
	uint32_t extractors; /* a bit for each enum builtin */
	uint32_t shift;
	bool has_shift;
	uint32_t bucket_count; /* 0 if it has no histogram */
	int64_t start, step; /* both 0 for @hist_log */
	uint32_t lock_number;
};

struct variable {
	const char *name;
	struct location at;
	enum variable_scope scope;
	enum value_type type; /* as declared, and then as inferred */

	/* Globals only. */
	bool is_private;
	bool wraps;
	int64_t size; /* 0 unless declared */
	struct expr *initial;

	/* Filled in by the passes. */
	uint32_t key_count; /* 0 for a scalar */
	enum value_type key_types[SPILE_MOST_KEYS];
	struct aggregate_use aggregate;
	struct c_pointer pointer;
	bool holds_pointer;
	uint32_t reads, writes;
	bool is_deleted;
	bool is_optional; /* an alias, a foreach or a catch sets it, so it need not be read */
	bool needs_lock;
};

/* What running some code can do, with all that it calls. */
struct effects {
	bool observable; /* so it may not be removed */
	bool can_fail;
	bool uses_globals, writes_globals;
	bool loops, recurses;
	bool walks_arrays; /* whole, in one statement: to sort one, or for a slice */
	bool may_take_long; /* for another reason than those three */
	uint32_t call_depth;
	uint64_t statements; /* an upper bound, if it neither loops nor recurses */
};

/* The part that functions and probe handlers share. All but the body is filled in by the passes. */
struct routine {
	struct stmt *body;
	variable_list locals;
	struct effects effects;
	struct handler *context; /* whose site it reads C data at, if it does */
	bool at_entry;
};

struct function {
	const char *name;
	struct location at;
	bool is_private;
	enum value_type type; /* as declared, and then as inferred */
	variable_list parameters;
	int64_t priority; /* 0 unless declared */

	struct routine routine;
	struct expr *embedded; /* if the body is C, which the routine then returns */
	const struct intrinsic *intrinsic; /* if it is declared with @runtime, and has no body */

	struct c_pointer pointer; /* that it returns */
	struct function *fallback; /* the overload that `next` goes on to */
};

struct point_component {
	const char *name;
	struct expr *argument; /* a literal, or NULL */
};

struct probe_point {
	LIST(struct point_component) components;
	struct location at;
	bool optional, sufficient;
	struct expr *condition;
};

struct probe {
	point_list points;
	struct stmt *body;
};

struct alias {
	struct probe_point *name;
	point_list points;
	struct stmt *prologue, *epilogue;
};

struct script_file {
	const struct source *source;
	expr_list embedded;
	variable_list globals;
	function_list functions;
	declared_alias_list aliases;
	LIST(struct probe *) probes;
};

/* Making nodes ------------------------------------------------------------------------------- */

struct expr *expr_create(struct arena *arena, enum expr_kind kind, struct location at);
struct expr *expr_number(struct arena *arena, struct location at, int64_t number);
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
/* A block of the two, either of which may be NULL. */
struct stmt *stmt_sequence(struct arena *arena, struct stmt *first, struct stmt *second);

static inline bool expr_is_builtin(const struct expr *expr, enum builtin which)
{
	return expr->kind == EXPR_BUILTIN && expr->builtin.which == which;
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

/* Whether it is an element or a test of membership that has a "*" among its keys. */
bool expr_is_slice(const struct expr *expr);

/* What an assignment, ++ or -- changes, or NULL for any other expression. */
static inline struct expr *expr_target(const struct expr *expr)
{
	return expr->kind == EXPR_ASSIGN ? expr->binary.left :
	       expr->kind == EXPR_STEP	 ? expr->unary.operand :
					   NULL;
}
