// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/format1_images.h"

#include "lib/base/files.h"
#include "runtime/user/session/control.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	NOBODY = 65534,
	STEP_MILLISECONDS = 100,
	LONGEST_ENDING_SECONDS = 5,
};

struct old_answer {
	bool has_image;
	struct spile_take_image image;
};

static int own_channel, own_control;

/* Ends the run when spile-run has gone. This process's other thread may be stuck with the control
 * file open, so exiting would not close it. The alarm is for end probes that wait for a reader. */
static void *end_with_spile_run(void *unused G_GNUC_UNUSED)
{
	struct pollfd hangup = { .fd = own_channel, .events = POLLRDHUP };
	sigset_t alarm_signal;

	sigemptyset(&alarm_signal);
	sigaddset(&alarm_signal, SIGALRM);
	pthread_sigmask(SIG_UNBLOCK, &alarm_signal, NULL);
	TEMP_FAILURE_RETRY(poll(&hangup, 1, -1));
	alarm(LONGEST_ENDING_SECONDS);
	control_end(own_control, NULL);
	_exit(0);
}

/* Fills in `image` as a later module would. Closes the module's descriptor, and returns one with
 * O_PATH in its place, or -1. */
static int translate(const struct spile_next_image *old, struct spile_take_image *image)
{
	auto_close int file = old->descriptor;
	struct stat status = { .st_uid = NOBODY, .st_gid = NOBODY };
	char link[sizeof("/proc/self/fd/-2147483648")];

	fstat(file, &status);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", file);
	*image = (struct spile_take_image){
		.number = old->number,
		.descriptor = old->descriptor,
		.root = SPILE_ROOT_IS_TRACERS,
		.size = (uint64_t)status.st_size,
		.owner = status.st_uid,
		.credentials = { !status.st_uid && g_str_has_prefix(old->path, "/usr/") ?
					 SPILE_SYSTEM_USER :
					 status.st_uid,
				 status.st_uid, status.st_gid },
	};
	memcpy(image->path, old->path, sizeof(image->path));
	return open(link, O_PATH);
}

static void take_on_request(int channel, int control)
{
	struct spile_next_image old;
	pthread_t guard;

	own_channel = channel;
	own_control = control;
	if (pthread_create(&guard, NULL, end_with_spile_run, NULL))
		return;
	while (channel_receive(channel, &old.waits, sizeof(old.waits), NULL)) {
		struct old_answer answer = { .has_image = control_next_image(control, &old) };
		auto_close int handle = answer.has_image ? translate(&old, &answer.image) : -1;

		channel_send(channel, 0, &answer, sizeof(answer), ONE_DESCRIPTOR(handle));
	}
}

int format1_images_start(int control)
{
	return channel_fork(take_on_request, control);
}

bool format1_images_take(int channel, struct spile_take_image *image, struct wait_hook wait_hook)
{
	struct pollfd event = { .fd = channel, .events = POLLIN };
	struct descriptors given;
	struct old_answer answer;

	if (!channel_send(channel, 0, &image->waits, sizeof(image->waits), NO_DESCRIPTORS))
		return false;
	while (poll(&event, 1, STEP_MILLISECONDS) <= 0)
		if (!wait_hook.call(wait_hook.data))
			return false;
	if (!channel_receive(channel, &answer, sizeof(answer), &given) || !answer.has_image)
		return false;
	*image = answer.image;
	if (image->descriptor >= 0)
		image->descriptor = given.each[0];
	return true;
}
