// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/model.h"
#include "analysis/read/hash.h"

DEFINE_KEY(key, sizeof(struct track_key))

static void track_free(void *data)
{
	struct track *track = data;

	if (!track)
		return;
	for (unsigned int i = 0; i < track->nr_strips; i++)
		strip_clear(&track->strips[i]);
	if (track->bins)
		strip_clear(track->bins);
	g_clear_pointer(&track->changes, g_array_unref);
	g_free(track->strips);
	g_free(track->bins);
	g_free(track);
}

static void thread_free(void *data)
{
	struct thread *thread = data;

	if (thread->detours)
		strip_clear(thread->detours);
	g_free(thread->detours);
	g_clear_pointer(&thread->cpu_cgroups, g_array_unref);
	g_free(thread);
}

static GPtrArray *from_one(GDestroyNotify free_entry)
{
	GPtrArray *array = g_ptr_array_new_with_free_func(free_entry);

	g_ptr_array_add(array, NULL);
	return array;
}

struct model *model_new(GPtrArray *fleet, struct names *names)
{
	struct model *model = g_new0(struct model, 1);

	model->fleet = fleet;
	model->index = fleet->len;
	g_ptr_array_add(fleet, model);
	model->names = names;
	model->coverage.gaps = periods_new();
	model->threads = g_ptr_array_new_with_free_func(thread_free);
	model->processes = g_ptr_array_new_with_free_func(g_free);
	model->tracks = from_one(track_free);
	model->tracks_by_key = g_hash_table_new(hash_key, same_key);
	model->slices = from_one(g_free);
	model->files = from_one(g_free);
	model->waits = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(model->waits, g_new0(struct wait, 1));
	model->objects = g_ptr_array_new_with_free_func(g_free);
	model->args = g_array_set_size(
		g_array_new(FALSE, TRUE, sizeof(struct slice_arg)), 1);
	model->values =
		g_array_set_size(g_array_new(FALSE, TRUE, sizeof(double)), 1);
	model->writes = g_array_new(FALSE, FALSE, sizeof(struct file_write));
	model->other_triggers = g_ptr_array_new();
	model->cgroups = g_hash_table_new(NULL, NULL);
	fates_init(&model->fates);
	return model;
}

static void free_one(struct model *model)
{
	coverage_clear(&model->coverage, model->facts.cpus);
	g_hash_table_unref(model->tracks_by_key);
	g_clear_pointer(&model->throttles, g_hash_table_unref);
	fates_clear(&model->fates);
	g_ptr_array_unref(model->tracks);
	g_ptr_array_unref(model->slices);
	g_ptr_array_unref(model->files);
	g_ptr_array_unref(model->waits);
	g_ptr_array_unref(model->objects);
	g_array_unref(model->args);
	g_array_unref(model->values);
	g_array_unref(model->writes);
	g_ptr_array_unref(model->other_triggers);
	g_hash_table_unref(model->cgroups);
	g_strfreev(model->recorded.filter.cgroups);
	trace_facts_clear(&model->facts);
	g_ptr_array_unref(model->threads);
	g_ptr_array_unref(model->processes);
	g_free(model);
}

void model_free(struct model *model)
{
	g_autoptr(GPtrArray) fleet = model->fleet;
	struct names *names = model->names;

	for_each_of(model, fleet, 0)
		free_one(model);
	names_free(names);
}

char *fleet_list(const GPtrArray *fleet)
{
	GString *text = g_string_new(NULL);
	const struct model *model;

	for_each_of(model, fleet, 0)
		g_string_append_printf(text, "%s%s", model_at ? ", " : "",
				       machine_name(model));
	return g_string_free(text, FALSE);
}

struct model *fleet_find(const GPtrArray *fleet, const char *name,
			 GError **error)
{
	g_autofree char *all = fleet_list(fleet);
	struct model *model;
	uint64_t id = 0;

	for_each_of(model, fleet, 0)
		if (!g_ascii_strcasecmp(name, machine_name(model)))
			return model;
	if (!strcmp(name, "host") ||
	    g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX, &id, NULL))
		for_each_of(model, fleet, 0)
			if (model->facts.machine.id == id)
				return model;
	(void)fail_with(error, ENOENT, "the trace has no machine '%s', but %s",
			name, all);
	return NULL;
}

bool *filter_apply(const struct task_filter *filter, const struct model *model)
{
	struct matcher matcher = matcher_begin(filter, model->names);
	bool *wanted = g_new(bool, model->threads->len);
	const struct thread *thread;

	for_each_of(thread, model->threads, 0)
		wanted[thread->id] = matcher_wants(&matcher, thread);
	matcher_end(&matcher);
	return wanted;
}

/* A parent has a lower id than the children that it forked. */
void model_add_family(const struct model *model, bool *members,
		      const struct process *root)
{
	const struct process *process;

	members[root->id] = true;
	for_each_of(process, model->processes, root->id + 1)
		members[process->id] |= process->parent &&
					members[process->parent->id];
}

bool track_has_rows(const struct track *track)
{
	return track->nr_strips || track->key.form == FORM_TABLE;
}

struct value slice_arg_value(const struct model *model,
			     const struct slice_arg *arg)
{
	struct value value = { model_text(model, arg->key), arg->type,
			       .number = arg->bits };

	if (value.type == VALUE_TEXT)
		value.text = model_text(model, arg->bits);
	return value;
}

int64_t slice_number(const struct model *model, const struct slice *slice,
		     const char *key)
{
	slice_for_each_arg(arg, model, slice)
		if (!strcmp(model_text(model, arg->key), key))
			return arg->type <= VALUE_UNSIGNED ? arg->bits : 0;
	return 0;
}

const char *slice_text(const struct model *model, const struct slice *slice,
		       const char *key)
{
	slice_for_each_arg(arg, model, slice)
		if (!strcmp(model_text(model, arg->key), key))
			return arg->type == VALUE_TEXT ?
				       model_text(model, arg->bits) :
				       "";
	return "";
}
