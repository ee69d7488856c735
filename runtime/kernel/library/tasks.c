// SPDX-License-Identifier: GPL-2.0-or-later
/* What the tapset cannot learn about tasks by following pointers. */
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/loadavg.h>

enum {
	WORK_PER_BYTE = 20,
	WORK_PER_WORD = 40,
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

static u32 bytes_to_search(u64 start, u64 end)
{
	return end > start ? min_t(u64, end - start, MOST_BYTES_SEARCHED) : 0;
}

/*
 * This and spile_environment_value() read each byte once, so that many short words cost no more
 * than a few long ones.
 */
void spile_command_words(struct spile_context *c, struct spile_string *result, int64_t first,
			 int64_t last, const struct spile_string *between)
{
	const struct mm_struct *memory = spile_memory_of(c);
	struct spile_writer writer = string_open(c, result, 0);
	struct byte_reader reader = { c, memory ? READ_ONCE(memory->arg_start) : 0 };
	const u32 size = memory ? bytes_to_search(reader.address, READ_ONCE(memory->arg_end)) : 0;
	bool starts_word = true;
	s64 word = 0;
	u32 done = 0;

	for (int byte; done < size && (last < 0 || word <= last) && !writer.cut &&
		       (byte = read_byte(&reader)) >= 0;
	     done++) {
		if (starts_word && word > first && word && between->length)
			spile_write_bytes(&writer, between->text, between->length);
		if (byte && word >= first)
			spile_write_char(&writer, byte);
		starts_word = !byte;
		word += starts_word;
	}
	spile_charge(c, done * WORK_PER_BYTE);
	string_close(result, &writer);
}

void spile_environment_value(struct spile_context *c, struct spile_string *result,
			     const struct spile_string *name)
{
	const struct mm_struct *memory = spile_memory_of(c);
	struct spile_writer writer = string_open(c, result, 0);
	const u64 start = memory ? READ_ONCE(memory->env_start) : 0;
	const u32 size = memory ? bytes_to_search(start, READ_ONCE(memory->env_end)) : 0;
	struct byte_reader reader = { c, start };
	const char *awaited =
		name->text; /* the rest of the name, or NULL within another variable */
	u32 done = 0;

	for (int byte; done < size && (byte = read_byte(&reader)) >= 0; done++) {
		if (awaited && !*awaited && byte == '=') {
			spile_write_user_string(c, &writer, start + done + 1, U64_MAX, STRING_RAW);
			break;
		}
		if (!byte)
			awaited = name->text;
		else if (awaited && (u8)*awaited++ != byte)
			awaited = NULL;
	}
	spile_charge(c, done * WORK_PER_BYTE);
	string_close(result, &writer);
}

int64_t spile_count_bits(struct spile_context *c, int64_t address, int64_t bits)
{
	s64 count = 0;

	for (s64 at = 0; at < min_t(s64, bits, MOST_BITS_COUNTED) && !spile_unwinding(c) &&
			 spile_work(c, WORK_PER_WORD);
	     at += BITS_PER_LONG)
		count += hweight64(
			spile_kernel_number(c, address + at / BITS_PER_BYTE, sizeof(long)));
	return count;
}

/* The average is rounded to hundredths as /proc/loadavg rounds it. */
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
