// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/helper_client.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/common/writer.h"
#include "runtime/user/symbolize/debug_files.h"
#include "runtime/user/symbolize/file_helper.h"

#include <string.h>

enum {
	MOST_WARNINGS = 1000,
	MOST_NOTICES = 32,
	LARGEST_VALUE = 4 * MOST_SOURCES * LONGEST_NAME,
	LONGEST_STALL_SECONDS = 3,
	LONGEST_SYSTEM_STALL_SECONDS = 10,
};

struct helpers {
	struct spawner *spawner;
	struct spawner *jvm_spawner; /* NULL in a run with no target */
	struct debug_files *debug_files;
	bool hides_warnings;
	GMutex mutex;
	GHashTable *warnings_shown; /* under the mutex */
};

struct helpers *helpers_start(bool hides_warnings, bool has_target, GError **error)
{
	struct helpers *helpers = g_new0(struct helpers, 1);

	g_mutex_init(&helpers->mutex);
	helpers->hides_warnings = hides_warnings;
	helpers->warnings_shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	helpers->spawner = spawner_start(&file_helper_role, error);
	helpers->debug_files = helpers->spawner ? debug_files_start(error) : NULL;
	if (helpers->debug_files && has_target)
		helpers->jvm_spawner = spawner_start(&jvm_helper_role, error);
	if (!helpers->debug_files || (has_target && !helpers->jvm_spawner))
		g_clear_pointer(&helpers, helpers_finish);
	return helpers;
}

void helpers_finish(struct helpers *helpers)
{
	g_clear_pointer(&helpers->spawner, spawner_finish);
	g_clear_pointer(&helpers->jvm_spawner, spawner_finish);
	g_clear_pointer(&helpers->debug_files, debug_files_finish);
	g_hash_table_unref(helpers->warnings_shown);
	g_mutex_clear(&helpers->mutex);
	g_free(helpers);
}

enum jvm_answer helpers_ask_jvm(struct helpers *helpers, int32_t pid, struct wait_hook wait_hook,
				GError **error)
{
	return helpers->jvm_spawner ? jvm_ask_for_map(helpers->jvm_spawner, pid, wait_hook, error) :
				      JVM_NOT_ONE;
}

void helpers_warn(struct helpers *helpers, const char *format, ...)
{
	char room[3 * LONGEST_NAME] = "";
	struct spile_writer writer = { room, room + sizeof(room) - 1, false };
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	spile_write_printable(&writer, text, (uint32_t)strlen(text));

	g_mutex_lock(&helpers->mutex);

	const guint count = g_hash_table_size(helpers->warnings_shown);
	const bool is_new =
		count <= MOST_WARNINGS && g_hash_table_add(helpers->warnings_shown, g_strdup(room));

	g_mutex_unlock(&helpers->mutex);
	if (is_new && !helpers->hides_warnings)
		notice("warning: %s",
		       count < MOST_WARNINGS ? room : "more files cannot be read than are listed");
}

void helpers_warn_of_loss(struct helpers *helpers, const char *path, const char *loss,
			  const GError *cause)
{
	if (!g_error_matches(cause, SANDBOX_ERROR, SANDBOX_CANCELLED))
		helpers_warn(helpers, "no %s from %s: %s", loss, path, cause->message);
}

bool helper_client_start(struct helper_client *client, const struct file_job *job,
			 struct descriptors descriptors, GError **error)
{
	client->notices = 0;
	client->helper = sandbox_create(client->helpers->spawner, error);
	if (client->helper)
		sandbox_send(client->helper, 0, job, sizeof(*job), descriptors);
	return client->helper;
}

void helper_client_stop(struct helper_client *client)
{
	g_clear_pointer(&client->helper, sandbox_destroy);
}

static GVariant *value_in(GBytes *body, const char *type)
{
	return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), body, FALSE));
}

static void give_debug_file(struct helper_client *client, GBytes *body, struct wait_hook wait_hook)
{
	g_autoptr(GVariant) request = value_in(body, DEBUG_FILE_TYPE);
	g_autoptr(GError) problem = NULL;
	const int64_t start = g_get_monotonic_time();
	const char *build_id, *path;

	g_variant_get(request, "(^&ay^&ay)", &build_id, &path);

	auto_close int descriptor =
		debug_files_open(client->helpers->debug_files, build_id, path, wait_hook, &problem);

	if (problem)
		helpers_warn(client->helpers, "%s", problem->message);
	else if (descriptor < 0)
		client->failed_download_time += g_get_monotonic_time() - start;
	sandbox_send(client->helper, 0, NULL, 0, ONE_DESCRIPTOR(descriptor));
}

static bool take_notice(struct helper_client *client, uint32_t kind, GBytes *body,
			struct wait_hook wait_hook)
{
	const char *text = g_bytes_get_data(body, NULL) ?: "";

	if (++client->notices > MOST_NOTICES)
		return false;
	if (kind == WANTS_DEBUG_FILE)
		give_debug_file(client, body, wait_hook);
	else if (kind == NOTICE_OF_PYTHON)
		helpers_warn(client->helpers, "%s. It gets native frames only", text);
	else if (kind == NOTICE_OF_DEBUG_FILE)
		helpers_warn(client->helpers, "no debuginfo for %s from %s", client->path, text);
	else if (kind == NOTICE_OF_LOST_DEBUGINFO)
		helpers_warn(client->helpers,
			     "frames in %s may lack names, lines or inlined calls: %s",
			     client->path, text);
	else if (kind == NOTICE_OF_JIT_FILE)
		helpers_warn(client->helpers, "passing over %s: %s", client->path, text);
	else
		return false;
	return true;
}

GBytes *helper_client_await_bytes(struct helper_client *client, enum answer_kind kind,
				  size_t largest, struct wait_limits *limits, GError **error)
{
	while (client->helper) {
		uint32_t received;
		g_autoptr(GBytes) body = sandbox_receive(
			client->helper, limits, MAX(largest, LONGEST_NAME), &received, error);

		if (body && received == kind)
			return g_steal_pointer(&body);
		if (body && take_notice(client, received, body, limits->wait_hook))
			continue;
		if (body)
			fail(error, "the helper that read it talked nonsense");
		helper_client_stop(client);
	}
	return NULL;
}

GVariant *helper_client_await(struct helper_client *client, enum answer_kind kind, const char *type,
			      struct wait_limits *limits, GError **error)
{
	g_autoptr(GBytes) body =
		helper_client_await_bytes(client, kind, LARGEST_VALUE, limits, error);

	return body ? value_in(body, type) : NULL;
}

int64_t longest_stall_for(uint32_t user)
{
	return G_TIME_SPAN_SECOND *
	       (user == SPILE_SYSTEM_USER ? LONGEST_SYSTEM_STALL_SECONDS : LONGEST_STALL_SECONDS);
}
