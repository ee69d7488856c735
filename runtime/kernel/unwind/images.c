// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/images.h"

#include "runtime/common/control.h"
#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/unwind/credentials.h"
#include "runtime/kernel/unwind/atomic_memory.h"
#include "runtime/kernel/python/image.h"

#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

enum {
	MOST_IMAGES_OF_A_USER = SPILE_MOST_IMAGES / 4,
	USER_BUCKETS = 251,
	MOST_TABLE_BYTES = 256 << 20,
};

/*
 * What tells one image from another. It holds no reference, so no file stays open. A file that is
 * written to becomes a new image. A file also gets an image for each user who can influence how it
 * is read, so that one user cannot spoil its names for another.
 */
struct identity {
	u64 device, inode, generation, size, modified, user;
};

/* An image's unwind table as spile-run supplied it, with pointers to its parts. */
struct unwind_table {
	struct eh_frame frames;
	const struct spile_symbol_entry *symbols;
	const struct spile_line_entry *lines;
	const char *texts;
	struct python_image python;
	struct spile_image_header header; /* the tables follow it in memory */
};

struct image {
	struct image_slot slot;
	struct hlist_node node;
	struct identity identity;

	/* Until spile-run takes it: the file, and the thread that mapped it first. */
	struct file *file;
	struct pid *thread;
	const struct cred *credentials;
};

static DEFINE_HASHTABLE(by_identity, 10);
static COMPAT_DEFINE_PROBE_LOCK(adding_lock);
static struct image **images;
static u32 image_count;
static u32 counts_by_user[USER_BUCKETS];
bool spile_images_have_python __read_mostly;

static DECLARE_WAIT_QUEUE_HEAD(new_images);
static bool is_finished;

static void wake_supplier(struct irq_work *work)
{
	wake_up_interruptible(&new_images);
}

/* Under PREEMPT_RT a probe cannot wake a task itself. */
static DEFINE_IRQ_WORK(wake_work, wake_supplier);

/* This mutex serialises spile-run's calls, and guards the three variables after it. */
static DEFINE_MUTEX(supply_mutex);
static u32 taken_count;
static u64 table_bytes;
static const struct unwind_table *kernel_table;

static struct identity identity_of(const struct inode *inode, u64 user)
{
	return (struct identity){ inode->i_sb->s_dev,	     inode->i_ino,
				  inode->i_generation,	     i_size_read(inode),
				  compat_modified_at(inode), user };
}

static struct identity identify(struct file *file, const struct cred *credentials)
{
	return file ? identity_of(file_inode(file), spile_user_behind(file, credentials)) :
		      (struct identity){ .user = SPILE_SYSTEM_USER };
}

/*
 * Each ordinary user has a quota of images, so that none can crowd out another's. Needs
 * adding_lock.
 */
static struct image *find_or_add(struct task_struct *task, const struct cred *credentials,
				 struct file *file, const struct identity *identity)
{
	const bool has_quota = identity->user && identity->user != SPILE_SYSTEM_USER;
	u32 *user_count = &counts_by_user[(u32)identity->user % USER_BUCKETS];
	struct image *image;

	hash_for_each_possible(by_identity, image, node, identity->inode)
		if (!memcmp(&image->identity, identity, sizeof(*identity)))
			return image;
	if (image_count == SPILE_MOST_IMAGES || (has_quota && *user_count == MOST_IMAGES_OF_A_USER))
		return NULL;
	image = spile_atomic_alloc(sizeof(*image));
	if (!image)
		return NULL;
	*user_count += has_quota;
	*image = (struct image){ .slot.number = image_count,
				 .identity = *identity,
				 .file = file ? get_file(file) : NULL,
				 .thread = get_task_pid(task, PIDTYPE_PID),
				 .credentials = get_cred(credentials) };
	hash_add(by_identity, &image->node, identity->inode);
	images[image_count] = image;
	smp_store_release(&image_count, image_count + 1);
	irq_work_queue(&wake_work);
	return image;
}

const struct image_slot *spile_image_for(struct task_struct *task, struct file *file)
{
	const struct cred *credentials = get_task_cred(task);
	const struct identity identity = identify(file, credentials);
	struct image *image;

	compat_probe_lock(&adding_lock);
	image = find_or_add(task, credentials, file, &identity);
	compat_probe_unlock(&adding_lock);
	put_cred(credentials);
	return image ? &image->slot : NULL;
}

