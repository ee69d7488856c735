// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A recursive-descent parser for names. Spaces may stand between any two tokens.
 *
 * The characters of a wildcard have other meanings in a name. In a function's own words and its
 * scopes' they are wildcards, except after `operator` and in an ABI tag. Within a list of types, a
 * * is a pointer, unless it is all of an item.
 */
#include "lib/names/cxx_name.h"

#include "lib/names/cxx_spellings.h"

#include <string.h>

enum {
	/*
	 * A hostile symbol must not overflow the stack. Whatever is nested deeper is passed over.
	 */
	DEEPEST_TYPE = 64,
	RUST_HASH_LENGTH = 17,
};

struct parser {
	struct arena *arena;
	const char *at;
	uint32_t depth; /* how many types enclose `at`. It is 0 in the function's own name */
};

/* Where a type stands, which decides what may follow it. */
enum type_context {
	AS_ARGUMENT,
	AS_PARAMETER, /* the parameter's name may follow */
	AS_CONVERSION, /* the operator's own parameters may follow */
};

static struct cxx_type parse_type(struct parser *parser, enum type_context context);

static bool is_in_word(char character)
{
	return g_ascii_isalnum(character) || character == '_' || character == '$' ||
	       (unsigned char)character >= 0x80;
}

static char peek(struct parser *parser)
{
	while (g_ascii_isspace(*parser->at))
		parser->at++;
	return *parser->at;
}

/* Moves past a token if it comes next. A keyword must not be only the start of a word. */
static bool take(struct parser *parser, const char *token)
{
	const size_t length = strlen(token);

	if (peek(parser) != *token || strncmp(parser->at, token, length) != 0 ||
	    (is_in_word(token[length - 1]) && is_in_word(parser->at[length])))
		return false;
	parser->at += length;
	return true;
}

/* Moves past the one of the tokens that comes next, and returns it. The list ends with NULL. */
static const char *take_any(struct parser *parser, const char *const *tokens)
{
	while (*tokens && !take(parser, *tokens))
		tokens++;
	return *tokens;
}

/* Takes the tokens, which end with NULL, only if all of them come next. */
static bool take_all(struct parser *parser, const char *const *tokens)
{
	struct parser ahead = *parser;

	for (; *tokens; tokens++)
		if (!take(&ahead, *tokens))
			return false;
	*parser = ahead;
	return true;
}

#define TAKE_ANY(parser, ...) take_any(parser, (const char *const[]){ __VA_ARGS__, NULL })
#define TAKE_ALL(parser, ...) take_all(parser, (const char *const[]){ __VA_ARGS__, NULL })

static const char *take_length(struct parser *parser, size_t length)
{
	parser->at += length;
	return arena_strndup(parser->arena, parser->at - length, length);
}

/* Takes the text up to the first `last`, and that too. */
static const char *take_through(struct parser *parser, char last)
{
	const char *end = strchrnul(parser->at, last);

	return take_length(parser, (size_t)(end - parser->at) + !!*end);
}

/* Whether a [ opens an ABI tag, a note such as "[clone .cold]", or the hash of a Rust crate. */
static bool starts_tag(const char *text)
{
	const size_t digits = *text == '[' ? strspn(text + 1, "0123456789abcdef") : 0;

	return g_str_has_prefix(text, "[abi:") || g_str_has_prefix(text, "[clone ") ||
	       (digits > 8 && text[1 + digits] == ']');
}

/* Returns "" if no word comes next. */
static const char *take_word(struct parser *parser)
{
	const char *wildcards = parser->depth ? "" : "*?\\";
	const char *end = (peek(parser), parser->at);

	while (*end) {
		if (is_in_word(*end) || strchr(wildcards, *end))
			end++;
		else if (*end == '[' && !parser->depth && !starts_tag(end) && strchr(end, ']'))
			end = strchr(end, ']') + 1;
		else
			break;
	}
	return take_length(parser, (size_t)(end - parser->at));
}

