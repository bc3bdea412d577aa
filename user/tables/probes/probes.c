// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tables/probes/probes.h"

static guint hash_place(const void *key)
{
	const struct capture_probe *place = &((const struct probe *)key)->place;

	return place->function ? g_str_hash(place->function) : place->offset;
}

static gboolean same_place(const void *a, const void *b)
{
	const struct probe *first = a, *second = b;

	return first->kind == second->kind &&
	       first->place.fd == second->place.fd &&
	       first->place.offset == second->place.offset &&
	       !g_strcmp0(first->place.function, second->place.function);
}

static void free_probe(void *data)
{
	struct probe *probe = data;

	g_free((char *)probe->place.function);
	g_free(probe->name);
	g_free(probe);
}

struct probes *probes_new(void)
{
	struct probes *probes = g_new(struct probes, 1);

	*probes = (struct probes){
		.all = g_ptr_array_new_with_free_func(free_probe),
		.skipped = g_ptr_array_new_with_free_func(g_free),
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.fds = g_array_new(FALSE, FALSE, sizeof(int)),
		.known = g_hash_table_new(hash_place, same_place),
	};
	return probes;
}

void probes_free(struct probes *probes)
{
	for (unsigned int i = 0; i < probes->fds->len; i++)
		close(g_array_index(probes->fds, int, i));
	g_array_unref(probes->fds);
	g_hash_table_unref(probes->known);
	g_ptr_array_unref(probes->warnings);
	g_ptr_array_unref(probes->skipped);
	g_ptr_array_unref(probes->all);
	g_free(probes);
}

/* Of several names for one function, the last stays, which is the plainest. */
struct probe *probes_add(struct probes *probes, struct probe like)
{
	struct probe *probe = g_hash_table_lookup(probes->known, &like);

	if (!probe) {
		probe = g_memdup2(&like, sizeof(like));
		probe->place.function = g_strdup(like.place.function);
		probe->name = NULL;
		g_ptr_array_add(probes->all, probe);
		g_hash_table_add(probes->known, probe);
	}
	if (like.name) {
		g_free(probe->name);
		probe->name = g_strdup(like.name);
	}
	probe->roles |= like.roles;
	probe->is_required |= like.is_required;
	return probe;
}

bool probes_refuse(struct probes *probes, bool is_required, const char *name,
		   const char *reason, GError **error)
{
	if (is_required)
		return fail_with(error, ENOTSUP, "%s cannot be probed: %s",
				 name, reason);
	g_ptr_array_add(probes->skipped,
			g_strdup_printf("%s: %s", name, reason));
	return true;
}
