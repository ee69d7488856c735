/* deep_calls N: makes a system call under 21 frames, N times, and prints the nanoseconds that each
 * took. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* With getppid() above them, and main() and its three callers below. */
enum {
	OWN_FRAMES = 16
};

static volatile int64_t total;

static __attribute__((noinline)) int64_t nest(int32_t frames)
{
	const int64_t result = frames > 1 ? nest(frames - 1) : getppid();

	return total += result;
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	const int64_t calls = argc == 2 ? strtoll(argv[1], NULL, 10) : 0, start = now();

	if (calls < 1)
		return 2;
	for (int64_t i = 0; i < calls; i++)
		nest(OWN_FRAMES);
	printf("each call: %lld\n", (long long)((now() - start) / calls));
	return 0;
}
