// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "analysis/json/describe.h"

json_t *describe_value(json_t *object, const struct value *value)
{
	g_autofree char *key = g_utf8_make_valid(value->key, -1);

	if (value->type == VALUE_TEXT)
		json_put_text(object, key, value->text);
	else if (value->type == VALUE_REAL)
		json_put(object, key, json_real(value->real));
	else if (value_prints_as_hex(value))
		json_put(object, key,
			 json_sprintf("0x%" PRIx64, value->number));
	else
		json_put_number(object, key, value->number);
	return object;
}

json_t *describe_process(json_t *object, const struct model *model,
			 const struct process *process)
{
	json_put_number(object, "pid", process->pid);
	if (process->model == model)
		json_put_number(object, "ipid", process->id);
	else
		json_put_text(object, "machine", machine_name(process->model));
	json_put_text(object, "process", model_text(model, process->name));
	if (process->is_kthread)
		json_put(object, "is_kernel", json_true());
	return object;
}

json_t *describe_thread(json_t *object, const struct model *model,
			const struct thread *thread)
{
	json_put_number(object, "tid", thread->tid);
	if (model_of(thread) == model)
		json_put_number(object, "itid", thread->id);
	json_put_text(object, "thread", model_text(model, thread->name));
	return describe_process(object, model, thread->process);
}

json_t *describe_machine(json_t *object, const struct model *model)
{
	const struct machine *machine = &model->facts.machine;

	json_put_text(object, "machine", machine_name(model));
	json_put_number(object, "machine_id", machine->id);
	json_put(object, "clock_error_ns",
		 machine->clock_error < 0 ? json_null() :
					    json_integer(machine->clock_error));
	return object;
}

json_t *describe_time(json_t *object, const struct model *model, int64_t start,
		      int64_t end)
{
	json_put_number(object, "start_ns", start - model->facts.start);
	json_put_number(object, "duration_ns", end - start);
	return object;
}

json_t *describe_stack(const struct names *names, uint32_t stack)
{
	g_autoptr(GPtrArray) functions = names_stack(names, stack);

	return json_text_list(functions);
}

json_t *describe_slice(json_t *object, const struct model *model,
		       const struct slice *slice)
{
	json_t *args;

	json_put_text(object, "name", model_text(model, slice->name));
	if (slice->thread->id)
		describe_thread(object, model, slice->thread);
	if (slice->stack)
		json_put(object, "stack",
			 describe_stack(model->names, slice->stack));

	args = json_put(object, "args", json_object());
	slice_for_each_arg(arg, model, slice) {
		struct value value = slice_arg_value(model, arg);

		describe_value(args, &value);
	}
	return object;
}

static void describe_wait(json_t *object, const struct model *model,
			  const struct wait *wait)
{
	struct value values[WAIT_VALUES_MAX];
	size_t count = wait_list(model->names, wait, values);

	for (size_t i = 0; i < count; i++)
		describe_value(object, &values[i]);
	if (wait->owner)
		json_put(object, "owner",
			 describe_thread(json_object(), model, wait->owner));
}

json_t *describe_state(json_t *object, const struct model *model, uint32_t data)
{
	enum thread_state state = state_in(data);
	uint32_t detail = state_detail(data);

	json_put_text(object, "state", state_code(state));
	if (state_function(model, data))
		json_put_text(object, "function",
			      model_text(model, state_function(model, data)));
	describe_wait(object, model, state_wait(model, data));
	if (state == STATE_RUNNABLE && detail == WOKEN_BY_IRQ)
		json_put(object, "woken_by_interrupt", json_true());
	else if (state == STATE_RUNNABLE && detail)
		json_put(object, "waker",
			 describe_thread(json_object(), model,
					 model_thread(model, detail)));
	return object;
}

json_t *describe_track(const struct model *model, const struct track *track)
{
	const struct track_key *key = &track->key;
	json_t *object = json_pack("{sI ss}", "id", (json_int_t)track->id,
				   "kind", row_kind_name(key->kind));

	json_put_text(object, "name", model_text(model, key->name));
	if (key->group)
		json_put_text(object, "group", model_text(model, key->group));
	if (track->unit)
		json_put_text(object, "unit", model_text(model, track->unit));
	if (key->cpu >= 0)
		json_put_number(object, "cpu", key->cpu);
	if (key->thread)
		describe_thread(object, model, key->thread);
	else if (key->process)
		describe_process(object, model, key->process);

	json_put_number(object, "lanes", track->nr_strips);
	if (key->form == FORM_COUNTER || key->form == FORM_RATE) {
		json_put(object, "least", json_real(track->least));
		json_put(object, "most", json_real(track->most));
		if (track->nr_strips)
			json_put_number(object, "end_ns",
					track->strips->last -
						model->facts.start);
	}
	return object;
}
