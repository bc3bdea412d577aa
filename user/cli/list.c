// SPDX-License-Identifier: GPL-2.0-only

#include "calls/table.h"
#include "capture/control.h"
#include "capture/selection.h"
#include "capture/syscalls.h"
#include "cli/text.h"
#include "cli/verbs.h"

static const char *const lane_names[] = {
	[LANE_FAST] = "fast",
	[LANE_GENERIC] = "generic",
	[LANE_POLLED] = "polled",
};

static json_t *describe_event(const struct catalog *catalog, const char *name)
{
	const struct catalog_event *known = catalog_find(name);
	enum lane lane = catalog_lane(catalog, name);

	return json_pack("{so ss sb sb ss?}", "name", json_text(name),
			 "summary", known ? known->summary : "", "available",
			 lane != LANE_NONE, "always", known && known->always,
			 "lane", lane_names[lane]);
}

static json_t *describe_group(const struct catalog *catalog, const char *group)
{
	g_autoptr(GTree) names = catalog_names_new();
	json_t *members = json_array();
	bool available = false;
	const char *name;

	catalog_match(catalog, group, names);
	for_each_name(name, names) {
		json_array_append_new(members, json_text(name));
		available |= catalog_lane(catalog, name) != LANE_NONE;
	}
	return json_pack("{ss so sb}", "name", group, "events", members,
			 "available", available);
}

/* Groups come only with the whole list. */
static json_t *describe(const struct catalog *catalog, const char *list,
			GError **error)
{
	g_autoptr(GTree) names = selection_names(
		catalog, (char *[]){ (char *)(list ?: "*/*"), NULL }, error);
	json_t *events, *groups;
	const char *name;

	if (!names)
		return NULL;

	events = json_array();
	for_each_name(name, names)
		json_array_append_new(events, describe_event(catalog, name));

	groups = json_array();
	for (const struct catalog_group *g = catalog_groups; !list && g->name;
	     g++)
		json_array_append_new(groups, describe_group(catalog, g->name));
	return json_pack("{so so}", "events", events, "groups", groups);
}

static const char *remark(json_t *entry)
{
	if (!json_is_true(json_object_get(entry, "available")))
		return " (this kernel lacks it)";
	return json_is_true(json_object_get(entry, "always")) ?
		       " (always recorded)" :
		       "";
}

static void print_text(json_t *list)
{
	json_t *groups = json_object_get(list, "groups"), *entry;
	size_t i;

	puts("Events:");
	json_array_foreach(json_object_get(list, "events"), i, entry) {
		g_autofree char *name = printable(json_text_at(entry, "name"));
		const char *summary = json_text_at(entry, "summary");

		printf("  %-*s%s%s%s\n", *summary ? 34 : 0, name,
		       *summary ? " " : "", summary, remark(entry));
	}

	if (json_array_size(groups))
		puts("\nGroups, whose members 'ringside list @GROUP' shows:");
	json_array_foreach(groups, i, entry)
		printf("  %-11s%3zu events%s\n", json_text_at(entry, "name"),
		       json_array_size(json_object_get(entry, "events")),
		       remark(entry));
}

static json_t *describe_call(const struct call *call)
{
	json_t *arguments = json_array();

	for (const struct argument *a = call->arguments; a->name; a++)
		json_array_append_new(arguments,
				      json_pack("{ss ss}", "name", a->name,
						"meaning",
						meaning_name(a->meaning)));
	return json_pack("{ss so}", "name", call->name, "arguments", arguments);
}

static void print_call(const struct call *call)
{
	printf("  %s(", call->name);
	for (const struct argument *a = call->arguments; a->name; a++)
		printf("%s%s", a == call->arguments ? "" : ", ", a->name);
	puts(")");
}

static int list_calls(const char *class, bool json)
{
	g_autoptr(json_t) list = json_pack("{s[]}", "syscalls");

	if (!call_class(class)) {
		say("unknown class of system calls '%s'; there are %s", class,
		    CALL_CLASSES);
		return EXIT_MISUSE;
	}
	for (const struct call *each = call_table; each->name; each++) {
		const struct call *call = call_find(each->name, false);

		if (syscall_number(call->name, false) < 0 ||
		    !call_is_in(call, call_class(class)))
			continue;
		if (json)
			json_array_append_new(json_object_get(list, "syscalls"),
					      describe_call(call));
		else
			print_call(call);
	}
	if (json)
		print_json(list);
	return EXIT_SUCCESS;
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(json_t) list = NULL;
	const char *events = NULL;
	struct control *control;
	struct catalog catalog;
	GError *error = NULL;
	bool json = false;
	int status = parse_plain_options(verb, argc, argv, &json, &events);

	if (status >= 0)
		return status;
	if (events && *events == '%')
		return list_calls(events, json);

	control = control_open(&error);
	if (!control)
		return report(error);
	catalog = catalog_open(control_list(control, &error));
	control_close(control);

	if (!error && !catalog.tracefs)
		say("tracefs cannot be read here, so the kernel's other events are missing" SEE_DOCTOR);
	if (!error)
		list = describe(&catalog, events, &error);
	catalog_clear(&catalog);
	if (!list)
		return report(error);

	if (json)
		print_json(list);
	else
		print_text(list);
	return EXIT_SUCCESS;
}

const struct verb list_verb = {
	.name = "list",
	.summary =
		"show the events and groups, and whether this kernel has each",
	.help = "usage: ringside list [EVENTS] [--json]\n\n"
		"Shows what 'ringside record -e' accepts, or what EVENTS would select.\n"
		"With a class such as %file or %all, shows its system calls.\n",
	.run = run,
};