static uint32_t take_cv_qualifiers(struct parser *parser)
{
	uint32_t qualifiers = 0;

	for (const char *word; (word = TAKE_ANY(parser, "const", "volatile"));)
		qualifiers |= *word == 'c' ? CXX_CONST : CXX_VOLATILE;
	return qualifiers;
}

static bool is_void(const struct cxx_type *type)
{
	return type->name.parts.count == 1 && !strcmp(type->name.parts.items[0].word, "void") &&
	       !*type->declarator;
}

/* Parses a list whose opening bracket has been taken, and appends its items. */
static void parse_types(struct parser *parser, enum type_context context, struct cxx_types *types)
{
	types->is_given = true;
	do {
		if (strchr(")>", peek(parser)))
			break;

		const struct cxx_type type = parse_type(parser, context);

		if (context != AS_PARAMETER || !is_void(&type))
			LIST_APPEND(parser->arena, *types, type);
	} while (take(parser, ","));
	TAKE_ANY(parser, ")", ">");
}

/* Parses what follows the keyword `operator`. */
static void parse_operator(struct parser *parser, struct cxx_part *part)
{
	/* Each stands before those that it starts with. */
	static const char *const symbols[] = {
		"->*", "<<=", ">>=", "<=>", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
		"++",  "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "+",  "-",  "*",
		"/",   "%",   "&",   "|",   "^",  "~",	"!",  "=",  "<",  ">",	",",  NULL
	};
	const char *keyword = TAKE_ANY(parser, "new", "delete", "co_await");
	const char *symbol = TAKE_ALL(parser, "[", "]")		  ? "[]" :
			     keyword				  ? "" :
			     TAKE_ALL(parser, "(", ")")		  ? "()" :
			     take(parser, "\"\"") && peek(parser) ? take_word(parser) :
								    take_any(parser, symbols);

	part->is_operator = true;
	/* clang leaves no space between operator< and its template arguments. */
	if (!g_strcmp0(symbol, "<<") && is_in_word(*parser->at) &&
	    !take(&(struct parser){ .at = parser->at }, "const")) {
		symbol = "<";
		parser->at--;
	}
	if (symbol) {
		part->word = arena_printf(parser->arena, "operator%s%s%s",
					  keyword || is_in_word(*symbol) ? " " : "", keyword ?: "",
					  symbol);
		return;
	}
	part->word = CXX_CONVERSION;
	part->arguments.is_given = true;
	LIST_APPEND(parser->arena, part->arguments, parse_type(parser, AS_CONVERSION));
}

/* The keyword `operator` alone is an ordinary word, as it is in C and Rust. */
static bool take_operator_keyword(struct parser *parser)
{
	struct parser ahead = *parser;

	if (!take(&ahead, "operator") || strchr(":?", peek(&ahead)))
		return false;
	*parser = ahead;
	return true;
}

static const char *take_number(struct parser *parser)
{
	return take(parser, "#") ? take_length(parser, strspn(parser->at, "0123456789")) : NULL;
}

/*
 * Parses a word that stands for an anonymous namespace or a lambda. Returns false if there is none.
 */
static bool parse_cxx_unnamed(struct parser *parser, struct cxx_part *part)
{
	if (TAKE_ALL(parser, "(", "anonymous", "namespace", ")") || take(parser, CXX_ANONYMOUS)) {
		part->word = CXX_ANONYMOUS;
		part->is_inline = true;
	} else if (TAKE_ALL(parser, "{", "lambda") || TAKE_ALL(parser, "<", "lambda")) {
		part->word = CXX_LAMBDA;
		if (take(parser, "<"))
			parse_types(parser, AS_ARGUMENT, &part->arguments);
		if (take(parser, "("))
			parse_types(parser, AS_PARAMETER, &part->parameters);
		part->number = take_number(parser);
		TAKE_ANY(parser, "}", ">");
	} else if (peek(parser) == '$' && parser->at[1] == '_' && g_ascii_isdigit(parser->at[2])) {
		/* clang names a lambda so, if no other file can see it. */
		part->word = CXX_LAMBDA;
		part->number = take_word(parser);
	}
	return part->word;
}

