// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/completion.h"

#include "lib/kernel/release_completion.h"
#include "translator/cli/examples.h"
#include "translator/cli/options.h"

#include <string.h>

/* Whether the word before that one is an --example whose name is yet to come. */
static bool follows_bare_example(const struct completion *completion, guint index)
{
	return index && completion_word(completion, index - 1)->code == OPTION_EXAMPLE &&
	       !completion_word(completion, index - 1)->value;
}

static void complete_example(struct completion *completion)
{
	g_autoptr(GPtrArray) paths = example_paths();

	completion->kind = COMPLETE_WORDS;
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *name = example_name(paths->pdata[i]);

		completion_offer(completion, name, " ");
	}
}

/* With several examples, a setting can also be given to one of them, as in cpu.top. */
static void offer_settings(struct completion *completion, const char *example)
{
	g_autofree char *path = example_find(example, NULL);
	g_autoptr(GPtrArray) settings = path ? example_settings(path) : NULL;
	g_autofree char *name = example_name(example);

	for (guint i = 0; settings && i < settings->len; i++) {
		g_autofree char *qualified = g_strconcat(name, ".", settings->pdata[i], NULL);

		completion_offer(completion, settings->pdata[i], "=");
		if (completion_count(completion, OPTION_EXAMPLE) > 1)
			completion_offer(completion, qualified, "=");
	}
}

static void complete_setting(struct completion *completion)
{
	for (guint i = 0; i < completion->earlier->len; i++) {
		const struct given_option *word = completion_word(completion, i);

		if (word->code == OPTION_EXAMPLE ?
			    word->value != NULL :
			    word->code == OPTION_OPERAND && follows_bare_example(completion, i))
			offer_settings(completion, word->value);
	}
}

/* Only the probe points of a script are completed: what follows a `probe` that has no body yet. */
static void complete_script(struct completion *completion)
{
	g_autoptr(GRegex) probe =
		g_regex_new("(?:^|[\\s;}])probe\\s+([^{}]*)\\z", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int start;

	if (g_regex_match(probe, completion->value, 0, &match) &&
	    g_match_info_fetch_pos(match, 1, &start, NULL))
		complete_probe_point(completion, completion->value + start);
}

void complete_spile_value(struct completion *completion)
{
	switch (completion->option) {
	case OPTION_OPERAND:
		if (follows_bare_example(completion, completion->earlier->len))
			complete_example(completion);
		break;
	case OPTION_EXAMPLE:
		complete_example(completion);
		break;
	case 'G':
		complete_setting(completion);
		break;
	case 'r':
	case RUN_OPTION_VM:
		if (completion->value[0] == '/')
			completion->kind = COMPLETE_FOLDERS;
		else
			complete_release(completion);
		break;
	case 'l':
	case 'L':
		complete_probe_point(completion, completion->value);
		break;
	case 'e':
	case 'E':
		complete_script(completion);
		break;
	case RUN_OPTION_START:
	case RUN_OPTION_STOP:
		trigger_complete(completion);
		break;
	default:
		break;
	}
}
