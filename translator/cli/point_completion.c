// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Completion of a probe point, one component at a time. The names come from spile's own listings,
 * for the kernel and the libraries that the line has named so far.
 *
 * A listing runs as a child, because the first use of a file's debuginfo can take many seconds. The
 * completion then gives up in silence, and the child goes on to fill the cache for the next try.
 */
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/kernel/release.h"
#include "translator/cli/completion.h"
#include "translator/cli/options.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
	MOST_SECONDS_FOR_A_LISTING = 3
};

#define ARGUMENT "\\((?:\"[^\"]*\"|[^()\"]*)\\)"

/* What may follow a component's name. Each is a bit of a set, by its index. */
enum ending {
	ENDS_POINT,
	TAKES_STRING,
	TAKES_NUMBER,
	GOES_ON,
	ENDINGS
};

static const char *const ending_texts[ENDINGS] = { "", "(\"", "(", "." };

static void give_up(int signal_number G_GNUC_UNUSED)
{
	_exit(0);
}

/* Returns the lines that spile prints for that option, whose value may be NULL. */
static char **list(const struct completion *completion, const char *option, const char *value)
{
	/* A press of Tab must not start a download. */
	g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "DEBUGINFOD_URLS");
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *output = NULL;

	g_ptr_array_add(argv, install_program_path("spile"));
	for (guint i = 0; i < completion->earlier->len; i++) {
		const struct given_option *word = completion_word(completion, i);

		if (word->code == RUN_OPTION_VM)
			g_ptr_array_add(argv, g_strconcat("--vm=", word->value, NULL));
		else if ((word->code == 'r' || word->code == 'I') && *word->value)
			g_ptr_array_add(argv, g_strconcat(word->name, word->value, NULL));
	}
	g_ptr_array_add(argv, g_strconcat(option, value, NULL));
	g_ptr_array_add(argv, NULL);
	signal(SIGALRM, give_up);
	alarm(MOST_SECONDS_FOR_A_LISTING);
	g_spawn_sync(NULL, (char **)argv->pdata, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
		     NULL, &output, NULL, NULL, NULL);
	alarm(0);
	return g_strsplit(output ?: "", "\n", -1);
}

/* Writes a point's arguments as --dump-probe-types does. The result is to be freed. */
static char *with_argument_types(const char *point)
{
	g_autoptr(GRegex) string = g_regex_new("\\(\"[^\"]*\"\\)", G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) number = g_regex_new("\\((?!string\\))[^)]*\\)", G_REGEX_RAW, 0, NULL);
	g_autofree char *typed = g_regex_replace_literal(string, point, -1, 0, "(string)", 0, NULL);

	return g_regex_replace_literal(number, typed, -1, 0, "(number)", 0, NULL);
}

/* Notes the component that follows `parent` in each line of a listing, with its set of endings. */
static void note_components(const struct completion *completion, const char *listing,
			    const char *parent, GHashTable *components)
{
	g_auto(GStrv) lines = list(completion, listing, NULL);

	for (char **line = lines; *line; line++) {
		if (!**line || !g_str_has_prefix(*line, parent))
			continue;

		const char *start = *line + strlen(parent), *end = start + strcspn(start, ".( ");
		const enum ending ending = *end == '.'			  ? GOES_ON :
					   *end != '('			  ? ENDS_POINT :
					   end[1] == 's' || end[1] == '"' ? TAKES_STRING :
									    TAKES_NUMBER;
		char *name = g_strndup(start, (size_t)(end - start));
		const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(components, name));

		g_hash_table_insert(components, name, GUINT_TO_POINTER(known | 1U << ending));
	}
}

/* A name that can go on in several ways is offered bare, until all of it has been typed. */
static void offer_component(void *name, void *set, void *data)
{
	struct completion *completion = data;
	guint endings = GPOINTER_TO_UINT(set);

	if (endings & 1U << TAKES_STRING)
		endings &= ~(1U << TAKES_NUMBER);
	if (endings & (endings - 1) && strcmp(name, completion->stem) != 0)
		endings = 1U << ENDS_POINT;
	for (enum ending ending = 0; ending < ENDINGS; ending++)
		if (endings & 1U << ending)
			completion_offer(completion, name, ending_texts[ending]);
}

/* `parent` is empty, or ends with a dot. */
static void complete_component(struct completion *completion, const char *parent)
{
	g_autoptr(GHashTable) components =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *form = with_argument_types(parent);

	note_components(completion, "--dump-probe-types", form, components);
	note_components(completion, "--dump-probe-aliases", parent, components);
	g_hash_table_foreach(components, offer_component, completion);
}

