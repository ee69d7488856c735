// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/tapset.h"

#include "lib/arch/arch.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/kernel/release.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/parser.h"
#include "translator/syntax/preprocess.h"

#include <fnmatch.h>
#include <string.h>

/* argv_1, argv_2 and so on exist up to this number, and are empty if not given. */
enum {
	NUMBERED_ARGUMENTS = 32
};

struct tapset_file {
	const struct source *source;
	token_list tokens; /* empty until the file is lexed */
	struct script_file *parsed; /* NULL until the file is needed */
};

typedef LIST(struct tapset_file *) tapset_file_list;

struct tapset {
	struct compilation *compilation;
	struct macro_library *macros;
	GTree *index[DEFINITION_KINDS]; /* from a name to a tapset_file_list, sorted by name */
};

static void note_definition(struct tapset *tapset, enum definition_kind kind, const char *name,
			    struct tapset_file *file)
{
	struct arena *arena = tapset->compilation->arena;
	tapset_file_list *files = g_tree_lookup(tapset->index[kind], name);

	if (!files) {
		files = ARENA_NEW(arena, tapset_file_list);
		g_tree_insert(tapset->index[kind], (char *)name, files);
	}
	if (!files->count || files->items[files->count - 1] != file)
		LIST_APPEND(arena, *files, file);
}

static token_list tokens_of(struct tapset *tapset, struct tapset_file *file)
{
	if (!file->tokens.count)
		file->tokens = lex(tapset->compilation->arena, file->source);
	return file->tokens;
}

/*
 * Indexes a file from its tokens, unpreprocessed. So it may list a definition that a conditional
 * leaves out.
 */
static void index_file(struct tapset *tapset, struct tapset_file *file)
{
	const token_list tokens = tokens_of(tapset, file);
	const char *probe_name = NULL;
	int definition = 0, previous = 0;
	int32_t depth = 0;

	LIST_FOR_EACH(token, tokens) {
		const int kind = token.kind;

		depth += (kind == '{' || kind == '(') - (kind == '}' || kind == ')');
		if (depth > 0 || previous == '.') {
			/* This token is in a body or a probe point, and starts no definition. */
		} else if (previous == TOKEN_PROBE) {
			probe_name = token.text;
		} else if (kind == TOKEN_PROBE || kind == TOKEN_FUNCTION || kind == TOKEN_GLOBAL ||
			   kind == TOKEN_PRIVATE) {
			definition = kind == TOKEN_GLOBAL && previous == TOKEN_PRIVATE ?
					     TOKEN_PRIVATE :
					     kind;
		} else if (definition == TOKEN_PROBE && probe_name &&
			   (kind == '=' || kind == TOKEN_ADD_ASSIGN)) {
			note_definition(tapset, DEFINES_ALIAS, probe_name, file);
		} else if (kind == TOKEN_IDENTIFIER && previous == TOKEN_FUNCTION) {
			note_definition(tapset, DEFINES_FUNCTION, token.text, file);
		} else if (kind == TOKEN_IDENTIFIER && definition == TOKEN_GLOBAL) {
			note_definition(tapset, DEFINES_GLOBAL, token.text, file);
		}
		previous = kind;
	}
}

static bool take_word(const char **text, const char *word)
{
	const size_t length = strlen(word);

	if (strncmp(*text, word, length) != 0)
		return false;
	*text += length;
	return true;
}

/*
 * In Spile's own files each public definition starts a line, so they are indexed without being
 * lexed, and a file that a script does not use costs it next to nothing.
 */