/* Parses a word in braces, such as Rust's {closure#0} and {impl#1}. */
static void parse_braced(struct parser *parser, struct cxx_part *part)
{
	if (take(parser, "{{closure}}")) {
		part->word = RUST_CLOSURE;
	} else if (TAKE_ALL(parser, "{", "closure")) {
		part->word = RUST_CLOSURE;
		part->number = take_number(parser);
		take(parser, "}");
	} else {
		part->word = take_through(parser, '}');
		take(parser, "}");
	}
}

/* Parses Rust's <Type>, <Type as Trait>, <impl Type> or <impl Trait for Type>, after its "<". */
static void parse_impl(struct parser *parser, struct cxx_part *part)
{
	part->word = RUST_IMPL;
	part->arguments.is_given = true;
	take(parser, "impl");

	const struct cxx_type first = parse_type(parser, AS_ARGUMENT);

	if (take(parser, "for"))
		LIST_APPEND(parser->arena, part->arguments, parse_type(parser, AS_ARGUMENT));
	LIST_APPEND(parser->arena, part->arguments, first);
	if (take(parser, "as"))
		LIST_APPEND(parser->arena, part->arguments, parse_type(parser, AS_ARGUMENT));
	take(parser, ">");
}

static void parse_tags(struct parser *parser, struct cxx_part *part)
{
	while (peek(parser) && starts_tag(parser->at)) {
		const char *tag = take_through(parser, ']');

		if (g_str_has_prefix(tag, "[abi:"))
			part->abi_tags =
				arena_printf(parser->arena, "%s%s", part->abi_tags ?: "", tag);
	}
}

/* Rust writes "::" before a function's arguments, as it does before <impl Type>. */
static bool take_arguments_start(struct parser *parser)
{
	struct parser ahead = *parser;

	if (!TAKE_ALL(&ahead, "::", "<"))
		return take(parser, "<");
	if (TAKE_ANY(&ahead, "impl", "lambda"))
		return false;
	*parser = ahead;
	return true;
}

static void parse_parameters(struct parser *parser, struct cxx_part *part)
{
	struct parser ahead = *parser;
	struct cxx_types parameters = { 0 };

	if (!take(&ahead, "(") ||
	    TAKE_ALL(&(struct parser){ .at = ahead.at }, "anonymous", "namespace"))
		return;
	parse_types(&ahead, AS_PARAMETER, &parameters);
	*parser = ahead;
	part->parameters = parameters;
}

/* Whether "::" follows the bracket that is next, as it does where a function is a type's scope. */
static bool starts_function_scope(struct parser *parser)
{
	const char *at = (peek(parser), parser->at);

	if (*at != '(')
		return false;
	for (uint32_t open = 0; *at && (open += (uint32_t)((*at == '(') - (*at == ')')));)
		at++;

	struct parser ahead = { .at = at + !!*at };

	take_cv_qualifiers(&ahead);
	return take(&ahead, "::");
}

static struct cxx_part parse_part(struct parser *parser)
{
	struct cxx_part part = { .is_inline = take(parser, "inline") };

	if (take_operator_keyword(parser))
		parse_operator(parser, &part);
	else if (parse_cxx_unnamed(parser, &part))
		return part;
	else if (peek(parser) == '{')
		parse_braced(parser, &part);
	else if (take(parser, "<"))
		parse_impl(parser, &part);
	else if (take(parser, "~"))
		part.word = arena_printf(parser->arena, "~%s", take_word(parser));
	else
		part.word = take_word(parser);
	parse_tags(parser, &part);
	if (take_arguments_start(parser))
		parse_types(parser, AS_ARGUMENT, &part.arguments);
	parse_tags(parser, &part);
	if (parser->depth && !starts_function_scope(parser))
		return part;
	parse_parameters(parser, &part);

