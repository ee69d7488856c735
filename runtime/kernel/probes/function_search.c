// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * process.defining(): probes on functions in files that are not known until they are mapped.
 *
 * Each of the script's probes is a search (runtime/common/function_search.h). While a process is
 * held for a new image (unwind/waiters.c), spile-run hands over the functions that were found in
 * it. Each becomes a copy of its search's probe, with the details of an ordinary probe in a
 * program. The invariants:
 *
 * - No breakpoint goes in before the begin probes have run, since they can choose the processes.
 * - One file can be several images, but has one set of breakpoints at a time.
 * - A file that has been written over gives its old breakpoints to no further process, since they
 *   would land inside other instructions.
 * - The copies last until the run ends, since calls in progress point to them.
 */
#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/remote_task.h"
#include "runtime/kernel/probes/breakpoints.h"
#include "runtime/kernel/probes/return_sites.h"
#include "runtime/kernel/probes/user_returns.h"
#include "runtime/kernel/probes/watch.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/processes.h"

#include <linux/file.h>
#include <linux/uaccess.h>

enum {
	MOST_FILES = 4096
};

/* All that the copy of a probe points to. */
struct found_site {
	struct spile_found_function function;
	struct spile_uprobe_details details;
	struct spile_return_details returns;
	struct spile_probe_names names;
};

struct found_file {
	struct list_head link;
	struct breakpoint_set breakpoints;
	struct file *file; /* keeps the inode of the breakpoints */
	u64 size, modified; /* as its functions were found */
	bool is_retired; /* a later version of the file has taken its place */
	struct found_site *sites;
	struct spile_probe probes[]; /* one for each site */
};

static const struct spile_probe_group *searches;
static DECLARE_BITMAP(images_with_functions, SPILE_MOST_IMAGES);

/* This mutex guards the variables after it. */
static DEFINE_MUTEX(files_mutex);
static LIST_HEAD(files);
static u32 file_count;
static DECLARE_BITMAP(fruitful_searches, SPILE_MOST_SEARCHES);
static enum {
	BEFORE_BEGIN,
	PROBING,
	DISARMED
} stage;

static const struct spile_search_details *details_of(const struct spile_probe *probe)
{
	return probe->details;
}

static bool is_outdated(const struct breakpoint_set *set)
{
	const struct found_file *found = container_of(set, struct found_file, breakpoints);

	return i_size_read(set->inode) != found->size ||
	       compat_modified_at(set->inode) != found->modified;
}

static bool is_valid(const struct spile_found_function *function, u64 file_size)
{
	if (function->search >= searches->count || function->offset >= file_size ||
	    function->exit_count > SPILE_MOST_FOUND_EXITS ||
	    function->own_exit_count > function->exit_count ||
	    function->name[sizeof(function->name) - 1])
		return false;
	for (u32 i = 0; i < function->exit_count; i++)
		if (function->exits[i] >= file_size)
			return false;
	return true;
}

/* The copy is optional, so that one function that cannot be probed does not cost the others. */
static void copy_probe(struct spile_probe *copy, struct found_site *site)
{
	const struct spile_found_function *function = &site->function;
	const struct spile_probe *search = &searches->probes[function->search];

	*copy = *search;
	copy->is_optional = true;
	copy->details = &site->details;
	site->details = (struct spile_uprobe_details){ .watch = { .program = SPILE_ANY_PROGRAM,
								  .can_widen = true },
						       .offset = function->offset,
						       .address = function->offset };
	if (search->names) {
		site->names = *search->names;
		site->names.function = function->name;
		copy->names = &site->names;
	}
	if (details_of(search)->on_return) {
		site->returns = (struct spile_return_details){
			.exits = { function->exits, function->exit_count },
			.own_exit_count = function->own_exit_count,
			.is_open = function->is_open,
			.is_tail_recursive = function->is_tail_recursive,
			.may_be_tail_recursive = function->may_be_tail_recursive,
			.is_go = function->is_go,
		};
		site->details.returns = &site->returns;
	}
}

static int read_functions(struct found_file *found, const struct spile_set_functions *request)
{
	const struct spile_found_function __user *given = u64_to_user_ptr(request->functions);

	found->sites = spile_allocate_zeroed(request->count, sizeof(*found->sites));
	if (!found->sites)
		return -ENOMEM;
	for (u32 i = 0; i < request->count; i++) {
		struct found_site *site = &found->sites[i];

		if (copy_from_user(&site->function, given + i, sizeof(*given)))
			return -EFAULT;
		if (!is_valid(&site->function, found->size))
			return -EINVAL;
		copy_probe(&found->probes[i], site);
	}
	return 0;
}

static void free_file(struct found_file *found)
{
	spile_breakpoints_free(&found->breakpoints);
	fput(found->file);
	kvfree(found->sites);
	kvfree(found);
}

/* The run goes on after a failure, which is reported at its end. */
static void insert_breakpoints(struct found_file *found)
{
	int result;

	for (u32 i = 0; i < found->breakpoints.probe_count; i++) {
		const struct found_site *site = &found->sites[i];

		__set_bit(site->function.search, fruitful_searches);
		if (site->details.returns)
			spile_user_returns_expect(&found->probes[i], site->details.returns);
	}
	result = spile_breakpoints_insert(&found->breakpoints);
	if (result)
		spile_note_arming(found->probes, result);
}

static struct found_file *find_file(const struct inode *inode)
{
	struct found_file *found;

	list_for_each_entry(found, &files, link)
		if (found->breakpoints.inode == inode && !found->is_retired)
			return found;
	return NULL;
}

