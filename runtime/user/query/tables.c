// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * SQLite reads the rows where they lie, since inserting millions would take longer than any
 * question. A scan goes thread by thread, which it tells SQLite, so that grouping by thread needs
 * no sort.
 */
#include "runtime/user/query/tables.h"

#include <string.h>

enum {
	LARGEST_ERRNO = 4095,
	FIRST_RESTART_ERRNO = 512,
};

/* Every table starts with these. `owner` is for the questions' own use. */
#define COMMON_COLUMNS                                                             \
	"thread_id INTEGER, pid INTEGER, tid INTEGER, process TEXT, thread TEXT, " \
	"start_ns INTEGER, end_ns INTEGER, time_ns INTEGER, owner INTEGER HIDDEN, "

enum common_column {
	COLUMN_THREAD_ID,
	COLUMN_PID,
	COLUMN_TID,
	COLUMN_PROCESS,
	COLUMN_THREAD,
	COLUMN_START,
	COLUMN_END,
	COLUMN_TIME,
	COLUMN_OWNER,
	COMMON_COLUMN_COUNT
};

/* A column's value: a text, a number, or neither, which is NULL. */
struct cell {
	const char *text;
	int64_t number;
	bool is_number;
};

static const struct cell no_value;

static struct cell number(int64_t value)
{
	return (struct cell){ NULL, value, true };
}

static struct cell number_if(bool is_known, int64_t value)
{
	return is_known ? number(value) : no_value;
}

static struct cell word(const char *text)
{
	return (struct cell){ .text = text };
}

static struct cell text(const struct timeline *timeline, uint32_t text_number)
{
	return word(timeline_text(timeline, text_number));
}

/* Each of these gives the value in one of a table's own columns, which are counted from 0. */
typedef struct cell cell_reader(const struct timeline *timeline, const void *row, int column);

static struct cell read_run(const struct timeline *timeline G_GNUC_UNUSED, const void *row,
			    int column G_GNUC_UNUSED)
{
	return number(((const struct run_row *)row)->cpu);
}

/* Like other work that is timed as a whole, a wait for a CPU counts where it ends. */
static bool has_latency(const struct timeline *timeline, const struct wait_row *wait)
{
	if (wait->flags & WAIT_HAS_NO_END || wait->end > timeline->selection.until)
		return false;
	return wait->departure == SPILE_LEFT_RUNNABLE ? !(wait->flags & WAIT_BEGAN_UNSEEN) :
							wait->flags & WAIT_WAS_WOKEN;
}

#define WAIT_COLUMNS                                                                          \
	"woken_ns INTEGER, blocked_ns INTEGER, latency_ns INTEGER, cause TEXT, device TEXT, " \
	"waker_tid INTEGER, waker TEXT, is_idle INTEGER, stack INTEGER"

static struct cell read_wait(const struct timeline *timeline, const void *row, int column)
{
	const struct wait_row *wait = row;
	const struct timeline_owner *waker = timeline_owner(timeline, wait->waker);
	const int64_t woken = timeline_clamp(timeline, wait->woken);
	const bool has_kind = wait->stack && wait->departure != SPILE_LEFT_RUNNABLE;
	const struct cell cells[] = {
		number(woken),
		number(woken - timeline_clamp(timeline, wait->start)),
		number_if(has_latency(timeline, wait), wait->end - wait->woken),
		word(wait_cause_name(wait)),
		text(timeline, wait->device),
		number_if(wait->waker != NO_OWNER, waker->tid),
		wait->waker != NO_OWNER ? text(timeline, waker->name) : no_value,
		number_if(has_kind, wait->kind >= SPILE_WAIT_CONDITION),
		number_if(wait->stack, wait->stack),
	};

	return cells[column];
}

static struct cell read_sample(const struct timeline *timeline G_GNUC_UNUSED, const void *row,
			       int column)
{
	const struct sample_row *sample = row;

	return column ? number_if(sample->stack, sample->stack) : number(sample->cpu);
}

/* A call that a signal interrupts returns one of the kernel's own codes, which programs never see.
 */
static const char *name_of_error(int64_t result)
{
	static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND",
						"ENOIOCTLCMD", "ERESTART_RESTARTBLOCK" };

	if (result >= 0 || result < -LARGEST_ERRNO)
		return NULL;

	const size_t restart = (size_t)(-result - FIRST_RESTART_ERRNO);

	return restart < G_N_ELEMENTS(restarts) ? restarts[restart] : strerrorname_np((int)-result);
}

static struct cell read_syscall(const struct timeline *timeline, const void *row, int column)
{
	const struct named_row *call = row;

	return column == 0 ? text(timeline, call->name) :
	       column == 1 ? number(call->number) :
			     word(name_of_error(call->number));
}

