// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/failure.h"

#include "lib/base/text.h"

#include <stdio.h>

void failure_set(GError **error, int errno_value, const char *format, ...)
{
	const GQuark domain = g_quark_from_static_string("spile");
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (errno_value)
		g_set_error(error, domain, errno_value, "%s: %s", message, g_strerror(errno_value));
	else
		g_set_error_literal(error, domain, 0, message);
}

void notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *printable = text_printable_lines(message);

	fprintf(stderr, "%s: %s\n", g_get_prgname(), printable);
}
