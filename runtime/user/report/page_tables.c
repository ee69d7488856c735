// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/page_tables.h"

#include "lib/base/varint.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <zlib.h>

enum {
	BUFFER_SIZE = 1 << 16,
	ROWS_IN_A_BLOCK = 5000, /* page/data.js has this too */
	MOST_COLUMNS = 16,
	LEAST_MEAN_RUN = 4, /* of equal cells, for storing them as runs to pay */
	/* With this added to its window's bits, zlib writes gzip. */
	GZIP_WRAPPER = 16,
	/* The user waits for the page, so this is one of zlib's quick levels. */
	COMPRESSION_LEVEL = 3,
};

struct table {
	const char *name;
	const struct page_column *columns;
	uint64_t rows, last_time;
};

struct page_tables {
	FILE *out;
	GArray *all; /* of struct table */
	GPtrArray *texts;
	GHashTable *text_numbers; /* by address, and one too high */
	z_stream deflater;
	int base64_state, base64_saved;
	uint32_t block_rows;
	int64_t block[MOST_COLUMNS][ROWS_IN_A_BLOCK]; /* of the latest table */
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
	if (tables->raw_size > BUFFER_SIZE - LONGEST_VARINT)
		write_raw(tables, Z_NO_FLUSH);
	tables->raw_size =
		(size_t)(put_signed(tables->raw + tables->raw_size, value) - tables->raw);
}

static struct table *latest_table(const struct page_tables *tables)
{
	return &g_array_index(tables->all, struct table, tables->all->len - 1);
}

/* The cells follow a count of their runs, each a value and a length, or else follow a 0. */
static void write_cells(struct page_tables *tables, const int64_t *cells, uint32_t count)
{
	uint32_t runs = 1;

	for (uint32_t i = 1; i < count; i++)
		runs += cells[i] != cells[i - 1];
	if (runs > count / LEAST_MEAN_RUN) {
		add_varint(tables, 0);
		for (uint32_t i = 0; i < count; i++)
			add_varint(tables, cells[i]);
		return;
	}
	add_varint(tables, runs);
	for (uint32_t start = 0, end = 1; start < count; start = end++) {
		while (end < count && cells[end] == cells[start])
			end++;
		add_varint(tables, cells[start]);
		add_varint(tables, end - start);
	}
}

static void write_block(struct page_tables *tables)
{
	for (uint32_t column = 0; tables->block_rows && latest_table(tables)->columns[column].name;
	     column++)
		write_cells(tables, tables->block[column], tables->block_rows);
	tables->block_rows = 0;
}

void page_tables_begin(struct page_tables *tables, const char *name,
		       const struct page_column *columns)
{
	const struct table table = { name, columns, .rows = 0 };

	write_block(tables);
	g_array_append_val(tables->all, table);
}

void page_tables_add(struct page_tables *tables, const int64_t *cells)
{
	struct table *table = latest_table(tables);

	for (uint32_t column = 0; table->columns[column].name; column++) {
		g_assert(column < MOST_COLUMNS);

		int64_t *kept = &tables->block[column][tables->block_rows];

		*kept = cells[column];
		if (table->columns[column].cell != CELL_TIME)
			continue;
		*kept = (int64_t)((uint64_t)cells[column] - table->last_time);
		table->last_time = (uint64_t)cells[column];
	}
	table->rows++;
	if (++tables->block_rows == ROWS_IN_A_BLOCK)
		write_block(tables);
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
	write_block(tables);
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
	fputs("],\n\"texts\":", out);
	write_json_texts(out,
			 (string_list){ (const char **)tables->texts->pdata, tables->texts->len });
}
