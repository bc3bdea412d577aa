// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/namespaces.h"
#include "analysis/model/tasks.h"

GArray *namespace_host_ids(const struct trace_facts *facts, uint64_t namespace,
			   uint32_t inner)
{
	/* By pid, the namespace's level + 1. A process comes before its threads. */
	g_autoptr(GHashTable) levels = g_hash_table_new(NULL, NULL);
	GArray *found = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (unsigned int i = 0; facts->inner_ids && i < facts->inner_ids->len;
	     i++) {
		const struct inner_id *id =
			&g_array_index(facts->inner_ids, struct inner_id, i);
		void *pid = GUINT_TO_POINTER(id->pid);
		void *level = GUINT_TO_POINTER(id->level + 1);

		if (id->namespace == namespace)
			g_hash_table_insert(levels, pid, level);
		else if (id->namespace &&
			 g_hash_table_lookup(levels, pid) == level)
			g_hash_table_remove(levels, pid);

		if (id->inner == inner &&
		    g_hash_table_lookup(levels, pid) == level &&
		    !pids_contain(found, id->tid))
			g_array_append_val(found, id->tid);
	}
	return found;
}
