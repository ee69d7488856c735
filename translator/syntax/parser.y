/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * SystemTap's grammar. Actions only build nodes.
 *
 * Semicolons are optional, so many tokens could either continue an expression or begin the next
 * statement. They always continue it: a rule that would end early has the precedence EARLY.
 */
%require "3.6"
%define api.pure full
%define api.prefix {script_parser_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define parse.error custom
%define parse.lac full
%param {struct parser *parser}
%expect 0

/* Bison counts errors in a variable that it never reads, and gcc 16 warns of that. */
%initial-action { (void)yynerrs; }

%code requires {
#include "translator/syntax/build.h"
}

%code {
#define ARENA parser->compilation->arena
#define CHECKED(node) ({ __auto_type checked = (node); if (!checked) YYABORT; checked; })

static int yylex(SCRIPT_PARSER_STYPE *value, struct parser *parser);
static void yyerror(struct parser *parser, const char *message);
}

%token END 0 "the end of the script"
%token <const struct token *>
	IDENTIFIER "a name" NUMBER "a number" STRING "a string" EMBEDDED "'%{'"
	CONTEXT "a $variable" DOLLARS "'$'" AT_NAME "an @operator"
	BREAK "'break'" CATCH "'catch'" CONTINUE "'continue'" DELETE "'delete'" ELSE "'else'"
	FOR "'for'" FOREACH "'foreach'" FUNCTION "'function'" GLOBAL "'global'" IF "'if'" IN "'in'"
	LIMIT "'limit'" LONG_TYPE "'long'" NEXT "'next'" PRIVATE "'private'" PROBE "'probe'"
	RETURN "'return'" STRING_TYPE "'string'" TRY "'try'" WHILE "'while'"
	OR "'||'" AND "'&&'" MATCH "'=~'" COMPARE "'=='" SHIFT "'<<'" STEP "'++'"
	ASSIGN "'-='" ADD_ASSIGN "'+='" ARROW "'->'"
	'=' '|' '^' '&' '.' '+' '-' '*' '/' '%' '!' '~' '?' ':' ';' ',' '(' ')' '{' '}' '[' ']'

/* A 'return' that a '}' follows. Elsewhere one with no value needs its semicolon. */
%token <const struct token *> LAST_RETURN

/* The preprocessor's, and the lexer's mistakes. The parser accepts none of them. */
%token ARGUMENT PP_OPEN PP_THEN PP_ELSE PP_CLOSE INVALID

%precedence EARLY
%precedence ELSE ';'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left SHIFT
%left '.'
%left '+' '-'
%left '*' '/' '%'
%precedence STEP '(' '[' STRING

%type <struct expr *> expression ternary logic membership comparison ordering arithmetic unary step
%type <struct expr *> address postfix primary string literal variable collection key
%type <struct expr *> optional_expression limit
%type <expr_list> arguments argument_list keys slice
%type <struct stmt *> statement simple_statement block statements each_head each_variables each_keys
%type <struct stmt *> each_key
%type <const struct token *> word word_but_if assignment_operator sign direction
%type <struct variable *> global parameter
%type <variable_list> globals parameters parameter_list
%type <struct function *> function function_head
%type <enum value_type> type
%type <point_list> points point path segment
%type <struct token> pattern starred_pattern

%%

file:
	%empty
|	file item
;

item:
	EMBEDDED			{ build_top_level_c(parser, $1); }
|	GLOBAL globals terminator	{ build_globals(parser, $2, false); }
|	PRIVATE globals terminator	{ build_globals(parser, $2, true); }
|	PRIVATE GLOBAL globals terminator { build_globals(parser, $3, true); }
|	function			{ build_add_function(parser, $1, false); }
|	PRIVATE function		{ build_add_function(parser, $2, true); }
|	PROBE points block		{ build_probe(parser, $2, $3); }
|	PROBE points '=' points block	{ build_alias(parser, $2, $4, $5, NULL); }
|	PROBE points '=' points block ',' block { build_alias(parser, $2, $4, $5, $7); }
|	PROBE points ADD_ASSIGN points block { build_alias(parser, $2, $4, NULL, $5); }
;

terminator:
	%empty %prec EARLY
|	';'
;

/* Globals and functions ---------------------------------------------------------------------- */

globals:
	global				{ $$ = (variable_list){ 0 }; LIST_APPEND(ARENA, $$, $1); }
|	globals ',' global		{ $$ = $1; LIST_APPEND(ARENA, $$, $3); }
;

global:
	IDENTIFIER			{ $$ = build_global(parser, $1, false, NULL, NULL); }
|	IDENTIFIER '%'			{ $$ = build_global(parser, $1, true, NULL, NULL); }
|	IDENTIFIER '[' literal ']'	{ $$ = build_global(parser, $1, false, $3, NULL); }
|	IDENTIFIER '%' '[' literal ']'	{ $$ = build_global(parser, $1, true, $4, NULL); }
|	IDENTIFIER '=' literal		{ $$ = build_global(parser, $1, false, NULL, $3); }
;

function:
	function_head block		{ $$ = $1; $$->routine.body = $2; }
|	function_head EMBEDDED		{ $$ = $1; build_embedded_body(parser, $$, $2); }
|	function_head AT_NAME arguments	{ $$ = $1; build_runtime_body(parser, $$, $2, $3); }
;

function_head:
	FUNCTION IDENTIFIER type parameters { $$ = build_function(parser, $2, $3, $4, NULL); }
|	FUNCTION IDENTIFIER type parameters ':' literal { $$ = build_function(parser, $2, $3, $4, $6); }
;

type:
	%empty				{ $$ = TYPE_UNKNOWN; }
|	':' LONG_TYPE			{ $$ = TYPE_NUMBER; }
|	':' STRING_TYPE			{ $$ = TYPE_STRING; }
;

parameters:
	'(' ')'				{ $$ = (variable_list){ 0 }; }
|	'(' parameter_list ')'		{ $$ = $2; }
|	'(' parameter_list ',' ')'	{ $$ = $2; }
;

parameter_list:
	parameter			{ $$ = (variable_list){ 0 }; LIST_APPEND(ARENA, $$, $1); }
|	parameter_list ',' parameter	{ $$ = $1; LIST_APPEND(ARENA, $$, $3); }
;

parameter:
	IDENTIFIER type			{ $$ = build_parameter(parser, $1, $2); }
;

/* Probe points. Braces make one written point into several, so each value here is a list. ---- */

points:
	point
|	points ',' point		{ $$ = $1; LIST_FOR_EACH(point, $3) LIST_APPEND(ARENA, $$, point); }
;

point:
	path
|	path '?'			{ $$ = build_point_marks($1, $2); }
|	path '!'			{ $$ = build_point_marks($1, $2); }
|	point IF '(' expression ')'	{ $$ = build_point_condition(parser, $1, $4); }
;

path:
	segment
|	path '.' segment		{ $$ = build_point_product(parser, $1, $3); }
;

segment:
	pattern				{ $$ = build_point(parser, &$1, NULL, NULL); }
|	pattern '(' literal ')'		{ $$ = build_point(parser, &$1, $3, $4); }
|	'{' points '}'			{ $$ = $2; }
;

pattern:
	word				{ $$ = *$1; }
|	starred_pattern %prec EARLY
|	starred_pattern word_but_if	{ $$ = build_glued(parser, $1, $2); }
;

starred_pattern:
	'*'				{ $$ = *$1; }
|	pattern '*'			{ $$ = build_glued(parser, $1, $2); }
;

word:
	word_but_if | IF
;

word_but_if:
	IDENTIFIER | BREAK | CATCH | CONTINUE | DELETE | ELSE | FOR | FOREACH | FUNCTION | GLOBAL | IN
|	LIMIT | LONG_TYPE | NEXT | PRIVATE | PROBE | RETURN | LAST_RETURN | STRING_TYPE | TRY | WHILE
;

/* Statements --------------------------------------------------------------------------------- */

block:
	'{' statements '}'		{ $$ = $2; $$->at = $1->at; }
;

statements:
	%empty				{ $$ = stmt_sequence(ARENA, NULL, NULL); }
|	statements statement		{ $$ = $1; if ($2->kind != STMT_EMPTY) LIST_APPEND(ARENA, $$->block, $2); }
;

statement:
	';'				{ $$ = stmt_create(ARENA, STMT_EMPTY, $1->at); }
|	block
|	simple_statement terminator
|	RETURN ';'			{ $$ = stmt_create(ARENA, STMT_RETURN, $1->at); }
|	LAST_RETURN			{ $$ = stmt_create(ARENA, STMT_RETURN, $1->at); }
|	IF '(' expression ')' statement %prec EARLY { $$ = stmt_if(ARENA, $1->at, $3, $5, NULL); }
|	IF '(' expression ')' statement ELSE statement { $$ = stmt_if(ARENA, $1->at, $3, $5, $7); }
|	WHILE '(' expression ')' statement { $$ = build_loop(parser, $1, NULL, $3, NULL, $5); }
|	FOR '(' optional_expression ';' optional_expression ';' optional_expression ')' statement
					{ $$ = build_loop(parser, $1, $3, $5, $7, $9); }
|	FOREACH '(' each_head limit ')' statement
					{ $$ = $3; $$->at = $1->at; $$->each.limit = $4; $$->each.body = $6; }
|	TRY block CATCH block		{ $$ = build_try(parser, $1, $2, NULL, $4); }
|	TRY block CATCH '(' variable ')' block { $$ = build_try(parser, $1, $2, $5, $7); }
;

simple_statement:
	expression			{ $$ = stmt_with_operand(ARENA, STMT_EXPRESSION, $1->at, $1); }
|	RETURN expression		{ $$ = stmt_with_operand(ARENA, STMT_RETURN, $1->at, $2); }
|	DELETE expression		{ $$ = stmt_with_operand(ARENA, STMT_DELETE, $1->at, $2); }
|	NEXT				{ $$ = stmt_create(ARENA, STMT_NEXT, $1->at); }
|	BREAK				{ $$ = stmt_create(ARENA, STMT_BREAK, $1->at); }
|	CONTINUE			{ $$ = stmt_create(ARENA, STMT_CONTINUE, $1->at); }
;

optional_expression:
	%empty				{ $$ = NULL; }
|	expression
;

each_head:
	each_variables IN collection slice direction { $$ = build_each_base(parser, $1, $3, $4, NULL, $5); }
|	each_variables IN collection slice AT_NAME sign { $$ = build_each_base(parser, $1, $3, $4, $5, $6); }
|	each_variables IN collection slice AT_NAME arguments sign
					{ $$ = build_each_percentile(parser, $1, $3, $4, $5, $6, $7); }
;

each_variables:
	each_key
|	'[' each_keys ']'		{ $$ = $2; }
|	variable direction '=' each_key	{ $$ = build_each_value(parser, $4, $1, $2); }
|	variable direction '=' '[' each_keys ']' { $$ = build_each_value(parser, $5, $1, $2); }
;

each_key:
	variable direction		{ $$ = build_each_key(parser, NULL, $1, $2); }
;

each_keys:
	each_key
|	each_keys ',' variable direction { $$ = build_each_key(parser, $1, $3, $4); }
;

direction:
	%empty				{ $$ = NULL; }
|	sign
;

sign:
	'+' | '-'
;

slice:
	%empty				{ $$ = (expr_list){ 0 }; }
|	'[' keys ']'			{ $$ = $2; }
;

limit:
	%empty				{ $$ = NULL; }
|	LIMIT expression		{ $$ = $2; }
;

/* Expressions, from the loosest to the tightest ---------------------------------------------- */

expression:
	ternary
|	ternary assignment_operator expression { $$ = CHECKED(build_assignment(parser, $1, $2, $3)); }
;

assignment_operator:
	'=' | ASSIGN | ADD_ASSIGN
;

ternary:
	logic %prec EARLY
|	logic '?' expression ':' ternary { $$ = CHECKED(build_ternary(parser, $1, $2, $3, $5)); }
;

logic:
	membership
|	logic OR logic			{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	logic AND logic			{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	logic '|' logic			{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	logic '^' logic			{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	logic '&' logic			{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
;

membership:
	comparison
|	comparison IN collection	{ expr_list keys = { 0 }; LIST_APPEND(ARENA, keys, $1);
					  $$ = CHECKED(build_membership(parser, keys, $2, $3)); }
|	'[' keys ']' IN collection	{ $$ = CHECKED(build_membership(parser, $2, $4, $5)); }
;

collection:
	variable
|	AT_NAME arguments		{ $$ = CHECKED(build_histogram(parser, $1, $2)); }
;

comparison:
	ordering
|	arithmetic MATCH string %prec EARLY { $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
;

ordering:
	arithmetic %prec EARLY
|	ordering COMPARE arithmetic %prec EARLY { $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
;

arithmetic:
	unary
|	arithmetic SHIFT arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '.' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '+' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '-' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '*' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '/' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
|	arithmetic '%' arithmetic	{ $$ = CHECKED(build_binary(parser, $1, $2, $3)); }
;

unary:
	step
|	'+' unary			{ $$ = CHECKED(build_unary(parser, $1, OP_PLUS, $2)); }
|	'-' unary			{ $$ = CHECKED(build_unary(parser, $1, OP_NEGATE, $2)); }
|	'!' unary			{ $$ = CHECKED(build_unary(parser, $1, OP_NOT, $2)); }
|	'~' unary			{ $$ = CHECKED(build_unary(parser, $1, OP_COMPLEMENT, $2)); }
;

step:
	address %prec EARLY
|	STEP address			{ $$ = CHECKED(build_step(parser, $1, $2, false)); }
|	address STEP			{ $$ = CHECKED(build_step(parser, $2, $1, true)); }
;

address:
	postfix %prec EARLY
|	'&' postfix %prec EARLY		{ $$ = CHECKED(build_address(parser, $2)); }
;

postfix:
	primary
|	postfix '[' keys ']'		{ $$ = CHECKED(build_index(parser, $1, $2, $3)); }
|	postfix ARROW word		{ $$ = CHECKED(build_member(parser, $1, $3)); }
|	postfix DOLLARS			{ $$ = CHECKED(build_dollars(parser, $1, $2)); }
;

primary:
	NUMBER				{ $$ = build_number(parser, $1); }
|	string %prec EARLY
|	IDENTIFIER %prec EARLY		{ $$ = build_variable(parser, $1); }
|	IDENTIFIER arguments		{ $$ = CHECKED(build_call(parser, $1, $2)); }
|	AT_NAME arguments		{ $$ = CHECKED(build_builtin(parser, $1, $2)); }
|	CONTEXT				{ $$ = build_context(parser, $1); }
|	EMBEDDED			{ $$ = build_embedded(parser, $1); }
|	'(' expression ')'		{ $$ = $2; $$->parenthesized = true; }
;

variable:
	IDENTIFIER			{ $$ = build_variable(parser, $1); }
;

string:
	STRING				{ $$ = expr_text(ARENA, EXPR_STRING, $1->at, $1->text); }
|	string STRING			{ $$ = $1; $$->text = arena_printf(ARENA, "%s%s", $1->text, $2->text); }
;

literal:
	string
|	NUMBER				{ $$ = build_number(parser, $1); }
|	'-' NUMBER			{ $$ = build_negative(parser, $2); }
;

arguments:
	'(' ')'				{ $$ = (expr_list){ 0 }; }
|	'(' argument_list ')'		{ $$ = $2; }
;

argument_list:
	expression			{ $$ = (expr_list){ 0 }; LIST_APPEND(ARENA, $$, $1); }
|	argument_list ',' expression	{ $$ = $1; LIST_APPEND(ARENA, $$, $3); }
;

keys:
	key				{ $$ = (expr_list){ 0 }; LIST_APPEND(ARENA, $$, $1); }
|	keys ',' key			{ $$ = $1; LIST_APPEND(ARENA, $$, $3); }
;

key:
	expression
|	'*'				{ $$ = expr_create(ARENA, EXPR_WILDCARD, $1->at); }
;

%%

static int yylex(SCRIPT_PARSER_STYPE *value, struct parser *parser)
{
	value->TOKEN_IDENTIFIER = parser_next_token(parser);
	if (value->TOKEN_IDENTIFIER->kind == TOKEN_RETURN && value->TOKEN_IDENTIFIER[1].kind == '}')
		return TOKEN_LAST_RETURN;
	return value->TOKEN_IDENTIFIER->kind;
}

/* With custom messages, this is called only when the parser's stack is full. */
static void yyerror(struct parser *parser, const char *message G_GNUC_UNUSED)
{
	parser_report_depth(parser);
}

static int yyreport_syntax_error(const yypcontext_t *context, struct parser *parser)
{
	yysymbol_kind_t kinds[YYNTOKENS];
	const char *names[YYNTOKENS + 1] = { NULL };
	const int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);

	for (int i = 0; i < count; i++)
		names[i] = yysymbol_name(kinds[i]);
	parser_report_unexpected(parser, names);
	return 0;
}
