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

	return comparison->belongs_after(comparison->data, left, right);
}

/* GLib's sort is a stable merge sort too. */
void list_sort(void *data, struct list_head *head,
	       int (*belongs_after)(void *data, const struct list_head *left,
				    const struct list_head *right))
{
	struct spile_link *const ends = (struct spile_link *)head, *last = ends;
	GSList *links = NULL;

	for (struct spile_link *link = ends->previous; link != ends; link = link->previous)
		links = g_slist_prepend(links, link);
	links = g_slist_sort_with_data(links, compare_links,
				       &(struct comparison){ belongs_after, data });
	for (const GSList *each = links; each; each = each->next) {
		last->next = each->data;
		last->next->previous = last;
		last = last->next;
	}
	last->next = ends;
	ends->previous = last;
	g_slist_free(links);
}
