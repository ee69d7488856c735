/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bulk of a page's data: tables of numbers, which page/data.js reads. Millions of rows would be
 * slow and large as JSON, so each cell is a zigzag varint, and all the tables follow each other
 * in one gzip stream, in base64. A table is cut into blocks of rows, and a block is stored column
 * by column, so that a column that seldom changes takes next to no room or time. A catalogue in
 * JSON then names the tables and their columns, and has the texts that the cells refer to.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum page_cell {
	CELL_ID, /* fits in 32 bits */
	CELL_AMOUNT,
	CELL_TIME, /* stored as the difference from the row before. A table has at most one */
};

struct page_column {
	const char *name; /* NULL ends a table's columns */
	enum page_cell cell;
};

struct page_tables;

/* The rows go to `out` as they are added. */
struct page_tables *page_tables_create(FILE *out);
void page_tables_destroy(struct page_tables *tables);
typedef struct page_tables page_tables_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page_tables_owner, page_tables_destroy)

/* The name and the columns must last as long as the tables. Tables may share a name. */
void page_tables_begin(struct page_tables *tables, const char *name,
		       const struct page_column *columns);
/* Adds a row to the latest table, with a cell for each of its columns. */
void page_tables_add(struct page_tables *tables, const int64_t *cells);
#define PAGE_ROW(tables, ...) page_tables_add(tables, (const int64_t[]){ __VA_ARGS__ })
/* The number of a text, which must last as long as the tables. NULL is the empty text. */
int64_t page_tables_text(struct page_tables *tables, const char *text);

/* Ends the stream of rows. */
void page_tables_finish(struct page_tables *tables);
/* Writes the members "tables" and "texts". */
void page_tables_write_catalogue(const struct page_tables *tables);
