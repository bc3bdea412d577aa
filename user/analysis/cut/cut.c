// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/cut.h"
#include "analysis/cut/trimmer.h"
#include "analysis/splice/splice.h"
#include "wire/vocabulary.h"

struct planning {
	struct cut_plan plan;
	struct spot spot;
	struct steps *steps;
};

static bool plan_packet(struct proto packet, void *data, GError **error)
{
	struct planning *p = data;
	const struct parts *parts = &p->spot.parts;

	spot_next(&p->spot, packet);
	if (parts->tag == TracePacket_ftrace_events_tag) {
		steps_read(p->steps, parts->payload);
		edges_follow_bundle(p->plan.edges, &p->spot, p->steps);
		carried_follow_bundle(p->plan.carried, &p->spot, p->steps);
		mentions_follow_bundle(p->plan.mentions, p->steps);
		return true;
	}

	if (parts->tag == TracePacket_process_tree_tag)
		edges_follow_sleepers(p->plan.edges, &p->spot);
	carried_follow(p->plan.carried, &p->spot);
	mentions_follow(p->plan.mentions, parts);
	return true;
}

static bool is_whole(const struct cut_config *c)
{
	struct period span = c->chain->extent.span;

	return c->chain->is_whole && !c->filter &&
	       c->window.start == span.start && c->window.end == span.end;
}

/* A file can have a few events past its end, and the recorder has counted those too. */
static struct bounds bounds_of(const struct cut_config *c)
{
	const struct extent *extent = &c->chain->extent;
	struct bounds bounds = { extent,    c->window,
				 c->window, c->window,
				 c->window, c->filter ? c->census : NULL };

	bounds.kernel.start =
		CLAMP(extent->kernel_start, c->window.start, c->window.end);
	if (c->window.end == extent->span.end)
		bounds.polls.end = TIME_MAX;
	if (is_whole(c) && extent->is_counted)
		bounds.kernel.end = bounds.others.end = TIME_MAX;
	return bounds;
}

static void add_filter(const struct cut_config *c, GByteArray *subject)
{
	const GArray *pids = c->filter->pids;

	for (unsigned int i = 0; pids && i < pids->len; i++)
		draft_number(subject, Subject_pids_tag,
			     g_array_index(pids, uint32_t, i));
	draft_text(subject, Subject_comm_tag, c->filter->comm);
	draft_text(subject, Subject_cgroup_tag, c->workloads);
}

/* The first release named no subject, and a window may lack what it is inferred from. */
static void write_subject(const struct cut_config *c, struct outlet *outlet)
{
	const struct model *model = c->census->model;
	const struct process *recorder = model->recorded.recorder;
	const struct process *command = model->recorded.command;
	uint32_t named = model->facts.subject.recorder;
	g_autoptr(GByteArray) tree = draft_new();
	size_t subject = draft_open(tree, ProcessTree_subject_tag);

	if (!c->filter && (named || !recorder))
		return;
	draft_number(tree, Subject_recorder_pid_tag,
		     named	      ?:
			     recorder ? recorder->pid :
					0);
	if (c->filter)
		add_filter(c, tree);
	else if (command &&
		 (command->end < 0 || command->end > c->window.start))
		draft_number(tree, Subject_command_pid_tag, command->pid);
	draft_close(tree, subject);
	outlet_make(outlet, SEQUENCE_BOOKENDS, c->window.start,
		    TracePacket_process_tree_tag, tree);
}

static bool write_planned(const struct cut_config *c,
			  const struct bounds *bounds,
			  const struct cut_plan *plan, struct outlet *outlet,
			  GError **error)
{
	g_autofree uint64_t *lost = g_new0(uint64_t, CPUS_MAX);
	bool has_all_slices = carried_finish(plan->carried);
	struct extent extent = *bounds->extent;

	if (c->window.start > extent.span.start)
		extent.restated =
			bounds->kernel.start + carried_span(plan->carried);
	mentions_finish(plan->mentions);
	extent_write_head(&extent, c->window, outlet);
	write_subject(c, outlet);
	carried_write_forked(plan->carried, outlet);
	edges_write_start(plan->edges, outlet);
	if (!trimmer_run(c->chain, bounds, plan, outlet, lost, error))
		return false;

	chain_write_omissions(c->chain, c->window, outlet);
	if (!has_all_slices)
		outlet_omission(
			outlet, c->window.end, OMISSION_OPEN_SLICES,
			"markers were too far out of order to be sure which slices are open at the start");
	extent_write_tail(&extent, c->window, lost, is_whole(c), outlet);
	return outlet_check(outlet, error);
}

bool cut_write(const struct cut_config *c, GError **error)
{
	struct bounds bounds = bounds_of(c);
	struct outlet outlet = outlet_begin(c->take, c->data);
	struct planning p = { { edges_new(&bounds), carried_new(&bounds),
				mentions_new(&bounds) },
			      .steps = steps_new() };
	bool ok = splice_replay(c->chain,
				&(struct input_config){ .take = plan_packet,
							.data = &p },
				NULL, error) &&
		  write_planned(c, &bounds, &p.plan, &outlet, error);

	steps_free(p.steps);
	mentions_free(p.plan.mentions);
	carried_free(p.plan.carried);
	edges_free(p.plan.edges);
	outlet_end(&outlet);
	return ok;
}
