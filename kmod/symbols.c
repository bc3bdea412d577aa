// SPDX-License-Identifier: GPL-2.0-only
/*
 * A reader asks about an address some time after its event. A module may have left by
 * then and another taken its place, so those that leave are remembered.
 */

#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "netlink.h"
#include "symbols.h"
#include "uapi/netlink.h"

/* Past this, the oldest are forgotten. */
#define RS_DEPARTED_BYTES	SZ_8M

/* A module that has left, or the part of one that only set it up. Its names follow. */
struct departed {
	struct list_head node;
	u64 time;
	size_t size;
	char module[MODULE_NAME_LEN];
	unsigned int count;
	struct function {
		unsigned long address;
		unsigned long size;
		const char *name;
	} functions[];
};

static DEFINE_MUTEX(lock);
static LIST_HEAD(all_departed);	/* the oldest first */
static size_t departed_bytes;
static u64 forgotten_time;	/* when the last left whose names are not here */
static unsigned int users;

static unsigned long sched_text_start __ro_after_init, sched_text_end __ro_after_init;

static void forget_down_to(size_t bytes)
{
	struct departed *oldest;

	while (departed_bytes > bytes) {
		oldest = list_first_entry(&all_departed, struct departed, node);
		forgotten_time = max(forgotten_time, oldest->time);
		departed_bytes -= oldest->size;
		list_del(&oldest->node);
		kvfree(oldest);
	}
}

#ifdef CONFIG_KALLSYMS
static bool is_leaving(struct module *module, const struct elf64_sym *symbol, bool only_init)
{
	return ELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size &&
	       (!only_init || within_module_init(symbol->st_value, module));
}

static struct departed *copy_functions(struct module *module, bool only_init)
{
	/* The loader changes it, and is waiting for us. */
	const struct mod_kallsyms *table = rcu_dereference_protected(module->kallsyms, true);
	const struct elf64_sym *symbol, *end = table->symtab + table->num_symtab;
	size_t size = sizeof(struct departed), count = 0;
	struct departed *copy;
	char *name;

	for (symbol = table->symtab; symbol < end; symbol++) {
		if (!is_leaving(module, symbol, only_init))
			continue;
		size += sizeof(struct function) + strlen(table->strtab + symbol->st_name) + 1;
		count++;
	}

	copy = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!copy)
		return NULL;
	copy->size = size;
	strscpy(copy->module, module->name, sizeof(copy->module));

	name = (char *)&copy->functions[count];
	for (symbol = table->symtab; symbol < end; symbol++) {
		if (!is_leaving(module, symbol, only_init))
			continue;
		copy->functions[copy->count++] =
			(struct function){ symbol->st_value, symbol->st_size, name };
		name += sprintf(name, "%s", table->strtab + symbol->st_name) + 1;
	}
	return copy;
}
#else
static struct departed *copy_functions(struct module *module, bool only_init)
{
	return NULL;
}
#endif

/* Both stages come before the code is freed. Only asynchronous init can still be running. */
static int on_module(struct notifier_block *block, unsigned long stage, void *module)
{
	struct departed *copy;

	if (stage != MODULE_STATE_LIVE && stage != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	mutex_lock(&lock);
	copy = users ? copy_functions(module, stage == MODULE_STATE_LIVE) : NULL;
	if (copy) {
		copy->time = ktime_get_boottime_ns();
		list_add_tail(&copy->node, &all_departed);
		departed_bytes += copy->size;
		forget_down_to(RS_DEPARTED_BYTES);
	} else {
		forgotten_time = ktime_get_boottime_ns();
	}
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block watcher = { .notifier_call = on_module };

/* Writes what sprint_symbol() would have at @time. Returns when that code left, or 0. */
static u64 describe(char *text, unsigned long address, u64 time)
{
	const struct function *each;
	struct departed *gone;

	list_for_each_entry(gone, &all_departed, node) {
		if (gone->time < time)
			continue;
		for (each = gone->functions; each < gone->functions + gone->count; each++) {
			if (address - each->address >= each->size)
				continue;
			snprintf(text, KSYM_SYMBOL_LEN, "%s+0x%lx/0x%lx [%s]", each->name,
				 address - each->address, each->size, gone->module);
			return gone->time;
		}
	}
	sprint_symbol(text, address);
	return 0;
}

static int put_symbol(struct sk_buff *reply, unsigned long address, u64 time)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	u64 until;
	int err;

	if (!text)
		return -ENOMEM;

	mutex_lock(&lock);
	until = describe(text, address, time);
	/* A module that is forgotten may have been there then. */
	if (time <= forgotten_time && strchr(text, '['))
		*text = '\0';
	mutex_unlock(&lock);

	err = nla_put_string(reply, RINGSIDE_A_FUNCTION, text) ?:
	      (until ? rs_put_u64(reply, RINGSIDE_A_STOP_TIME, until) : 0);
	kfree(text);
	return err;
}

/* As strict as /proc/kallsyms at its strictest. %pK gives zeros if kptr_restrict says so. */
static bool may_see_addresses(void)
{
	char text[24];

	snprintf(text, sizeof(text), "%pK", &watcher);
	return text[strspn(text, "0")] && ns_capable_noaudit(&init_user_ns, CAP_SYSLOG);
}

int rs_symbols_answer(struct sk_buff *reply, struct nlattr **attrs,
		      struct netlink_ext_ack *extack)
{
	if (!may_see_addresses()) {
		NL_SET_ERR_MSG(extack, "symbols need CAP_SYSLOG, and kptr_restrict below 2");
		return -EPERM;
	}
	if (attrs[RINGSIDE_A_ADDRESS] && attrs[RINGSIDE_A_BOOTTIME])
		return put_symbol(reply, nla_get_u64(attrs[RINGSIDE_A_ADDRESS]),
				  nla_get_u64(attrs[RINGSIDE_A_BOOTTIME]));
	return rs_put_u64(reply, RINGSIDE_A_SCHED_TEXT_START, sched_text_start) ?:
	       rs_put_u64(reply, RINGSIDE_A_SCHED_TEXT_END, sched_text_end);
}

void rs_symbols_get(void)
{
	mutex_lock(&lock);
	users++;
	mutex_unlock(&lock);
}

void rs_symbols_put(void)
{
	mutex_lock(&lock);
	if (!--users)
		forget_down_to(0);
	mutex_unlock(&lock);
}

/* A disabled kprobe touches nothing. It has found its place even if it may not go there. */
static unsigned long __init find_mark(const char *name)
{
	struct kprobe probe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };

	if (!register_kprobe(&probe))
		unregister_kprobe(&probe);
	return (unsigned long)probe.addr;
}

void __init rs_symbols_init(void)
{
	unsigned long start = find_mark("__sched_text_start"), end = find_mark("__sched_text_end");

	if (start && start <= (unsigned long)schedule && (unsigned long)schedule < end) {
		sched_text_start = start;
		sched_text_end = end;
	}
	register_module_notifier(&watcher);
}

void rs_symbols_uninit(void)
{
	unregister_module_notifier(&watcher);
}
