// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit ca5e863233e8 dropped the parameter that listed the pages' areas. */
#include <linux/mm.h>

long (*const function)(struct mm_struct *, unsigned long, unsigned long, unsigned int,
		       struct page **, int *) = get_user_pages_remote;
