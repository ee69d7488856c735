// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A container's id is in the name of its cgroup, so an id is found with no help, whoever runs the
 * container. A name is known only to the runtime, so each that is installed is asked. As in
 * Docker, a name comes before a few digits of an id.
 */
#include "runtime/user/process/containers.h"

#include "lib/base/failure.h"
#include "lib/base/spawn.h"
#include "runtime/common/container_names.h"
#include "runtime/user/process/cgroups.h"

#include <fts.h>
#include <string.h>

enum {
	SHORT_ID_DIGITS = 12, /* as the runtimes list an id */
	SECONDS_FOR_AN_ANSWER = 60,
	MOST_QUESTION_WORDS = 7,
};

#define INSPECT "container", "inspect", "--format", "\"id\": \"{{.ID}}\""

/*
 * The name follows each command. A daemon may be on another machine, so it is asked for the id,
 * and not for a process. The containers of runc and crun have no ids but their names.
 */
static const char *const questions[][MOST_QUESTION_WORDS] = {
	{ "docker", INSPECT }, { "podman", INSPECT }, { "nerdctl", INSPECT },
	{ "runc", "state" },   { "crun", "state" },
};

struct search {
	const char *root;
	GPtrArray *folders; /* those that match, each once */
	GString *asked; /* the runtimes' names */
	const char *knower; /* a runtime that has such a container, running or not; or NULL */
};

static void add_folder(struct search *search, const char *folder)
{
	if (folder && !g_ptr_array_find_with_equal_func(search->folders, folder, g_str_equal, NULL))
		g_ptr_array_add(search->folders, g_strdup(folder));
}

/* `least` is the fewest digits that may stand for a long id. */
static void search_ids(struct search *search, const char *wanted, size_t least)
{
	const size_t length = strlen(wanted);
	FTS *walk = fts_open((char *[]){ (char *)search->root, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D)
			continue;

		const struct spile_text_part id =
			spile_container_named_by(entry->fts_name, entry->fts_namelen);
		const bool may_be_cut = id.length == SPILE_CONTAINER_ID_DIGITS && length >= least;

		if ((length == id.length || (may_be_cut && length < id.length)) &&
		    !strncmp(id.start, wanted, length)) {
			add_folder(search, entry->fts_path);
			fts_set(walk, entry, FTS_SKIP);
		}
	}
	if (walk)
		fts_close(walk);
}

/* Returns what the pattern's group matches in the text, to be freed, or NULL. */
static char *extract(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void ask_runtime(struct search *search, const char *const *question, const char *name)
{
	g_autofree char *program = g_find_program_in_path(question[0]);
	g_autoptr(GString) answer = g_string_new(NULL);
	const char *argv[MOST_QUESTION_WORDS] = { NULL };
	const struct spawn spawn = {
		.argv = argv,
		.deadline =
			g_get_monotonic_time() + (int64_t)SECONDS_FOR_AN_ANSWER * G_USEC_PER_SEC,
	};
	size_t count = 0;

	if (!program)
		return;
	for (; question[count]; count++)
		argv[count] = question[count];
	argv[count] = name;
	g_string_append_printf(search->asked, "%s%s", search->asked->len ? ", " : "", question[0]);
	if (!spawn_and_wait(&spawn, answer, NULL))
		return;

	g_autofree char *pid = extract("\"pid\": *([0-9]+)", answer->str);
	g_autofree char *id = extract("\"id\": \"([0-9a-f]+)\"", answer->str);
	g_autofree char *folder = pid ? cgroup_of_process(pid) : NULL;

	search->knower = question[0];
	if (pid)
		add_folder(search, folder);
	else if (id)
		search_ids(search, id, SHORT_ID_DIGITS);
}

static bool check_outcome(const struct search *search, const char *wanted, GError **error)
{
	char *const *folders = (char *const *)search->folders->pdata;

	if (search->folders->len > 1)
		return fail(error,
			    "'%s' could be several containers, such as %s and %s: give more of "
			    "the id, or use --cgroup",
			    wanted, folders[0], folders[1]);
	if (search->folders->len)
		return true;
	if (search->knower)
		return fail(error,
			    "%s has a container '%s', but no cgroup under %s is that one's: it is "
			    "not running here",
			    search->knower, wanted, search->root);
	if (!search->asked->len)
		return fail(error,
			    "no running container has the id '%s', and no runtime such as docker "
			    "or podman is in PATH to ask for its name",
			    wanted);
	return fail(error,
		    "no running container has the name or id '%s' (asked: %s); give the id of one "
		    "that another user or Kubernetes runs",
		    wanted, search->asked->str);
}

char *container_find(const char *wanted, GError **error)
{
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) asked = g_string_new(NULL);
	struct search search = { .root = cgroups_root(error), .folders = folders, .asked = asked };

	if (!search.root)
		return NULL;
	search_ids(&search, wanted, SHORT_ID_DIGITS);
	/* A runtime would take such a name for an option. */
	if (!folders->len && wanted[0] != '-')
		for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
			ask_runtime(&search, questions[i], wanted);
	if (!folders->len && !search.knower)
		search_ids(&search, wanted, 1);
	return check_outcome(&search, wanted, error) ? g_strdup(folders->pdata[0]) : NULL;
}
