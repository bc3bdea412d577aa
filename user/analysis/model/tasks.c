// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/model/tasks.h"
#include "base/workload.h"

/* The kernel cuts a task's name to this. */
#define COMM_MAX 15

/* Without a label, the main thread's name, or the program's if the first was cut short from it. */
const char *process_name(const struct names *names,
			 const struct process *process)
{
	const char *comm =
		names_text(names, process->leader ? process->leader->name : 0);
	const char *program = names_text(names, process->program);

	if (!process->id)
		return "kernel";
	if (process->label)
		return names_text(names, process->label);
	if (!process->is_kthread && strrchr(program, '/'))
		program = strrchr(program, '/') + 1;
	return !*comm || (strlen(comm) == COMM_MAX &&
			  g_str_has_prefix(program, comm)) ?
		       program :
		       comm;
}

bool filter_is_set(const struct task_filter *filter)
{
	return filter->pids || filter->comm || filter->cgroups;
}

bool pids_contain(const GArray *pids, uint32_t pid)
{
	for (unsigned int i = 0; i < pids->len; i++)
		if (g_array_index(pids, uint32_t, i) == pid)
			return true;
	return false;
}

struct matcher matcher_begin(const struct task_filter *filter,
			     const struct names *names)
{
	return (struct matcher){ filter, names, g_hash_table_new(NULL, NULL),
				 g_ptr_array_new(),
				 g_hash_table_new(NULL, NULL) };
}

void matcher_end(struct matcher *m)
{
	g_hash_table_unref(m->shortcuts);
	g_ptr_array_unref(m->path);
	g_hash_table_unref(m->cgroups);
}

/*
 * Each process on the way gets a shortcut to where the climb stopped, so a long line
 * of forks is climbed once. Until then its shortcut is to itself, which ends the
 * circle that a damaged trace can make.
 */
static bool descends(struct matcher *m, struct process *process)
{
	const GArray *pids = m->filter->pids;
	struct process *next;

	while (!pids_contain(pids, process->pid) &&
	       (next = g_hash_table_lookup(m->shortcuts, process) ?:
			       process->parent) &&
	       next != process) {
		g_hash_table_insert(m->shortcuts, process, process);
		g_ptr_array_add(m->path, process);
		process = next;
	}
	for (unsigned int i = 0; i < m->path->len; i++)
		g_hash_table_insert(m->shortcuts, m->path->pdata[i], process);
	g_ptr_array_set_size(m->path, 0);
	return pids_contain(pids, process->pid);
}

static bool is_called(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static bool wants_cgroup(struct matcher *m, uint32_t cgroup)
{
	void *name = GUINT_TO_POINTER(cgroup), *is_wanted;

	if (!g_hash_table_lookup_extended(m->cgroups, name, NULL, &is_wanted)) {
		is_wanted = GINT_TO_POINTER(workload_has(
			m->filter->cgroups, names_text(m->names, cgroup)));
		g_hash_table_insert(m->cgroups, name, is_wanted);
	}
	return is_wanted;
}

bool matcher_wants(struct matcher *m, const struct thread *thread)
{
	const struct task_filter *filter = m->filter;
	const struct names *names = m->names;

	if (filter->pids && !pids_contain(filter->pids, thread->tid) &&
	    !descends(m, thread->process))
		return false;
	if (filter->cgroups && !wants_cgroup(m, thread->cgroup))
		return false;
	return !filter->comm ||
	       is_called(filter->comm, names_text(names, thread->name)) ||
	       is_called(filter->comm, process_name(names, thread->process));
}
