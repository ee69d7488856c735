// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/memory.h"

#include <linux/file.h>
#include <linux/sched.h>

const uint64_t spile_kernel_anchor = (uint64_t)SPILE_KERNEL_ANCHOR;

static struct script_file *files;
static u32 file_count;

int spile_files_set(const struct spile_set_file *request)
{
	struct file *file;

	if (request->number != file_count || file_count == spile_script.file_count)
		return -EINVAL;
	files = files ?: spile_allocate_zeroed(spile_script.file_count, sizeof(*files));
	if (!files)
		return -ENOMEM;
	file = fget(request->descriptor);
	if (!file)
		return -EBADF;
	/* A reference to the control file itself would keep it open for ever. */
	if (!S_ISREG(file_inode(file)->i_mode) || !i_size_read(file_inode(file))) {
		fput(file);
		return -EINVAL;
	}
	files[file_count++] = (struct script_file){ file, d_real_inode(file->f_path.dentry) };
	return 0;
}

bool spile_files_are_set(void)
{
	return file_count == spile_script.file_count;
}

void spile_files_release(void)
{
	while (file_count)
		fput(files[--file_count].file);
	kvfree(files);
}

const struct script_file *spile_file(u32 number)
{
	return &files[number];
}
