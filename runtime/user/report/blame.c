// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/blame.h"

#include <string.h>

/* The place after the process may hold "[cut short]", which ends nothing. */
location_list path_own_part(const struct call_path *path)
{
	location_list part = { path->locations.items, MIN(2, path->locations.count) };

	if (part.count == 2 && part.items[1]->kind == LOCATION_NOTE &&
	    strcmp(part.items[1]->function, "[cut short]") != 0)
		return (location_list){ part.items, 1 };
	while (part.count < path->locations.count && part.items[part.count]->kind != LOCATION_NOTE)
		part.count++;
	return part;
}

/* The scheduler's frame is not always the innermost: the tracepoint's iterator, or the end of the
 * switch, may follow it. */
bool path_is_blocked(const struct call_path *path)
{
	const location_list own = path_own_part(path);

	for (uint32_t back = 1; back <= MIN(own.count, 2); back++) {
		const struct location *location = own.items[own.count - back];

		if (location->kind == LOCATION_KERNEL &&
		    g_str_has_suffix(location->function, "schedule"))
			return true;
	}
	return false;
}

/*
 * Some locks have a futex that says nothing of them, or a condition for each thread. The kernel
 * cannot tell such a wait from an idle one, but the names of its frames can.
 */
bool path_takes_lock(const struct call_path *path)
{
	static const char *const starts[] = {
		"__lll_lock_wait",
		"g_mutex_lock",
		"runtime.lock2",
		"std::sys::sync::mutex::futex::Mutex::lock_contended",
		"ObjectMonitor::enter",
		"ObjectMonitor::EnterI",
		"void java.util.concurrent.locks.ReentrantLock",
		"void java.util.concurrent.locks.ReentrantReadWriteLock",
		"LWLockAcquire",
		"ProcSleep",
		"absl::Mutex::LockSlow",
		"parking_lot::raw_mutex::RawMutex::lock_slow",
		"parking_lot::raw_rwlock::RawRwLock::lock_",
	};

	LIST_FOR_EACH(location, path->locations) {
		if (location->kind == LOCATION_KERNEL)
			break;
		for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
			if (location->kind == LOCATION_PROGRAM &&
			    g_str_has_prefix(location->function, starts[i]))
				return true;
	}
	return false;
}

bool image_is_c_library(const char *path)
{
	static const char *const starts[] = { "libc.so", "libc-2.", "libpthread", "ld-linux",
					      "ld-musl-" };
	const char *slash = strrchr(path, '/');

	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(slash ? slash + 1 : path, starts[i]))
			return true;
	return false;
}

/* The innermost location of the highest rank gets a stack's own weight. */
static uint32_t rank_of(const struct location *location, bool charges_callers)
{
	if (location->kind == LOCATION_NOTE || location->kind == LOCATION_PROCESS)
		return location->kind == LOCATION_PROCESS;
	if (!charges_callers || location->kind == LOCATION_PYTHON)
		return 4;
	if (location->kind == LOCATION_KERNEL)
		return 0;
	return image_is_c_library(location->image) ? 2 : 3;
}

uint32_t path_charged_index(const struct call_path *path, bool charges_callers)
{
	const location_list own = path_own_part(path);
	uint32_t charged = 0, highest = 0;

	for (uint32_t i = 0; i < own.count; i++) {
		const uint32_t rank = rank_of(own.items[i], charges_callers);

		if (rank >= highest) {
			charged = i;
			highest = rank;
		}
	}
	return charged;
}

bool profile_name_charges_callers(const char *name)
{
	static const char *const bundled[] = { "off-CPU", "lock waits", "allocated", NULL };

	return g_strv_contains(bundled, name);
}
