// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's list_sort(), for the containers in user space. */
#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/script.h"

#include <glib.h>

struct comparison {
	int (*belongs_after)(void *data, const struct list_head *left,
			     const struct list_head *right);
	void *data;
};

static int compare_links(const void *left, const void *right, void *data)
{
	const struct comparison *comparison = data;

	return comparison->belongs_after(comparison->data, *(void *const *)left,
					 *(void *const *)right);
}

/*
 * GLib's sort is a stable merge sort too. Its lists will not do, since their allocator passes
 * memory between threads in a way that ThreadSanitizer cannot see.
 */
void list_sort(void *data, struct list_head *head,
	       int (*belongs_after)(void *data, const struct list_head *left,
				    const struct list_head *right))
{
	struct spile_link *const ends = (struct spile_link *)head, *last = ends;
	g_autofree struct spile_link **links = NULL;
	int count = 0;

	for (struct spile_link *link = ends->next; link != ends; link = link->next)
		count++;
	links = g_new(struct spile_link *, count);
	for (int i = 0; i < count; i++)
		links[i] = i ? links[i - 1]->next : ends->next;
	g_qsort_with_data(links, count, sizeof(void *), compare_links,
			  &(struct comparison){ belongs_after, data });
	for (int i = 0; i < count; i++) {
		last->next = links[i];
		last->next->previous = last;
		last = last->next;
	}
	last->next = ends;
	ends->previous = last;
}
