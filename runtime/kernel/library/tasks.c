/* What the tapset cannot learn about tasks by following pointers. */
#include "runtime/kernel/data/string.h"
#include "runtime/kernel/data/user_memory.h"

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/loadavg.h>

enum {
	CHUNK_SIZE = 64,
	MOST_BYTES_SEARCHED = 128 * 1024,
	MOST_BITS_COUNTED = 1 << 20,
};

int64_t spile_task_with_id(struct spile_context *c, int64_t id)
{
	struct task_struct *task;

	rcu_read_lock();
	task = id == (pid_t)id ? pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID) : NULL;
	rcu_read_unlock();
	return (int64_t)task;
}

/* The address after the next NUL, or `end` if there is none to be read before it. */
static u64 skip_word(const struct spile_context *c, u64 at, u64 end)
{
	char chunk[CHUNK_SIZE];

	for (u32 size; at < end; at += size) {
		size = CHUNK_SIZE - at % CHUNK_SIZE;
		if (!spile_read_user(c, chunk, at, size))
			break;
		if (strnlen(chunk, size) < size)
			return min(end, at + strnlen(chunk, size) + 1);
	}
	return end;
}

void spile_command_words(struct spile_context *c, struct spile_string *result, int64_t first,
			 int64_t last, const struct spile_string *between)
{
	const struct mm_struct *memory = spile_memory_of(c);
	struct spile_writer writer = string_open(c, result, 0);
	u64 at = memory ? READ_ONCE(memory->arg_start) : 0;
	const u64 end =
		memory ? min_t(u64, READ_ONCE(memory->arg_end), at + MOST_BYTES_SEARCHED) : 0;

	for (s64 i = 0; at < end && (last < 0 || i <= last) && !writer.cut;
	     i++, at = skip_word(c, at, end)) {
		if (i > first && i)
			spile_write_bytes(&writer, between->text, between->length);
		if (i >= first)
			spile_write_user_string(c, &writer, at, end - at, STRING_RAW);
	}
	string_close(result, &writer);
}

void spile_environment_value(struct spile_context *c, struct spile_string *result,
			     const struct spile_string *name)
{
	const struct mm_struct *memory = spile_memory_of(c);
	struct spile_writer writer = string_open(c, result, 0);
	u64 at = memory ? READ_ONCE(memory->env_start) : 0;
	const u64 end =
		memory ? min_t(u64, READ_ONCE(memory->env_end), at + MOST_BYTES_SEARCHED) : 0;

	for (; at < end; at = skip_word(c, at, end)) {
		u32 same = 0;
		char byte = 0;

		while (spile_read_user(c, &byte, at + same, 1) && byte && byte == name->text[same])
			same++;
		if (same == name->length && byte == '=') {
			spile_write_user_string(c, &writer, at + same + 1, U64_MAX, STRING_RAW);
			break;
		}
	}
	string_close(result, &writer);
}

int64_t spile_count_bits(struct spile_context *c, int64_t address, int64_t bits)
{
	s64 count = 0;

	for (s64 at = 0; at < min_t(s64, bits, MOST_BITS_COUNTED) && !spile_unwinding(c);
	     at += BITS_PER_LONG)
		count += hweight64(
			spile_kernel_number(c, address + at / BITS_PER_BYTE, sizeof(long)));
	return count;
}

/* In hundredths, as /proc/loadavg rounds it. */
int64_t spile_load_average(struct spile_context *c, int64_t index)
{
	return (u64)index < 3 ? (READ_ONCE(avenrun[index]) + FIXED_1 / 200) * 100 / FIXED_1 : -1;
}

int64_t spile_node_of(struct spile_context *c, int64_t address)
{
	struct page *page;
	int node;

	if (address < 0)
		return virt_addr_valid((void *)address) ?
			       page_to_nid(virt_to_page((void *)address)) :
			       NUMA_NO_NODE;
	if (!current->mm || !get_user_page_fast_only(address & PAGE_MASK, 0, &page))
		return NUMA_NO_NODE;
	node = page_to_nid(page);
	put_page(page);
	return node;
}