/* A shell would take the whole script for the file's name, so it cannot complete this one. */
static void complete_path(struct completion *completion)
{
	const char *slash = strrchr(completion->stem, '/');
	g_autofree char *folder =
		slash ? g_strndup(completion->stem, (size_t)(slash + 1 - completion->stem)) : NULL;
	g_autoptr(GDir) entries = folder ? g_dir_open(folder, 0, NULL) : NULL;

	if (!entries)
		return;
	completion->stem = slash + 1;
	for (const char *name; (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_strconcat(folder, name, NULL);

		completion_offer(completion, name,
				 g_file_test(path, G_FILE_TEST_IS_DIR) ? "/" : "\")");
	}
}

/* The kernel that the line has named so far, as compilation.c would choose it; or NULL. */
static struct release *chosen_release(const struct completion *completion)
{
	const char *wanted = NULL;

	for (guint i = 0; i < completion->earlier->len; i++) {
		const struct given_option *word = completion_word(completion, i);

		if (word->code == 'r' || (word->code == RUN_OPTION_VM && !wanted))
			wanted = word->value && *word->value ? word->value : NULL;
	}
	return !wanted && completion_count(completion, RUN_OPTION_VM) ?
		       release_find_for_guest(NULL) :
		       release_find(wanted, NULL);
}

/* Each line of modules.dep starts with a module's path. */
static void complete_module(struct completion *completion)
{
	g_autoptr(release_owner) release = chosen_release(completion);
	g_autofree char *path =
		release ? g_build_filename(release->modules_folder, "modules.dep", NULL) : NULL;
	g_autofree char *text = path ? file_read_trimmed(path) : NULL;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		g_autofree char *name = g_path_get_basename(strsep(&line, ":"));

		name[strcspn(name, ".")] = '\0';
		completion_offer(completion, g_strdelimit(name, "-", '_'), "\").");
	}
}

/* Returns the last string in a listed point, without any "@file:line". The line is cut there. */
static char *listed_name(char *line)
{
	char *name = g_strrstr(line, "(\"");

	if (!name)
		return NULL;
	name += strlen("(\"");
	name[strcspn(name, "@\"")] = '\0';
	return name;
}

/* A tracepoint is listed as "system:event", and may be written without its system. */
static void offer_tracepoint(struct completion *completion, const char *name)
{
	const char *colon = strchr(name, ':');
	g_autofree char *system = colon ? g_strndup(name, (size_t)(colon - name)) : NULL;

	if (!colon || strchr(completion->stem, ':')) {
		completion_offer(completion, name, "\")");
		return;
	}
	completion_offer(completion, system, ":");
	if (*completion->stem)
		completion_offer(completion, colon + 1, "\")");
}

/* Completes the string of the component `name`, which follows `parent`. */
static void complete_string(struct completion *completion, const char *parent, const char *name)
{
	const bool is_tracepoint = g_str_has_prefix(name, "trace");

	if (!strcmp(name, "process") || !strcmp(name, "library")) {
		complete_path(completion);
		return;
	}
	if (!strcmp(name, "module")) {
		complete_module(completion);
		return;
	}

	g_autofree char *pattern = g_strdup_printf("%s%s(\"%s*\")", parent, name,
						   is_tracepoint ? "" : completion->stem);
	g_auto(GStrv) lines = list(completion, "-l", pattern);

	for (char **line = lines; *line; line++) {
		const char *listed = listed_name(*line);

		if (listed && is_tracepoint)
			offer_tracepoint(completion, listed);
		else if (listed && !strchr(listed, '*'))
			completion_offer(completion, listed, "\")");
	}
}

void complete_probe_point(struct completion *completion, const char *points)
{
	/* The groups are the finished components, the last one's name, and its unfinished string.
	 */
	g_autoptr(GRegex) last_point = g_regex_new("(?:^|[,=])\\s*((?:[\\w*]+(?:" ARGUMENT
						   ")?\\.)*)(\\w*)(?:\\(\"([^\"]*))?\\z",
						   G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(last_point, points, 0, &match))
		return;

	g_auto(GStrv) groups = g_match_info_fetch_all(match);
	const char *parent = groups[1], *name = groups[2], *string = groups[3];

	completion->stem = points + strlen(points) - strlen(string ?: name);
	if (string)
		complete_string(completion, parent, name);
	else
		complete_component(completion, parent);
}
