// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/protocol.h"

#include "lib/base/files.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

enum {
	HEADER_SIZE = offsetof(struct frame, data)
};

bool frame_send(int channel, enum frame_kind kind, const void *data, size_t size)
{
	struct frame frame;

	frame.kind = kind;
	frame.size = (uint32_t)MIN(size, FRAME_LARGEST);
	if (size)
		memcpy(frame.data, data, frame.size);
	return descriptor_write_all(channel, &frame, HEADER_SIZE + frame.size);
}

enum frame_progress frame_receive(int channel, struct frame_receiver *receiver)
{
	const size_t wanted =
		HEADER_SIZE + (receiver->received < HEADER_SIZE ? 0 : receiver->frame.size);
	const ssize_t size =
		TEMP_FAILURE_RETRY(read(channel, (char *)&receiver->frame + receiver->received,
					wanted - receiver->received));

	if (size <= 0)
		return FRAME_CHANNEL_CLOSED;
	receiver->received += (size_t)size;
	if (receiver->received < HEADER_SIZE)
		return FRAME_PARTIAL;
	if (receiver->frame.size > FRAME_LARGEST)
		return FRAME_CHANNEL_CLOSED;
	if (receiver->received < HEADER_SIZE + receiver->frame.size)
		return FRAME_PARTIAL;
	receiver->received = 0;
	return FRAME_WHOLE;
}