static struct cell read_block_io(const struct timeline *timeline, const void *row, int column)
{
	static const char *const operations[] = { "read", "write", "flush", "other" };
	const struct named_row *io = row;

	return column ? word(operations[MIN((uint64_t)io->number, G_N_ELEMENTS(operations) - 1)]) :
			text(timeline, io->name);
}

/* The table of marks has only the first of these columns. */
static struct cell read_named(const struct timeline *timeline, const void *row, int column)
{
	const struct named_row *named = row;

	return column ? number(named->cpu) : text(timeline, named->name);
}

#define PROGRAM_COLUMNS \
	"parent INTEGER, command TEXT, cpu_ns INTEGER, has_start INTEGER, ending TEXT"

static struct cell read_program(const struct timeline *timeline, const void *row, int column)
{
	const struct program_row *program = row;
	const struct cell cells[] = {
		number(program->parent),
		text(timeline, program->command),
		number_if(timeline->recorded & SPILE_RECORDS_SWITCHES, program->cpu_time),
		number(program->has_start && program->start >= timeline->selection.since),
		program->end <= timeline->selection.until ? text(timeline, program->ending) :
							    no_value,
	};

	return cells[column];
}

#define STEP_COLUMNS "state TEXT, waiter TEXT, command TEXT, stack INTEGER"

static struct cell read_step(const struct timeline *timeline, const void *row, int column)
{
	const struct step_row *step = row;
	const struct cell cells[] = {
		text(timeline, step->state),
		step->awaited_by != NO_OWNER ?
			text(timeline, timeline_owner(timeline, step->awaited_by)->process) :
			no_value,
		text(timeline, timeline_owner(timeline, step->owner)->command),
		number_if(step->stack, step->stack),
	};

	return cells[column];
}

const char *const table_names[TIMELINE_TABLES] = {
	[TABLE_RUNS] = "runs",		[TABLE_WAITS] = "waits",
	[TABLE_SAMPLES] = "samples",	[TABLE_SYSCALLS] = "syscalls",
	[TABLE_BLOCK_IO] = "block_io",	[TABLE_INTERRUPTS] = "interrupts",
	[TABLE_MARKS] = "marks",	[TABLE_PROGRAMS] = "programs",
	[TABLE_PATH] = "critical_path",
};

static const struct {
	const char *columns;
	cell_reader *read;
} layouts[TIMELINE_TABLES] = {
	[TABLE_RUNS] = { "cpu INTEGER", read_run },
	[TABLE_WAITS] = { WAIT_COLUMNS, read_wait },
	[TABLE_SAMPLES] = { "cpu INTEGER, stack INTEGER", read_sample },
	[TABLE_SYSCALLS] = { "name TEXT, result INTEGER, error TEXT", read_syscall },
	[TABLE_BLOCK_IO] = { "disk TEXT, operation TEXT", read_block_io },
	[TABLE_INTERRUPTS] = { "name TEXT, cpu INTEGER", read_named },
	[TABLE_MARKS] = { "name TEXT", read_named },
	[TABLE_PROGRAMS] = { PROGRAM_COLUMNS, read_program },
	[TABLE_PATH] = { STEP_COLUMNS, read_step },
};

struct virtual_table {
	sqlite3_vtab base;
	const struct timeline *timeline;
	enum timeline_table table;
};

struct cursor {
	sqlite3_vtab_cursor base;
	const struct timeline *timeline;
	enum timeline_table table;
	bool shows_all; /* the rows of threads that were not chosen too */
	uint32_t next_thread, end_thread;
	const char *row, *rows_end; /* within one thread. `row` is NULL after the last */
	size_t row_size;
	int64_t row_id;
};

/* A table has its module's name, which is the first argument. */
static int connect_table(sqlite3 *database, void *timeline, int count G_GNUC_UNUSED,
			 const char *const *arguments, sqlite3_vtab **result,
			 char **message G_GNUC_UNUSED)
{
	enum timeline_table table = 0;

	while (table < TIMELINE_TABLES - 1 && strcmp(table_names[table], arguments[0]) != 0)
		table++;

	g_autofree char *declaration =
		g_strconcat("CREATE TABLE x(" COMMON_COLUMNS, layouts[table].columns, ")", NULL);
	const struct virtual_table made = { .timeline = timeline, .table = table };
	const int status = sqlite3_declare_vtab(database, declaration);

	*result = status == SQLITE_OK ? g_memdup2(&made, sizeof(made)) : NULL;
	return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
	g_free(table);
	return SQLITE_OK;
}

