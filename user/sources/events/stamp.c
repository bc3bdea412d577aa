// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/stamp.h"

bool hole_fill_rarely(struct hole *hole, struct encoder *encoder,
		      const uint8_t *record, size_t size, uint64_t time)
{
	struct bytes text;
	int64_t word;

	if (hole->kind == HOLE_SYMBOL) {
		memcpy(&word, record + hole->offset, sizeof(word));
		hole_end(hole,
			 put_varint(hole->value,
				    encoder_symbol(encoder,
						   hole_number(hole, word),
						   time)));
		return true;
	}

	text = raw_text(&(struct raw){ record, size, 0 }, hole->from);
	if (!text.data ||
	    text.size >=
		    (size_t)(hole->bytes + sizeof(hole->bytes) - hole->value))
		return false;
	*hole->value = text.size;
	hole_end(hole, mempcpy(hole->value + 1, text.data, text.size));
	return true;
}
