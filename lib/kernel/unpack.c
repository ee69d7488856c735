// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/unpack.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <lz4.h>
#include <lzma.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum outcome {
	UNPACKED,
	NEEDS_ROOM,
	DAMAGED
};

enum {

	LARGEST_OUTPUT = 1 << 30
};

/*
 * A decoder reads only the first stream in `in`, since a kernel image has its unpacked size after
 * that. `out_size` comes as the room in `out`, and is set to the bytes written.
 */
typedef enum outcome decoder(const uint8_t *in, size_t in_size, uint8_t *out, size_t *out_size);

static enum outcome decode_xz(const uint8_t *in, size_t in_size, uint8_t *out, size_t *out_size)
{
	uint64_t memory = UINT64_MAX;
	size_t consumed = 0, produced = 0;
	const lzma_ret result = lzma_stream_buffer_decode(&memory, 0, NULL, in, &consumed, in_size,
							  out, &produced, *out_size);

	*out_size = produced;
	return result == LZMA_OK ? UNPACKED : result == LZMA_BUF_ERROR ? NEEDS_ROOM : DAMAGED;
}

static enum outcome decode_zstd(const uint8_t *in, size_t in_size, uint8_t *out, size_t *out_size)
{
	const size_t frame_size = ZSTD_findFrameCompressedSize(in, in_size);

	if (ZSTD_isError(frame_size))
		return DAMAGED;
	*out_size = ZSTD_decompress(out, *out_size, in, frame_size);
	if (!ZSTD_isError(*out_size))
		return UNPACKED;
	return ZSTD_getErrorCode(*out_size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static enum outcome decode_gzip(const uint8_t *in, size_t in_size, uint8_t *out, size_t *out_size)
{
	enum {
		GZIP_WRAPPER = 16
	};
	z_stream stream = { .next_in = in,
			    .avail_in = (uInt)in_size,
			    .avail_out = (uInt)*out_size };

	stream.next_out = out;
	if (inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
		return DAMAGED;

	const int result = inflate(&stream, Z_FINISH);

	*out_size = stream.total_out;
	inflateEnd(&stream);
	return result == Z_STREAM_END ? UNPACKED : stream.avail_out ? DAMAGED : NEEDS_ROOM;
}

/* The kernel uses LZ4's legacy framing, which the library leaves to its command: after the magic
 * number come blocks, each behind its size. */
static enum outcome decode_lz4(const uint8_t *in, size_t in_size, uint8_t *out, size_t *out_size)
{
	enum {
		BLOCK_SIZE = 8 << 20
	};
	size_t produced = 0;
	uint32_t size;

	for (size_t at = sizeof(size); at + sizeof(size) < in_size; at += size) {
		memcpy(&size, in + at, sizeof(size));
		at += sizeof(size);
		if (*out_size - produced < BLOCK_SIZE)
			return NEEDS_ROOM;

		const int length = size > in_size - at ? -1 :
							 LZ4_decompress_safe((const char *)in + at,
									     (char *)out + produced,
									     (int)size, BLOCK_SIZE);

		if (length < 0)
			return DAMAGED;
		produced += (size_t)length;
	}
	*out_size = produced;
	return UNPACKED;
}

static decoder *decoder_for(const uint8_t *data, size_t size)
{
	static const struct {
		const char *magic;
		decoder *decode;
	} formats[] = {
		{ "\3757zXZ", decode_xz },
		{ "\x28\xb5\x2f\xfd", decode_zstd },
		{ "\x1f\x8b", decode_gzip },
		{ "\x02\x21\x4c\x18", decode_lz4 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const size_t length = strlen(formats[i].magic);

		if (size >= length && !memcmp(data, formats[i].magic, length))
			return formats[i].decode;
	}
	return NULL;
}

static GBytes *decompress(const char *path, const uint8_t *data, size_t size, GError **error)
{
	decoder *decode = decoder_for(data, size);

	if (!decode) {
		fail(error, "cannot unpack %s: it is not compressed with xz, zstd, gzip or LZ4",
		     path);
		return NULL;
	}
	for (size_t room = size * 12; room <= LARGEST_OUTPUT; room *= 2) {
		g_autofree uint8_t *out = g_malloc(room);
		size_t out_size = room;
		const enum outcome outcome = decode(data, size, out, &out_size);

		if (outcome == UNPACKED)
			return g_bytes_new_take(g_steal_pointer(&out), out_size);
		if (outcome == DAMAGED)
			break;
	}
	fail(error, "cannot unpack %s: it is damaged", path);
	return NULL;
}

GBytes *unpack_module(const char *path, GError **error)
{
	g_autoptr(GBytes) file = file_read(path, error);

	if (!file || g_str_has_suffix(path, ".ko"))
		return g_steal_pointer(&file);
	return decompress(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
}

GBytes *unpack_kernel_image(const struct arch *arch, const char *path, GError **error)
{
	g_autoptr(GBytes) file = file_read(path, error);

	if (!file)
		return NULL;

	g_autoptr(GBytes) payload = arch->kernel.find_payload(file);

	if (!payload) {
		fail(error, "%s is not %s", path, arch->kernel.image_title);
		return NULL;
	}
	return decompress(path, g_bytes_get_data(payload, NULL), g_bytes_get_size(payload), error);
}