	/* After a result type, a qualifier is passed over like the type itself. */
	part.qualifiers = take_cv_qualifiers(parser);
	if (part.parameters.is_given)
		part.qualifiers |= take(parser, "&&") ? CXX_RVALUE :
				   take(parser, "&")  ? CXX_LVALUE :
							0;
	take(parser, "noexcept");
	parse_tags(parser, &part);
	return part;
}

/* Puts what a typedef of the standard library stands for in the place of the name so far. */
static void expand_typedef(struct parser *parser, struct cxx_name *name)
{
	const struct cxx_part *first = name->parts.items, *last = cxx_name_last(name);
	const bool is_in_std = !strcmp(first->word, "std") &&
			       (name->parts.count == 2 ||
				(name->parts.count == 3 && g_str_has_prefix(first[1].word, "__")));
	const char *meaning = is_in_std || (parser->depth && first == last) ?
				      cxx_standard_typedef(last->word) :
				      NULL;

	if (meaning && !last->arguments.is_given && !last->parameters.is_given)
		name->parts = parse_type(&(struct parser){ parser->arena, meaning, 0 }, AS_ARGUMENT)
				      .name.parts;
}

static struct cxx_name parse_name(struct parser *parser)
{
	struct cxx_name name = { .is_rooted = take(parser, "::") };

	/* In a type, "::*" makes a pointer to a member, and belongs to the declarator. */
	do {
		LIST_APPEND(parser->arena, name.parts, parse_part(parser));
		expand_typedef(parser, &name);
	} while (!(parser->depth && TAKE_ALL(&(struct parser){ .at = parser->at }, "::", "*")) &&
		 take(parser, "::"));
	return name;
}

static struct cxx_name name_of_word(struct arena *arena, const char *word)
{
	struct cxx_name name = { 0 };

	LIST_APPEND(arena, name.parts, ((struct cxx_part){ .word = word }));
	return name;
}

static bool starts_name(struct parser *parser)
{
	return is_in_word(peek(parser)) || (*parser->at && strchr(":{<", *parser->at)) ||
	       TAKE_ALL(&(struct parser){ .at = parser->at }, "(", "anonymous");
}

/* Parses a type up to its declarator. Its keywords and its name may come in any order. */
static void parse_specifiers(struct parser *parser, struct cxx_type *type)
{
	struct cxx_builtin builtin = { 0 };

	for (;;) {
		type->qualifiers |= take_cv_qualifiers(parser);

		struct parser ahead = *parser;

		if (TAKE_ANY(&ahead, "struct", "class", "union", "enum", "typename") ||
		    cxx_builtin_add(&builtin, take_word(&ahead)))
			*parser = ahead;
		else if (!builtin.has_keywords && !type->name.parts.count && starts_name(parser))
			type->name = parse_name(parser);
		else
			break;
	}
	if (builtin.has_keywords)
		type->name =
			name_of_word(parser->arena, cxx_builtin_spell(parser->arena, &builtin));
}

/* A bracket holds parameters, unless it groups a declarator, as in "void (*)(int)". */
static bool starts_group(const struct parser *parser)
{
	struct parser ahead = *parser;

	if (TAKE_ANY(&ahead, "&") || (take(&ahead, "*") && peek(&ahead) != ','))
		return true;

	const char *member = strstr(ahead.at, "::*");

	return member && member < ahead.at + strcspn(ahead.at, "()");
}

static bool ends_type(struct parser *parser, enum type_context context)
{
	return strchr(context == AS_CONVERSION ? ",)>([" : ",)>", peek(parser)) ||
	       TAKE_ANY(&(struct parser){ .at = parser->at }, "as", "for");
}

static void parse_declarator(struct parser *parser, enum type_context context,
			     struct cxx_type *type)
{
	g_autoptr(GString) text = g_string_new(NULL);
	uint32_t open = 0; /* the brackets of groups, arrays and members' classes */

