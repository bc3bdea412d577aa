// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/model/tasks.h"

/* The kernel cuts a task's name to this. */
#define COMM_MAX 15

/* The main thread's name, or the program's if the first was cut short from it. */
const char *process_name(const struct names *names,
			 const struct process *process)
{
	const char *comm =
		names_text(names, process->leader ? process->leader->name : 0);
	const char *program = names_text(names, process->program);

	if (!process->id)
		return "kernel";
	if (!process->is_kthread && strrchr(program, '/'))
		program = strrchr(program, '/') + 1;
	return !*comm || (strlen(comm) == COMM_MAX &&
			  g_str_has_prefix(program, comm)) ?
		       program :
		       comm;
}

bool filter_is_set(const struct task_filter *filter)
{
	return filter->pids || filter->comm || filter->cgroup;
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
				 g_ptr_array_new() };
}

void matcher_end(struct matcher *m)
{
	g_hash_table_unref(m->shortcuts);
	g_ptr_array_unref(m->path);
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

/* A path is from the root. Any other text is a folder at any depth, or a unit. */
static bool is_below(const char *wanted, const char *cgroup)
{
	const char *start = g_str_has_prefix(wanted, "/sys/fs/cgroup") ?
				    wanted + strlen("/sys/fs/cgroup") :
				    wanted;
	g_autofree char *folder = g_canonicalize_filename(start, "/");
	g_autofree char *path = g_strconcat(cgroup, "/", NULL);
	static const char *const endings[] = { "/", ".service/", ".scope/",
					       ".slice/" };

	if (!folder[1])
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *part = g_strconcat(folder, endings[i], NULL);

		if (*wanted == '/' ? g_str_has_prefix(path, part) :
				     !!strstr(path, part))
			return true;
	}
	return false;
}

bool matcher_wants(struct matcher *m, const struct thread *thread)
{
	const struct task_filter *filter = m->filter;
	const struct names *names = m->names;

	if (filter->pids && !pids_contain(filter->pids, thread->tid) &&
	    !descends(m, thread->process))
		return false;
	if (filter->cgroup &&
	    !is_below(filter->cgroup, names_text(names, thread->cgroup)))
		return false;
	return !filter->comm ||
	       is_called(filter->comm, names_text(names, thread->name)) ||
	       is_called(filter->comm, process_name(names, thread->process));
}