/* The kernel keeps its copy of an old instruction until the last uprobe at that offset has gone. */
static void retire(struct found_file *found)
{
	found->is_retired = true;
	spile_breakpoints_remove(&found->breakpoints);
	compat_uprobes_synchronize();
}

static int add_file(struct file *file, struct inode *inode,
		    const struct spile_set_functions *request)
{
	const u64 size = i_size_read(inode), modified = compat_modified_at(inode);
	struct found_file *found, *known = find_file(inode);
	int result;

	if (!S_ISREG(inode->i_mode) || !spile_image_is_of(request->image, inode))
		return -ESTALE;
	if (!spile_is_served_by_kernel(inode))
		return -EREMOTE;
	if (known && !is_outdated(&known->breakpoints))
		return 0;
	if (known)
		retire(known);
	found = file_count < MOST_FILES ?
			spile_allocate_zeroed(1, struct_size(found, probes, request->count)) :
			NULL;
	if (!found)
		return -ENOMEM;
	found->file = get_file(file);
	found->size = size;
	found->modified = modified;
	found->breakpoints = (struct breakpoint_set){ found->probes, request->count, .inode = inode,
						      .is_outdated = is_outdated };
	result = read_functions(found, request);
	if (result) {
		free_file(found);
		return result;
	}
	file_count++;
	list_add_tail(&found->link, &files);
	if (stage == PROBING)
		insert_breakpoints(found);
	return 0;
}

/* Under overlayfs, processes map the inode of a layer and not that of the path. */
static int set_functions(const struct spile_set_functions __user *argument)
{
	struct spile_set_functions request;
	struct file *file;
	int result = 0;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (!request.count || request.count > SPILE_MOST_FOUND_FUNCTIONS ||
	    request.image >= SPILE_MOST_IMAGES)
		return -EINVAL;
	file = fget_raw(request.descriptor);
	if (!file)
		return -EBADF;
	mutex_lock(&files_mutex);
	if (stage != DISARMED)
		result = add_file(file, d_real_inode(file->f_path.dentry), &request);
	mutex_unlock(&files_mutex);
	fput(file);
	if (!result)
		set_bit(request.image, images_with_functions);
	return result;
}

/* The translator has checked that the texts fit. */
static int describe_search(struct spile_function_search __user *request)
{
	const struct spile_search_details *details;
	u32 number;

	if (get_user(number, &request->number))
		return -EFAULT;
	if (number >= searches->count)
		return -ENOENT;
	details = details_of(&searches->probes[number]);
	if (put_user(details->on_return, &request->on_return) ||
	    copy_to_user(request->defining, details->defining, strlen(details->defining) + 1) ||
	    copy_to_user(request->function, details->function, strlen(details->function) + 1))
		return -EFAULT;
	return 0;
}

static long control(unsigned int call, void __user *argument)
{
	if (call == SPILE_CONTROL_FUNCTION_SEARCH)
		return describe_search(argument);
	return call == SPILE_CONTROL_SET_FUNCTIONS ? set_functions(argument) : -ENOTTY;
}

/* Any function that is found may turn out to be open, so the return sites must be ready. */
static int create(void)
{
	searches = spile_script.groups;
	while (searches->provider != &spile_search_provider)
		searches++;
	for (const struct spile_probe *probe = searches->probes;
	     probe < searches->probes + searches->count; probe++)
		if (details_of(probe)->on_return)
			spile_user_returns_expect(probe, &(struct spile_return_details){
								 .slots = details_of(probe)->slots,
								 .is_open = true });
	return 0;
}

static void destroy(void)
{
	struct found_file *found, *next;

	list_for_each_entry_safe(found, next, &files, link) free_file(found);
}

const struct spile_facility spile_function_search = { .create = create,
						      .destroy = destroy,
						      .control = control };

static int arm(const struct spile_probe_group *group)
{
	const int result = spile_watch_start();

	return spile_user_returns_start() ?: result;
}

/* The first call comes between the begin probes and the first event. */
static void start(const struct spile_probe_group *group, bool triggers)
{
	struct found_file *found;

	if (!triggers)
		return;
	mutex_lock(&files_mutex);
	stage = PROBING;
	list_for_each_entry(found, &files, link)
		if (!found->is_retired)
			insert_breakpoints(found);
	mutex_unlock(&files_mutex);
}

static void disarm(const struct spile_probe_group *group)
{
	struct found_file *found;

	mutex_lock(&files_mutex);
	for (u32 i = 0; stage == PROBING && i < group->count; i++)
		if (!group->probes[i].is_optional && !test_bit(i, fruitful_searches))
			spile_note_trouble(&group->probes[i], SPILE_NEVER_DEFINED);
	stage = DISARMED;
	list_for_each_entry(found, &files, link)
		spile_breakpoints_remove(&found->breakpoints);
	mutex_unlock(&files_mutex);
	compat_uprobes_synchronize();
	spile_user_returns_stop();
	spile_watch_stop();
}

const struct spile_provider spile_search_provider = { .arm = arm,
						      .start = start,
						      .disarm = disarm };

int64_t spile_lacks_found_functions(struct spile_context *c)
{
	const struct task_struct *task = c->task;
	const struct mm_struct *memory = task == current ? current->mm : spile_remote.memory;
	const struct code_map *map;
	bool lacks;

	if (!memory)
		return false;
	rcu_read_lock();
	map = spile_code_map_of(task, memory);
	lacks = map->count;
	for (u32 i = 0; lacks && i < map->count; i++)
		lacks = !test_bit(map->mappings[i].image->number, images_with_functions);
	rcu_read_unlock();
	return lacks;
}
