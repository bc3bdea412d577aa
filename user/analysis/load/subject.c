// SPDX-License-Identifier: GPL-2.0-only
/* Finds the recorder and its command among the processes. */

#include "analysis/load/loader.h"
#include "base/workload.h"

/* Of several that held the number, it is the child of @parent, or else the first. */
static struct process *find(const struct model *model, uint32_t pid,
			    const struct process *parent)
{
	struct process *process, *first = NULL;

	for_each_of(process, model->processes, 1) {
		if (process->pid != pid)
			continue;
		if (parent && process->parent == parent)
			return process;
		first = first ?: process;
	}
	return first;
}

static bool is_ringside(const struct model *model,
			const struct process *process)
{
	return process && !strcmp(model_text(model, process->name), "ringside");
}

/* The first release did not say. Its recorder's only other children were helpers. */
static void infer(struct model *model)
{
	struct recorded *recorded = &model->recorded;
	struct process *process;

	for_each_of(process, model->processes, 1) {
		if (is_ringside(model, process)) {
			if (!recorded->recorder &&
			    strstr(model_text(model, process->cmdline),
				   " record"))
				recorded->recorder = process;
		} else if (process->exec >= 0 &&
			   is_ringside(model, process->parent)) {
			recorded->recorder = process->parent;
			recorded->command = process;
			return;
		}
	}
}

/* A trace that does not say what the names came to has them resolved again. */
static char **cgroups_of(const struct model *model,
			 const struct trace_subject *subject)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	g_auto(GStrv) names = NULL;
	GHashTableIter iter;
	void *path;

	if (!subject->matched) {
		names = workload_split(model_text(model, subject->cgroup));
		return *names ? workload_globs(names) : NULL;
	}

	g_hash_table_iter_init(&iter, subject->matched);
	while (g_hash_table_iter_next(&iter, &path, NULL))
		g_ptr_array_add(paths, workload_glob_of(model_text(
					       model, GPOINTER_TO_UINT(path))));
	g_ptr_array_add(paths, NULL);
	return (char **)g_ptr_array_steal(paths, NULL);
}

void subject_finish(struct model *model)
{
	const struct trace_subject *subject = &model->facts.subject;
	struct recorded *recorded = &model->recorded;

	if (subject->recorder) {
		recorded->recorder = find(model, subject->recorder, NULL);
		recorded->command =
			find(model, subject->command, recorded->recorder);
	} else {
		infer(model);
	}
	recorded->filter = (struct task_filter){
		.pids = subject->pids,
		.comm = subject->comm ? model_text(model, subject->comm) : NULL,
		.cgroups = cgroups_of(model, subject),
	};
}
