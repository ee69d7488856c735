// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Files under /proc/systemtap/MODULE, whose reads and writes are probes. The event is their $value.
 */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/core/memory.h"

#include <linux/module.h>
#include <linux/namei.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

/*
 * The folder in /proc where scripts' users expect the files. Other modules share it, so it is never
 * removed.
 */
#define SHARED_FOLDER "systemtap"

struct value {
	u32 room;
	struct spile_string *text;
};

static const struct spile_probe_group *armed_group;
static struct proc_dir_entry *folder;

static const struct spile_procfs_details *details_at(u32 index)
{
	return armed_group->probes[index].details;
}

static bool create_value(struct value *value, u32 room)
{
	const size_t size = sizeof(*value->text) + room + 1;

	*value = (struct value){ room, spile_can_spare(size) ? kvzalloc(size, GFP_KERNEL) : NULL };
	return value->text;
}

static void run_probes(const struct spile_procfs_details *file, bool on_write, struct value *value)
{
	for (u32 i = 0; i < armed_group->count; i++)
		if (details_at(i)->on_write == on_write && !strcmp(details_at(i)->path, file->path))
			spile_run_atomic(&armed_group->probes[i], value, NULL);
}

static int show(struct seq_file *out, void *unused)
{
	const struct spile_procfs_details *file = out->private;
	struct value value;

	if (!create_value(&value, file->size))
		return -ENOMEM;
	run_probes(file, false, &value);
	seq_write(out, value.text->text, value.text->length);
	kvfree(value.text);
	return 0;
}

/*
 * The buffer has room for all that a handler can write, so seq_file never runs the handler twice.
 */
static int open_file(struct inode *inode, struct file *opened)
{
	const struct spile_procfs_details *file = compat_proc_data(inode);

	if (!spile_can_spare(file->size))
		return -ENOMEM;
	return single_open_size(opened, show, (void *)file, file->size + 1);
}

static ssize_t write_file(struct file *opened, const char __user *bytes, size_t size,
			  loff_t *position)
{
	struct value value;
	ssize_t result = min_t(size_t, size, spile_script.string_room);

	if (!create_value(&value, spile_script.string_room))
		return -ENOMEM;
	if (copy_from_user(value.text->text, bytes, result)) {
		result = -EFAULT;
	} else {
		value.text->length = strlen(value.text->text);
		run_probes(compat_proc_data(file_inode(opened)), true, &value);
	}
	kvfree(value.text);
	return result;
}

static const struct proc_ops operations = {
	.proc_open = open_file,
	.proc_read = seq_read,
	.proc_write = write_file,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

/* Making an entry twice draws a warning from the kernel, so each is made by the first probe to name
 * it. */
static bool is_named_earlier(u32 index, size_t length)
{
	const char *path = details_at(index)->path;

	for (u32 i = 0; i < index; i++)
		if (!strncmp(details_at(i)->path, path, length + 1))
			return true;
	return false;
}

static int create_file(u32 index)
{
	const struct spile_procfs_details *file = details_at(index);
	char name[NAME_MAX + 1];

	for (const char *slash = file->path; (slash = strchr(slash, '/')); slash++) {
		snprintf(name, sizeof(name), "%.*s", (int)(slash - file->path), file->path);
		if (!is_named_earlier(index, slash - file->path) && !proc_mkdir(name, folder))
			return -ENOMEM;
	}
	return is_named_earlier(index, strlen(file->path)) ||
			       proc_create_data(file->path, file->mode, folder, &operations,
						(void *)file) ?
		       0 :
		       -ENOMEM;
}

static bool exists(const char *name)
{
	struct path path;

	if (kern_path(name, 0, &path))
		return false;
	path_put(&path);
	return true;
}

static int arm(const struct spile_probe_group *group)
{
	char path[sizeof("/proc/" SHARED_FOLDER "/") + MODULE_NAME_LEN];
	int result = 0;

	armed_group = group;
	if (!exists("/proc/" SHARED_FOLDER) && !proc_mkdir(SHARED_FOLDER, NULL))
		return -ENOMEM;
	snprintf(path, sizeof(path), "/proc/" SHARED_FOLDER "/%s", THIS_MODULE->name);
	folder = exists(path) ? NULL : proc_mkdir(path + strlen("/proc/"), NULL);
	for (u32 i = 0; !result && i < group->count; i++)
		result = spile_note_arming(&group->probes[i], folder ? create_file(i) : -EEXIST);
	return result;
}

static void disarm(const struct spile_probe_group *group)
{
	proc_remove(folder);
}

const struct spile_provider spile_procfs_provider = { .arm = arm, .disarm = disarm };

void spile_procfs_value(struct spile_context *c, struct spile_string *result)
{
	const struct value *value = c->event;

	string_set(result, value->text->text, min(value->text->length, c->string_room));
}

void spile_procfs_set_value(struct spile_context *c, const struct spile_string *text,
			    int64_t appends)
{
	const struct value *value = c->event;
	struct spile_writer writer = { value->text->text + (appends ? value->text->length : 0),
				       value->text->text + value->room, false };

	spile_write_bytes(&writer, text->text, text->length);
	string_close(value->text, &writer);
}
