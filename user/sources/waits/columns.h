/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A bundle's WaitTable. It has a reference for each compact switch and waking, so each
 * of those needs one call here.
 */
#ifndef SOURCES_WAITS_COLUMNS_H
#define SOURCES_WAITS_COLUMNS_H

#include "base/spread.h"
#include "sources/interner.h"
#include "sources/waits/encoder.h"

#define RECENT_SITES_BITS 8

struct recent_site {
	uint16_t site;
	uint16_t wait;
};

struct wait_columns {
	uint8_t *switches; /* the ends of the two columns */
	uint8_t *wakings;
	struct recent_site sites[1 << RECENT_SITES_BITS];
	uint16_t endings[RINGSIDE_NR_ENDINGS];

	struct wait_encoder *encoder;
	unsigned int labels;
	uint64_t first_label; /* its time */
	size_t column_size;
	uint8_t storage[];
};

/* For @events of each kind in a bundle. The rest is as for wait_encoder_new(). */
struct wait_columns *wait_columns_new(size_t events, struct mounts *mounts,
				      GMutex *lock);
void wait_columns_free(struct wait_columns *columns);

/* As a field of the open bundle, unless it would say nothing. Then starts afresh. */
void wait_columns_write(struct wait_columns *columns,
			struct smb_writer *writer);

/* Adds an event to the open bundle, from which Perfetto shows the wait's reason. */
void wait_columns_label(struct wait_columns *columns, struct smb_writer *writer,
			struct interner *interner, uint64_t time,
			const struct ringside_long_waking *record, size_t size);

/* For a switch that begins no wait. */
static inline void wait_columns_skip(struct wait_columns *columns)
{
	*columns->switches++ = 0;
}

static inline void wait_columns_sleep(struct wait_columns *columns,
				      uint16_t site)
{
	struct recent_site *recent =
		&columns->sites[spread(site, RECENT_SITES_BITS)];

	if (G_UNLIKELY(recent->site != site))
		*recent = (struct recent_site){
			site, wait_of_site(columns->encoder, site)
		};
	columns->switches = put_varint(columns->switches, recent->wait);
}

static inline void wait_columns_wake(struct wait_columns *columns,
				     enum ringside_ending ending)
{
	uint16_t *wait = &columns->endings[ending];

	if (G_UNLIKELY(!*wait))
		*wait = wait_of_ending(columns->encoder, ending);
	columns->wakings = put_varint(columns->wakings, *wait);
}

static inline void
wait_columns_wake_long(struct wait_columns *columns,
		       const struct ringside_long_waking *record, size_t size)
{
	columns->wakings =
		put_varint(columns->wakings,
			   wait_of_waking(columns->encoder, record, size));
}

#endif
