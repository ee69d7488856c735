// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/histogram.h"

#include "runtime/common/format.h"

enum {
	NARROWEST_LABEL = 5,
	ROWS_AT_EACH_END = 2, /* the empty rows before the first value and after the last */
	LONGEST_NUMBER = 24
};

struct text {
	char bytes[LONGEST_NUMBER];
	int32_t length;
};

static struct text number_text(const char *prefix, int64_t value)
{
	struct text text = { .length = 0 };
	struct spile_writer writer = { text.bytes, text.bytes + sizeof(text.bytes), false };

	spile_write_text(&writer, prefix);
	spile_format_number(&writer, spile_plain_conversion('d', 0), value);
	text.length = (int32_t)(writer.at - text.bytes);
	return text;
}

static struct text label_of(const struct spile_histogram *shape, int32_t row)
{
	const int32_t last = (int32_t)shape->bucket_count - 1;
	const int32_t power = row - SPILE_LOG_ZERO_BUCKET;

	if (!shape->step && power < 0)
		return number_text("", (int64_t)(0 - (1ULL << (-power - 1))));
	if (!shape->step)
		return number_text("", power ? (int64_t)(1ULL << (power - 1)) : 0);
	if (!row)
		return number_text("<", shape->start);
	return number_text(row == last ? ">" : "",
			   (int64_t)((uint64_t)shape->start +
				     (uint64_t)shape->step * (uint64_t)(row - 1 - (row == last))));
}

static void write_right_aligned(struct spile_writer *writer, struct text text, int32_t width)
{
	spile_write_repeated(writer, ' ', width - text.length);
	spile_write_bytes(writer, text.bytes, (uint32_t)text.length);
}

struct layout {
	int32_t first, last; /* rows */
	int32_t label_width, count_width;
	int64_t per_mark; /* the count that one @ stands for */
};

/* A linear histogram's two outer rows, and a logarithmic one's negative rows, are not used as
 * padding. */
static void choose_rows(const struct spile_histogram_table *table, struct layout *layout)
{
	int32_t lowest = 0, highest = (int32_t)table->shape.bucket_count - 1;
	int32_t first = lowest, last = highest;

	while (first < last && !table->counts[first])
		first++;
	while (last > first && !table->counts[last])
		last--;
	if (table->shape.step) {
		lowest += first != lowest;
		highest -= last != highest;
	} else if (first >= SPILE_LOG_ZERO_BUCKET) {
		lowest = SPILE_LOG_ZERO_BUCKET;
	}
	layout->first = first - ROWS_AT_EACH_END > lowest ? first - ROWS_AT_EACH_END : lowest;
	layout->last = last + ROWS_AT_EACH_END < highest ? last + ROWS_AT_EACH_END : highest;
}

static struct layout lay_out(const struct spile_histogram_table *table)
{
	struct layout layout = { .label_width = NARROWEST_LABEL };
	int64_t largest = 1;

	choose_rows(table, &layout);
	for (int32_t row = layout.first; row <= layout.last; row++) {
		const int32_t width = label_of(&table->shape, row).length;

		if (width > layout.label_width)
			layout.label_width = width;
		if (table->counts[row] > largest)
			largest = table->counts[row];
	}
	layout.count_width = number_text("", largest).length;
	layout.per_mark = (largest - 1) / table->shape.bar_width + 1;
	return layout;
}

static bool is_near_data(const struct spile_histogram_table *table, int32_t row)
{
	for (int32_t other = row - table->shape.margin; other <= row + table->shape.margin; other++)
		if (other >= 0 && other < (int32_t)table->shape.bucket_count &&
		    table->counts[other])
			return true;
	return table->shape.margin < 0;
}

static void write_row(struct spile_writer *writer, const struct spile_histogram_table *table,
		      const struct layout *layout, int32_t row)
{
	const int64_t count = table->counts[row];
	const int32_t marks = count > 0 ? (int32_t)(count / layout->per_mark) : 0;

	write_right_aligned(writer, label_of(&table->shape, row), layout->label_width);
	spile_write_text(writer, " |");
	spile_write_repeated(writer, '@', marks);
	spile_write_repeated(writer, ' ', table->shape.bar_width - marks + 1);
	write_right_aligned(writer, number_text("", count), layout->count_width);
	spile_write_char(writer, '\n');
}

void spile_format_histogram(struct spile_writer *writer, const struct spile_histogram_table *table)
{
	const struct layout layout = lay_out(table);
	bool in_gap = false;

	spile_write_repeated(writer, ' ', layout.label_width - NARROWEST_LABEL);
	spile_write_text(writer, "value |");
	spile_write_repeated(writer, '-', table->shape.bar_width);
	spile_write_text(writer, " count\n");
	for (int32_t row = layout.first; row <= layout.last; row++) {
		const bool shown = is_near_data(table, row);

		/* A gap is marked by the row that ends it, so one at the table's end is not. */
		if (shown && in_gap) {
			spile_write_repeated(writer, ' ', layout.label_width + 1);
			spile_write_text(writer, "~\n");
		}
		if (shown)
			write_row(writer, table, &layout, row);
		in_gap = !shown;
	}
	spile_write_char(writer, '\n');
}
