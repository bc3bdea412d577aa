// SPDX-License-Identifier: GPL-2.0-only
/* Probes cannot allocate, so their tables are made here, at the caller's expense. */

#include <linux/random.h>
#include <linux/slab.h>

#include "probes/detours.h"
#include "probes/operands.h"
#include "probes/slab.h"
#include "probes/spans.h"
#include "probes/stack.h"
#include "probes/timing.h"
#include "probes/waits.h"
#include "tracer.h"

static int alloc_stacks(struct rs_tracer *tr)
{
	tr->scratch = kvcalloc(nr_cpu_ids * RINGSIDE_NR_LEVELS, sizeof(*tr->scratch),
			       GFP_KERNEL_ACCOUNT);
	tr->mapped_files = kvcalloc(RS_NR_MAPPED_FILES, sizeof(u32), GFP_KERNEL_ACCOUNT);
	return tr->scratch && tr->mapped_files ? 0 : -ENOMEM;
}

static int alloc_slab(struct rs_tracer *tr)
{
	int cpu;

	tr->slab = kvzalloc(struct_size(tr->slab, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!tr->slab)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		tr->slab->cpus[cpu].sampler.random = get_random_u64();
	return 0;
}

static int alloc_timing(struct rs_tracer *tr)
{
	int cpu;

	tr->timing = kvzalloc(struct_size(tr->timing, arrivals, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!tr->timing)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		tr->timing->arrivals[cpu].work = IRQ_WORK_INIT_HARD(rs_timing_arrive);
		tr->timing->arrivals[cpu].tr = tr;
	}
	return 0;
}

static int alloc_spans(struct rs_tracer *tr)
{
	tr->spans = kvzalloc(sizeof(*tr->spans), GFP_KERNEL_ACCOUNT);
	return tr->spans ? 0 : -ENOMEM;
}

static int alloc_detours(struct rs_tracer *tr)
{
	tr->detours = alloc_percpu_gfp(struct rs_detours, GFP_KERNEL_ACCOUNT);
	return tr->detours ? 0 : -ENOMEM;
}

static int alloc_waits(struct rs_tracer *tr)
{
	tr->causes = alloc_percpu_gfp(struct rs_cause, GFP_KERNEL_ACCOUNT);
	tr->waits = kvzalloc(struct_size(tr->waits, sleepers, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	return tr->causes && tr->waits ? 0 : -ENOMEM;
}

static int alloc_operands(struct rs_tracer *tr)
{
	tr->operands = kvzalloc(struct_size(tr->operands, drafts, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	return tr->operands ? 0 : -ENOMEM;
}

int rs_tracer_init(struct rs_tracer *tr)
{
	const struct rs_config *config = &tr->config;
	int err = 0;

	tr->frequencies = kvcalloc(nr_cpu_ids, sizeof(*tr->frequencies), GFP_KERNEL_ACCOUNT);
	if (!tr->frequencies)
		return -ENOMEM;

	tr->blocked_reasons = rs_wants(config, sched_blocked_reason);
	if (rs_wants(config, mappings))
		err = alloc_stacks(tr);
	if (rs_wants(config, detours) || rs_wants(config, memory_limit))
		err = err ?: alloc_detours(tr);
	if (rs_wants(config, slab))
		err = err ?: alloc_slab(tr);
	if (rs_wants(config, off_cpu) || rs_wants(config, wait_triggers) ||
	    rs_wants(config, kind_triggers))
		err = err ?: alloc_timing(tr);
	if (rs_wants(config, span_triggers))
		err = err ?: alloc_spans(tr);
	if (rs_wants(config, waits))
		err = err ?: alloc_waits(tr);
	if (rs_wants(config, calls))
		err = err ?: alloc_operands(tr);

	if (err)
		rs_tracer_uninit(tr);
	return err;
}

static bool is_valid(const struct ringside_operand *operand)
{
	/* Some take the next argument too, and the result is no pointer. */
	return operand->capture < RINGSIDE_NR_CAPTURES &&
	       (operand->index < RINGSIDE_RESULT ||
		(operand->index == RINGSIDE_RESULT && operand->at_exit &&
		 operand->capture == RINGSIDE_CAPTURE_FILE));
}

int rs_tracer_plan_call(struct rs_tracer *tr, const struct ringside_call_plan *plan)
{
	int i;

	if (plan->id >= RINGSIDE_NR_CALL_IDS)
		return -ERANGE;
	for (i = 0; i < RINGSIDE_OPERANDS_MAX; i++)
		if (!is_valid(&plan->operands[i]))
			return -ERANGE;
	tr->operands->plans[plan->id] = *plan;
	return 0;
}

void rs_tracer_sync(struct rs_tracer *tr)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (tr->timing)
			irq_work_sync(&tr->timing->arrivals[cpu].work);
}

void rs_tracer_uninit(struct rs_tracer *tr)
{
	kvfree(tr->scratch);
	kvfree(tr->mapped_files);
	free_percpu(tr->detours);
	kvfree(tr->slab);
	kvfree(tr->timing);
	kvfree(tr->spans);
	kvfree(tr->operands);
	kvfree(tr->frequencies);
	kvfree(tr->waits);
	free_percpu(tr->causes);
}
