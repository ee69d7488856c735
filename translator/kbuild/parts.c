// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/parts.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"

#include <string.h>
#include <unistd.h>

/*
 * Returns the compiler's first error for an object, or NULL if it names no line of C. make keeps
 * each target's output together, and ends that of a failed one with a line of its own.
 */
static char *find_error(const char *output, const char *object)
{
	g_autofree char *ending = g_strconcat(object, "] Error", NULL);
	const char *end = strstr(output, ending);
	const char *start = end ? g_strrstr_len(output, end - output, "] Error") : NULL;
	g_autofree char *own =
		end ? g_strndup(start ?: output, (size_t)(end - (start ?: output))) : g_strdup("");
	g_autoptr(GRegex) error =
		g_regex_new("[^/\\s]+:\\d+(:\\d+)?: (fatal )?error: .*", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (strstr(own, "No space left") || strstr(own, "error writing") ||
	    !g_regex_match(error, own, 0, &match))
		return NULL;

	g_autofree char *line = g_match_info_fetch(match, 0);

	return g_utf8_make_valid(line, -1);
}

GVariant *parts_take_broken(GPtrArray *objects, const char *work, const char *output)
{
	g_auto(GVariantBuilder) broken = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(BROKEN_PARTS_TYPE));
	const guint count = objects->len;

	for (guint i = count; i--;) {
		const char *object = objects->pdata[i];
		g_autofree char *path = g_build_filename(work, object, NULL);

		if (!access(path, F_OK))
			continue;

		g_autofree char *reason = find_error(output, object);
		g_autofree char *source = g_strdup_printf("%.*sc", (int)strlen(object) - 1, object);

		if (!reason)
			return NULL;
		g_variant_builder_add(&broken, "(ss)", source, reason);
		g_ptr_array_remove_index(objects, i);
	}
	return objects->len < count ? g_variant_ref_sink(g_variant_builder_end(&broken)) : NULL;
}

GBytes *kernel_read_symbol_versions(const struct release *release, GError **error)
{
	g_autofree char *path = g_build_filename(release->build_folder, "Module.symvers", NULL);

	return file_read(path, error);
}

bool kernel_exports(GBytes *symbol_versions, const char *symbol)
{
	g_autofree char *field = g_strconcat("\t", symbol, "\t", NULL);
	size_t size;
	const char *lines = g_bytes_get_data(symbol_versions, &size);

	return lines && memmem(lines, size, field, strlen(field));
}

/* A part that did not compile has no symbol table, so its source is searched for a definition. */
static bool defines(const char *source, const char *symbol)
{
	g_autofree char *path = install_data_path(source);
	g_autofree char *text = file_read_trimmed(path);
	g_autofree char *escaped = g_regex_escape_string(symbol, -1);
	g_autofree char *pattern = g_strdup_printf("^(\\w.*\\W)?%s\\b", escaped);

	return text && g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool parts_explain(GVariant *broken, const struct release *release, const char *symbol,
		   GError **error)
{
	const size_t count = g_variant_n_children(broken);
	const char *source, *reason;

	if (!g_str_has_prefix(symbol, "spile_") && strcmp(symbol, "init_module") != 0)
		return false;
	/*
	 * A macro may have made the name, so that no source shows it. The last broken part is then
	 * blamed.
	 */
	for (size_t i = 0; i < count; i++) {
		g_variant_get_child(broken, i, "(&s&s)", &source, &reason);
		if (defines(source, symbol))
			break;
	}
	if (count)
		fail(error,
		     "the script needs %s, a part of Spile that does not compile for kernel %s: %s",
		     source, release->name, reason);
	return count;
}
