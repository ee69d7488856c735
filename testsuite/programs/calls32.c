// SPDX-License-Identifier: GPL-2.0-or-later
/* A 32-bit program with no C library, so that no 32-bit one has to be installed. */

static void call(long number, long a, long b, long c, long d, long e)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
			 : "memory");
}

void start(void) __asm__("_start");

void start(void)
{
	enum {
		OPEN = 5,
		EXECVE = 11,
		CHOWN16 = 182,
		LSEEK = 19,
		OLD_MMAP = 90,
		SOCKETCALL = 102
	};
	enum {
		NANOSLEEP = 162,
		PREAD64 = 180,
		STAT64 = 195,
		LISTEN_SUBCALL = 4
	};
	static const long listen_arguments[] = { 99, 7 };
	static const unsigned long mmap_arguments[] = { 0x90000000, 4096, 1, 0x32, -1UL, 0 };
	static const long moment[] = { 0, 2000 };
	static const char *const argv[] = { "true", "a b", "c", 0 };

	call(OPEN, (long)"/no/such/file", 0, 0, 0, 0);
	call(STAT64, (long)"/no", 0, 0, 0, 0);
	call(LSEEK, 99, -5, 2, 0, 0);
	call(PREAD64, 99, 0, 1, 5, 1);
	call(CHOWN16, (long)"/no", 0xffff, 7, 0, 0);
	call(SOCKETCALL, LISTEN_SUBCALL, (long)listen_arguments, 0, 0, 0);
	call(OLD_MMAP, (long)mmap_arguments, 0, 0, 0, 0);
	call(NANOSLEEP, (long)moment, 0, 0, 0, 0);
	call(EXECVE, (long)"/bin/true", (long)argv, 0, 0, 0);
}
