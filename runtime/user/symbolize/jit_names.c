// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/jit_names.h"

#include "lib/base/files.h"

#include <string.h>

/* The ids of a process that has gone, and that the module does not know. Only a map of root's is
 * believed for it. */
#define UNKNOWN_ID 0xfffffffeU

enum {
	MOST_PROCESSES = 4096,
	MOST_REMEMBERED_BYTES = 64 << 20,
	FILE_SYSTEM_ID_COLUMN = 3,
};

struct jit_process {
	struct jit_names *names;
	struct lookup_helper lookup;
	char *path;
	bool is_lost; /* its helper failed, and its frames get no more names */
	uint64_t size_read; /* of the map, when `answers` were given */
	uint64_t checked_in_stack; /* `stack_count` when the map was last checked for growth */
	GHashTable *answers; /* by the address that was looked up */
};

struct jit_names {
	struct jit_owner_finder find_owner;
	struct helpers *helpers;
	struct lookup_pool *pool;
	GHashTable *by_pid;
	uint64_t stack_count, remembered_bytes;
};

static void free_process(void *data)
{
	struct jit_process *process = data;

	lookup_stop(process->names->pool, &process->lookup);
	g_hash_table_unref(process->answers);
	g_free(process->path);
	g_free(process);
}

struct jit_names *jit_names_create(struct jit_owner_finder find_owner, struct helpers *helpers,
				   struct lookup_pool *pool)
{
	const struct jit_names names = { find_owner, helpers, pool,
					 .by_pid = g_hash_table_new_full(NULL, NULL, NULL,
									 free_process) };

	return g_memdup2(&names, sizeof(names));
}

void jit_names_destroy(struct jit_names *names)
{
	g_hash_table_unref(names->by_pid);
	g_free(names);
}

void jit_names_begin_stack(struct jit_names *names)
{
	names->stack_count++;
}

/* Returns how many numbers follow the key on its line, up to `room`. */
static uint32_t read_numbers(const char *status, const char *key, uint32_t *numbers, uint32_t room)
{
	const char *line = strstr(status, key);
	const char *at = line ? line + strlen(key) : "";
	uint32_t count = 0;

	for (char *end; count < room && g_ascii_isdigit(at[strspn(at, " \t")]); at = end)
		numbers[count++] = (uint32_t)g_ascii_strtoull(at, &end, 10);
	return count;
}

/* Takes a living process's ids from its /proc/PID/status, the reading of which never waits for that
 * process. */
static void read_status_into(const char *status, struct file_job *job)
{
	struct spile_credentials *credentials = &job->confinement.credentials;
	uint32_t ids[SPILE_MOST_GROUPS];
	const uint32_t depth = read_numbers(status, "\nNSpid:", ids, G_N_ELEMENTS(ids));

	job->process_in_namespace = depth ? (int32_t)ids[depth - 1] : job->process;
	if (read_numbers(status, "\nUid:", ids, G_N_ELEMENTS(ids)) > FILE_SYSTEM_ID_COLUMN)
		credentials->uid = ids[FILE_SYSTEM_ID_COLUMN];
	if (read_numbers(status, "\nGid:", ids, G_N_ELEMENTS(ids)) > FILE_SYSTEM_ID_COLUMN)
		credentials->gid = ids[FILE_SYSTEM_ID_COLUMN];
	credentials->group_count =
		read_numbers(status, "\nGroups:", credentials->groups, SPILE_MOST_GROUPS);
}

static bool start_helper(struct jit_process *process, int32_t pid, GError **error)
{
	g_autofree char *status_path = g_strdup_printf("/proc/%d/status", pid);
	g_autofree char *status = file_read_trimmed(status_path);
	struct spile_jit_owner owner = { pid, UNKNOWN_ID, UNKNOWN_ID, UNKNOWN_ID };
	const struct jit_owner_finder finder = process->names->find_owner;
	const bool is_known = finder.call(finder.data, &owner);
	struct file_job job = { TASK_READ_PERF_MAP,
				{ { owner.user, owner.uid, .gid = owner.gid },
				  .has_root_folder = true },
				.process = pid };

	if (status)
		read_status_into(status, &job);
	process->lookup.user = is_known ? owner.user : job.confinement.credentials.uid;
	process->checked_in_stack = process->size_read = 0;
	g_hash_table_remove_all(process->answers);
	return helper_client_start(&process->lookup.client, &job, NO_DESCRIPTORS, error);
}

