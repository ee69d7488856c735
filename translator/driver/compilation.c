// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/driver/compilation.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/kernel/kernel.h"
#include "translator/cli/examples.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_SCRIPT = 4 << 20,
	DEFAULT_TICK_RATE = 250,
};

static struct release *choose_release(const struct options *options, GError **error)
{
	const char *for_guest = options->run.guest_release;

	if (options->release || for_guest || !options->run.in_guest)
		return release_find(options->release ?: for_guest, error);
	return release_find_for_guest(error);
}

bool compilation_init(struct compilation *compilation, const struct options *options,
		      GError **error)
{
	*compilation = (struct compilation){ .options = options, .arena = arena_create() };
	diagnostics_init(&compilation->diagnostics, compilation->arena);
	compilation->diagnostics.hide_warnings = options->run.hide_warnings;
	compilation->reads_argument = arena_alloc(
		compilation->arena, (options->script_arguments->len + 1) * sizeof(bool));
	compilation->release = choose_release(options, error);
	compilation->debuginfo_arena = arena_create();
	compilation->binaries =
		kernel_binary_set_create(compilation->debuginfo_arena, compilation->release);
	return compilation->release;
}

void compilation_deinit(struct compilation *compilation)
{
	binary_set_destroy(compilation->binaries);
	g_clear_pointer(&compilation->release, release_destroy);
	g_clear_pointer(&compilation->released_names, g_hash_table_unref);
	diagnostics_deinit(&compilation->diagnostics);
	arena_destroy(compilation->debuginfo_arena);
	arena_destroy(compilation->arena);
}

int64_t compilation_tick_rate(struct compilation *compilation)
{
	return g_ascii_strtoll(release_config(compilation->release, "CONFIG_HZ"), NULL, 10) ?:
		       DEFAULT_TICK_RATE;
}

const char *compilation_example_name(struct compilation *compilation, uint32_t script_number)
{
	const GPtrArray *paths = compilation->options->examples;
	g_autofree char *name = paths->len > 1 ? example_name(paths->pdata[script_number]) : NULL;

	return name ? arena_strdup(compilation->arena, name) : NULL;
}

struct source *compilation_add_text(struct compilation *compilation, const char *name,
				    const char *text, enum source_origin origin)
{
	struct source *source = ARENA_NEW(compilation->arena, struct source);

	*source = (struct source){ name, text, (uint32_t)strlen(text), origin,
				   compilation->script_number };
	LIST_APPEND(compilation->arena, compilation->sources, source);
	return source;
}

struct source *compilation_read_file(struct compilation *compilation, const char *path,
				     enum source_origin origin, GError **error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	const bool from_stdin = !strcmp(path, "-");
	auto_close int descriptor =
		from_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0) {
		fail_errno(error, "cannot read %s", from_stdin ? "stdin" : path);
		return NULL;
	}

	g_autoptr(GBytes) contents = descriptor_read_up_to(descriptor, LARGEST_SCRIPT,
							   from_stdin ? "stdin" : path, error);

	if (!contents)
		return NULL;

	const size_t size = g_bytes_get_size(contents);

	if (size > LARGEST_SCRIPT) {
		fail(error, "%s is too large: a script may have %d MB", path, LARGEST_SCRIPT >> 20);
		return NULL;
	}

	char *text =
		arena_strndup(compilation->arena, g_bytes_get_data(contents, NULL) ?: "", size);

	if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff") ||
	    (size >= 4 && (!text[0] ? !text[2] && text[1] : !text[1] && !text[3]))) {
		fail(error, "%s is saved as UTF-16: save it as UTF-8", path);
		return NULL;
	}
	if (strlen(text) != size) {
		fail(error, "%s is not a script: it holds a NUL byte at offset %zu%s", path,
		     strlen(text),
		     g_str_has_suffix(path, ".ko") ? "; spile-run runs a built module" : "");
		return NULL;
	}
	/* If carriage returns alone ended the lines, a comment would swallow the script. */
	if (!strchr(text, '\n'))
		g_strdelimit(text, "\r", '\n');
	if (g_str_has_prefix(text, byte_order_mark))
		text += strlen(byte_order_mark);
	return compilation_add_text(compilation,
				    from_stdin ? "<input>" : arena_strdup(compilation->arena, path),
				    text, origin);
}
