/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The grammar's actions, which build nodes and report what the grammar alone cannot refuse. An
 * action returns NULL only after it has reported an expression that is too deep, and the parse then
 * ends.
 */
#pragma once

#include "translator/syntax/token.h"
#include "translator/syntax/tree.h"

struct parser {
	struct compilation *compilation;
	struct script_file *file;
	token_list tokens; /* ends with the end-of-file token */
	uint32_t next; /* the index of the next token to read */
};

/* parse.c */
const struct token *parser_next_token(struct parser *parser);
/*
 * Reports a syntax error at the last token read. `expected` names the tokens that would do, and
 * ends with NULL.
 */
void parser_report_unexpected(struct parser *parser, const char *const *expected);
/* Reports that the parser's stack is full. */
void parser_report_depth(struct parser *parser);

/* build_expr.c */
struct expr *build_number(struct parser *parser, const struct token *number);
struct expr *build_variable(struct parser *parser, const struct token *name);
struct expr *build_context(struct parser *parser, const struct token *name);
struct expr *build_unary(struct parser *parser, const struct token *token, enum operation op,
			 struct expr *operand);
struct expr *build_step(struct parser *parser, const struct token *op, struct expr *operand,
			bool postfix);
struct expr *build_binary(struct parser *parser, struct expr *left, const struct token *op,
			  struct expr *right);
struct expr *build_assignment(struct parser *parser, struct expr *left, const struct token *op,
			      struct expr *right);
struct expr *build_ternary(struct parser *parser, struct expr *condition, const struct token *op,
			   struct expr *then, struct expr *otherwise);
struct expr *build_membership(struct parser *parser, expr_list keys, const struct token *op,
			      struct expr *base);
struct expr *build_index(struct parser *parser, struct expr *base, const struct token *bracket,
			 expr_list keys);
struct expr *build_member(struct parser *parser, struct expr *base, const struct token *member);
struct expr *build_dollars(struct parser *parser, struct expr *base, const struct token *dollars);
struct expr *build_address(struct parser *parser, struct expr *base);
struct expr *build_call(struct parser *parser, const struct token *name, expr_list arguments);
struct expr *build_builtin(struct parser *parser, const struct token *name, expr_list arguments);
struct expr *build_histogram(struct parser *parser, const struct token *name, expr_list arguments);

/* build_stmt.c */
struct stmt *build_loop(struct parser *parser, const struct token *keyword, struct expr *start,
			struct expr *condition, struct expr *step, struct stmt *body);
struct stmt *build_try(struct parser *parser, const struct token *keyword, struct stmt *body,
		       struct expr *message, struct stmt *handler);
/*
 * These build a foreach part by part. `each` is NULL for the first key. A `direction` is "+", "-"
 * or NULL.
 */
struct stmt *build_each_key(struct parser *parser, struct stmt *each, struct expr *key,
			    const struct token *direction);
struct stmt *build_each_value(struct parser *parser, struct stmt *each, struct expr *value,
			      const struct token *direction);
struct stmt *build_each_base(struct parser *parser, struct stmt *each, struct expr *base,
			     expr_list slice, const struct token *extractor,
			     const struct token *direction);
struct stmt *build_each_percentile(struct parser *parser, struct stmt *each, struct expr *base,
				   expr_list slice, const struct token *extractor,
				   expr_list arguments, const struct token *direction);

/* build_item.c */
struct expr *build_negative(struct parser *parser, const struct token *number);
struct expr *build_embedded(struct parser *parser, const struct token *code);
void build_embedded_body(struct parser *parser, struct function *function,
			 const struct token *code);
void build_top_level_c(struct parser *parser, const struct token *code);
struct variable *build_global(struct parser *parser, const struct token *name, bool wraps,
			      const struct expr *size, struct expr *initial);
void build_globals(struct parser *parser, variable_list globals, bool is_private);
struct variable *build_parameter(struct parser *parser, const struct token *name,
				 enum value_type type);
struct function *build_function(struct parser *parser, const struct token *name,
				enum value_type type, variable_list parameters,
				const struct expr *priority);
/* Handles @runtime("name"), which stands in the place of a function's body. */
void build_runtime_body(struct parser *parser, struct function *function, const struct token *name,
			expr_list arguments);
void build_add_function(struct parser *parser, struct function *function, bool is_private);
void build_probe(struct parser *parser, point_list points, struct stmt *body);
void build_alias(struct parser *parser, point_list names, point_list points, struct stmt *prologue,
		 struct stmt *epilogue);

/* build_point.c */
/* Joins two adjacent tokens of a pattern, such as `sys_` and `*`, into one. */
struct token build_glued(struct parser *parser, struct token left, const struct token *right);
point_list build_point(struct parser *parser, const struct token *name, struct expr *argument,
		       const struct token *closing);
/* Returns each head joined by a dot to each tail, which is how braces multiply a point. */
point_list build_point_product(struct parser *parser, point_list heads, point_list tails);
/* Applies a "?" or a "!" to each point. */
point_list build_point_marks(point_list points, const struct token *mark);
point_list build_point_condition(struct parser *parser, point_list points, struct expr *condition);
