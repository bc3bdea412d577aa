// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <trace.pb.h>

#include "redact/events.h"
#include "redact/texts.h"
#include "wire/typed.h"
#include "wire/vocabulary.h"

#define COMMON_FLAGS 5
#define FIRST_DESCRIBED 65536
#define KERNEL_SPACE 0xff00000000000000ULL
#define ERRNO_MAX 4095

/* The events that have no type, and whose names and fields are known all the same. */
static const struct {
	const char *events;
	const char *fields;
} generics[] = {
	{ GENERIC_TASK_CGROUP " " GENERIC_TASK_CPU_CGROUP " cgroup_freeze",
	  "pid " ARG_PATH },
	{ GENERIC_SYS_ENTER_32 " " GENERIC_SYS_EXIT_32, "id ret " ARG_NAME },
	{ GENERIC_IN_CALL " " GENERIC_IN_SOFTIRQ " " GENERIC_IN_IRQ,
	  ARG_US " " ARG_NAME },
	{ GENERIC_IN_FAULT " " GENERIC_IN_RECLAIM " " GENERIC_IN_SWAP
			   " " GENERIC_IN_HYPERVISOR,
	  ARG_US },
	{ GENERIC_MEMORY_LIMIT " " GENERIC_OOM_KILL,
	  "pid " ARG_CGROUP " " ARG_LIMIT " " ARG_RESIDENT },
	{ GENERIC_SIGNAL_SENT, "pid sig code" },
	{ GENERIC_EXIT, ARG_STATUS },
	{ GENERIC_FILE_WRITE, "dev ino pos len direct" },
	{ "xfs_file_buffered_write xfs_file_direct_write",
	  "dev ino size offset count" },
	{ "page_fault_user page_fault_kernel", "address error_code" },
	{ "thermal_zone_trip", "id trip trip_type" },
	{ "reschedule_entry reschedule_exit irq_work_entry irq_work_exit "
	  "call_function_entry call_function_exit "
	  "call_function_single_entry call_function_single_exit",
	  "vector" },
};

/* What a call returns is an address if it is neither an errno nor a count of bytes. */
static uint64_t result_of_call(const GHmac *key, uint64_t number)
{
	return number > INT32_MAX && number < (uint64_t)-ERRNO_MAX ?
		       standin_pointer(key, number) :
		       number;
}

/* One address in the kernel gives away where all of it is. */
static uint64_t no_kernel_address(const GHmac *key, uint64_t number)
{
	return number >= KERNEL_SPACE && number < (uint64_t)-ERRNO_MAX ?
		       KERNEL_SPACE | standin_pointer(key, number) :
		       number;
}

/* The first line that matches "event.field" counts, and with none it is dropped. */
static const struct decision {
	const char *glob;
	text_rule *text;
	number_rule *number;
	bool keeps_number;
} decisions[] = {
	{ "*.*comm", .text = text_as_is },
	{ "block_*.rwbs", .text = text_as_is },
	{ "@(in_*|sys_*_32|irq_handler_entry|clk_*|clock_*|regulator_*).name",
	  .text = text_as_is },
	{ "@(ipi_*.reason|suspend_resume.action|thermal_*.thermal_zone)",
	  .text = text_as_is },
	{ "@(binder_*.tag|cdev_update.type)", .text = text_as_is },

	{ "print.buf", .text = text_marker },
	{ "console.msg", .text = text_line },
	{ "sched_process_exec.filename", .text = standin_program },
	{ "@(*.*path|*.cname|*.cgroup|f2fs_unlink_enter.name)",
	  .text = standin_path },
	{ "@(net*|napi_*).name", .text = text_interface },
	{ "*.@(name|dev_name|device|driver|timeline|workqueue)",
	  .text = standin_name },
	{ "device_pm_*.@(parent|pm_ops)", .text = standin_name },

	{ "@(inet|tcp)_*.[sd]addr", .number = standin_ipv4 },
	{ "page_fault_*.address", .number = standin_pointer },
	{ "sys_exit*.ret", .number = result_of_call },
	{ "sys_enter.args", .keeps_number = false },

	/* These have guests' registers and addresses, and what goes over a wire. */
	{ "@(kvm|vgic|trap|dwc3|i2c|smbus|cros|v4l2|vb2)_*.@(vcpu_id|adapter_nr|minor)",
	  .keeps_number = true },
	{ "@(kvm|vgic|trap|dwc3|i2c|smbus|cros|v4l2|vb2)_*",
	  .keeps_number = false },

	{ "@(sched|task|signal|sys|cgroup|in|memory|oom|binder)_*",
	  .keeps_number = true },
	{ "@(block|scsi|ufshcd|ext4|f2fs|xfs|file)_*", .keeps_number = true },
	{ "@(irq|ipi|softirq|*timer|workqueue|reschedule|call_function)_*",
	  .keeps_number = true },
	{ "@(mm|cma|kmem|rss|page_fault|lowmemory|mark)_*",
	  .keeps_number = true },
	{ "@(exit|kfree|kmalloc).*", .keeps_number = true },
	{ "@(inet|tcp|net|netif|napi|kfree|dma_fence|drm|gpu|virtio_gpu)_*",
	  .keeps_number = true },
	{ "@(cpu*|clk|clock|cdev|devfreq|device_pm|regulator|rpm|suspend|thermal|wakeup_source)_*",
	  .keeps_number = true },
};

/* The decisions for one event, with the name of each one's field. */
struct event_rules {
	GArray *rules;
	GPtrArray *names;
};

struct known_events {
	GHashTable *by_tag;
	GHashTable *by_name;
};

