// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/unimplemented.h"

#include <fnmatch.h>
#include <glib.h>

static bool matches_any(const char *patterns, const char *name)
{
	g_autofree char *alternatives = g_strdelimit(g_strdup_printf("@(%s)", patterns), " ", '|');

	return !fnmatch(alternatives, name, FNM_EXTMATCH);
}

bool point_is_foreign(const char *name)
{
	return matches_any("java.* debuginfod.* ?(kernel.)xdp ?(kernel.)lsm?(.*) *.die.pc *.pc.die "
			   "process.statement.absolute.return",
			   name);
}

bool point_is_unimplemented(const char *name)
{
	return matches_any("process?(.library).insn* python[23].*", name);
}

bool function_is_unimplemented(const char *name)
{
	return matches_any("python[23]_* python_*_locals python_get_* *_java_backtrace "
			   "get_ip get_prot port_from_xprt proc_from_msg vers_from_prog",
			   name);
}
