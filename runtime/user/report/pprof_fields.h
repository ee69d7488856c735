/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes a gzipped protocol buffer apart into its outermost fields, without unpacking all of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	/* protobuf-c takes up to 60 bytes of memory for each byte that it unpacks. */
	LARGEST_FIELD_MB = 2
};

enum field_result {
	FIELD_READ,
	FIELDS_ENDED,
	FIELDS_NOT_GZIP,
	FIELDS_NOT_PROTOBUF,
	FIELD_TOO_LARGE,
};

/* A field's bytes include its key, so that any run of fields is a message. */
struct field {
	uint64_t number;
	const uint8_t *bytes;
	size_t size;
};

struct field_reader;

struct field_reader *field_reader_create(GBytes *compressed);
void field_reader_destroy(struct field_reader *reader);

/* The field's bytes last until the next call. */
enum field_result field_reader_next(struct field_reader *reader, struct field *field);
