// SPDX-License-Identifier: GPL-2.0-only

#include <sys/utsname.h>
#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "base/workload.h"
#include "recorder/subject.h"

static void on_task(const void *item, uint64_t own_pid, void *host_pids)
{
	const struct ringside_task *task = item;

	if (own_pid)
		g_hash_table_insert(host_pids, GUINT_TO_POINTER(own_pid),
				    GUINT_TO_POINTER(task->tid));
}

/* Outside a container there is no table, and the ids stay as they are. */
static uint32_t host_pid(GHashTable *host_pids, uint32_t pid)
{
	return host_pids ? GPOINTER_TO_UINT(g_hash_table_lookup(
				   host_pids, GUINT_TO_POINTER(pid))) :
			   pid;
}

bool subject_init(struct subject *subject, struct control *control,
		  const struct capture_filter *filter, uint32_t launcher,
		  GError **error)
{
	g_autoptr(GHashTable) pids =
		in_namespace("pid") ? g_hash_table_new(NULL, NULL) : NULL;
	bool ok = !pids ||
		  control_dump(control, DUMP_PIDS, on_task, pids, error);

	*subject = (struct subject){
		.recorder = host_pid(pids, getpid()),
		.launcher = host_pid(pids, launcher),
		.pids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
	};
	for (unsigned int i = 0; filter->pids && i < filter->pids->len; i++) {
		uint32_t pid = host_pid(pids, g_array_index(filter->pids,
							    uint32_t, i));

		if (pid)
			g_array_append_val(subject->pids, pid);
	}
	if (filter->workloads) {
		subject->workloads = g_strjoinv(", ", filter->workloads);
		subject->globs = workload_globs(filter->workloads);
		subject->matched = g_hash_table_new_full(
			g_str_hash, g_str_equal, g_free, NULL);
	}
	return ok;
}

void subject_clear(struct subject *subject)
{
	g_clear_pointer(&subject->pids, g_array_unref);
	g_clear_pointer(&subject->matched, g_hash_table_unref);
	g_strfreev(subject->globs);
	g_free(subject->workloads);
}

void subject_add_cgroup(struct subject *subject, const char *path)
{
	g_autofree char *parent = NULL;

	if (!subject->globs || !workload_has(subject->globs, path))
		return;
	parent = g_path_get_dirname(path);
	if ((!path[1] || !workload_has(subject->globs, parent)) &&
	    g_hash_table_add(subject->matched, g_strdup(path)))
		subject->is_written = false;
}

void subject_remove_cgroup(struct subject *subject, const char *path)
{
	if (subject->matched && g_hash_table_contains(subject->matched, path))
		g_hash_table_insert(subject->matched, g_strdup(path), NULL);
}

void subject_follow_exec(struct subject *subject,
			 const struct ringside_task *exec)
{
	if (!subject->launcher || exec->ppid != subject->launcher)
		return;
	subject->command = exec->tgid;
	subject->launcher = 0;
	subject->is_written = false;
}

/* Returns whether it has been removed, and so need not be written again. */
static gboolean write_path(void *path, void *is_there, void *writer)
{
	smb_write_string(writer, Subject_matched_cgroups_tag, path);
	return !is_there;
}

static void write_place(struct smb_writer *writer)
{
	g_autofree char *boot = read_text("/proc/sys/kernel/random", "boot_id");
	struct utsname names;

	if (!uname(&names))
		smb_write_string(writer, Subject_host_tag, names.nodename);
	if (boot)
		smb_write_string(writer, Subject_boot_id_tag, boot);
}

void subject_write(struct subject *subject, struct smb_writer *writer,
		   uint64_t time)
{
	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_process_tree_tag);
	smb_message_begin(writer, ProcessTree_subject_tag);
	smb_write_varint(writer, Subject_recorder_pid_tag, subject->recorder);
	if (subject->command)
		smb_write_varint(writer, Subject_command_pid_tag,
				 subject->command);
	for (unsigned int i = 0; i < subject->pids->len; i++)
		smb_write_varint(writer, Subject_pids_tag,
				 g_array_index(subject->pids, uint32_t, i));
	if (subject->workloads) {
		smb_write_string(writer, Subject_cgroup_tag,
				 subject->workloads);
		g_hash_table_foreach_remove(subject->matched, write_path,
					    writer);
	}
	write_place(writer);
	smb_message_end(writer);
	smb_message_end(writer);
	smb_packet_end(writer);
	subject->is_written = true;
}
