#include "runtime/kernel/core/visit.h"

#include <linux/mm.h>

struct visit spile_visit;

bool spile_read_visited(void *to, u64 address, u32 size)
{
	return spile_visit.memory &&
	       access_process_vm(spile_visit.task, address, to, size, 0) == size;
}
