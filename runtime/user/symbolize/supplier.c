#include "runtime/user/symbolize/supplier.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/debuginfo/frames.h"
#include "runtime/common/stack.h"
#include "runtime/user/symbolize/kernel_names.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"

enum {
	LARGEST_COPY = 64 << 20,
	MOST_COPIED_BYTES = 512 << 20,
	WANTED_DESCRIPTORS = 1 << 17,
};

struct supplier {
	int control;
	uint32_t needs;
	GThread *thread;
	int64_t copied_bytes;
	bool has_warned, hides_warnings;

	GMutex mutex;
	GCond progress;
	GPtrArray *files;
	bool has_ended;
};

static int copy_of_vdso(void)
{
	const Elf64_Ehdr *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
	int descriptor = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (descriptor >= 0 &&
	    !descriptor_write_all(descriptor, header,
				  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize))
		descriptor_close(&descriptor);
	return descriptor;
}

/* A package manager puts a new file in the old one's place, but anyone else may write over it. */
static void keep_safe(struct supplier *supplier, struct mapped_file *file)
{
	const off_t size = file->status.st_size;
	off_t done = 0;

	if ((!file->status.st_uid && g_str_has_prefix(file->path, "/usr/")) ||
	    size > LARGEST_COPY || supplier->copied_bytes + size > MOST_COPIED_BYTES)
		return;

	auto_close int copy = memfd_create("image", MFD_CLOEXEC);

	while (done < size && sendfile(copy, file->descriptor, &done, (size_t)(size - done)) > 0)
		;
	if (done == size && dup3(copy, file->descriptor, O_CLOEXEC) >= 0 &&
	    !fstat(copy, &file->status))
		supplier->copied_bytes += size;
}

static void hand_over(struct supplier *supplier, uint32_t number, GBytes *description,
		      const char *path)
{
	const struct spile_set_image request = { number, g_bytes_get_size(description),
						 (uintptr_t)g_bytes_get_data(description, NULL) };

	if (ioctl(supplier->control, SPILE_CONTROL_SET_IMAGE, &request) && !supplier->has_warned) {
		notice("warning: the module has no room for the frame data of %s, and maybe of others: stacks end there",
		       path);
		supplier->has_warned = true;
	}
	g_bytes_unref(description);
}

static void describe(struct supplier *supplier, uint32_t number, const struct mapped_file *file)
{
	struct arena *arena = arena_create();
	struct binary_set *set = binary_set_create(arena, NULL);
	struct binary *binary = binary_set_add_open(set, file->path, file->descriptor);
	g_autoptr(GError) warning = NULL;

	hand_over(supplier, number,
		  binary_describe(binary, file->path, supplier->needs, 0, &warning), file->path);
	if (warning && !supplier->hides_warnings) {
		g_autofree char *harmless = g_strescape(warning->message, NULL);

		notice("warning: %s. It gets native frames only", harmless);
	}
	binary_set_destroy(set);
	arena_destroy(arena);
}

static bool supply_next(struct supplier *supplier, bool waits)
{
	struct spile_next_image next = { .waits = waits };

	if (TEMP_FAILURE_RETRY(ioctl(supplier->control, SPILE_CONTROL_NEXT_IMAGE, &next)))
		return false;

	struct mapped_file *file = g_new0(struct mapped_file, 1);

	file->path = g_strndup(next.path,
			       strlen(next.path) - (g_str_has_suffix(next.path, DELETED_MARK) ?
							    strlen(DELETED_MARK) :
							    0));
	file->descriptor =
		next.descriptor == SPILE_IMAGE_IS_VDSO ? copy_of_vdso() : next.descriptor;
	if (file->descriptor >= 0 && !fstat(file->descriptor, &file->status))
		keep_safe(supplier, file);
	describe(supplier, next.number, file);
	g_mutex_lock(&supplier->mutex);
	g_ptr_array_add(supplier->files, file);
	g_cond_broadcast(&supplier->progress);
	g_mutex_unlock(&supplier->mutex);
	return true;
}

static void *supply_until_the_end(void *data)
{
	struct supplier *supplier = data;

	while (supply_next(supplier, true))
		;
	g_mutex_lock(&supplier->mutex);
	supplier->has_ended = true;
	g_cond_broadcast(&supplier->progress);
	g_mutex_unlock(&supplier->mutex);
	return NULL;
}

static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= WANTED_DESCRIPTORS)
		return;
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ WANTED_DESCRIPTORS,
						       MAX(limit.rlim_max, WANTED_DESCRIPTORS) }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static void free_file(void *data)
{
	struct mapped_file *file = data;

	descriptor_close(&file->descriptor);
	g_free(file->path);
	g_free(file);
}

struct supplier *supplier_start(const struct loaded_module *module, uint32_t needs,
				bool hides_warnings)
{
	struct supplier *supplier = g_new0(struct supplier, 1);
	GBytes *kernel_lines = needs & SPILE_NEEDS_KERNEL_LINES ? kernel_describe_lines() : NULL;

	supplier->control = module->control;
	supplier->needs = needs;
	supplier->hides_warnings = hides_warnings;
	supplier->files = g_ptr_array_new_with_free_func(free_file);
	supplier->has_ended = !(needs & SPILE_NEEDS_FRAME_DATA);
	g_mutex_init(&supplier->mutex);
	g_cond_init(&supplier->progress);
	if (kernel_lines)
		hand_over(supplier, SPILE_KERNEL_IMAGE, kernel_lines, "the kernel");
	if (supplier->has_ended)
		return supplier;
	allow_many_files();
	while (supply_next(supplier, false))
		;
	supplier->thread = g_thread_new("spile-run", supply_until_the_end, supplier);
	return supplier;
}

const struct mapped_file *supplier_file(struct supplier *supplier, uint32_t number)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&supplier->mutex);

	(void)locker;
	while (number >= supplier->files->len && !supplier->has_ended)
		g_cond_wait(&supplier->progress, &supplier->mutex);
	return number < supplier->files->len ? supplier->files->pdata[number] : NULL;
}

void supplier_finish(struct supplier *supplier)
{
	if (supplier->thread)
		g_thread_join(supplier->thread);
	g_ptr_array_unref(supplier->files);
	g_cond_clear(&supplier->progress);
	g_mutex_clear(&supplier->mutex);
	g_free(supplier);
}
