// SPDX-License-Identifier: GPL-2.0-only
/* The report as JSON: one function for each type of row. */

#include "analysis/json/describe.h"

static json_t *add_object(json_t *array)
{
	json_t *object = json_object();

	json_array_append_new(array, object);
	return object;
}

/* A macro, so that each @put_row can name the type of its row. */
#define put_list(to, key, model, list, put_row)                              \
	do {                                                                 \
		json_t *array = json_put(to, key, json_array());             \
                                                                             \
		for (unsigned int i = 0; i < (list)->len; i++)               \
			put_row(add_object(array), model, (list)->pdata[i]); \
	} while (0)

static void put_period(json_t *to, int64_t start, int64_t duration)
{
	json_put_number(to, "start_ns", start);
	json_put_number(to, "duration_ns", duration);
}

static void put_times(json_t *to, const struct times *times)
{
	static const char *const keys[] = { "running_ns",   "runnable_ns",
					    "throttled_ns", "io_ns",
					    "blocked_ns",   "sleeping_ns",
					    "unknown_ns" };

	for (int use = 0; use < NR_USES; use++)
		json_put_number(to, keys[use], times->of[use]);
}

static void put_command(json_t *to, const struct model *model,
			const struct process *process)
{
	describe_process(to, model, process);
	json_put_text(to, "cmdline", model_text(model, process->cmdline));
}

static void put_wait(json_t *to, const struct model *model,
		     const struct thread_wait *wait)
{
	describe_thread(to, model, wait->thread);
	put_period(to, wait->start, wait->duration);
	if (wait->is_partial)
		json_put(to, "partial", json_true());
	if (wait->state)
		describe_state(to, model, wait->state);
}

static void put_tally(json_t *to, const char *key, const struct tally *tally)
{
	json_put_text(to, key, tally->name);
	json_put_number(to, "count", tally->count);
	json_put_number(to, "total_ns", tally->total);
	json_put_number(to, "worst_ns", tally->worst);
}

static void put_traffic(json_t *to, const char *key,
			const struct traffic *traffic)
{
	json_put_text(to, key, traffic->name);
	json_put_number(to, "count", traffic->count);
	json_put_number(to, "total_ns", traffic->total);
	json_put_number(to, "median_ns", traffic->median);
	json_put_number(to, "p99_ns", traffic->p99);
	json_put_number(to, "worst_ns", traffic->worst);
	json_put_number(to, "written_bytes", traffic->written);
}

static void put_loss(json_t *to, const struct model *model,
		     const struct loss *loss)
{
	put_period(to, loss->start, loss->duration);
	json_put_number(to, "cpu", loss->cpu);
	json_put_number(to, "count", loss->count);
}

static void put_thread(json_t *to, const struct model *model,
		       const struct tally *tally)
{
	put_times(describe_thread(to, model, tally->thread), &tally->times);
}

static void put_process(json_t *to, const struct model *model,
			const struct process_times *busy)
{
	put_command(to, model, busy->process);
	put_times(to, &busy->times);
	put_list(to, "threads", model, busy->threads, put_thread);
}

static void put_executable(json_t *to, const struct model *model,
			   const struct tally *tally)
{
	json_put_text(to, "name", tally->name);
	json_put_number(to, "count", tally->count);
	put_times(to, &tally->times);
}

static void put_step(json_t *to, const struct model *model,
		     const struct job_step *step)
{
	put_command(to, model, step->process);
	put_period(to, step->start, step->duration);
	put_times(to, &step->times);
}

static void put_job(json_t *to, const struct model *model,
		    const struct job *job)
{
	json_t *part;

	put_command(to, model, job->root);
	json_put_number(to, "processes", job->processes);
	put_period(to, job->start, job->duration);
	put_list(to, "executables", model, job->executables, put_executable);
	put_list(to, "longest", model, job->longest, put_step);
	part = json_put(to, "parallelism", json_array());
	for (int i = 0; i < JOB_PERIODS; i++)
		json_array_append_new(part, json_real(job->parallelism[i]));
	put_list(to, "critical_path", model, job->critical_path, put_step);
	part = json_put(to, "serial", job->alone ? json_object() : json_null());
	if (job->alone) {
		put_step(part, model, &job->serial);
		json_put_number(part, "alone_ns", job->alone);
	}
}

