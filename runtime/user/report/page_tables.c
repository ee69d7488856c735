// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/page_tables.h"

#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <zlib.h>

enum {
	BUFFER_SIZE = 1 << 16,
	LONGEST_VARINT = 10,
	/* With this added to its window's bits, zlib writes gzip. */
	GZIP_WRAPPER = 16,
	/* Higher levels take twice as long, and save a few parts in a hundred. */
	COMPRESSION_LEVEL = 3,
};

struct table {
	const char *name;
	const struct page_column *columns;
	uint64_t rows;
	int64_t last_time;
};

struct page_tables {
	FILE *out;
	GArray *all; /* of struct table */
	GPtrArray *texts;
	GHashTable *text_numbers; /* by address, and one too high */
	z_stream deflater;
	int base64_state, base64_saved;
	size_t raw_size;
	uint8_t raw[BUFFER_SIZE], packed[BUFFER_SIZE];
	char encoded[2 * BUFFER_SIZE];
};

struct page_tables *page_tables_create(FILE *out)
{
	struct page_tables *tables = g_new0(struct page_tables, 1);

	tables->out = out;
	tables->all = g_array_new(FALSE, FALSE, sizeof(struct table));
	tables->texts = g_ptr_array_new();
	tables->text_numbers = g_hash_table_new(NULL, NULL);
	if (deflateInit2(&tables->deflater, COMPRESSION_LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		g_error("cannot allocate a compressor");
	return tables;
}

void page_tables_destroy(struct page_tables *tables)
{
	deflateEnd(&tables->deflater);
	g_array_unref(tables->all);
	g_ptr_array_unref(tables->texts);
	g_hash_table_unref(tables->text_numbers);
	g_free(tables);
}

static void write_raw(struct page_tables *tables, int flush)
{
	z_stream *deflater = &tables->deflater;

	deflater->next_in = tables->raw;
	deflater->avail_in = (uInt)tables->raw_size;
	do {
		deflater->next_out = tables->packed;
		deflater->avail_out = BUFFER_SIZE;
		deflate(deflater, flush);

		const size_t size = g_base64_encode_step(
			tables->packed, BUFFER_SIZE - deflater->avail_out, FALSE, tables->encoded,
			&tables->base64_state, &tables->base64_saved);

		fwrite(tables->encoded, 1, size, tables->out);
	} while (!deflater->avail_out);
	tables->raw_size = 0;
}

static void add_varint(struct page_tables *tables, int64_t value)
{
	uint64_t rest = value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;

	if (tables->raw_size > BUFFER_SIZE - LONGEST_VARINT)
		write_raw(tables, Z_NO_FLUSH);
	for (; rest > 0x7f; rest >>= 7)
		tables->raw[tables->raw_size++] = (uint8_t)(rest | 0x80);
	tables->raw[tables->raw_size++] = (uint8_t)rest;
}

void page_tables_begin(struct page_tables *tables, const char *name,
		       const struct page_column *columns)
{
	const struct table table = { name, columns, .rows = 0 };

	g_array_append_val(tables->all, table);
}

void page_tables_add(struct page_tables *tables, const int64_t *cells)
{
	struct table *table = &g_array_index(tables->all, struct table, tables->all->len - 1);

	for (const struct page_column *column = table->columns; column->name; column++, cells++) {
		if (column->cell != CELL_TIME) {
			add_varint(tables, *cells);
			continue;
		}
		add_varint(tables, (int64_t)((uint64_t)*cells - (uint64_t)table->last_time));
		table->last_time = *cells;
	}
	table->rows++;
}

int64_t page_tables_text(struct page_tables *tables, const char *text)
{
	char *key = (char *)(text ?: "");
	guint count = GPOINTER_TO_UINT(g_hash_table_lookup(tables->text_numbers, key));

	if (!count) {
		g_ptr_array_add(tables->texts, key);
		count = tables->texts->len;
		g_hash_table_insert(tables->text_numbers, key, GUINT_TO_POINTER(count));
	}
	return count - 1;
}

void page_tables_finish(struct page_tables *tables)
{
	write_raw(tables, Z_FINISH);

	const size_t size = g_base64_encode_close(FALSE, tables->encoded, &tables->base64_state,
						  &tables->base64_saved);

	fwrite(tables->encoded, 1, size, tables->out);
	fputc('\n', tables->out);
}

void page_tables_write_catalogue(const struct page_tables *tables)
{
	static const char *const cell_names[] = {
		[CELL_ID] = "id", [CELL_AMOUNT] = "amount", [CELL_TIME] = "time"
	};
	FILE *out = tables->out;

	fputs("\"tables\":[", out);
	for (guint i = 0; i < tables->all->len; i++) {
		const struct table *table = &g_array_index(tables->all, struct table, i);

		fprintf(out, "%s\n{\"name\":\"%s\",\"rows\":%" PRIu64 ",\"columns\":{",
			i ? "," : "", table->name, table->rows);
		for (const struct page_column *column = table->columns; column->name; column++)
			fprintf(out, "%s\"%s\":\"%s\"", column == table->columns ? "" : ",",
				column->name, cell_names[column->cell]);
		fputs("}}", out);
	}
	fputs("],\n\"texts\":[", out);
	for (guint i = 0; i < tables->texts->len; i++) {
		fputs(i ? "," : "", out);
		write_json_text(out, tables->texts->pdata[i]);
	}
	fputc(']', out);
}