	while (open ? peek(parser) : !ends_type(parser, context)) {
		const char *word = take_word(parser);

		if (*word) {
			const bool is_variable =
				context == AS_PARAMETER && !g_ascii_isdigit(*word) &&
				strcmp(word, "const") != 0 && strcmp(word, "volatile") != 0 &&
				peek(parser) != ':';

			g_string_append(text, is_variable ? "" : word);
		} else if (take(parser, "->")) {
			g_string_append(text, "->");
		} else if (*parser->at == '(' &&
			   !starts_group(&(struct parser){ .at = parser->at + 1 })) {
			parser->at++;
			parse_types(parser, AS_PARAMETER, &type->parameters);
			g_string_append_printf(text, "(%u)", type->parameters.count);
		} else {
			open += !!strchr("([<", *parser->at);
			open -= open && strchr(")]>", *parser->at);
			g_string_append_c(text, *parser->at++);
		}
	}
	/* A parameter's own const is no part of the function's type. */
	if (context == AS_PARAMETER && g_str_has_suffix(text->str, "*const"))
		g_string_truncate(text, text->len - strlen("const"));
	if (context == AS_PARAMETER && !text->len)
		type->qualifiers = 0;
	type->declarator = arena_strdup(parser->arena, text->str);
}

static struct cxx_type parse_type(struct parser *parser, enum type_context context)
{
	struct cxx_type type = { .declarator = "" };

	if (parser->depth == DEEPEST_TYPE) {
		type.declarator = take_through(parser, '\0');
		return type;
	}
	parser->depth++;
	peek(parser);

	const char *constant = cxx_take_constant(parser->arena, &parser->at);

	if (constant)
		type.name = name_of_word(parser->arena, constant);
	else
		parse_specifiers(parser, &type);
	parse_declarator(parser, context, &type);
	parser->depth--;
	return type;
}

static bool is_rust_hash(const char *word)
{
	return word[0] == 'h' && strlen(word) == RUST_HASH_LENGTH &&
	       strspn(word + 1, "0123456789abcdef") == RUST_HASH_LENGTH - 1;
}

/*
 * Moves from a result type to the function's name, and returns false if none follows. A * there
 * belongs to the type, though it may touch the name.
 */
static bool pass_result_type(struct parser *parser, const char *start)
{
	while (TAKE_ANY(parser, "&", "*", "const", "volatile"))
		;
	return parser->at > start && peek(parser) && (starts_name(parser) || *parser->at == '~');
}

struct cxx_name cxx_name_parse(struct arena *arena, const char *text)
{
	struct parser parser = { arena, text, 0 };
	const char *role = TAKE_ANY(&parser, "non-virtual thunk to ", "virtual thunk to ",
				    "covariant return thunk to ", "TLS init function for ",
				    "TLS wrapper function for ", "transaction clone for ");
	struct cxx_name name;
	const char *start, *rest;

	do {
		start = parser.at;
		name = parse_name(&parser);
		rest = (peek(&parser), parser.at);
	} while (pass_result_type(&parser, start));
	name.role = role;
	name.has_hash = name.parts.count > 1 && is_rust_hash(cxx_name_last(&name)->word);
	name.parts.count -= name.has_hash;
	/* gdb ends a declaration with ";". Anything else that is left must not be ignored. */
	if (*rest && strcmp(rest, ";") != 0)
		name = name_of_word(arena, text);
	else if (!strcmp(cxx_name_last(&name)->word, CXX_LAMBDA))
		LIST_APPEND(arena, name.parts,
			    ((struct cxx_part){ .word = "operator()", .is_operator = true }));
	return name;
}

const struct cxx_part *cxx_name_last(const struct cxx_name *name)
{
	return &name->parts.items[name->parts.count - 1];
}

bool cxx_part_has_wildcards(const struct cxx_part *part)
{
	return !part->is_operator && strpbrk(part->word, "*?[");
}

bool cxx_name_has_wildcards(const struct cxx_name *name)
{
	LIST_FOR_EACH(part, name->parts)
		if (cxx_part_has_wildcards(&part))
			return true;
	return false;
}
