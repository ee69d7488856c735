// SPDX-License-Identifier: GPL-2.0-or-later
/* load KIND COUNT: repeats one operation, and prints the nanoseconds that each took. */
#include "operations.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define WHEN(name, operation)                                                        \
	for (int64_t i = 0, last = strcmp(argv[1], name) ? 0 : count; i < last; i++) \
	operation

int main(int argc, char **argv)
{
	const int64_t count = argc == 3 ? strtoll(argv[2], NULL, 10) : 0;
	char *const page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (count < 1)
		return 2;
	zeros = open("/dev/zero", O_RDONLY);
	if (!strcmp(argv[1], "switch"))
		start_partner();
	/* Lets the kernel finish what the tracer's start left it to do. */
	usleep(500000);

	const int64_t start = now();

	WHEN("syscall", syscall(SYS_getppid));
	WHEN("call", probed(i));
	WHEN("deep", nest(OWN_FRAMES));
	WHEN("switch", pass_byte(back[0], there[1]));
	WHEN("malloc", free(block = malloc(100)));
	WHEN("read", total += read(zeros, page, 1));
	WHEN("page", touch_page(page));
	fprintf(stderr, "load: %.3f\n", (double)(now() - start) / (double)count);
	return 0;
}