static void forget_answers(void *pid G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
	const struct jit_process *process = data;

	g_hash_table_remove_all(process->answers);
}

static gboolean has_no_helper(void *pid G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
	const struct jit_process *process = data;

	return !process->lookup.client.helper;
}

static struct jit_process *process_of(struct jit_names *names, int32_t pid)
{
	struct jit_process *process = g_hash_table_lookup(names->by_pid, GINT_TO_POINTER(pid));

	if (names->remembered_bytes > MOST_REMEMBERED_BYTES) {
		g_hash_table_foreach(names->by_pid, forget_answers, NULL);
		names->remembered_bytes = 0;
	}
	if (process)
		return process;
	if (g_hash_table_size(names->by_pid) == MOST_PROCESSES)
		g_hash_table_foreach_remove(names->by_pid, has_no_helper, NULL);
	process = g_new0(struct jit_process, 1);
	process->names = names;
	process->path = g_strdup_printf("/tmp/perf-%d.map", pid);
	process->lookup.client = (struct helper_client){ names->helpers, .path = process->path };
	process->answers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_variant_unref);
	g_hash_table_insert(names->by_pid, GINT_TO_POINTER(pid), process);
	return process;
}

/* The answer belongs to the process's table. */
static GVariant *ask(struct jit_process *process, int32_t pid, uint64_t address)
{
	enum {
		OVERHEAD_OF_ANSWER = 256
	};
	struct jit_names *names = process->names;
	g_autoptr(GError) error = NULL;
	GVariant *answer = process->lookup.client.helper || start_helper(process, pid, &error) ?
				   lookup_ask(names->pool, &process->lookup,
					      &(struct frame_request){ .position = address },
					      ANSWER_JIT_FUNCTION, JIT_FUNCTION_TYPE, &error) :
				   NULL;
	uint64_t size_read;

	if (!answer) {
		process->is_lost = true;
		helpers_warn_of_loss(names->helpers, process->path, "names", error);
		return NULL;
	}
	g_variant_get(answer, "(^&ayttt)", NULL, NULL, NULL, &size_read);
	if (size_read != process->size_read)
		g_hash_table_remove_all(process->answers);
	process->size_read = size_read;
	process->checked_in_stack = names->stack_count;
	names->remembered_bytes += g_variant_get_size(answer) + OVERHEAD_OF_ANSWER;
	g_hash_table_insert(process->answers, GSIZE_TO_POINTER(address), answer);
	return answer;
}

void jit_names_look_up(struct jit_names *names, struct spile_frame frame,
		       struct spile_frame_name *name)
{
	const int32_t pid = (int32_t)(frame.owner & SPILE_FRAME_NUMBER);
	const uint64_t address = frame.address - spile_frame_lag(frame);
	struct jit_process *process = pid && names->helpers ? process_of(names, pid) : NULL;

	if (!process || process->is_lost)
		return;

	GVariant *answer =
		process->checked_in_stack == names->stack_count ?
			g_hash_table_lookup(process->answers, GSIZE_TO_POINTER(address)) :
			NULL;
	const char *function = "";

	/* With no map so far, one look has answered for the whole stack. */
	if (process->checked_in_stack == names->stack_count && !process->size_read)
		return;
	answer = answer ?: ask(process, pid, address);
	if (answer)
		g_variant_get(answer, "(^&ayttt)", &function, &name->offset, &name->size, NULL);
	if (*function) {
		name->function = function;
		name->image = process->path;
	}
}