static void index_own_file(struct tapset *tapset, struct tapset_file *file)
{
	struct arena *arena = tapset->compilation->arena;

	for (const char *at = file->source->text; (at = strchr(at, '\n'));) {
		at++;
		/* Most lines are comments, statements or braces, which this test skips cheaply. */
		if (!g_ascii_islower(*at))
			continue;

		const enum definition_kind kind = take_word(&at, "function ") ? DEFINES_FUNCTION :
						  take_word(&at, "probe ")    ? DEFINES_ALIAS :
						  take_word(&at, "global ")   ? DEFINES_GLOBAL :
										DEFINITION_KINDS;

		if (kind == DEFINITION_KINDS ||
		    (kind == DEFINES_ALIAS && !strchr("=+", at[strcspn(at, " \n") + 1])))
			continue;
		do {
			note_definition(tapset, kind,
					arena_strndup(arena, at, strcspn(at, " .,:(\n")), file);
			at += strcspn(at, ",\n");
		} while (kind == DEFINES_GLOBAL && take_word(&at, ", "));
	}
}

/* Of the folders in tapset/arch/, only that of the target's processor is read. */
static bool is_for_other_processor(const struct compilation *compilation, const char *name)
{
	g_autofree char *own = g_strdup_printf("arch/%s/", compilation->release->arch->name);

	return g_str_has_prefix(name, "arch/") && !g_str_has_prefix(name, own);
}

static bool add_folder(struct tapset *tapset, const char *folder, enum source_origin origin,
		       GHashTable *seen, GError **error)
{
	struct compilation *compilation = tapset->compilation;
	g_autoptr(GPtrArray) names = tree_list(folder);

	if (origin == SOURCE_SPILE && !names->len)
		return fail(error, "Spile's tapset is missing from %s: install Spile again",
			    folder);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		const bool holds_macros = g_str_has_suffix(path, ".stpm");

		if ((!holds_macros && !g_str_has_suffix(path, ".stp")) ||
		    (origin == SOURCE_SPILE &&
		     is_for_other_processor(compilation, names->pdata[i])) ||
		    !g_hash_table_add(seen, realpath(path, NULL) ?: strdup(path)))
			continue;

		struct tapset_file *file = ARENA_NEW(compilation->arena, struct tapset_file);

		file->source = compilation_read_file(compilation, path, origin, error);
		if (!file->source)
			return false;
		if (holds_macros && origin == SOURCE_SPILE)
			macro_library_add_lazily(tapset->macros, file->source);
		else if (holds_macros)
			macro_library_add(tapset->macros, tokens_of(tapset, file));
		else if (origin == SOURCE_SPILE)
			index_own_file(tapset, file);
		else
			index_file(tapset, file);
	}
	return true;
}

/* Defines argv, argc and argv_N, in a tapset file that is written for this run. */
static void add_arguments(struct tapset *tapset)
{
	struct compilation *compilation = tapset->compilation;
	const guint count = compilation->options->script_arguments->len;
	struct tapset_file *file = ARENA_NEW(compilation->arena, struct tapset_file);
	GString *text = g_string_new("global argc = $#, argv");

	for (guint i = 1; i <= MAX(count, NUMBERED_ARGUMENTS); i++)
		g_string_append_printf(
			text, i <= count ? ", argv_%1$u = @%1$u" : ", argv_%1$u = \"\"", i);
	g_string_append(text, "\nprobe begin(-9223372036854775808) { if (0) argv[0] = \"\";");
	for (guint i = 1; i <= count; i++)
		g_string_append_printf(text, " argv[%1$u] = @%1$u;", i);
	file->source = compilation_add_text(
		compilation, "<arguments>",
		arena_take_string(compilation->arena, g_string_append(text, " }")), SOURCE_SPILE);
	index_file(tapset, file);
}

