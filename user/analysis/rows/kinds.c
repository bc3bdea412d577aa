// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/rows/kinds.h"

#define FRAME_ACTUAL 0
#define FRAME_EXPECTED 1

/* An int32 keeps the low half of what is too wide for it, as the format says. */

static char *text_of(const struct pick *p, uint32_t name)
{
	return (char *)model_text(p->model, name);
}

static char *arg_of(const struct pick *p, const char *key)
{
	return (char *)slice_text(p->model, p->slice, key);
}

static int64_t whole(double value)
{
	return (int64_t)CLAMP(value, -0x1p62, 0x1p62);
}

static int32_t args_of(const struct pick *p)
{
	return p->slice->args ? (int32_t)p->slice->id : NONE;
}

static const struct process *process_of(const struct pick *p)
{
	return track_process(p->track) ?: p->slice->thread->process;
}

static void cpu(const struct pick *p, SphData *row)
{
	const struct thread *thread = model_thread(p->model, p->span.data);

	ROW(cpu_data, .process_id = thread->process->pid,
	    .cpu = p->track->key.cpu, .tid = thread->tid, .id = thread->id,
	    .dur = p->dur, .start_time = p->start);
}

static void cpu_state(const struct pick *p, SphData *row)
{
	ROW(cpu_state_data, .value = whole(*p->values), .dur = p->dur,
	    .start_ts = p->start);
}

static void cpu_freq(const struct pick *p, SphData *row)
{
	ROW(cpu_freq_data, .cpu = p->track->key.cpu, .value = whole(*p->values),
	    .dur = p->dur, .start_ns = p->start);
}

static void cpu_freq_limit(const struct pick *p, SphData *row)
{
	ROW(cpu_freq_limit_data, .max = whole(p->values[0]),
	    .min = whole(p->values[1]), .value = whole(p->values[0]),
	    .start_ns = p->start,
	    .dur = p->is_unfinished ? p->query->end - p->start : p->dur);
}

static void clock_value(const struct pick *p, SphData *row)
{
	ROW(clock_data, .filter_id = p->track->id, .value = whole(*p->values),
	    .start_ns = p->start);
}

static void irq(const struct pick *p, SphData *row)
{
	ROW(irq_data, .start_ns = p->start, .dur = p->dur,
	    .arg_set_id = args_of(p), .id = p->slice->id);
}

static void process(const struct pick *p, SphData *row)
{
	ROW(process_data, .cpu = p->strip->level, .dur = p->dur,
	    .start_time = p->start);
}

static void process_mem(const struct pick *p, SphData *row)
{
	ROW(process_mem_data, .track_id = p->track->id,
	    .value = whole(*p->values), .start_time = p->start,
	    .ts = p->span.start);
}

static void startup(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->slice->thread;

	ROW(process_startup_data, .pid = process_of(p)->pid, .tid = thread->tid,
	    .itid = thread->id, .start_time = p->start,
	    .dur = p->is_unfinished ? 0 : p->dur, .startName = p->slice->code);
}

static void library(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->slice->thread;

	ROW(process_soInit_data, .depth = p->strip->level,
	    .pid = process_of(p)->pid, .tid = thread->tid, .itid = thread->id,
	    .start_time = p->start, .dur = p->dur, .id = p->slice->id);
}

static void system_event(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->slice->thread;

	g_snprintf(p->text, PICK_TEXT_SIZE, "%u", p->slice->id);
	ROW(hi_sys_event_data, .id = p->slice->id, .ts = p->start,
	    .pid = thread->process->pid, .tid = thread->tid,
	    .uid = thread->process->uid, .seq = p->text,
	    .depth = p->slice->code, .dur = 1);
}

static void log_line(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->slice->thread;

	ROW(log_data, .id = p->slice->id,
	    .pid = thread->id ? (int32_t)thread->process->pid : NONE,
	    .tid = thread->id ? (int32_t)thread->tid : NONE,
	    .start_ts = p->start, .depth = p->slice->code, .dur = 1);
}

static void virtual_mem(const struct pick *p, SphData *row)
{
	double before =
		p->span.row ?
			*model_values(p->model,
				      p->strip->rows[p->span.row - 1].data) :
			*p->values;

	ROW(virtual_mem_data, .start_time = p->start, .filter_id = p->track->id,
	    .value = whole(*p->values), .duration = p->dur,
	    .max_value = whole(p->track->most),
	    .delta = whole(*p->values - before));
}

static void energy(const struct pick *p, SphData *row)
{
	ROW(energy_data, .id = p->span.data, .start_ns = p->start,
	    .event_name = text_of(p, p->track->key.name),
	    .app_key = text_of(p, p->track->unit),
	    .event_value = g_ascii_dtostr(p->text, PICK_TEXT_SIZE, *p->values));
}

