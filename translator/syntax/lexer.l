/* SPDX-License-Identifier: GPL-2.0-or-later */
%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit
%option prefix="script_" extra-type="struct scanner *"

%top{
#include "lib/cli/memory_limit.h"
#include "lib/base/numbers.h"
#include "translator/driver/size_limits.h"
#include "translator/syntax/parser.h"

#include <string.h>

struct scanner {
	struct arena *arena;
	token_list tokens;
	struct location at;
	uint32_t next_line;
	bool spaced;
	struct arena *list_arena;
};
}

%{
static void advance(struct scanner *scanner, const char *text, uint32_t length)
{
	scanner->at.offset += scanner->at.length;
	scanner->at.length = length;
	scanner->at.line = scanner->next_line;
	for (uint32_t i = 0; i < length; i++)
		scanner->next_line += text[i] == '\n';
}

static struct token *add(struct scanner *scanner, int kind, const char *text)
{
	const struct token token = { kind, scanner->at, text, .glued = !scanner->spaced };

	scanner->spaced = false;
	LIST_APPEND(scanner->list_arena, scanner->tokens, token);
	return &scanner->tokens.items[scanner->tokens.count - 1];
}

static void add_number(struct scanner *scanner, const char *text)
{
	struct token *token = add(scanner, TOKEN_NUMBER, text);

	if (!number_parse(text, &token->number)) {
		token->kind = TOKEN_INVALID;
		token->text = arena_printf(scanner->arena, "the number %.40s is invalid or out of range", text);
	}
}

/* The lexer stops at the first token past the limit, which preprocess() then reports. */
#define YY_USER_ACTION                                                   \
	if (yyextra->tokens.count > memory_limit_scale(MOST_TOKENS))     \
		yyterminate();                                           \
	advance(yyextra, yytext, (uint32_t)yyleng);

#define ARENA yyextra->arena
#define SPELLING arena_strndup(ARENA, yytext, (size_t)yyleng)
#define TOKEN(kind) add(yyextra, kind, SPELLING)
#define OPERATOR(kind, operation) (TOKEN(kind)->op = (operation))
#define INVALID(problem) add(yyextra, TOKEN_INVALID, problem)
%}

