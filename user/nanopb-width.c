// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the flag that makes nanopb's header agree with its library. One that was
 * built with PB_FIELD_32BIT has larger structures, though its header may not say
 * so. It shows as the library clears an iterator, by how much it clears.
 */

#include <pb_common.h>
#include <stdio.h>

int main(void)
{
	static const pb_msgdesc_t no_fields[2];
	pb_field_iter_t iterators[2];

	memset(iterators, 0xff, sizeof(iterators));
	pb_field_iter_begin(iterators, no_fields, NULL);
	if (!iterators[1].descriptor)
		puts("-DPB_FIELD_32BIT");
	return 0;
}
