// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The format is that of the kernel's tools/perf/Documentation/jitdump-specification.txt: a header,
 * and then records that each have a kind, a size and a time. Only those that load or move a
 * function are read.
 */
#include "runtime/user/symbolize/jitdump.h"

#include "lib/base/failure.h"
#include "runtime/user/symbolize/requests.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_FLAGS_ARCH_TIMESTAMP = 1, /* the times are the processor's cycles */
	JIT_CODE_LOAD = 0,
	JIT_CODE_MOVE = 1,
	MOST_RECORDS = 1 << 24,
};

struct jitdump_header {
	uint32_t magic, version, total_size, elf_mach, pad, pid;
	uint64_t timestamp, flags;
};

struct jitdump_record {
	uint32_t id, total_size;
	uint64_t timestamp;
	uint32_t pid, tid;
	uint64_t vma;
	union {
		struct {
			uint64_t code_addr, code_size, code_index;
			char name[LONGEST_NAME];
		} load;
		struct {
			uint64_t old_code_addr, new_code_addr, code_size;
		} move;
	};
};

struct jitdump {
	int descriptor;
	uint64_t size_read, records;
	bool has_own_clock;
	struct code_history *functions;
};

struct jitdump *jitdump_create(int descriptor)
{
	const struct jitdump dump = { descriptor, .functions = code_history_create() };

	return g_memdup2(&dump, sizeof(dump));
}

void jitdump_destroy(struct jitdump *dump)
{
	code_history_destroy(dump->functions);
	g_free(dump);
}

static bool read_header(struct jitdump *dump, GError **problem)
{
	struct jitdump_header header;

	if (pread(dump->descriptor, &header, sizeof(header), 0) != sizeof(header))
		return false;
	if (header.magic != JITDUMP_MAGIC || header.total_size < sizeof(header))
		return fail(problem, "it does not start as a jitdump does");
	dump->size_read = header.total_size;
	dump->has_own_clock = header.flags & JITDUMP_FLAGS_ARCH_TIMESTAMP;
	return true;
}

static void add_record(struct jitdump *dump, const struct jitdump_record *record)
{
	const struct jit_function *moved =
		record->id == JIT_CODE_MOVE ?
			code_history_find(dump->functions, record->move.old_code_addr,
					  record->timestamp)
				.function :
			NULL;

	if (record->id == JIT_CODE_LOAD)
		code_history_add(dump->functions, record->load.code_addr, record->load.code_size,
				 record->timestamp, record->load.name);
	else if (moved)
		code_history_add(dump->functions, record->move.new_code_addr,
				 record->move.code_size, record->timestamp, moved->name);
}

/* Returns false at a record that is not whole yet, or is damaged. */
static bool read_record(struct jitdump *dump, uint64_t file_size, GError **problem)
{
	static struct jitdump_record record;
	const ssize_t size =
		pread(dump->descriptor, &record, sizeof(record) - 1, (off_t)dump->size_read);

	if (size < (ssize_t)offsetof(struct jitdump_record, pid))
		return size < 0 && fail_errno(problem, "it cannot be read");
	if (record.total_size > file_size - dump->size_read)
		return false;
	if (record.total_size < (record.id <= JIT_CODE_MOVE ?
					 offsetof(struct jitdump_record, load.name) :
					 offsetof(struct jitdump_record, pid)))
		return fail(problem, "it is damaged after %" G_GUINT64_FORMAT " bytes",
			    dump->size_read);
	if (dump->records == MOST_RECORDS)
		return fail(problem, "it has over %d records, and only that many are used",
			    MOST_RECORDS);
	((char *)&record)[MIN(record.total_size, (size_t)size)] = '\0';
	add_record(dump, &record);
	dump->size_read += record.total_size;
	dump->records++;
	return true;
}

uint64_t jitdump_update(struct jitdump *dump, GError **problem)
{
	struct stat status;

	if (!fstat(dump->descriptor, &status) && (dump->size_read || read_header(dump, problem)))
		while (dump->size_read < (uint64_t)status.st_size &&
		       read_record(dump, (uint64_t)status.st_size, problem))
			;
	return dump->records;
}

/* Times by another clock give only the order, so where an address has had two names, both count. */
struct code_finding jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time)
{
	struct code_finding finding =
		code_history_find(dump->functions, address, dump->has_own_clock ? 0 : time);

	if (dump->has_own_clock)
		finding.to = UINT64_MAX;
	return finding;
}
