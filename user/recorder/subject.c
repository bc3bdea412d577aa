// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "recorder/subject.h"

/* What the host calls the things that we know by other names. */
struct host {
	GHashTable *pids; /* by ours */
	uint64_t cgroup_id;
	char *cgroup; /* that we are in */
};

static void on_task(const void *item, uint64_t own_pid, void *data)
{
	const struct ringside_task *task = item;
	struct host *host = data;

	if (own_pid)
		g_hash_table_insert(host->pids, GUINT_TO_POINTER(own_pid),
				    GUINT_TO_POINTER(task->tid));
	if (own_pid == (uint64_t)getpid())
		host->cgroup_id = task->cgroup;
}

static void on_cgroup(const void *path, uint64_t id, void *data)
{
	struct host *host = data;

	if (id == host->cgroup_id && !host->cgroup)
		host->cgroup = g_strdup(path);
}

/* Outside a container, nothing has to be asked, and the ids stay as they are. */
static uint32_t host_pid(const struct host *host, uint32_t pid)
{
	return host->pids ? GPOINTER_TO_UINT(g_hash_table_lookup(
				    host->pids, GUINT_TO_POINTER(pid))) :
			    pid;
}

/* Our own cgroup has both a path from our namespace's root and one from the host's. */
static char *host_cgroup(const struct host *host, const char *path)
{
	g_auto(GStrv) lines = host->cgroup ? read_lines("/proc/self/cgroup") :
					     NULL;

	for (char **line = lines; line && *line; line++) {
		const char *own = g_str_has_prefix(*line, "0::") ?
					  *line + strlen("0::") :
					  NULL;
		g_autofree char *root = NULL;

		if (own && !strcmp(own, "/"))
			own++;
		if (!own || !g_str_has_suffix(host->cgroup, own))
			continue;
		root = g_strndup(host->cgroup,
				 strlen(host->cgroup) - strlen(own));
		return g_build_filename(
			"/", root, strcmp(path, "/") != 0 ? path : "", NULL);
	}
	return g_strdup(path);
}

static bool ask_host(struct host *host, struct control *control,
		     bool has_cgroup, GError **error)
{
	bool needs_cgroup = has_cgroup && in_namespace("cgroup");

	if (!needs_cgroup && !in_namespace("pid"))
		return true;
	host->pids = g_hash_table_new(NULL, NULL);
	return control_dump(control, DUMP_PIDS, on_task, host, error) &&
	       (!needs_cgroup ||
		control_dump(control, DUMP_CGROUPS, on_cgroup, host, error));
}

bool subject_init(struct subject *subject, struct control *control,
		  const struct capture_filter *filter, uint32_t launcher,
		  GError **error)
{
	struct host host = {};
	bool ok = ask_host(&host, control, filter->cgroup, error);

	*subject = (struct subject){
		.recorder = host_pid(&host, getpid()),
		.launcher = host_pid(&host, launcher),
		.pids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.cgroup = filter->cgroup ? host_cgroup(&host, filter->cgroup) :
					   NULL,
	};
	for (unsigned int i = 0; filter->pids && i < filter->pids->len; i++) {
		uint32_t pid = host_pid(&host, g_array_index(filter->pids,
							     uint32_t, i));

		if (pid)
			g_array_append_val(subject->pids, pid);
	}

	g_clear_pointer(&host.pids, g_hash_table_unref);
	g_free(host.cgroup);
	return ok;
}

void subject_clear(struct subject *subject)
{
	g_clear_pointer(&subject->pids, g_array_unref);
	g_free(subject->cgroup);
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
	if (subject->cgroup)
		smb_write_string(writer, Subject_cgroup_tag, subject->cgroup);
	smb_message_end(writer);
	smb_message_end(writer);
	smb_packet_end(writer);
	subject->is_written = true;
}
