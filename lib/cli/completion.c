// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/completion.h"

#include <stdio.h>
#include <string.h>

const char *completion_line(int argc, char **argv)
{
	return argc == 3 && !strcmp(argv[1], "--complete") ? argv[2] : NULL;
}

/*
 * Splits a line that may end inside a word, a quote or an escape. A mark is added to the last word,
 * so that it is a word even if it is empty. Returns NULL if the line cannot be split.
 */
static char **split_line(const char *line, char *quote)
{
	static const char *const endings[] = { "_", "_'", "_\"" };

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *closed = g_strconcat(line, endings[i], NULL);
		char **words;
		int count;

		if (!g_shell_parse_argv(closed, &count, &words, NULL))
			continue;
		if (count < 2 || !g_str_has_suffix(words[count - 1], "_")) {
			g_strfreev(words);
			return NULL;
		}
		words[count - 1][strlen(words[count - 1]) - 1] = '\0';
		*quote = endings[i][1];
		return words;
	}
	return NULL;
}

static void append_quoted(GString *out, const char *text, char quote)
{
	const char *escaped = !quote ? " !\"#$&'()*;<>?[\\]^`{|}~" : quote == '"' ? "\"$`\\" : "";
	/* No escape works for this character within the quotes, so those are closed around it. */
	const char unquotable = !quote ? '\0' : quote == '"' ? '!' : '\'';

	for (; *text; text++) {
		if (*text == unquotable)
			g_string_append_printf(out, "%c\\%c%c", quote, *text, quote);
		else
			g_string_append_printf(out, "%s%c", strchr(escaped, *text) ? "\\" : "",
					       *text);
	}
}

/* A name may come from a traced file, so one with a control character is left out. */
void completion_offer(struct completion *completion, const char *text, const char *ending)
{
	const bool ends_word = !strcmp(ending, " ");
	g_autofree char *whole = g_strconcat(text, ends_word ? "" : ending, NULL);
	GString *candidate;

	if (!g_str_has_prefix(whole, completion->stem))
		return;
	for (const char *at = whole; *at; at++)
		if (g_ascii_iscntrl(*at))
			return;
	candidate = g_string_new(completion->stem);
	append_quoted(candidate, whole + strlen(completion->stem), completion->quote);
	g_string_append(candidate, ends_word ? " " : "");
	g_ptr_array_add(completion->candidates, g_string_free(candidate, FALSE));
}

guint completion_count(const struct completion *completion, int code)
{
	guint count = 0;

	for (guint i = 0; i < completion->earlier->len; i++)
		count += completion_word(completion, i)->code == code;
	return count;
}

/* Whether the help has the option, followed by something that matches the pattern `after`. */
static bool help_has(const struct completer *completer, const char *option, const char *after)
{
	g_autofree char *pattern =
		g_strdup_printf("(?<![\\w-])\\Q%s\\E%s(?![\\w-])", option, after);

	return g_regex_match_simple(pattern, completer->help, 0, 0);
}

static void offer_option(const struct completer *completer, struct completion *completion,
			 const char *dashes, const char *name)
{
	g_autofree char *option = g_strconcat(dashes, name, NULL);

	if (help_has(completer, option, ""))
		completion_offer(completion, option, " ");
}

static void offer_options(const struct completer *completer, struct completion *completion)
{
	for (const char *letter = completer->short_options; *letter; letter++)
		if (g_ascii_isalpha(*letter))
			offer_option(completer, completion, "-", (const char[]){ *letter, '\0' });
	for (const struct option *option = completer->long_options; option->name; option++)
		offer_option(completer, completion, "--", option->name);
}

static enum completion_kind kind_of_value(const struct completer *completer, const char *option)
{
	return help_has(completer, option, "[ =](FILE|PATH|KEY|CAPTURE)") ? COMPLETE_FILES :
	       help_has(completer, option, "[ =]FOLDER")		  ? COMPLETE_FOLDERS :
	       help_has(completer, option, "[ =]COMMAND")		  ? COMPLETE_COMMANDS :
									    COMPLETE_WORDS;
}

/* Takes the last of the earlier words as the one that is being typed. */
static void complete_value(const struct completer *completer, struct completion *completion)
{
	const guint last = completion->earlier->len - 1;
	const struct given_option typed = *completion_word(completion, last);

	g_array_remove_index(completion->earlier, last);
	completion->option = typed.code;
	completion->value = completion->stem = typed.value;
	completion->kind = typed.code == OPTION_OPERAND ? COMPLETE_FILES :
							  kind_of_value(completer, typed.name);
	completer->offer(completion);
}

static void complete_words(const struct completer *completer, struct completion *completion,
			   char **words)
{
	const int count = (int)g_strv_length(words);
	const char *last = words[count - 1];

	completion->stem = last;
	opterr = 0;
	for (int code, index = -1; (code = getopt_long(count, words, completer->short_options,
						       completer->long_options, &index)) != -1;
	     index = -1) {
		if (code == '?' || code == ':')
			continue;
		given_options_add(completion->earlier, code,
				  index < 0 ? NULL : completer->long_options[index].name, optarg);
		if (optind == count && optarg && (code != OPTION_OPERAND || *last != '-')) {
			complete_value(completer, completion);
			return;
		}
		if (code == completer->command_option)
			break;
	}
	/* Words are left only after "--" or the option that takes a command. */
	if (optind < count)
		completion->kind = COMPLETE_FILES;
	else
		offer_options(completer, completion);
}

static int compare_candidates(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void completion_answer(const struct completer *completer, const char *line)
{
	static const char *const kinds[] = { [COMPLETE_WORDS] = "words",
					     [COMPLETE_FILES] = "files",
					     [COMPLETE_FOLDERS] = "folders",
					     [COMPLETE_COMMANDS] = "commands" };
	g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(struct given_option));
	g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
	struct completion completion = { .earlier = earlier, .candidates = candidates };
	g_auto(GStrv) words = split_line(line, &completion.quote);

	if (!words)
		return;
	complete_words(completer, &completion, words);
	g_ptr_array_sort(candidates, compare_candidates);
	printf("%s\n%s\n", kinds[completion.kind], candidates->len ? completion.stem : "");
	for (guint i = 0; i < candidates->len; i++)
		if (!i || strcmp(candidates->pdata[i - 1], candidates->pdata[i]) != 0)
			puts(candidates->pdata[i]);
}
