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
	MOST_ASIDES = 32,
	LARGEST_VALUE = 4 * MOST_SOURCES * LONGEST_NAME,
	LONGEST_STALL_SECONDS = 3,
	LONGEST_SYSTEM_STALL_SECONDS = 10,
};

struct inquiries {
	struct spawner *spawner;
	struct debug_files *debug_files;
	bool hides_warnings;
	GMutex mutex;
	GHashTable *warnings_shown; /* under the mutex */
};

struct inquiries *inquiries_start(bool hides_warnings, GError **error)
{
	struct inquiries *inquiries = g_new0(struct inquiries, 1);

	g_mutex_init(&inquiries->mutex);
	inquiries->hides_warnings = hides_warnings;
	inquiries->warnings_shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	inquiries->spawner = spawner_start(&file_helper_role, error);
	inquiries->debug_files = inquiries->spawner ? debug_files_start(error) : NULL;
	if (!inquiries->debug_files)
		g_clear_pointer(&inquiries, inquiries_finish);
	return inquiries;
}

void inquiries_finish(struct inquiries *inquiries)
{
	g_clear_pointer(&inquiries->spawner, spawner_finish);
	g_clear_pointer(&inquiries->debug_files, debug_files_finish);
	g_hash_table_unref(inquiries->warnings_shown);
	g_mutex_clear(&inquiries->mutex);
	g_free(inquiries);
}

void inquiries_warn(struct inquiries *inquiries, const char *format, ...)
{
	char room[3 * LONGEST_NAME] = "";
	struct spile_writer writer = { room, room + sizeof(room) - 1, false };
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	spile_write_printable(&writer, text, (uint32_t)strlen(text));

	g_mutex_lock(&inquiries->mutex);

	const guint count = g_hash_table_size(inquiries->warnings_shown);
	const bool is_new = count <= MOST_WARNINGS &&
			    g_hash_table_add(inquiries->warnings_shown, g_strdup(room));

	g_mutex_unlock(&inquiries->mutex);
	if (is_new && !inquiries->hides_warnings)
		notice("warning: %s",
		       count < MOST_WARNINGS ? room : "more files cannot be read than are listed");
}

void inquiries_warn_of_loss(struct inquiries *inquiries, const char *path, const char *loss,
			    const GError *cause)
{
	if (!g_error_matches(cause, SANDBOX_ERROR, SANDBOX_CANCELLED))
		inquiries_warn(inquiries, "no %s from %s: %s", loss, path, cause->message);
}

bool inquiry_begin(struct inquiry *inquiry, const struct file_job *job,
		   struct descriptors descriptors, GError **error)
{
	inquiry->asides = 0;
	inquiry->helper = sandbox_create(inquiry->inquiries->spawner, error);
	if (inquiry->helper)
		sandbox_send(inquiry->helper, 0, job, sizeof(*job), descriptors);
	return inquiry->helper;
}

void inquiry_end(struct inquiry *inquiry)
{
	g_clear_pointer(&inquiry->helper, sandbox_destroy);
}

static GVariant *value_in(GBytes *body, const char *type)
{
	return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), body, FALSE));
}

static void give_debug_file(struct inquiry *inquiry, GBytes *body, struct meanwhile meanwhile)
{
	g_autoptr(GVariant) request = value_in(body, DEBUG_FILE_TYPE);
	g_autoptr(GError) problem = NULL;
	const int64_t start = g_get_monotonic_time();
	const char *build_id, *path;

	g_variant_get(request, "(^&ay^&ay)", &build_id, &path);

	auto_close int descriptor = debug_files_open(inquiry->inquiries->debug_files, build_id,
						     path, meanwhile, &problem);

	if (problem)
		inquiries_warn(inquiry->inquiries, "%s", problem->message);
	else if (descriptor < 0)
		inquiry->vain_waiting += g_get_monotonic_time() - start;
	sandbox_send(inquiry->helper, 0, NULL, 0, ONE_DESCRIPTOR(descriptor));
}

static bool take_aside(struct inquiry *inquiry, uint32_t kind, GBytes *body,
		       struct meanwhile meanwhile)
{
	const char *text = g_bytes_get_data(body, NULL) ?: "";

	if (++inquiry->asides > MOST_ASIDES)
		return false;
	if (kind == WANTS_DEBUG_FILE)
		give_debug_file(inquiry, body, meanwhile);
	else if (kind == REMARK_OF_PYTHON)
		inquiries_warn(inquiry->inquiries, "%s. It gets native frames only", text);
	else if (kind == REMARK_OF_DEBUG_FILE)
		inquiries_warn(inquiry->inquiries, "no debuginfo for %s from %s", inquiry->path,
			       text);
	else if (kind == REMARK_OF_PERF_MAP)
		inquiries_warn(inquiry->inquiries, "passing over %s: %s", inquiry->path, text);
	else
		return false;
	return true;
}

GBytes *inquiry_await_bytes(struct inquiry *inquiry, enum answer_kind kind, size_t largest,
			    struct patience *patience, GError **error)
{
	while (inquiry->helper) {
		uint32_t received;
		g_autoptr(GBytes) body = sandbox_receive(
			inquiry->helper, patience, MAX(largest, LONGEST_NAME), &received, error);

		if (body && received == kind)
			return g_steal_pointer(&body);
		if (body && take_aside(inquiry, received, body, patience->meanwhile))
			continue;
		if (body)
			fail(error, "the helper that read it talked nonsense");
		inquiry_end(inquiry);
	}
	return NULL;
}

GVariant *inquiry_await(struct inquiry *inquiry, enum answer_kind kind, const char *type,
			struct patience *patience, GError **error)
{
	g_autoptr(GBytes) body = inquiry_await_bytes(inquiry, kind, LARGEST_VALUE, patience, error);

	return body ? value_in(body, type) : NULL;
}

int64_t longest_stall_for(uint32_t user)
{
	return G_TIME_SPAN_SECOND *
	       (user == SPILE_SYSTEM_USER ? LONGEST_SYSTEM_STALL_SECONDS : LONGEST_STALL_SECONDS);
}