/* Tells the tapset which of several examples it serves, in a file that is written for this run. */
static void add_example_identity(struct tapset *tapset)
{
	struct compilation *compilation = tapset->compilation;
	struct tapset_file *file = ARENA_NEW(compilation->arena, struct tapset_file);
	const uint32_t number = compilation->script_number;

	file->source = compilation_add_text(
		compilation, "<example>",
		arena_printf(compilation->arena,
			     "\nfunction __example_name:string() { return \"%s\" }"
			     "\nfunction __example_number:long() { return %u }\n",
			     compilation_example_name(compilation, number) ?: "", number),
		SOURCE_SPILE);
	index_own_file(tapset, file);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct tapset *tapset_open(struct compilation *compilation, GError **error)
{
	const struct options *options = compilation->options;
	struct tapset *tapset = ARENA_NEW(compilation->arena, struct tapset);
	g_autofree char *own_folder = install_data_path("tapset");
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	char *script = options->script_path ? realpath(options->script_path, NULL) : NULL;

	/* With "-I .", the script is in a tapset folder too. */
	if (script)
		g_hash_table_add(seen, script);
	tapset->compilation = compilation;
	tapset->macros = macro_library_create(compilation);
	for (enum definition_kind kind = 0; kind < DEFINITION_KINDS; kind++)
		tapset->index[kind] = g_tree_new(compare_names);

	add_arguments(tapset);
	add_example_identity(tapset);

	bool ok = add_folder(tapset, own_folder, SOURCE_SPILE, seen, error);

	for (guint i = 0; ok && i < options->tapset_folders->len; i++)
		ok = add_folder(tapset, options->tapset_folders->pdata[i], SOURCE_LIBRARY, seen,
				error);
	if (!ok)
		g_clear_pointer(&tapset, tapset_close);
	return tapset;
}

void tapset_close(struct tapset *tapset)
{
	macro_library_destroy(tapset->macros);
	for (enum definition_kind kind = 0; kind < DEFINITION_KINDS; kind++)
		g_tree_unref(tapset->index[kind]);
}

static struct script_file *parse_lexed(struct tapset *tapset, const struct source *source,
				       token_list tokens)
{
	struct compilation *compilation = tapset->compilation;
	const uint32_t errors_before = compilation->diagnostics.error_count;
	struct script_file *file =
		parse_tokens(compilation, source, preprocess(compilation, tapset->macros, tokens));

	/* A tree with errors in it is not safe for the later passes. */
	if (compilation->diagnostics.error_count > errors_before)
		*file = (struct script_file){ .source = source };
	return file;
}

struct script_file *tapset_parse(struct tapset *tapset, const struct source *source)
{
	struct arena *list_arena = arena_create();
	struct script_file *file =
		parse_lexed(tapset, source,
			    lex_with_list_arena(tapset->compilation->arena, list_arena, source));

	arena_destroy(list_arena);
	return file;
}

static void add_parsed(struct tapset *tapset, const tapset_file_list *files, file_list *found)
{
	LIST_FOR_EACH(file, *files) {
		bool listed = false;

		if (!file->parsed)
			file->parsed = parse_lexed(tapset, file->source, tokens_of(tapset, file));
		LIST_FOR_EACH(other, *found)
			listed |= other == file->parsed;
		if (!listed)
			LIST_APPEND(tapset->compilation->arena, *found, file->parsed);
	}
}

file_list tapset_find(struct tapset *tapset, enum definition_kind kind, const char *name)
{
	const tapset_file_list *exact = g_tree_lookup(tapset->index[kind], name);
	file_list found = { 0 };

	if (exact)
		add_parsed(tapset, exact, &found);
	if (!strchr(name, '*'))
		return found;
	for (GTreeNode *node = g_tree_node_first(tapset->index[kind]); node;
	     node = g_tree_node_next(node))
		if (!fnmatch(name, g_tree_node_key(node), 0))
			add_parsed(tapset, g_tree_node_value(node), &found);
	return found;
}

void tapset_offer_names(const struct tapset *tapset, enum definition_kind kind,
			struct suggestion *suggestion)
{
	for (GTreeNode *node = g_tree_node_first(tapset->index[kind]); node;
	     node = g_tree_node_next(node))
		if (!g_str_has_prefix(g_tree_node_key(node), "__"))
			suggestion_offer(suggestion, g_tree_node_key(node));
}