static void put_holder(json_t *to, const struct model *model,
		       const struct tally *tally)
{
	describe_thread(to, model, tally->thread);
	json_put_number(to, "duration_ns", tally->total);
}

static void put_latency(json_t *to, const struct model *model,
			const struct latency *latency)
{
	static const char *const causes[] = { "throttled", "contention",
					      "idle" };

	put_wait(to, model, &latency->wait);
	json_put_number(to, "cpu", latency->cpu);
	json_put_number(to, "throttled_ns", latency->throttled);
	json_put_text(to, "cgroup", latency->cgroup);
	put_list(to, "holders", model, latency->holders, put_holder);
	json_put_text(to, "cause", causes[latency->cause]);
	json_put_number(to, "waits", latency->waits);
	put_times(json_put(to, "total", json_object()), &latency->total);
}

static void put_waker(json_t *to, const struct model *model,
		      const struct waker *waker)
{
	if (!waker->wait.thread) {
		json_put(to, "interrupt", json_true());
		if (waker->ending)
			json_put_text(to, "ended_by",
				      ending_code(waker->ending));
		return;
	}
	if (waker->wait.state)
		put_wait(to, model, &waker->wait);
	else
		describe_thread(to, model, waker->wait.thread);
	json_put_number(to, "woke_ns", waker->woke);
	put_times(to, &waker->times);
}

static void put_stall(json_t *to, const struct model *model,
		      const struct stall *stall)
{
	put_wait(to, model, &stall->wait);
	put_list(to, "chain", model, stall->chain, put_waker);
	if (stall->skipped)
		json_put_number(to, "chain_skipped", stall->skipped);
	if (stall->goes_on)
		json_put(to, "chain_goes_on", json_true());
}

static void put_function(json_t *to, const struct model *model,
			 const struct tally *tally)
{
	put_tally(to, "function", tally);
	json_put_number(to, "io_ns", tally->times.of[USE_IO]);
}

static void put_interrupt(json_t *to, const struct model *model,
			  const struct tally *tally)
{
	put_tally(to, "name", tally);
	json_put(to, "sampled", json_boolean(!tally->count));
}

static void put_slice(json_t *to, const struct model *model,
		      const struct tally *tally)
{
	put_tally(to, "name", tally);
}

static void put_state(json_t *to, const struct model *model,
		      const struct tally *tally)
{
	describe_state(to, model, tally->state);
	json_put_number(to, "duration_ns", tally->total);
}

static void put_writer(json_t *to, const struct model *model,
		       const struct writer *writer)
{
	describe_process(to, model, writer->process);
	json_put_number(to, "written_bytes", writer->written);
	json_put_number(to, "io_ns", writer->waited);
}

static void put_file(json_t *to, const struct model *model,
		     const struct traffic *file)
{
	put_traffic(to, "path", file);
	if (!file->fsync.thread)
		return;
	to = json_put(to, "worst", json_object());
	put_wait(to, model, &file->fsync);
	put_list(to, "waits", model, file->states, put_state);
	put_list(to, "writers", model, file->writers, put_writer);
}

static void put_device(json_t *to, const struct model *model,
		       const struct traffic *device)
{
	put_traffic(to, "device", device);
	json_put_number(to, "read_bytes", device->read);
}

static void put_stack(json_t *to, const struct model *model,
		      const struct stack_weight *stack)
{
	json_put_text(to, "process", stack->program);
	json_put(to, "stack", describe_stack(model->names, stack->stack));
	json_put_number(to, "weight", stack->weight);
	json_put_number(to, "count", stack->count);
}