bool spile_image_is_of(u32 number, const struct inode *inode)
{
	struct identity now;

	if (number >= smp_load_acquire(&image_count) || number >= READ_ONCE(taken_count))
		return false;
	now = identity_of(inode, images[number]->identity.user);
	return !memcmp(&now, &images[number]->identity, sizeof(now));
}

static bool has_untaken_image(void)
{
	return smp_load_acquire(&image_count) > READ_ONCE(taken_count);
}

static void write_path(struct file *file, char *room)
{
	const char *path = file ? d_path(compat_mapped_path(file), room, SPILE_PATH_ROOM) : "vdso";

	path = IS_ERR(path) ? "unknown" : path;
	memmove(room, path, strlen(path) + 1);
}

/*
 * Drops the references to the process. Its open file would keep its file locks, and its write
 * access.
 */
static void put_process(struct image *image)
{
	if (image->file)
		fput(image->file);
	put_pid(image->thread);
	put_cred(image->credentials);
	image->file = NULL;
	image->thread = NULL;
	image->credentials = NULL;
}

/*
 * An image whose file gets no descriptor is passed on all the same, so that its waiters are woken.
 */
static void take_next(struct spile_take_image *answer)
{
	struct image *image = images[taken_count];

	answer->number = taken_count;
	answer->size = image->identity.size;
	answer->descriptor = SPILE_IMAGE_IS_VDSO;
	write_path(image->file, answer->path);
	if (image->file) {
		answer->descriptor = spile_descriptor_for(&image->file->f_path);
		answer->owner = __kuid_val(file_inode(image->file)->i_uid);
		answer->is_on_fuse = compat_is_on_fuse(file_inode(image->file));
	}
	spile_describe_process(image->thread, image->credentials,
			       image->identity.user == SPILE_SYSTEM_USER, answer);
	put_process(image);
	spile_waiters_note_taken(taken_count);
	WRITE_ONCE(taken_count, taken_count + 1);
}

static int take_image(struct spile_take_image __user *request)
{
	struct spile_take_image *answer;
	u32 waits;
	int result;

	if (get_user(waits, &request->waits))
		return -EFAULT;
	if (waits &&
	    wait_event_interruptible(new_images, has_untaken_image() || READ_ONCE(is_finished)))
		return -EINTR;
	answer = kzalloc(sizeof(*answer), GFP_KERNEL);
	if (!answer)
		return -ENOMEM;
	mutex_lock(&supply_mutex);
	result = has_untaken_image() ? 0 : -ENOENT;
	if (!result)
		take_next(answer);
	mutex_unlock(&supply_mutex);
	if (!result && copy_to_user(request, answer, sizeof(*answer)))
		result = -EFAULT;
	kfree(answer);
	return result;
}

/*
 * Sets the pointers to the table's parts. Only the sizes are checked here, and the contents where
 * they are used.
 */
static bool locate_parts(struct unwind_table *table, u64 size)
{
	const struct spile_image_header *header = &table->header;
	const u64 symbols =
		sizeof(*header) + (u64)header->function_count * sizeof(struct spile_function_entry);
	const u64 lines = symbols + (u64)header->symbol_count * sizeof(struct spile_symbol_entry);
	const u64 frames = lines + (u64)header->line_count * sizeof(struct spile_line_entry);
	const u64 texts = frames + header->frame_size;
	const void *start = (const char *)table + offsetof(struct unwind_table, header);

	table->frames = (struct eh_frame){ start + sizeof(*header), start + frames,
					   header->function_count, header->frame_size };
	table->symbols = start + symbols;
	table->lines = start + lines;
	table->texts = start + texts;
	return header->text_size && texts + header->text_size == size &&
	       !table->texts[header->text_size - 1];
}

static struct unwind_table *copy_table(const struct spile_set_image *request)
{
	struct unwind_table *table;

	if (request->size < sizeof(table->header))
		return ERR_PTR(-EINVAL);
	table = table_bytes + request->size <= MOST_TABLE_BYTES ?
			spile_allocate_gently(sizeof(*table) + request->size) :
			NULL;
	if (!table)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user((char *)table + offsetof(struct unwind_table, header),
			   u64_to_user_ptr(request->bytes), request->size) ||
	    !locate_parts(table, request->size)) {
		kvfree(table);
		return ERR_PTR(-EINVAL);
	}
	table_bytes += request->size;
	return table;
}

static void publish(struct image_slot *slot, struct unwind_table *table)
{
	if (python_image_load(&table->python, &table->header, table->texts)) {
		smp_store_release(&slot->python, &table->python);
		WRITE_ONCE(spile_images_have_python, true);
	}
	smp_store_release(&slot->eh_frame, &table->frames);
}