static void decide(struct event_rules *event, const char *name,
		   const struct typed_field *field)
{
	g_autofree char *both = g_strconcat(name, ".", field->name, NULL);
	struct rule rule = { .tag = field->tag };

	for (size_t i = 0; i < G_N_ELEMENTS(decisions); i++) {
		const struct decision *d = &decisions[i];

		if (fnmatch(d->glob, both, FNM_EXTMATCH))
			continue;
		rule.text = d->text;
		rule.number = d->number;
		if (d->keeps_number && field->type == TYPED_UINT64)
			rule.number = no_kernel_address;
		else
			rule.keeps_number = d->keeps_number;
		break;
	}
	g_array_append_val(event->rules, rule);
	g_ptr_array_add(event->names, g_strdup(field->name));
}

static struct event_rules *add_event(struct known_events *known,
				     const char *name)
{
	struct event_rules *event = g_new(struct event_rules, 1);

	event->rules = g_array_new(TRUE, FALSE, sizeof(struct rule));
	event->names = g_ptr_array_new();
	g_hash_table_insert(known->by_name, g_strdup(name), event);
	return event;
}

static void add_typed(void *tag, void *value, void *data)
{
	const struct typed_message *message = value;
	struct known_events *known = data;
	struct event_rules *event;

	if (message->tag == FtraceEvent_generic_tag)
		return;
	event = add_event(known, message->name);
	for (const struct typed_field *f = message->fields; f->name; f++)
		decide(event, message->name, f);
	g_hash_table_insert(known->by_tag, tag, event->rules->data);
}

static void add_generic(struct known_events *known, const char *name,
			const char *fields)
{
	g_auto(GStrv) names = g_strsplit(fields, " ", -1);
	struct event_rules *event = add_event(known, name);

	for (char **field = names; *field; field++)
		decide(event, name, &(struct typed_field){ .name = *field });
}

static void *decide_all(void *data)
{
	g_autoptr(GHashTable) typed = g_hash_table_new(NULL, NULL);
	struct known_events *known = data;

	known->by_tag = g_hash_table_new(NULL, NULL);
	known->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	typed_index(typed);
	g_hash_table_foreach(typed, add_typed, known);

	for (size_t i = 0; i < G_N_ELEMENTS(generics); i++) {
		g_auto(GStrv) names = g_strsplit(generics[i].events, " ", -1);

		for (char **name = names; *name; name++)
			add_generic(known, *name, generics[i].fields);
	}
	return known;
}

static const struct known_events *known_events(void)
{
	static struct known_events known;
	static GOnce once = G_ONCE_INIT;

	return g_once(&once, decide_all, &known);
}

void text_event(const GHmac *key, GString *out, const char *text)
{
	const char *name = text + strlen(text);

	while (name > text && !strchr("/:", name[-1]))
		name--;
	if (g_hash_table_contains(known_events()->by_name, name))
		g_string_append(out, name);
	else
		standin_name(key, out, name);
}

static void copy_generic_field(struct copier *c,
			       const struct proto_field *field,
			       const struct event_rules *event)
{
	g_autofree char *name = text_of(
		proto_bytes(field->bytes, GenericFtraceEvent_Field_name_tag));
	struct rule rules[4] = {};
	unsigned int index;
	size_t start;

	if (!g_ptr_array_find_with_equal_func(event->names, name, g_str_equal,
					      &index))
		return;
	rules[0] = rules[1] = rules[2] =
		g_array_index(event->rules, struct rule, index);
	if (!rules->text && !rules->number && !rules->keeps_number)
		return;
	rules[0].tag = GenericFtraceEvent_Field_str_value_tag;
	rules[1].tag = GenericFtraceEvent_Field_int_value_tag;
	rules[2].tag = GenericFtraceEvent_Field_uint_value_tag;

	start = copy_begin(c, field->tag);
	copy_string(c, GenericFtraceEvent_Field_name_tag, name, text_as_is);
	copy_fields(c, field->bytes, rules);
	copy_end(c, start);
}

/* One that is unknown still happened, so it stays, under a stand-in and with no fields. */
static void copy_generic(struct copier *c, struct proto generic)
{
	g_autofree char *name = text_of(
		proto_bytes(generic, GenericFtraceEvent_event_name_tag));
	const struct event_rules *event =
		g_hash_table_lookup(known_events()->by_name, name);
	size_t start = copy_begin(c, FtraceEvent_generic_tag);

	copy_string(c, GenericFtraceEvent_event_name_tag, name,
		    event ? text_as_is : standin_name);
	proto_for_each(field, generic, GenericFtraceEvent_field_tag)
		if (event)
			copy_generic_field(c, &field, event);
	copy_end(c, start);
}

/* Likewise one of a type that the trace itself describes. */
static void copy_described(struct copier *c)
{
	size_t start = copy_begin(c, FtraceEvent_generic_tag);

	copy_string(c, GenericFtraceEvent_event_name_tag, "redacted",
		    text_as_is);
	copy_end(c, start);
}

void copy_kernel_event(struct copier *c, const struct proto_field *event,
		       struct proto bundle)
{
	GHashTable *by_tag = known_events()->by_tag;
	size_t start = copy_begin(c, event->tag);
	const struct rule *rules;

	proto_for_all(field, event->bytes) {
		if (!field.bytes.pos) {
			if (field.tag == FtraceEvent_timestamp_tag ||
			    field.tag == FtraceEvent_pid_tag ||
			    field.tag == COMMON_FLAGS)
				copy_number(c, field.tag, field.number);
		} else if (field.tag == FtraceEvent_generic_tag) {
			copy_generic(c, field.bytes);
		} else if (field.tag >= FIRST_DESCRIBED) {
			copy_described(c);
		} else if ((rules = g_hash_table_lookup(
				    by_tag, GUINT_TO_POINTER(field.tag)))) {
			copy_message(c, &field, rules);
		}
	}
	copy_end(c, start);
}
