// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/given_options.h"

#include "lib/base/failure.h"

void given_options_add(GArray *given, int code, const char *long_name, const char *value)
{
	struct given_option option = { .code = code, .value = value };

	if (long_name)
		g_snprintf(option.name, sizeof(option.name), "--%s", long_name);
	else
		g_snprintf(option.name, sizeof(option.name), "-%c", code);
	g_array_append_val(given, option);
}

static bool is_listed(int code, const int *codes)
{
	while (*codes && *codes != code)
		codes++;
	return *codes;
}

static char *join_names(const GArray *given, const int *codes, bool wants_listed)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (guint i = 0; i < given->len; i++) {
		struct given_option *option = &g_array_index(given, struct given_option, i);

		if (is_listed(option->code, codes) == wants_listed &&
		    !g_ptr_array_find_with_equal_func(names, option->name, g_str_equal, NULL))
			g_ptr_array_add(names, option->name);
	}
	if (!names->len)
		return NULL;

	GString *text = g_string_new(names->pdata[0]);

	for (guint i = 1; i < names->len; i++)
		g_string_append_printf(text, "%s%s", i + 1 < names->len ? ", " : " and ",
				       (const char *)names->pdata[i]);
	return g_string_free(text, FALSE);
}

char *given_options_among(const GArray *given, const int *codes)
{
	return join_names(given, codes, true);
}

char *given_options_other_than(const GArray *given, const int *codes)
{
	return join_names(given, codes, false);
}

static const struct given_option *find_last(const GArray *given, int code)
{
	const struct given_option *option = &g_array_index(given, struct given_option, given->len);

	while ((--option)->code != code)
		continue;
	return option;
}

void given_options_warn_of_repeats(const GArray *given, const int *codes)
{
	for (guint i = 0; i < given->len; i++) {
		const struct given_option *option = &g_array_index(given, struct given_option, i);

		if (!option->value || !is_listed(option->code, codes))
			continue;

		const struct given_option *last = find_last(given, option->code);

		if (g_strcmp0(option->value, last->value) != 0)
			notice("warning: %s takes one value, so '%s' is ignored for the later one",
			       option->name, option->value);
	}
}