static void frame(const struct pick *p, SphData *row)
{
	const struct slice *marker = model_slice(p->model, p->slice->parent);
	const struct slice *shown =
		p->slice->link ? model_slice(p->model, p->slice->link) : NULL;
	const struct process *app = track_process(marker->track) ?:
					    marker->thread->process;
	const struct process *compositor = shown ? shown->thread->process :
						   NULL;
	bool is_actual = !strcmp(text_of(p, p->track->key.name), "actual");

	ROW(frame_data, .id = shown ? (int32_t)shown->id : NONE,
	    .frame_type = "frameTime", .ipid = app->id, .name = p->slice->value,
	    .app_dur = p->dur,
	    .dur = shown ? MAX(shown->end - p->span.start, p->dur) : p->dur,
	    .ts = p->start,
	    .type = is_actual ? G_STRINGIFY(FRAME_ACTUAL) :
				G_STRINGIFY(FRAME_EXPECTED),
	    .jank_tag = p->slice->code, .pid = app->pid,
	    .cmdline = text_of(p, app->name),
	    .rs_ts = shown ? shown->start - p->model->facts.start : NONE,
	    .rs_vsync = shown ? p->slice->value : NONE,
	    .rs_dur = shown ? shown->end - shown->start : NONE,
	    .rs_ipid = shown ? (int32_t)compositor->id : NONE,
	    .rs_pid = shown ? (int32_t)compositor->pid : NONE,
	    .rs_name = shown ? (int32_t)compositor->name : NONE);
}

static void animation(const struct pick *p, SphData *row)
{
	ROW(frame_animation_data, .animation_id = p->slice->parent,
	    .status = p->slice->code, .start_ts = p->start,
	    .end_ts = p->start + p->dur, .name = text_of(p, p->slice->name));
}

static void window(const struct pick *p, SphData *row)
{
	ROW(frame_dynamic_data, .id = p->slice->id, .x = arg_of(p, "x"),
	    .y = arg_of(p, "y"), .width = arg_of(p, "width"),
	    .height = arg_of(p, "height"), .alpha = arg_of(p, "alpha"),
	    .ts = p->start, .app_name = text_of(p, p->slice->name));
}

static void spacing(const struct pick *p, SphData *row)
{
	ROW(frame_spacing_data, .id = p->slice->parent, .x = arg_of(p, "x"),
	    .y = arg_of(p, "y"), .current_frame_width = arg_of(p, "width"),
	    .current_frame_height = arg_of(p, "height"), .current_ts = p->start,
	    .name_id = text_of(p, p->slice->name));
}

static void operation(const struct pick *p, SphData *row)
{
	ROW(ebpf_data, .start_ns = p->start, .end_ns = p->start + p->dur,
	    .dur = p->dur, .size = p->is_bin ? whole(*p->values) : NONE);
}

static void tracker(const struct pick *p, SphData *row)
{
	ROW(tracker_data, .start_ns = p->start, .value = whole(*p->values));
}

static void ability(const struct pick *p, SphData *row)
{
	ROW(ability_data, .value = whole(*p->values), .start_ns = p->start,
	    .dur = p->track->key.form == FORM_RATE ? whole(p->values[1]) :
						     p->dur);
}

/* A state with a waker or a reason has arguments, known by its thread and row. */
static void thread_state(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->track->key.thread;
	enum thread_state state = state_in(p->span.data);
	uint32_t detail = state_detail(p->span.data);
	bool has_args = detail &&
			(state == STATE_RUNNABLE || state_is_waiting(state));

	ROW(process_thread_data,
	    .cpu = state == STATE_RUNNING ? (int32_t)detail : NONE,
	    .dur = p->dur, .id = thread->id, .tid = thread->tid,
	    .state = (char *)state_code(state), .pid = thread->process->pid,
	    .start_time = p->start,
	    .arg_set_id = has_args ? (int64_t)thread->id << 32 | p->span.row :
				     NONE);
}

static void slice(const struct pick *p, SphData *row)
{
	ROW(process_func_data, .start_ts = p->start,
	    .dur = p->is_unfinished ? NONE : p->dur, .argsetid = args_of(p),
	    .depth = p->strip->level, .id = p->slice->id,
	    .itid = p->slice->thread->id ? (int32_t)p->slice->thread->id : NONE,
	    .ipid = process_of(p)->id ? (int32_t)process_of(p)->id : NONE);
}

static void samples(const struct pick *p, SphData *row)
{
	ROW(hiperf_data, .start_ns = p->start,
	    .event_count = p->is_bin ? whole(p->values[0]) : p->slice->value,
	    .sample_count = p->is_bin ? whole(p->values[1]) : 1,
	    .event_type_id = p->slice->name,
	    .callchain_id = p->slice->stack ? (int64_t)p->slice->stack : NONE);
}

static void call_chart(const struct pick *p, SphData *row)
{
	ROW(hiperf_call_chart_data, .callchain_id = p->slice->stack,
	    .start_ts = p->start, .event_count = p->slice->value,
	    .thread_id = p->slice->thread->tid, .cpu_id = p->slice->cpu,
	    .event_type_id = p->slice->name);
}

