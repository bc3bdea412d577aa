// SPDX-License-Identifier: GPL-2.0-only
/* The netlink dumps: one message for each entry, as far as a buffer holds. */

#include <linux/fdtable.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "cgroup.h"
#include "compat/compat.h"
#include "compat/mmput.h"
#include "dumps.h"
#include "events.h"
#include "netlink.h"
#include "probes/code.h"
#include "probes/paths.h"
#include "registry.h"
#include "sleepers.h"
#include "task.h"

/* How many descriptors are looked at before their table's lock is let go. */
#define RS_FD_BATCH	256

struct dump {
	const struct genl_family *family;
	struct sk_buff *skb;
	struct netlink_callback *cb;
	struct rs_dump_state *state;
	u8 cmd;
	void *header;			/* of the open entry */
	struct task_struct *task;	/* whose files are being visited */
	struct file *last_file;		/* only compared */
	unsigned int batch;
};

static int begin_entry(struct dump *dump)
{
	dump->header = genlmsg_put(dump->skb, NETLINK_CB(dump->cb->skb).portid,
				   dump->cb->nlh->nlmsg_seq, dump->family,
				   NLM_F_MULTI, dump->cmd);
	return dump->header ? 0 : -EMSGSIZE;
}

static int end_entry(struct dump *dump, int err)
{
	if (err)
		genlmsg_cancel(dump->skb, dump->header);
	else
		genlmsg_end(dump->skb, dump->header);
	return err;
}

/* @put is evaluated with the entry open, and gives an error or 0. */
#define put_entry(dump, put)	(begin_entry(dump) ?: end_entry(dump, put))

static bool is_bystander(struct rs_recording *rec, struct task_struct *task)
{
	enum ringside_recording_state state = rs_recording_state(rec);
	const struct rs_filter *filter = &rec->tracer.config.filter;

	if (state == RINGSIDE_RECORDING_STATE_NEW)
		return false;
	/* The filter no longer follows forks, so this may only have a chosen one's pid. */
	if (state == RINGSIDE_RECORDING_STATE_STOPPED && filter->processes &&
	    task->start_boottime > rec->stop_time)
		return true;
	return rs_filter_is_bystander(filter, task);
}

static int dump_task(struct task_struct *task, void *data)
{
	struct dump *dump = data;
	bool bystander = is_bystander(dump->state->rec, task);

	return put_entry(dump, rs_put_u64(dump->skb, RINGSIDE_A_BOOTTIME,
					  ktime_get_boottime_ns()) ?:
			       nla_put_u32(dump->skb, RINGSIDE_A_PID, task_pid_vnr(task)) ?:
			       rs_task_put(dump->skb, RINGSIDE_A_TASK, task, bystander));
}

static int dump_memory(struct task_struct *task, void *data)
{
	struct ringside_memory memory;
	struct dump *dump = data;

	if (!thread_group_leader(task) || !rs_task_measure_memory(&memory, task))
		return 0;
	return put_entry(dump, nla_put(dump->skb, RINGSIDE_A_MEMORY,
				       sizeof(memory), &memory));
}

static int dump_sleeper(struct task_struct *task, void *data)
{
	struct dump *dump = data;
	int err = put_entry(dump, rs_sleepers_put(dump->skb, task));

	return err == -ESRCH ? 0 : err;
}

static int dump_cgroup(struct cgroup *cgroup, const char *path, void *data)
{
	struct dump *dump = data;

	return put_entry(dump,
			 rs_put_u64(dump->skb, RINGSIDE_A_CGROUP_ID, rs_cgroup_id(cgroup)) ?:
			 nla_put_string(dump->skb, RINGSIDE_A_CGROUP, path));
}

static int dump_cgroups(struct dump *dump, int first_hierarchy, int count)
{
	struct rs_dump_state *state = dump->state;
	int err;

	for (; state->cursor < count; state->cursor++) {
		err = rs_cgroup_for_each(first_hierarchy + state->cursor, &state->cgroup,
					 dump_cgroup, dump);
		if (err == -EMSGSIZE)
			break;
		if (err)
			return err;
		if (state->cgroup)
			css_put(state->cgroup);
		state->cgroup = NULL;
	}
	return dump->skb->len;
}

/* The record is zeroed, but for its struct ringside_sized. */
static void *reserve_record(struct dump *dump, int attr_type, u8 type, size_t size)
{
	struct nlattr *attr = nla_reserve(dump->skb, attr_type, size);
	struct ringside_sized *sized;

	if (!attr)
		return NULL;

	sized = memset(nla_data(attr), 0, size);
	sized->header.type = type;
	sized->size = size;
	sized->tid = dump->task->pid;
	return sized;
}

