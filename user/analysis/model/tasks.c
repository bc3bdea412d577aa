// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/model/tasks.h"

/* A damaged trace can make a process its own ancestor. */
#define ANCESTORS_MAX 1024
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

static bool descends(const GArray *pids, const struct thread *thread)
{
	const struct process *process = thread->process;

	for (int i = 0; process && i < ANCESTORS_MAX;
	     i++, process = process->parent)
		if (pids_contain(pids, process->pid))
			return true;
	return pids_contain(pids, thread->tid);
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

bool filter_wants(const struct task_filter *filter, const struct names *names,
		  const struct thread *thread)
{
	if (filter->pids && !descends(filter->pids, thread))
		return false;
	if (filter->cgroup &&
	    !is_below(filter->cgroup, names_text(names, thread->cgroup)))
		return false;
	return !filter->comm ||
	       is_called(filter->comm, names_text(names, thread->name)) ||
	       is_called(filter->comm, process_name(names, thread->process));
}
