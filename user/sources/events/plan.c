// SPDX-License-Identifier: GPL-2.0-only
/* Fields are matched by name, so a kernel may reorder or widen them. */

#include <fnmatch.h>
#include <trace.pb.h>

#include "sources/events/plan.h"

/* For a message's field that the kernel's event has under no such name. */
static const struct derivation {
	const char *events;
	const char *to;
	const char *from;
	enum conversion conversion;
} derivations[] = {
	{ "block_rq_*", "errors", "error", AS_IS },
	{ "cgroup_*", "cname", "path", TO_LAST_COMPONENT },
	{ "cgroup_*", "cname", "dst_path", TO_LAST_COMPONENT },
	{ "clock_set_rate", "state", "rate", AS_IS },
	{ "clock_set_rate", "cpu_id", "rate", FROM_CPU },
	{ "f2fs_get_data_block", "iblock", "m_lblk", AS_IS },
	{ "f2fs_get_data_block", "bh_start", "m_pblk", AS_IS },
	{ "f2fs_get_data_block", "bh_size", "m_len", PAGES_TO_BYTES },
	{ "f2fs_sync_file_exit", "need_cp", "cp_reason", TO_BOOLEAN },
};

/* Importers read these as interned names, whatever the kernel's format says. */
static bool is_interned_function(const char *event, const char *field)
{
	if (!strcmp(event, "mm_shrink_slab_start"))
		return !strcmp(field, "shrink");
	return !strcmp(field, "function") &&
	       (g_str_has_prefix(event, "workqueue_") ||
		!strcmp(event, "hrtimer_expire_entry"));
}

static bool can_convert(const struct field *from, const struct typed_field *to)
{
	if (to->type == TYPED_STRING)
		return from->kind == FIELD_TEXT || from->kind == FIELD_POINTER;
	if (to->type == TYPED_BYTES)
		return !field_is_number(from);
	return from->kind != FIELD_TEXT;
}

static bool find_step(struct step *step, const char *event,
		      const struct format *format, const struct typed_field *to)
{
	*step = (struct step){ format_find(format, to->name), to, AS_IS };

	for (size_t i = 0; !step->from && i < G_N_ELEMENTS(derivations); i++) {
		const struct derivation *d = &derivations[i];

		if (!strcmp(d->to, to->name) && !fnmatch(d->events, event, 0))
			*step = (struct step){ format_find(format, d->from), to,
					       d->conversion };
	}
	if (!step->from)
		return false;

	if (is_interned_function(event, to->name))
		step->conversion = TO_SYMBOL_ID;
	return can_convert(step->from, to);
}

/* A user's probe, or another architecture's event, can share only the name. */
static bool plan_typed(struct plan *plan, const struct format *format,
		       const struct typed_message *message)
{
	if (format->fields->name &&
	    g_str_has_prefix(format->fields->name, "__probe_"))
		return false;

	plan->tag = message->tag;
	for (const struct typed_field *to = message->fields; to->name; to++) {
		struct step *step = &plan->steps[plan->nr_steps];

		if (!find_step(step, plan->name, format, to))
			continue;
		plan->has_functions |= step->conversion == TO_SYMBOL_ID;
		plan->nr_steps++;
	}
	plan->is_log = plan->nr_steps && plan->tag == FtraceEvent_console_tag;
	return plan->nr_steps;
}

static void plan_generic(struct plan *plan, const struct format *format)
{
	plan->tag = FtraceEvent_generic_tag;
	for (const struct field *from = format->fields; from->name; from++) {
		plan->steps[plan->nr_steps++].from = from;
		plan->steps[plan->nr_steps - 1].to = NULL;
		plan->has_functions |= from->kind == FIELD_FUNCTION;
	}
}

static const struct field *find_device(const struct format *format)
{
	const struct field *field;

	for (field = format->fields; field->name; field++)
		if (field->kind == FIELD_DEVICE)
			return field;

	/* Our own event, whose device has stat()'s encoding and a subvolume. */
	if (format_find(format, "direct"))
		return format_find(format, "dev");

	/* The writeback events, all of which name their cgroup or page too. */
	field = format_find(format, "name");
	if (field && field->kind == FIELD_TEXT &&
	    (format_find(format, "cgroup_ino") || format_find(format, "index")))
		return field;
	return NULL;
}

static void find_inodes(struct plan *plan, const struct format *format)
{
	static const char *const names[] = {
		"ino",	  "i_ino",   "pino",	 "parent",  "dir",
		"dp_ino", "src_ino", "dest_ino", "orig_ino"
	};
	const struct field *device = find_device(format);
	size_t count = 0;

	for (size_t i = 0; device && i < G_N_ELEMENTS(names); i++) {
		const struct field *field = format_find(format, names[i]);

		/* A "dir" of under 64 bits is a direction, not a directory. */
		if (field && field->kind == FIELD_NUMBER &&
		    field->size == sizeof(uint64_t) && count < PLAN_INODES_MAX)
			plan->inodes[count++] = field;
	}
	plan->device = count ? device : NULL;
}

struct plan *plan_new(const char *name, const struct format *format)
{
	const struct typed_message *message = typed_find(name);
	struct plan *plan;
	size_t room = 1;

	for (const struct field *from = format->fields; from->name; from++)
		room++;
	for (size_t i = 0; message && message->fields[i].name; i++)
		room++;

	plan = g_malloc0(sizeof(*plan) + room * sizeof(*plan->steps));
	plan->name = name;
	if (!message || !plan_typed(plan, format, message))
		plan_generic(plan, format);
	find_inodes(plan, format);
	stencil_make(&plan->stencil, plan);
	return plan;
}
