// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "cli/record/choice.h"
#include "cli/record/functions.h"
#include "cli/record/triggers.h"
#include "recorder/workloads.h"

static struct setup_config config_of(const struct record_options *options,
				     const struct catalog *catalog)
{
	pid_t launcher = options->launcher ?: getpid();
	struct setup_config what = {
		.capture = { .flight = { options->flight.length,
					 .rules = rules_of_triggers(options) },
			     .filter = options->filter,
			     .ring_size = options->ring_size,
			     .name = options->name },
		.profile = options->profile,
		.catalog = catalog,
		.lists = { (char **)options->events->pdata,
			   (char **)options->excluded->pdata,
			   options->generic_lane },
		.calls = options->decodes_calls,
		.launcher = options->has_command ? launcher : 0,
	};

	if (options->user_heap)
		what.profile.capture.heap_tag = launcher;
	if (options->only_command)
		what.capture.filter.children_of = launcher;
	return what;
}

static bool choose_probes(struct choice *c, const GPtrArray *functions,
			  GPtrArray *warnings, GError **error)
{
	c->what.probes = c->probes = probes_new();
	if (!function_probes_find(c->probes, functions, c->catalog.tracefs,
				  error))
		return false;
	g_ptr_array_extend(warnings, c->probes->warnings,
			   (GCopyFunc)(void *)g_strdup, NULL);
	return true;
}

bool choice_init(struct choice *c, struct control *control,
		 const struct record_options *options, GPtrArray *warnings,
		 GError **error)
{
	char **workloads = (char **)options->workloads->pdata;
	struct setup_config *what = &c->what;

	c->probes = NULL;
	c->catalog = catalog_open(control_list(control, error));
	*what = config_of(options, &c->catalog);
	if (c->catalog.fast)
		what->selection =
			selection_new(&c->catalog, &what->lists, error);
	if (what->selection)
		what->trigger_events = selection_names(
			&c->catalog, (char **)options->trigger_events->pdata,
			error);
	if (!what->trigger_events ||
	    (options->functions->len &&
	     !choose_probes(c, options->functions, warnings, error)))
		return false;
	if (!*workloads)
		return true;

	what->capture.filter.workloads =
		workloads_find(control, workloads, warnings, error);
	return what->capture.filter.workloads;
}

void choice_clear(struct choice *c)
{
	g_clear_pointer(&c->what.selection, g_array_unref);
	g_clear_pointer(&c->what.trigger_events, g_tree_unref);
	g_array_unref(c->what.capture.flight.rules);
	g_strfreev(c->what.capture.filter.workloads);
	g_clear_pointer(&c->probes, probes_free);
	catalog_clear(&c->catalog);
}
