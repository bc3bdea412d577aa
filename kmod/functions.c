// SPDX-License-Identifier: GPL-2.0-only

#include <linux/capability.h>
#include <linux/file.h>
#include <linux/path.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "functions.h"
#include "probes/hits.h"

/* How many tasks may be inside a kernel function at once. */
#define RS_MAX_INSIDE	1024

/**
 * struct rs_function - one probe
 * @site: what its handlers see
 * @node: in struct rs_functions
 * @name: of a kernel function, or NULL
 * @path: of a program. It keeps the inode alive.
 * @is_armed: its uprobe is registered
 * @counted: of the calls that it has missed
 */
struct rs_function {
	struct rs_site site;
	struct list_head node;
	char *name;
	struct path path;
	bool is_armed;
	unsigned long counted;
};

void rs_functions_init(struct rs_functions *functions)
{
	INIT_LIST_HEAD(&functions->all);
}

static void destroy(struct rs_function *function)
{
	path_put(&function->path);
	kfree(function->name);
	kfree(function);
}

/*
 * A breakpoint slows whoever meets it, so bystanders get none. A task can move into a
 * cgroup at any time, and the kernel would not ask again, so for those all get them.
 */
static RS_UPROBE_FILTER(is_for)
{
	struct rs_site *site = container_of(consumer, struct rs_site, uprobe.consumer);
	const struct rs_filter *filter = &site->tr->config.filter;
	struct task_struct *owner;
	bool is_wanted;

	if (!filter->processes || filter->cgroups)
		return true;

	rcu_read_lock();
	owner = rs_mm_owner(mm);
	is_wanted = !owner || test_bit(owner->tgid, filter->processes);
	rcu_read_unlock();
	return is_wanted;
}

static int prepare_uprobe(struct rs_function *function, struct nlattr **attrs,
			  struct netlink_ext_ack *extack)
{
	struct file *file = fget(nla_get_u32(attrs[RINGSIDE_A_PROGRAM_FD]));
	struct nlattr *semaphore = attrs[RINGSIDE_A_SEMAPHORE];
	struct rs_uprobe *uprobe = &function->site.uprobe;
	loff_t size;

	if (file) {
		function->path = file->f_path;
		path_get(&function->path);
		fput(file);
	}
	if (!file || !d_is_reg(function->path.dentry)) {
		NL_SET_ERR_MSG(extack, "program-fd must be an open regular file");
		return -EBADF;
	}

	*uprobe = (struct rs_uprobe){
		.consumer = { .handler = rs_hit_instruction, .filter = is_for },
		.inode = d_real_inode(function->path.dentry),
		.offset = nla_get_u64(attrs[RINGSIDE_A_OFFSET]),
		.semaphore = semaphore ? nla_get_u64(semaphore) : 0,
	};
	size = i_size_read(uprobe->inode);
	if ((u64)uprobe->offset >= size || (u64)uprobe->semaphore >= size) {
		NL_SET_ERR_MSG(extack, "the offset is past the end of the file");
		return -ERANGE;
	}
	return 0;
}

static int prepare_kretprobe(struct rs_function *function, const struct nlattr *name)
{
	function->name = kstrdup(nla_data(name), GFP_KERNEL_ACCOUNT);
	function->site.kretprobe = (struct kretprobe){
		.kp.symbol_name = function->name,
		.entry_handler = rs_hit_entry,
		.handler = rs_hit_return,
		.maxactive = RS_MAX_INSIDE,
		.data_size = sizeof(unsigned long),
	};
	return function->name ? 0 : -ENOMEM;
}

struct rs_function *rs_function_create(struct rs_tracer *tr, struct nlattr **attrs,
				       struct netlink_ext_ack *extack)
{
	struct nlattr *name = attrs[RINGSIDE_A_FUNCTION];
	struct rs_function *function;
	int err;

	if (!capable(CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(extack, "a probe changes code, so it needs CAP_SYS_ADMIN");
		return ERR_PTR(-EPERM);
	}
	if (!attrs[RINGSIDE_A_ID] ||
	    !name == !(attrs[RINGSIDE_A_PROGRAM_FD] && attrs[RINGSIDE_A_OFFSET])) {
		NL_SET_ERR_MSG(extack, "give id, and either function or program-fd and offset");
		return ERR_PTR(-EINVAL);
	}

	function = kzalloc(sizeof(*function), GFP_KERNEL_ACCOUNT);
	if (!function)
		return ERR_PTR(-ENOMEM);
	function->site.tr = tr;
	function->site.id = nla_get_u32(attrs[RINGSIDE_A_ID]);

	err = name ? prepare_kretprobe(function, name) : prepare_uprobe(function, attrs, extack);
	if (!err)
		return function;
	destroy(function);
	return ERR_PTR(err);
}

int rs_functions_add(struct rs_functions *functions, struct rs_function *function,
		     struct netlink_ext_ack *extack)
{
	int err = -E2BIG;

	if (functions->count == RINGSIDE_PROBES_MAX ||
	    (function->name && functions->nr_kretprobes == RINGSIDE_KERNEL_PROBES_MAX)) {
		NL_SET_ERR_MSG(extack, "too many probes");
		goto err_destroy;
	}

	if (function->name) {
		err = register_kretprobe(&function->site.kretprobe);
		if (err) {
			NL_SET_ERR_MSG(extack, "the kernel does not let that function be probed");
			goto err_destroy;
		}
		functions->kretprobes[functions->nr_kretprobes++] = &function->site.kretprobe;
	}
	list_add(&function->node, &functions->all);
	functions->count++;
	return 0;

err_destroy:
	destroy(function);
	return err;
}

/* The newest first, so that a function's exits are armed before its entry. */
int rs_functions_start(struct rs_functions *functions, struct netlink_ext_ack *extack)
{
	struct rs_function *function;
	int err;

	list_for_each_entry(function, &functions->all, node) {
		if (function->name || function->is_armed)
			continue;
		err = rs_uprobe_register(&function->site.uprobe);
		if (err) {
			if (IS_ENABLED(CONFIG_UPROBES))
				NL_SET_ERR_MSG(extack, "the kernel cannot put a breakpoint there");
			else
				NL_SET_ERR_MSG(extack, "this kernel lacks CONFIG_UPROBES");
			return err;
		}
		function->is_armed = true;
	}
	return 0;
}

void rs_functions_release(struct rs_functions *functions)
{
	struct rs_function *function, *next;

	if (functions->nr_kretprobes)
		unregister_kretprobes(functions->kretprobes, functions->nr_kretprobes);
	list_for_each_entry(function, &functions->all, node)
		if (function->is_armed)
			rs_uprobe_unregister(&function->site.uprobe);
	if (functions->count > functions->nr_kretprobes)
		uprobe_unregister_sync();

	list_for_each_entry_safe(function, next, &functions->all, node)
		destroy(function);
	INIT_LIST_HEAD(&functions->all);
}

void rs_functions_count_missed(struct rs_functions *functions)
{
	struct rs_function *function;
	struct kretprobe *probe;
	struct rs_ring *ring;
	unsigned long missed;

	list_for_each_entry(function, &functions->all, node) {
		if (!function->name)
			continue;
		probe = &function->site.kretprobe;
		missed = READ_ONCE(probe->nmissed) + READ_ONCE(probe->kp.nmissed);
		missed -= function->counted;
		if (!missed)
			continue;

		function->counted += missed;
		ring = rs_ring_enter(function->site.tr->rings, RINGSIDE_RING_CALLS);
		rs_ring_drop(ring, missed);
		rs_ring_leave(ring);
	}
}
