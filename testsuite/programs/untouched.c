// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens paths that lie in pages which are in the page cache, and which this process never touched.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	PAGE = 4096
};

static char *map_file(int file, int protection)
{
	return mmap(NULL, (size_t)3 * PAGE, protection, MAP_PRIVATE, file, 0);
}

static void try_path(const char *path)
{
	syscall(SYS_open, path, O_RDONLY, 0);
}

int main(void)
{
	const int file = memfd_create("paths", 0);

	if (pwrite(file, "/first", 7, 0) < 0 || pwrite(file, "/across/pages", 14, 2 * PAGE - 5) < 0)
		return 1;
	try_path(map_file(file, PROT_READ));
	try_path(map_file(file, PROT_READ) + (2 * PAGE - 5));

	/* A probe must see the file's bytes in the untouched page, and the private copy in the page
	 * that is written. */
	char *mixed = map_file(file, PROT_READ | PROT_WRITE);

	memcpy(mixed + (2 * PAGE + 100), "/private", 9);
	try_path(mixed);
	try_path(mixed + (2 * PAGE + 100));

	/* The process may not read this, so the file's bytes are not what the call sees. */
	try_path(map_file(file, PROT_NONE));
	return 0;
}