static int put_file(struct dump *dump, struct file *file)
{
	struct dentry *dentry = file_user_path(file)->dentry;
	struct ringside_file *record;

	rcu_read_lock();
	record = reserve_record(dump, RINGSIDE_A_FILE, RINGSIDE_REC_FILE,
				sizeof(*record) + rs_file_measure_path(dentry));
	if (record)
		rs_file_describe(record, dentry, file_inode(file), 0);
	rcu_read_unlock();
	return record ? 0 : -EMSGSIZE;
}

/* To get huge pages, some programs put a copy of their code in its place. Under RCU. */
static struct file *origin_of(struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;
	struct file *program = rcu_dereference(mm->exe_file);
	struct vm_area_struct *data;

	if (vma->vm_file || vma->vm_end <= mm->start_code || vma->vm_start >= mm->end_code)
		return vma->vm_file;

	/* That mapping holds its file while we hold the lock. On an overlay it is another. */
	data = find_vma(mm, mm->start_data);
	if (!program || !data || !data->vm_file ||
	    file_user_path(data->vm_file)->dentry != program->f_path.dentry)
		return NULL;
	return data->vm_file;
}

static int put_mapping(struct dump *dump, struct vm_area_struct *vma)
{
	struct ringside_mapping *record;
	struct file *file;

	rcu_read_lock();
	file = origin_of(vma);
	record = reserve_record(dump, RINGSIDE_A_MAPPING, RINGSIDE_REC_MAPPING,
				rs_mapping_measure(vma, file));
	if (record)
		rs_mapping_describe(record, vma, file, dump->task);
	rcu_read_unlock();
	return record ? 0 : -EMSGSIZE;
}

static int dump_file(struct dump *dump, struct file *file)
{
	if (!file || !rs_file_is_stored(file_inode(file)))
		return 0;
	return put_entry(dump, put_file(dump, file));
}

static int dump_descriptor(const void *data, struct file *file, unsigned int fd)
{
	struct dump *dump = (struct dump *)data;
	int err = dump_file(dump, file);

	dump->state->fd = fd + !err;
	return err ?: ++dump->batch % RS_FD_BATCH ? 0 : -EAGAIN;
}

static int dump_mapped_file(struct dump *dump, struct vm_area_struct *vma)
{
	if (vma->vm_file == dump->last_file)
		return 0;
	dump->last_file = vma->vm_file;
	return dump_file(dump, vma->vm_file);
}

static int dump_code(struct dump *dump, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_EXEC))
		return 0;
	return put_entry(dump, put_mapping(dump, vma));
}