/* Stacks share most of their functions, so each name is made once. */
json_t *describe_stacks(const struct model *model, const GPtrArray *stacks)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	json_t *array = json_array(), *frames, *frame;
	const struct stack_weight *stack;
	size_t i;

	for_each_of(stack, stacks, 0) {
		g_autoptr(GPtrArray)
			texts = names_stack(model->names, stack->stack);
		json_t *row = add_object(array);

		put_stack(row, model, stack);
		frames = json_object_get(row, "stack");
		json_array_foreach(frames, i, frame)
			if (g_hash_table_contains(names, texts->pdata[i]))
				json_array_set(frames, i,
					       g_hash_table_lookup(
						       names, texts->pdata[i]));
			else
				g_hash_table_insert(names, texts->pdata[i],
						    frame);
	}
	return array;
}

static void put_workload(json_t *to, const struct model *model,
			 const struct tally *tally)
{
	json_put_text(to, "name", tally->name);
	json_put_number(to, "threads", tally->count);
	put_times(to, &tally->times);
}

static void put_omission(json_t *to, const struct model *model,
			 const struct omission *omission)
{
	json_put_text(to, "cause", omission->cause);
	json_put_text(to, "message", omission->message);
}

static void put_trigger(json_t *to, const struct model *model,
			const struct slice *trigger)
{
	describe_slice(to, model, trigger);
	describe_time(to, model, trigger->start, trigger->start);
}

static json_t *name_or_null(const struct model *model, uint32_t name)
{
	return name ? json_text(model_text(model, name)) : json_null();
}

static void put_origin(json_t *to, const struct model *model)
{
	const struct trace_facts *facts = &model->facts;
	g_autofree char *start =
		wall_is_known(&facts->wall) ?
			wall_format(&facts->wall, facts->start, 'T') :
			NULL;

	json_put(to, "host", name_or_null(model, facts->subject.host));
	json_put(to, "boot_id", name_or_null(model, facts->subject.boot_id));
	json_put(to, "trace_start_time",
		 start ? json_text(start) : json_null());
	json_put(to, "redacted", json_boolean(facts->is_redacted));
}

static void put_facts(json_t *to, const struct model *model)
{
	json_put_number(to, "trace_start_ns", model->facts.start);
	put_origin(to, model);
	json_put_number(to, "cpus", model->coverage.online);
	json_put_number(to, "events", (json_int_t)model->facts.events);
	json_put_text(to, "kernel", model_text(model, model->facts.release));
	json_put(to, "warnings", json_text_list(model->facts.warnings));
	put_list(to, "omissions", model, model->facts.omissions, put_omission);
	if (model->trigger)
		put_trigger(json_put(to, "trigger", json_object()), model,
			    model->trigger);
	put_list(to, "other_triggers", model, model->other_triggers,
		 put_trigger);
}

json_t *describe_report(const struct report *r)
{
	const struct model *model = r->model;
	json_t *to = describe_findings(json_object(), r);

	put_period(to, r->start, r->duration);
	put_facts(to, model);
	describe_machine(to, model);
	json_put_number(to, "cpu_time_ns", r->cpu_time);
	put_list(to, "losses", model, r->losses, put_loss);
	json_put_number(to, "lost", r->lost);
	put_list(to, "processes", model, r->processes, put_process);
	put_list(to, "workloads", model, r->workloads, put_workload);
	put_times(json_put(to, "total", json_object()), &r->total);
	if (model->recorded.command)
		put_times(json_put(to, "command",
				   describe_process(json_object(), model,
						    model->recorded.command)),
			  &r->command);
	else
		json_put(to, "command", json_null());
	if (r->job.root)
		put_job(json_put(to, "job", json_object()), model, &r->job);
	else
		json_put(to, "job", json_null());
	put_list(to, "latencies", model, r->latencies, put_latency);
	put_list(to, "stalls", model, r->stalls, put_stall);
	put_list(to, "blocking_functions", model, r->functions, put_function);
	put_list(to, "files", model, r->files, put_file);
	put_list(to, "devices", model, r->devices, put_device);
	put_list(to, "interrupts", model, r->interrupts, put_interrupt);
	put_list(to, "slices", model, r->slices, put_slice);
	put_list(to, "stacks", model, r->stacks, put_stack);
	put_list(to, "heap_peaks", model, r->peaks, put_stack);
	return to;
}