static void expected_frame(const struct pick *p, SphData *row)
{
	ROW(process_janks_frames_data, .ts = p->start, .dur = p->dur,
	    .pid = process_of(p)->pid, .id = p->slice->id,
	    .name = p->slice->value, .type = FRAME_EXPECTED,
	    .depth = p->strip->level);
}

static void actual_frame(const struct pick *p, SphData *row)
{
	ROW(process_janks_actual_data, .ts = p->start, .dur = p->dur,
	    .pid = process_of(p)->pid, .id = p->slice->id,
	    .name = p->slice->value, .type = FRAME_ACTUAL,
	    .jank_tag = p->slice->code,
	    .dst_slice = p->slice->link ? (int32_t)p->slice->link : NONE,
	    .depth = p->strip->level);
}

static void input(const struct pick *p, SphData *row)
{
	const struct thread *thread = p->slice->thread;

	ROW(process_input_event_data, .start_ts = p->start, .dur = p->dur,
	    .argsetid = args_of(p), .tid = thread->tid,
	    .pid = thread->process->pid,
	    .is_main_thread = thread == thread->process->leader,
	    .track_id = thread->id, .parent_id = NONE, .id = p->slice->id,
	    .cookie = p->slice->value, .depth = p->strip->level);
}

static void script_heap(const struct pick *p, SphData *row)
{
	ROW(heap_files_data, .id = p->slice->id,
	    .name = text_of(p, p->slice->name), .start_ts = p->start,
	    .end_ts = p->start + p->dur, .size = p->slice->value,
	    .pid = process_of(p)->pid);
}

/* Only a clock's sample has a length. A node's id is its callsite's + 1. */
static void profile_sample(const struct pick *p, SphData *row)
{
	int64_t dur = strstr(text_of(p, p->slice->name), "clock") ?
			      whole((double)p->slice->value) :
			      0;

	ROW(cpu_profiler_data, .id = p->slice->id,
	    .function_id = p->slice->stack + 1, .start_time = p->start,
	    .end_time = p->start + dur, .dur = dur, .name_id = NONE,
	    .url_id = NONE, .line = NONE, .column = NONE, .hit_count = NONE,
	    .children_string = NONE, .parent_id = NONE);
}

static void cpu_load(const struct pick *p, SphData *row)
{
	ROW(cpu_ability_data,
	    .value = g_ascii_formatd(p->text, PICK_TEXT_SIZE, "%.2f",
				     p->values[0]),
	    .start_ns = p->start, .dur = whole(p->values[1]));
}

const struct row_kind row_kinds[] = {
	[KIND(cpu_data)] = { cpu, RULE_LONGEST, true },
	[KIND(cpu_state_data)] = { cpu_state, RULE_BOTH },
	[KIND(cpu_freq_data)] = { cpu_freq, RULE_BOTH },
	[KIND(cpu_freq_limit_data)] = { cpu_freq_limit, RULE_LONGEST },
	[KIND(clock_data)] = { clock_value, RULE_ALL },
	[KIND(irq_data)] = { irq, RULE_LONGEST, true },
	[KIND(process_data)] = { process, RULE_LONGEST, true },
	[KIND(process_mem_data)] = { process_mem, RULE_ALL },
	[KIND(process_startup_data)] = { startup, RULE_ALL },
	[KIND(process_soInit_data)] = { library, RULE_ALL },
	[KIND(hi_sys_event_data)] = { system_event, RULE_LONGEST },
	[KIND(log_data)] = { log_line, RULE_LONGEST },
	[KIND(virtual_mem_data)] = { virtual_mem, RULE_LONGEST },
	[KIND(energy_data)] = { energy, RULE_ALL },
	[KIND(frame_data)] = { frame, RULE_WINDOW },
	[KIND(frame_animation_data)] = { animation, RULE_ALL },
	[KIND(frame_dynamic_data)] = { window, RULE_WINDOW },
	[KIND(frame_spacing_data)] = { spacing, RULE_WINDOW },
	[KIND(ebpf_data)] = { operation, RULE_WINDOW },
	[KIND(tracker_data)] = { tracker, RULE_ALL },
	[KIND(ability_data)] = { ability, RULE_LONGEST },
	[KIND(process_thread_data)] = { thread_state, RULE_BOTH, true },
	[KIND(process_func_data)] = { slice, RULE_LONGEST },
	[KIND(hiperf_data)] = { samples, RULE_LONGEST },
	[KIND(hiperf_call_chart_data)] = { call_chart, RULE_ALL },
	[KIND(process_janks_frames_data)] = { expected_frame, RULE_LONGEST },
	[KIND(process_janks_actual_data)] = { actual_frame, RULE_LONGEST,
					      true },
	[KIND(process_input_event_data)] = { input, RULE_LONGEST, true },
	[KIND(heap_files_data)] = { script_heap, RULE_ALL },
	[KIND(cpu_profiler_data)] = { profile_sample, RULE_ALL },
	[KIND(cpu_ability_data)] = { cpu_load, RULE_LONGEST },
};
