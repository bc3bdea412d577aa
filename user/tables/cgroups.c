// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "tables/cgroups.h"

struct cgroups {
	GHashTable *paths; /* by id */
	uint64_t root;
	char unknown[32];
};

struct cgroups *cgroups_new(void)
{
	struct cgroups *cgroups = g_new0(struct cgroups, 1);

	cgroups->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return cgroups;
}

void cgroups_free(struct cgroups *cgroups)
{
	g_hash_table_unref(cgroups->paths);
	g_free(cgroups);
}

void cgroups_learn(struct cgroups *cgroups, uint64_t id, const char *path)
{
	if (!strcmp(path, "/") && !(id >> RINGSIDE_HIERARCHY_SHIFT))
		cgroups->root = id;
	if (*path)
		g_hash_table_insert(cgroups->paths, GSIZE_TO_POINTER(id),
				    g_strdup(path));
	else
		g_hash_table_remove(cgroups->paths, GSIZE_TO_POINTER(id));
}

const char *cgroups_path(struct cgroups *cgroups, uint64_t id)
{
	const char *path =
		g_hash_table_lookup(cgroups->paths, GSIZE_TO_POINTER(id));

	if (path)
		return path;
	/* A v1 hierarchy was mounted during the recording, and this is its root. */
	if (id >> RINGSIDE_HIERARCHY_SHIFT && (uint32_t)id == 1)
		return "/";
	g_snprintf(cgroups->unknown, sizeof(cgroups->unknown),
		   "(cgroup %" PRIu64 ")", id);
	return cgroups->unknown;
}

bool cgroups_move(struct cgroups *cgroups, struct task *task, uint64_t id)
{
	if (task->cgroup == id)
		return false;
	task->cgroup = id;
	task->left_root_cgroup |= id != cgroups->root;
	return true;
}
