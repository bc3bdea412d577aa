// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/encode.h"
#include "sources/waits/columns.h"

#define REFERENCE_SIZE_MAX 3
/*
 * A label is larger than the switch and the waking together. So a CPU has no more
 * than one for each millisecond, beyond a first few.
 */
#define LABELS_BURST 32
#define LABEL_PERIOD_NS 1000000

static void begin(struct wait_columns *columns)
{
	columns->switches = columns->storage;
	columns->wakings = columns->storage + columns->column_size;
	/* No site has every bit set. */
	memset(columns->sites, 0xff, sizeof(columns->sites));
	memset(columns->endings, 0, sizeof(columns->endings));
	columns->labels = 0;
}

struct wait_columns *wait_columns_new(size_t events, struct mounts *mounts,
				      GMutex *lock)
{
	size_t size = events * REFERENCE_SIZE_MAX;
	struct wait_columns *columns = g_malloc(sizeof(*columns) + 2 * size);

	columns->encoder = wait_encoder_new(mounts, lock);
	columns->column_size = size;
	begin(columns);
	return columns;
}

void wait_columns_free(struct wait_columns *columns)
{
	wait_encoder_free(columns->encoder);
	g_free(columns);
}

static void write_column(struct smb_writer *writer, uint32_t field,
			 const uint8_t *start, const uint8_t *end)
{
	if (end > start)
		smb_write_bytes(writer, field, start, end - start);
}

void wait_columns_write(struct wait_columns *columns, struct smb_writer *writer)
{
	if (!wait_encoder_is_empty(columns->encoder)) {
		smb_message_begin(writer, FtraceEventBundle_waits_tag);
		wait_encoder_write(columns->encoder, writer);
		write_column(writer, WaitTable_switch_wait_tag,
			     columns->storage, columns->switches);
		write_column(writer, WaitTable_waking_wait_tag,
			     columns->storage + columns->column_size,
			     columns->wakings);
		smb_message_end(writer);
	}
	begin(columns);
}

static bool may_label(struct wait_columns *columns, uint64_t time)
{
	if (!columns->labels)
		columns->first_label = time;
	return columns->labels <
	       LABELS_BURST + (time - columns->first_label) / LABEL_PERIOD_NS;
}

/* An uninterruptible wait has its function in that place. */
void wait_columns_label(struct wait_columns *columns, struct smb_writer *writer,
			struct interner *interner, uint64_t time,
			const struct ringside_long_waking *record, size_t size)
{
	struct raw_wait raw = { &record->wait, (const uint8_t *)record + size,
				ringside_word_tid(record->task) };
	g_autofree char *label = NULL;

	if (record->wait.state == RINGSIDE_STATE_BLOCKED ||
	    !may_label(columns, time))
		return;
	label = wait_label(columns->encoder, &raw);
	if (!label)
		return;

	columns->labels++;
	encode_label(writer, time, raw.tid,
		     interner_id(interner, INTERNED_KERNEL_SYMBOLS, label));
}
