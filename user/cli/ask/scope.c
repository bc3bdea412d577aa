// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>

#include "analysis/model/namespaces.h"
#include "base/files.h"
#include "base/workload.h"
#include "cli/ask/scope.h"
#include "cli/text.h"

bool scope_add_workloads(struct question *q, const char *list, GError **error)
{
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	g_auto(GStrv) names = workload_split(list);

	if (!*names)
		return misuse(error, "--cgroup names nothing");

	if (q->workloads)
		g_strv_builder_addv(all, (const char **)q->workloads);
	g_strv_builder_addv(all, (const char **)names);
	g_strfreev(q->workloads);
	g_strfreev(q->filter.cgroups);
	q->workloads = g_strv_builder_end(all);
	q->filter.cgroups = workload_globs(q->workloads);
	return true;
}

bool scope_place_window(struct question *q, const struct trace_facts *facts,
			GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct window window = { q->typed_start, q->typed_end, q->start,
				 q->end };
	const char *warning;

	if (!window_place(&window, &facts->wall, MAX(facts->start, 0),
			  facts->end, warnings, error))
		return false;
	for_each_of(warning, warnings, 0)
		say("warning: %s", warning);
	q->start = window.start;
	q->end = MIN(window.end, TIME_MAX);
	return true;
}

/* A namespace's number means something only within one boot. 0 if it is another's. */
static uint64_t own_namespace(const struct model *model)
{
	g_autofree char *boot_id =
		read_text("/proc/sys/kernel/random", "boot_id");
	const char *recorded = model_text(model, model->facts.subject.boot_id);
	struct stat own;

	return !g_strcmp0(boot_id, recorded) &&
			       !stat("/proc/self/ns/pid", &own) ?
		       own.st_ino :
		       0;
}

void scope_place_pids(struct question *q, const struct model *model)
{
	uint64_t namespace = q->filter.pids ? own_namespace(model) : 0;
	g_autoptr(GArray) typed = NULL;

	if (!namespace)
		return;

	typed = q->filter.pids;
	q->filter.pids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (unsigned int i = 0; i < typed->len; i++) {
		uint32_t pid = g_array_index(typed, uint32_t, i);
		g_autoptr(GArray) found =
			namespace_host_ids(&model->facts, namespace, pid);

		for (unsigned int j = 0; j < found->len; j++)
			say("pid %u of this container is the host's %u, which the trace calls it by",
			    pid, g_array_index(found, uint32_t, j));
		if (!found->len)
			g_array_append_val(found, pid);
		g_array_append_vals(q->filter.pids, found->data, found->len);
	}
}

static bool is_among(char *name, char *const *paths)
{
	g_auto(GStrv) globs = workload_globs((char *[]){ name, NULL });

	while (*paths && !workload_has(globs, *paths))
		paths++;
	return *paths || !strcmp(name, "/");
}

GPtrArray *scope_unmatched(const struct question *q, const struct model *model)
{
	GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
	g_autofree char **paths =
		(char **)g_hash_table_get_keys_as_array(model->cgroups, NULL);

	for (char **name = q->workloads; name && *name; name++) {
		g_autofree char *nearest = NULL;

		if (is_among(*name, paths))
			continue;
		nearest = *paths ? workload_suggest(*name, paths) :
				   g_strdup(", which names no cgroups");
		g_ptr_array_add(
			sentences,
			g_strdup_printf(
				"--cgroup %s matches no task of the trace%s",
				*name, nearest));
	}
	return sentences;
}

void scope_warn(const struct question *q, const struct model *model)
{
	g_autoptr(GPtrArray) sentences = scope_unmatched(q, model);
	const char *sentence;

	for_each_of(sentence, sentences, 0)
		say("warning: %s", sentence);
}
