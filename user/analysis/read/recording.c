// SPDX-License-Identifier: GPL-2.0-only
/* What a ProcessTree says of the recording: of what, where, and what it lacks. */

#include "analysis/read/state.h"

static uint32_t name_in(struct reader *r, struct proto message, uint32_t tag)
{
	return names_id_of(r->names, proto_bytes(message, tag));
}

static void append(GArray **array, const void *entry, size_t size)
{
	*array = g_array_append_vals(*array ?: g_array_new(FALSE, FALSE, size),
				     entry, 1);
}

static void take_filter(struct reader *r, struct proto message)
{
	struct trace_subject *subject = &r->facts->subject;

	subject->recorder = proto_number(message, Subject_recorder_pid_tag);
	subject->cgroup = name_in(r, message, Subject_cgroup_tag);
	subject->comm = name_in(r, message, Subject_comm_tag);
	proto_for_each(pid, message, Subject_pids_tag)
		append(&subject->pids, &(uint32_t){ pid.number },
		       sizeof(uint32_t));
}

/* It is repeated, and gains its command and its cgroups as those appear. */
static void take_subject(struct reader *r, struct proto message)
{
	struct trace_subject *subject = &r->facts->subject;

	if (!subject->recorder && proto_has(message, Subject_recorder_pid_tag))
		take_filter(r, message);
	subject->command =
		subject->command ?:
				   proto_number(message, Subject_command_pid_tag);
	subject->host = subject->host ?: name_in(r, message, Subject_host_tag);
	subject->boot_id = subject->boot_id ?:
				   name_in(r, message, Subject_boot_id_tag);

	proto_for_each(path, message, Subject_matched_cgroups_tag) {
		subject->matched = subject->matched ?:
					   g_hash_table_new(NULL, NULL);
		g_hash_table_add(
			subject->matched,
			GUINT_TO_POINTER(names_id_of(r->names, path.bytes)));
	}
}

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void take_omission(struct reader *r, struct proto omission)
{
	uint32_t cause = name_in(r, omission, Omission_cause_tag);
	uint32_t message = name_in(r, omission, Omission_message_tag);

	r->omissions = r->omissions ?: g_tree_new(by_name);
	g_tree_insert(r->omissions,
		      (void *)(cause ? names_text(r->names, cause) : "unknown"),
		      (void *)names_text(r->names, message));
}

static void take_process_ids(struct reader *r, struct proto process)
{
	struct proto_field namespace = { .rest = process };
	struct inner_id id = {};

	proto_for_each(inner, process, ProcessTree_Process_nspid_tag) {
		if (!proto_next_of(&namespace,
				   ProcessTree_Process_pid_namespaces_tag))
			return;
		id.namespace = namespace.number;
		id.inner = inner.number;
		id.tid = id.pid =
			proto_number(process, ProcessTree_Process_pid_tag);
		append(&r->facts->inner_ids, &id, sizeof(id));
		id.level++;
	}
}

static void take_thread_ids(struct reader *r, struct proto thread)
{
	struct inner_id id = {};

	proto_for_each(inner, thread, ProcessTree_Thread_nstid_tag) {
		id.inner = inner.number;
		id.tid = proto_number(thread, ProcessTree_Thread_tid_tag);
		id.pid = proto_number(thread, ProcessTree_Thread_tgid_tag);
		if (id.tid != id.pid)
			append(&r->facts->inner_ids, &id, sizeof(id));
		id.level++;
	}
}

void recording_take(struct reader *r, struct proto tree)
{
	proto_for_all(field, tree) {
		if (field.tag == ProcessTree_processes_tag)
			take_process_ids(r, field.bytes);
		else if (field.tag == ProcessTree_threads_tag)
			take_thread_ids(r, field.bytes);
		else if (field.tag == ProcessTree_subject_tag)
			take_subject(r, field.bytes);
		else if (field.tag == ProcessTree_omissions_tag)
			take_omission(r, field.bytes);
	}
}

static gboolean add_omission(void *cause, void *message, void *data)
{
	struct omission omission = { cause, message };
	struct trace_facts *facts = data;

	g_ptr_array_add(facts->omissions,
			g_memdup2(&omission, sizeof(omission)));
	g_ptr_array_add(facts->warnings,
			g_strdup_printf("the recording is incomplete (%s)%s%s",
					omission.cause,
					*omission.message ? ": " : "",
					omission.message));
	return FALSE;
}

void recording_finish(struct reader *r)
{
	r->facts->wall.readings = timelines_wall(r->clocks);
	if (r->omissions)
		g_tree_foreach(r->omissions, add_omission, r->facts);
}