static int set_table(const struct spile_set_image *request)
{
	const bool is_kernel = request->number == SPILE_KERNEL_IMAGE;
	struct unwind_table *table;

	if (is_kernel ? !!kernel_table :
			request->number >= taken_count || images[request->number]->slot.eh_frame)
		return -EINVAL;
	table = copy_table(request);
	if (!IS_ERR(table) && is_kernel)
		smp_store_release(&kernel_table, table);
	else if (!IS_ERR(table))
		publish(&images[request->number]->slot, table);
	if (!is_kernel)
		spile_waiters_release(request->number);
	return PTR_ERR_OR_ZERO(table);
}

long spile_images_control(unsigned int call, void __user *argument)
{
	struct spile_set_image request;
	int result;

	if (call == SPILE_CONTROL_TAKE_IMAGE)
		return take_image(argument);
	if (call != SPILE_CONTROL_SET_IMAGE)
		return -ENOTTY;
	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	mutex_lock(&supply_mutex);
	result = set_table(&request);
	mutex_unlock(&supply_mutex);
	return result;
}

static const char *text_at(const struct unwind_table *table, u32 offset)
{
	return offset < table->header.text_size ? table->texts + offset : "";
}

static void name_line(const struct unwind_table *table, u32 offset, struct spile_frame_name *name)
{
	const u32 below = spile_entries_up_to(table->lines, table->header.line_count,
					      sizeof(*table->lines), offset);

	if (below && table->lines[below - 1].line) {
		name->source = text_at(table, table->lines[below - 1].file);
		name->line = table->lines[below - 1].line;
	}
}

static void name_in_image(const struct unwind_table *table, struct spile_frame frame,
			  struct spile_frame_name *name)
{
	const u32 offset = frame.offset - spile_frame_lag(frame);
	const u32 below = spile_entries_up_to(table->symbols, table->header.symbol_count,
					      sizeof(*table->symbols), offset);
	const struct spile_symbol_entry *symbol = below ? &table->symbols[below - 1] : NULL;

	name->image = table->texts;
	name->offset = frame.offset + table->header.bias;
	if (symbol && offset - symbol->start < symbol->size) {
		name->function = text_at(table, symbol->name);
		name->offset = frame.offset - symbol->start;
		name->size = symbol->size;
	}
	name_line(table, offset, name);
}

/* Returns the table of the image that a frame is in, or NULL. */
static const struct unwind_table *table_of(struct spile_frame frame)
{
	const u32 number = frame.owner & SPILE_FRAME_NUMBER;
	const struct eh_frame *frames;

	if (spile_frame_kind(frame) != SPILE_FRAME_IN_IMAGE ||
	    number >= smp_load_acquire(&image_count))
		return NULL;
	frames = smp_load_acquire(&images[number]->slot.eh_frame);
	return frames ? container_of(frames, struct unwind_table, frames) : NULL;
}

bool spile_image_place_frame(struct spile_frame frame, struct image_place *place)
{
	const struct unwind_table *table = table_of(frame);

	if (!table)
		return false;
	place->link_address = frame.offset + table->header.bias;
	place->build_id = table->header.build_id ? text_at(table, table->header.build_id) : "";
	return true;
}

void spile_image_name_frame(struct spile_frame frame, struct spile_frame_name *name)
{
	const struct unwind_table *kernel = smp_load_acquire(&kernel_table);
	const struct unwind_table *table = table_of(frame);

	if (spile_frame_kind(frame) == SPILE_FRAME_IN_KERNEL) {
		if (kernel && frame.address - kernel->header.bias <= U32_MAX)
			name_line(kernel,
				  frame.address - kernel->header.bias - spile_frame_lag(frame),
				  name);
		return;
	}
	if (table)
		name_in_image(table, frame, name);
}

int spile_images_create(void)
{
	images = kvmalloc_array(SPILE_MOST_IMAGES, sizeof(*images), GFP_KERNEL);
	return images ? 0 : -ENOMEM;
}

void spile_images_finish(void)
{
	WRITE_ONCE(is_finished, true);
	wake_up_interruptible(&new_images);
	spile_waiters_release_all();
}

void spile_images_destroy(void)
{
	static_assert(!offsetof(struct unwind_table, frames));
	irq_work_sync(&wake_work);
	while (image_count) {
		struct image *image = images[--image_count];

		put_process(image);
		kvfree(image->slot.eh_frame);
		spile_atomic_free(image);
	}
	kvfree(images);
	kvfree(kernel_table);
}