/* A scan of one thread's rows gets that thread's number as its argument. */
static int plan_scan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan)
{
	plan->estimatedRows = 1000000;
	for (int i = 0; i < plan->nConstraint; i++) {
		const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];

		if (constraint->usable && constraint->iColumn == COLUMN_THREAD_ID &&
		    constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
			plan->aConstraintUsage[i].argvIndex = 1;
			plan->estimatedRows = 1000;
			break;
		}
	}
	plan->estimatedCost = (double)plan->estimatedRows;
	plan->orderByConsumed = plan->nOrderBy == 1 &&
				plan->aOrderBy[0].iColumn == COLUMN_THREAD_ID &&
				!plan->aOrderBy[0].desc;
	return SQLITE_OK;
}

/* A mark is of the whole run, and a path leads through any thread unless some were named. */
static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result)
{
	const struct virtual_table *table = (const struct virtual_table *)base;
	const struct cursor cursor = {
		.timeline = table->timeline,
		.table = table->table,
		.shows_all = table->table == TABLE_MARKS ||
			     (table->table == TABLE_PATH &&
			      !selection_names_threads(&table->timeline->selection)),
	};

	*result = g_memdup2(&cursor, sizeof(cursor));
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	g_free(cursor);
	return SQLITE_OK;
}

static void move_to_next_thread(struct cursor *cursor)
{
	cursor->row = NULL;
	while (!cursor->row && cursor->next_thread < cursor->end_thread) {
		const struct rows *rows =
			cursor->timeline->threads.items[cursor->next_thread++]->rows[cursor->table];

		if (!rows)
			continue;
		cursor->row_size = rows->row_size;
		cursor->row = rows->data;
		cursor->rows_end = rows->data + rows->len * cursor->row_size;
		cursor->row_id = (int64_t)cursor->next_thread << 32;
	}
}

static int next_row(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = (struct cursor *)base;

	do {
		if (cursor->row && cursor->row + cursor->row_size < cursor->rows_end)
			cursor->row += cursor->row_size;
		else
			move_to_next_thread(cursor);
		cursor->row_id++;
	} while (cursor->row && !cursor->shows_all &&
		 !timeline_owner(cursor->timeline, ((const struct row *)cursor->row)->owner)
			  ->is_chosen);
	return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan G_GNUC_UNUSED,
		      const char *plan_text G_GNUC_UNUSED, int count, sqlite3_value **arguments)
{
	struct cursor *cursor = (struct cursor *)base;
	const uint32_t threads = cursor->timeline->threads.count;
	const uint64_t first = count ? (uint64_t)sqlite3_value_int64(arguments[0]) : 0;

	cursor->next_thread = (uint32_t)MIN(first, threads);
	cursor->end_thread = count ? MIN(cursor->next_thread + 1, threads) : threads;
	cursor->row = NULL;
	return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
	return !((const struct cursor *)cursor)->row;
}

static struct cell read_common(const struct cursor *cursor, enum common_column column)
{
	const struct timeline *timeline = cursor->timeline;
	const struct row *row = (const struct row *)cursor->row;
	const struct timeline_owner *owner = timeline_owner(timeline, row->owner);
	const int64_t start = is_timed_as_a_whole(cursor->table) ?
				      row->start :
				      timeline_clamp(timeline, row->start);

	switch (column) {
	case COLUMN_THREAD_ID:
		return number(cursor->next_thread - 1);
	case COLUMN_PID:
		return number(owner->pid);
	case COLUMN_TID:
		return number(owner->tid);
	case COLUMN_PROCESS:
		return text(timeline, owner->process);
	case COLUMN_THREAD:
		return text(timeline, owner->name);
	case COLUMN_START:
		return number(start);
	case COLUMN_END:
		return number(timeline_clamp(timeline, row->end));
	case COLUMN_TIME:
		return number(timeline_clamp(timeline, row->end) - start);
	default:
		return number(row->owner);
	}
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
	const struct cursor *cursor = (const struct cursor *)base;
	const struct cell cell = column < COMMON_COLUMN_COUNT ?
					 read_common(cursor, (enum common_column)column) :
					 layouts[cursor->table].read(cursor->timeline, cursor->row,
								     column - COMMON_COLUMN_COUNT);

	if (cell.is_number)
		sqlite3_result_int64(result, cell.number);
	else
		sqlite3_result_text(result, cell.text, -1, SQLITE_STATIC);
	return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *result)
{
	*result = ((const struct cursor *)cursor)->row_id;
	return SQLITE_OK;
}

void tables_attach(sqlite3 *database, const struct timeline *timeline)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xBestIndex = plan_scan,
		.xDisconnect = disconnect_table,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = start_scan,
		.xNext = next_row,
		.xEof = is_at_end,
		.xColumn = read_column,
		.xRowid = read_row_id,
	};

	for (enum timeline_table table = 0; table < TIMELINE_TABLES; table++)
		sqlite3_create_module(database, table_names[table], &module, (void *)timeline);
}
