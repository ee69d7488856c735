/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages over the stream socket between spile-run and a process that it has forked. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	CHANNEL_DESCRIPTORS = 3
};

/* The descriptors that go with a message. A negative one stands for none. */
struct descriptors {
	int each[CHANNEL_DESCRIPTORS];
};

#define NO_DESCRIPTORS ((struct descriptors){ { -1, -1, -1 } })
#define ONE_DESCRIPTOR(descriptor) ((struct descriptors){ { descriptor, -1, -1 } })

/* A message is this header, and then a body of `size` bytes. */
struct message_header {
	uint32_t kind, size;
	uint32_t descriptor_mask; /* a bit for each of the descriptors that comes with it */
};

/* The kind of a helper's last message, whose body is text that says why it must stop. */
#define MESSAGE_OF_FAILURE UINT32_MAX

/* May be called from a signal handler. Sets errno on failure. */
bool channel_send(int channel, uint32_t kind, const void *body, size_t size,
		  struct descriptors descriptors);

/* Waits for a message whose body has exactly `size` bytes. The sender must be trusted, since
 * closing a descriptor can wait for ever. `descriptors` may be NULL if none is expected. */
bool channel_receive(int channel, void *body, size_t size, struct descriptors *descriptors);

void descriptors_close(struct descriptors *descriptors);

/* Forks a process that has nothing of spile-run's but a channel and `kept`, which may be -1: no
 * terminal, no streams and no current folder. It exits when `serve` returns. Gives the parent's end
 * of the channel, or -1 with errno set. */
int channel_fork(void (*serve)(int channel, int kept), int kept);