/* As with command lines, a task whose memory is locked is passed over. */
static int walk_mappings(struct dump *dump,
			 int (*visit)(struct dump *dump, struct vm_area_struct *vma))
{
	struct mm_struct *mm = get_task_mm(dump->task);
	struct vm_area_struct *vma;
	int err = 0;

	if (!mm)
		return 0;

	if (rs_task_lock_memory(mm)) {
		while ((vma = find_vma(mm, dump->state->address))) {
			err = visit(dump, vma);
			if (err)
				break;
			dump->state->address = vma->vm_end;
			cond_resched();
		}
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return err;
}

static int walk_files(struct dump *dump)
{
	int err;

	do {
		task_lock(dump->task);
		err = iterate_fd(dump->task->files, dump->state->fd, dump_descriptor, dump);
		task_unlock(dump->task);
		cond_resched();
	} while (err == -EAGAIN);

	return err ?: walk_mappings(dump, dump_mapped_file);
}

/* Its files or its code, from where the last message ended if that was in this process. */
static int dump_process(struct task_struct *leader, void *data)
{
	struct dump *dump = data;
	int err;

	if (!thread_group_leader(leader))
		return 0;

	if (dump->state->tid != leader->pid) {
		dump->state->tid = leader->pid;
		dump->state->fd = 0;
		dump->state->address = 0;
	}
	dump->last_file = NULL;
	dump->task = rs_task_get_heir(leader);
	err = dump->cmd == RINGSIDE_CMD_FILES ? walk_files(dump) : walk_mappings(dump, dump_code);
	put_task_struct(dump->task);
	return err;
}

static int put_flight(struct sk_buff *skb, struct rs_recording *rec)
{
	u64 oldest = rs_buffer_oldest(&rec->buffer);
	s64 covered = ktime_get_boottime_ns() - oldest;

	return rs_put_u64(skb, RINGSIDE_A_FLIGHT, rec->tracer.config.flight) ?:
	       oldest ? rs_put_u64(skb, RINGSIDE_A_COVERED, max(covered, 1LL)) : 0;
}

static int put_status(struct sk_buff *skb, struct rs_recording *rec)
{
	u64 delivered, lost;

	rs_buffer_count(&rec->buffer, &delivered, &lost);

	return nla_put_u32(skb, RINGSIDE_A_ID, rec->id) ?:
	       nla_put_string(skb, RINGSIDE_A_NAME, rec->tracer.config.name) ?:
	       nla_put_string(skb, RINGSIDE_A_CONTACT, rec->tracer.config.contact) ?:
	       nla_put_u32(skb, RINGSIDE_A_STATE, rs_recording_state(rec)) ?:
	       nla_put_u32(skb, RINGSIDE_A_PID, pid_vnr(rec->tracer.owner)) ?:
	       nla_put_u32(skb, RINGSIDE_A_UID,
			   from_kuid_munged(current_user_ns(), rec->uid)) ?:
	       rs_put_u64(skb, RINGSIDE_A_RING_SIZE, rec->buffer.ring_size) ?:
	       rs_put_u64(skb, RINGSIDE_A_ELAPSED, rs_recording_elapsed(rec)) ?:
	       rs_put_u64(skb, RINGSIDE_A_DELIVERED, delivered) ?:
	       rs_put_u64(skb, RINGSIDE_A_LOST, lost) ?:
	       put_flight(skb, rec) ?:
	       (rec->note ? nla_put_string(skb, RINGSIDE_A_NOTE, rec->note) : 0) ?:
	       rs_events_put_names(skb, rec->tracer.config.events) ?:
	       rs_generic_put_status(skb, &rec->generic);
}

static int dump_recording(struct rs_recording *rec, void *data)
{
	struct dump *dump = data;
	int err;

	if (rec->id <= dump->state->cursor)
		return 0;

	err = put_entry(dump, put_status(dump->skb, rec));
	if (!err)
		dump->state->cursor = rec->id;
	return err;
}

static int put_ended(struct sk_buff *skb, const struct rs_ended *ended)
{
	return nla_put_u32(skb, RINGSIDE_A_ID, ended->id) ?:
	       nla_put_string(skb, RINGSIDE_A_NAME, ended->name) ?:
	       nla_put_u32(skb, RINGSIDE_A_UID, from_kuid_munged(current_user_ns(), ended->uid)) ?:
	       rs_put_u64(skb, RINGSIDE_A_ELAPSED, ended->elapsed) ?:
	       rs_put_u64(skb, RINGSIDE_A_LOST, ended->lost) ?:
	       rs_put_u64(skb, RINGSIDE_A_REALTIME, ended->realtime) ?:
	       nla_put_string(skb, RINGSIDE_A_NOTE, ended->note);
}

static int dump_ended(struct rs_ended *ended, void *data)
{
	struct dump *dump = data;
	int err;

	if (ended->id <= dump->state->cursor)
		return 0;

	err = put_entry(dump, put_ended(dump->skb, ended));
	if (!err)
		dump->state->cursor = ended->id;
	return err;
}

int rs_dump(const struct genl_family *family, struct sk_buff *skb,
	    struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	struct dump dump = { family, skb, cb, rs_dump_state(cb), request->cmd };
	long *cursor = &dump.state->cursor;

	switch (dump.cmd) {
	case RINGSIDE_CMD_TASKS:
		rs_task_for_each(cursor, dump_task, &dump);
		break;
	case RINGSIDE_CMD_MEMORY:
		rs_task_for_each(cursor, dump_memory, &dump);
		break;
	case RINGSIDE_CMD_SLEEPERS:
		rs_task_for_each(cursor, dump_sleeper, &dump);
		break;
	case RINGSIDE_CMD_FILES:
	case RINGSIDE_CMD_MAPPINGS:
		rs_task_for_each(cursor, dump_process, &dump);
		break;
	case RINGSIDE_CMD_CGROUPS:
		return dump_cgroups(&dump, RS_UNIFIED, 1);
	case RINGSIDE_CMD_LEGACY_CGROUPS:
		return dump_cgroups(&dump, 0, RS_UNIFIED);
	case RINGSIDE_CMD_STATUS:
		rs_registry_for_each(dump_recording, &dump);
		break;
	case RINGSIDE_CMD_ENDED:
		rs_registry_visit_ended(dump_ended, &dump);
		break;
	}
	return skb->len;
}

int rs_dump_done(struct netlink_callback *cb)
{
	if (rs_dump_state(cb)->cgroup)
		css_put(rs_dump_state(cb)->cgroup);
	if (rs_dump_state(cb)->rec)
		rs_recording_put(rs_dump_state(cb)->rec);
	return 0;
}
