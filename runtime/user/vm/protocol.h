/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What spile-run on the host and its agent in the guest agree on. They are the same program. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* init.sh copies the initramfs's /job here. */
#define GUEST_JOB_FOLDER "/dev/.spile"
#define GUEST_MODULE_PATH GUEST_JOB_FOLDER "/module.ko"
#define GUEST_REQUEST_PATH GUEST_JOB_FOLDER "/request"
#define GUEST_OUTPUT_PATH GUEST_JOB_FOLDER "/output"
#define GUEST_CAPTURE_PATH GUEST_JOB_FOLDER "/capture"
#define GUEST_PROFILE_PATH GUEST_JOB_FOLDER "/profile.pb.gz"

/* A GVariant: the arguments, the environment, the current folder, and whether that is shared. */
#define GUEST_REQUEST_TYPE "(aayaayayb)"
#define GUEST_WORK_TAG "work"

/* Frames travel over one virtio port. */
enum frame_kind {
	/* From the guest. */
	FRAME_STARTED, /* the job is running */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_OUTPUT, /* for the -o file */
	FRAME_CAPTURE, /* a part of the capture, for --record and for timed_reports.h */
	FRAME_PROFILE, /* a part of the saved profile, from which the host writes the reports */
	/* Asks for one FRAME_INPUT, so that unread input never blocks an interrupt. */
	FRAME_INPUT_WANTED,
	FRAME_FINISHED, /* holds the job's wait status; all files have been written back */
	/* From the host. */
	FRAME_INPUT, /* at most PIPE_BUF bytes of stdin, or none at its end */
	FRAME_INTERRUPT, /* SIGINT for the job's process group */
	FRAME_USER_SIGNAL, /* SIGUSR1 for the job */
};

enum {
	FRAME_LARGEST = 32 * 1024 - 8
};

struct frame {
	uint32_t kind;
	uint32_t size;
	char data[FRAME_LARGEST];
};

bool frame_send(int channel, enum frame_kind kind, const void *data, size_t size);

/* Gathers frames from a stream that may deliver them in pieces. Start from zeros. */
struct frame_receiver {
	struct frame frame;
	size_t received;
};

enum frame_progress {
	FRAME_PARTIAL,
	FRAME_WHOLE,
	FRAME_CHANNEL_CLOSED
};

/* Reads once, so it does not block on a channel that is readable. */
enum frame_progress frame_receive(int channel, struct frame_receiver *receiver);
