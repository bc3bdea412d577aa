// SPDX-License-Identifier: GPL-2.0-only
/* Gathers what events say of each wait into the model's descriptions. */

#include "analysis/load/loader.h"
#include "analysis/read/hash.h"

DEFINE_KEY(wait, sizeof(struct wait))

GHashTable *waits_ids_new(void)
{
	return g_hash_table_new(hash_wait, same_wait);
}

uint32_t waits_id(struct loader *l, const struct wait *wait)
{
	GPtrArray *waits = l->model->waits;
	void *id = g_hash_table_lookup(l->wait_ids, wait);

	if (!id) {
		id = GUINT_TO_POINTER(waits->len);
		g_ptr_array_add(waits, g_memdup2(wait, sizeof(*wait)));
		g_hash_table_insert(l->wait_ids, waits->pdata[waits->len - 1],
				    id);
	}
	return GPOINTER_TO_UINT(id);
}
