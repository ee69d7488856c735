/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Completion of a command line, for the shells' scripts in completion/.
 *
 * A script runs `COMMAND --complete LINE`, where LINE is what was typed up to the cursor, with its
 * quotes. The command reads that with its own table of options, and prints:
 *
 *   1. "words", or else "files", "folders" or "commands", which the shell completes by itself.
 *   2. The stem, which is the end of LINE that is being completed.
 *   3. A line for each candidate. It starts with the stem, and the rest is quoted to suit LINE. A
 *      candidate that finishes its word ends with a space.
 *
 * An option is offered if the command's help names it. The help's word for its value, such as FILE
 * or COMMAND, says what the shell should offer for that.
 */
#pragma once

#include "lib/cli/given_options.h"

#include <getopt.h>

enum completion_kind {
	COMPLETE_WORDS,
	COMPLETE_FILES,
	COMPLETE_FOLDERS,
	COMPLETE_COMMANDS
};

enum {
	OPTION_OPERAND = 1 /* getopt's code for a word that is no option */
};

/* The value or the operand that is being typed. */
struct completion {
	int option; /* getopt's code, or OPTION_OPERAND */
	const char *value; /* so far, without the shell's quotes */
	GArray *earlier; /* of struct given_option: the options and the operands before it */
	char quote; /* the shell's quote that is open at the cursor, or 0 */

	enum completion_kind kind;
	const char *stem; /* all of `value`, unless a completer moves it on before it offers any */
	GPtrArray *candidates;
};

struct completer {
	const char *short_options; /* starts with "-:" */
	const struct option *long_options;
	const char *help;
	int command_option; /* the code of an option that takes the rest of the line, or 0 */
	/* Offers what the command knows of a value or an operand. */
	void (*offer)(struct completion *completion);
};

/* Returns the LINE of `COMMAND --complete LINE`, or NULL for any other arguments. */
const char *completion_line(int argc, char **argv);
/* Prints the answer for that line. */
void completion_answer(const struct completer *completer, const char *line);

/* Offers `text` and then `ending`, if they start with the stem. An ending of " " ends the word. */
void completion_offer(struct completion *completion, const char *text, const char *ending);
/* How many of the earlier words have that code. */
guint completion_count(const struct completion *completion, int code);

static inline const struct given_option *completion_word(const struct completion *completion,
							 guint index)
{
	return &g_array_index(completion->earlier, struct given_option, index);
}
