// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/names/mangling.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

bool is_mangled(const char *symbol)
{
	return symbol && symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

static char *demangle_with(const char *symbol, int options)
{
	char *text = is_mangled(symbol) ? cplus_demangle(symbol, DMGL_AUTO | options) : NULL;
	char *clone = text ? strstr(text, " [clone ") : NULL;

	if (clone)
		*clone = '\0';
	return text;
}

char *demangle(const char *symbol)
{
	return demangle_with(symbol, 0);
}

char *demangle_signature(const char *symbol)
{
	return demangle_with(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP) ?: demangle(symbol);
}

char *demangle_verbosely(const char *symbol)
{
	return demangle_with(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE);
}

bool symbol_has_variants(const char *symbol)
{
	return is_gnu_v3_mangled_ctor(symbol) || is_gnu_v3_mangled_dtor(symbol);
}

bool symbol_is_deleting_destructor(const char *symbol)
{
	return is_gnu_v3_mangled_dtor(symbol) == gnu_v3_deleting_dtor;
}
