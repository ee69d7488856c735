// SPDX-License-Identifier: GPL-2.0-or-later
/* spile-mark: fires the trigger mark:NAME. A module sees it being run, so it need do nothing, and
 * needs no rights. */
#include "runtime/common/trigger.h"

#include <stdio.h>
#include <string.h>

static const char usage[] = "Usage: " SPILE_MARK_PROGRAM " NAME\n"
			    "Starts or stops each run of Spile that waits for mark:NAME.\n";

int main(int argc, char **argv)
{
	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
		return fputs(usage, stdout) < 0;
	if (argc == 2 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")))
		return puts(SPILE_MARK_PROGRAM " (Spile) " PACKAGE_VERSION) < 0;
	if (argc == 2 && *argv[1] && *argv[1] != '-')
		return 0;
	fprintf(stderr, SPILE_MARK_PROGRAM ": give one name, which does not start with '-'\n%s",
		usage);
	return 1;
}