WORD		[A-Za-z_][A-Za-z0-9_$]*
STRING_BODY	([^"\\\n]|\\.)*
COMMENT_BODY	([^*]|\*+[^*/])*
C_BODY		([^%]|%+[^%}])*
CONTINUATION	[\x80-\xbf]

%%

[ \t\r\n\f\v]+			|
("#"|"//").*			|
"/*"{COMMENT_BODY}\*+"/"	yyextra->spaced = true;
"/*"{COMMENT_BODY}\**		INVALID("this comment is never closed with */");

"%{"{C_BODY}%+"}"		add(yyextra, TOKEN_EMBEDDED, arena_strndup(ARENA, yytext + 2, (size_t)yyleng - 4));
"%{"{C_BODY}%*			INVALID("this embedded C is never closed with %}");
\"{STRING_BODY}\"		add(yyextra, TOKEN_STRING, unescape_string(ARENA, yytext + 1, (size_t)yyleng - 2));
\"{STRING_BODY}			INVALID("this string is not closed on its line");
[0-9][A-Za-z0-9]*		add_number(yyextra, SPELLING);

"break"				TOKEN(TOKEN_BREAK);
"catch"				TOKEN(TOKEN_CATCH);
"continue"			TOKEN(TOKEN_CONTINUE);
"delete"			TOKEN(TOKEN_DELETE);
"else"				TOKEN(TOKEN_ELSE);
"for"				TOKEN(TOKEN_FOR);
"foreach"			TOKEN(TOKEN_FOREACH);
"function"			TOKEN(TOKEN_FUNCTION);
"global"			TOKEN(TOKEN_GLOBAL);
"if"				TOKEN(TOKEN_IF);
"in"				TOKEN(TOKEN_IN);
"limit"				TOKEN(TOKEN_LIMIT);
"long"				TOKEN(TOKEN_LONG_TYPE);
"next"				TOKEN(TOKEN_NEXT);
"private"			TOKEN(TOKEN_PRIVATE);
"probe"				TOKEN(TOKEN_PROBE);
"return"			TOKEN(TOKEN_RETURN);
"string"			TOKEN(TOKEN_STRING_TYPE);
"try"				TOKEN(TOKEN_TRY);
"while"				TOKEN(TOKEN_WHILE);
{WORD}				TOKEN(TOKEN_IDENTIFIER);

[$@]([1-9][0-9]*|"#")		TOKEN(TOKEN_ARGUMENT);
[$@]0[0-9]*			INVALID("a script's arguments are numbered from 1");
"$"|"$$"			TOKEN(TOKEN_DOLLARS);
"$"[A-Za-z_$][A-Za-z0-9_$]*	TOKEN(TOKEN_CONTEXT);
"@"{WORD}			TOKEN(TOKEN_AT_NAME);

"%("				TOKEN(TOKEN_PP_OPEN);
"%?"				TOKEN(TOKEN_PP_THEN);
"%:"				TOKEN(TOKEN_PP_ELSE);
"%)"				TOKEN(TOKEN_PP_CLOSE);

"||"				OPERATOR(TOKEN_OR, OP_OR);
"&&"				OPERATOR(TOKEN_AND, OP_AND);
"=~"				OPERATOR(TOKEN_MATCH, OP_MATCH);
"!~"				OPERATOR(TOKEN_MATCH, OP_NOT_MATCH);
"=="				OPERATOR(TOKEN_COMPARE, OP_EQUAL);
"!="				OPERATOR(TOKEN_COMPARE, OP_NOT_EQUAL);
"<"				OPERATOR(TOKEN_COMPARE, OP_LESS);
"<="				OPERATOR(TOKEN_COMPARE, OP_LESS_OR_EQUAL);
">"				OPERATOR(TOKEN_COMPARE, OP_GREATER);
">="				OPERATOR(TOKEN_COMPARE, OP_GREATER_OR_EQUAL);
"<<"				OPERATOR(TOKEN_SHIFT, OP_SHIFT_LEFT);
">>"				OPERATOR(TOKEN_SHIFT, OP_SHIFT_RIGHT);
">>>"				OPERATOR(TOKEN_SHIFT, OP_SHIFT_RIGHT_LOGICAL);
"++"				OPERATOR(TOKEN_STEP, OP_ADD);
"--"				OPERATOR(TOKEN_STEP, OP_SUBTRACT);
"+="				OPERATOR(TOKEN_ADD_ASSIGN, OP_ADD);
"-="				OPERATOR(TOKEN_ASSIGN, OP_SUBTRACT);
"*="				OPERATOR(TOKEN_ASSIGN, OP_MULTIPLY);
"/="				OPERATOR(TOKEN_ASSIGN, OP_DIVIDE);
"%="				OPERATOR(TOKEN_ASSIGN, OP_REMAINDER);
"&="				OPERATOR(TOKEN_ASSIGN, OP_BIT_AND);
"|="				OPERATOR(TOKEN_ASSIGN, OP_BIT_OR);
"^="				OPERATOR(TOKEN_ASSIGN, OP_BIT_XOR);
".="				OPERATOR(TOKEN_ASSIGN, OP_CONCATENATE);
"<<="				OPERATOR(TOKEN_ASSIGN, OP_SHIFT_LEFT);
">>="				OPERATOR(TOKEN_ASSIGN, OP_SHIFT_RIGHT);
"<<<"				OPERATOR(TOKEN_ASSIGN, OP_ACCUMULATE);
"|"				OPERATOR('|', OP_BIT_OR);
"^"				OPERATOR('^', OP_BIT_XOR);
"&"				OPERATOR('&', OP_BIT_AND);
"."				OPERATOR('.', OP_CONCATENATE);
"+"				OPERATOR('+', OP_ADD);
"-"				OPERATOR('-', OP_SUBTRACT);
"*"				OPERATOR('*', OP_MULTIPLY);
"/"				OPERATOR('/', OP_DIVIDE);
"%"				OPERATOR('%', OP_REMAINDER);
"->"				TOKEN(TOKEN_ARROW);
[=!~?:;,(){}\[\]]		TOKEN(yytext[0]);

[\xc2-\xf4]{CONTINUATION}{1,3}	|
.				INVALID(describe_stray_character(ARENA, yytext, (size_t)yyleng));

%%

token_list lex_with_list_arena(struct arena *arena, struct arena *list_arena, const struct source *source)
{
	struct scanner scanner = { arena, .at.source = source, .next_line = 1, .spaced = true, .list_arena = list_arena };
	yyscan_t flex;

	script_lex_init_extra(&scanner, &flex);
	script__scan_bytes(source->text, (int)source->length, flex);
	script_lex(flex);
	script_lex_destroy(flex);
	return scanner.tokens;
}
