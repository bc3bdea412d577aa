// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "base/workload.h"
#include "capture/control.h"
#include "capture/netlink.h"
#include "uapi/calls.h"
#include "uapi/ring.h"

#define TRY_SUDO "; run this with sudo, or see 'ringside doctor'"

struct control {
	int device;
	struct netlink *netlink;
	char version[32];
	uint32_t ring_abi;
};

/* The numbers in a reply, by attribute; 0 for one that it lacks. */
struct numbers {
	uint64_t of[RINGSIDE_A_MAX + 1];
};

static void read_numbers(const struct nlmsghdr *reply, void *data)
{
	struct numbers *numbers = memset(data, 0, sizeof(*numbers));
	const struct nlattr *attr;

	netlink_for_each(attr, reply) {
		uint16_t type = mnl_attr_get_type(attr);
		size_t size = mnl_attr_get_payload_len(attr);

		if (type > RINGSIDE_A_MAX)
			continue;
		if (size == sizeof(uint32_t))
			numbers->of[type] = mnl_attr_get_u32(attr);
		else if (size == sizeof(uint64_t))
			numbers->of[type] = mnl_attr_get_u64(attr);
	}
}

static const void *find_payload(const struct nlmsghdr *reply, uint16_t type)
{
	const struct nlattr *attr;

	netlink_for_each(attr, reply)
		if (mnl_attr_get_type(attr) == type)
			return mnl_attr_get_payload(attr);
	return NULL;
}

static void copy_string(char *to, size_t size, const struct nlmsghdr *reply,
			uint16_t type)
{
	g_strlcpy(to, find_payload(reply, type) ?: "", size);
}

static char **find_strings(const struct nlmsghdr *reply, uint16_t type)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	const struct nlattr *attr;

	netlink_for_each(attr, reply)
		if (mnl_attr_get_type(attr) == type)
			g_strv_builder_add(names, mnl_attr_get_str(attr));
	return g_strv_builder_end(names);
}

static void read_events(const struct nlmsghdr *reply, void *data)
{
	*(char ***)data = find_strings(reply, RINGSIDE_A_EVENT);
}

static struct nlmsghdr *request(struct control *control, uint8_t command,
				uint16_t flags)
{
	struct nlmsghdr *message =
		netlink_request(control->netlink, command, flags);

	netlink_put_u32(message, RINGSIDE_A_FD, control->device);
	return message;
}

/* The module says what it refuses; this adds what to do about it. */
static bool call(struct control *control, netlink_reader *read, void *data,
		 GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (netlink_call(control->netlink, read, data, &cause))
		return true;
	if (cause->code != EPERM)
		return fail_with(error, cause->code, "%s", cause->message);
	return fail_with(error, EPERM, "%s%s", cause->message,
			 geteuid() ? TRY_SUDO : SEE_DOCTOR);
}

static bool ask(struct control *control, uint8_t command, netlink_reader *read,
		void *data, GError **error)
{
	request(control, command, 0);
	return call(control, read, data, error);
}

static void read_version(const struct nlmsghdr *reply, void *data)
{
	struct control *control = data;
	struct numbers numbers;

	read_numbers(reply, &numbers);
	control->ring_abi = numbers.of[RINGSIDE_A_RING_ABI];
	copy_string(control->version, sizeof(control->version), reply,
		    RINGSIDE_A_VERSION);
}

static bool open_device(struct control *control, GError **error)
{
	control->device = open(CONTROL_DEVICE, O_RDWR | O_CLOEXEC);
	if (control->device >= 0)
		return true;

	if (errno == EACCES)
		return fail_with(
			error, EACCES,
			"no permission to open " CONTROL_DEVICE TRY_SUDO);
	if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
		return fail_with(error, errno,
				 "cannot open " CONTROL_DEVICE
				 ": %s" SEE_DOCTOR,
				 g_strerror(errno));
	if (!access(CONTROL_SYSFS, F_OK))
		return fail_with(error, ENODEV,
				 "the module is loaded, but " CONTROL_DEVICE
				 " is missing here" SEE_DOCTOR);
	return fail_with(error, ENODEV, "the module is not loaded" SEE_DOCTOR);
}

struct control *control_open(GError **error)
{
	struct control *control = g_new0(struct control, 1);

	if (open_device(control, error))
		control->netlink = netlink_open(RINGSIDE_FAMILY_NAME, error);
	if (!control->netlink ||
	    !ask(control, RINGSIDE_CMD_VERSION, read_version, control, error))
		g_clear_pointer(&control, control_close);
	return control;
}

void control_close(struct control *control)
{
	g_clear_pointer(&control->netlink, netlink_close);
	if (control->device >= 0)
		close(control->device);
	g_free(control);
}

int control_device(const struct control *control)
{
	return control->device;
}

const char *control_version(const struct control *control)
{
	return control->version;
}

bool control_is_compatible(const struct control *control)
{
	return control->ring_abi == RINGSIDE_RING_ABI;
}

char **control_list(struct control *control, GError **error)
{
	g_auto(GStrv) names = NULL;

	if (!ask(control, RINGSIDE_CMD_LIST, read_events, &names, error))
		return NULL;
	return g_steal_pointer(&names) ?: g_new0(char *, 1);
}

static void put_numbers(struct nlmsghdr *message, uint16_t type,
			const GArray *numbers)
{
	for (unsigned int i = 0; numbers && i < numbers->len; i++)
		netlink_put_u32(message, type,
				g_array_index(numbers, uint32_t, i));
}

static void put_filter(struct nlmsghdr *message,
		       const struct capture_filter *filter)
{
	g_auto(GStrv) globs =
		filter->workloads ? workload_globs(filter->workloads) : NULL;

	put_numbers(message, RINGSIDE_A_PROCESS, filter->pids);
	put_numbers(message, RINGSIDE_A_CPU, filter->cpus);
	put_numbers(message, RINGSIDE_A_SYSCALL, filter->syscalls);
	put_numbers(message, RINGSIDE_A_SYSCALL_32, filter->syscalls_32);
	if (filter->children_of)
		netlink_put_u32(message, RINGSIDE_A_CHILDREN_OF,
				filter->children_of);
	for (char **glob = globs; glob && *glob; glob++)
		netlink_put_text(message, RINGSIDE_A_CGROUP_GLOB, *glob);
}

static void put_flight(struct nlmsghdr *message,
		       const struct capture_flight *flight)
{
	netlink_put_u64(message, RINGSIDE_A_FLIGHT, flight->length);
	netlink_put_u64(message, RINGSIDE_A_HOLDOFF, flight->holdoff);
	for (unsigned int i = 0; flight->rules && i < flight->rules->len; i++)
		netlink_put(
			message, RINGSIDE_A_RULE, sizeof(struct ringside_rule),
			&g_array_index(flight->rules, struct ringside_rule, i));
}

static void put_profile(struct nlmsghdr *message,
			const struct capture_profile *profile)
{
	netlink_put_u32(message, RINGSIDE_A_STACK_SIZE, profile->stack_size);
	netlink_put_u64(message, RINGSIDE_A_MIN_WAIT, profile->min_wait);
	netlink_put_u32(message, RINGSIDE_A_HEAP_INTERVAL,
			profile->heap_interval);
	netlink_put_u32(message, RINGSIDE_A_HEAP_INTERVAL_MAX,
			profile->heap_interval_max);
	netlink_put_u32(message, RINGSIDE_A_HEAP_TAG, profile->heap_tag);
}

bool control_configure(struct control *control,
		       const struct capture_config *config,
		       struct capture_layout *layout, GError **error)
{
	struct numbers reply = {};
	struct nlmsghdr *message;

	if (!control_is_compatible(control))
		return fail_with(
			error, EPROTO,
			"the loaded module is version %s and this is " RINGSIDE_VERSION
				SEE_DOCTOR,
			control->version);

	message = request(control, RINGSIDE_CMD_CONFIGURE, 0);
	netlink_put_u32(message, RINGSIDE_A_RING_ABI, RINGSIDE_RING_ABI);
	netlink_put_u64(message, RINGSIDE_A_RING_SIZE, config->ring_size);
	netlink_put_u64(message, RINGSIDE_A_SCHED_TEXT_START,
			config->sched_text_start);
	netlink_put_u64(message, RINGSIDE_A_SCHED_TEXT_END,
			config->sched_text_end);
	netlink_put_text(message, RINGSIDE_A_NAME, config->name ?: "");
	netlink_put_text(message, RINGSIDE_A_CONTACT, config->contact ?: "");
	for (char **event = config->events; *event; event++)
		netlink_put_text(message, RINGSIDE_A_EVENT, *event);
	put_filter(message, &config->filter);
	put_flight(message, &config->flight);
	put_profile(message, &config->profile);

	if (!call(control, read_numbers, &reply, error))
		return false;

	*layout = (struct capture_layout){
		.id = reply.of[RINGSIDE_A_ID],
		.cpus = reply.of[RINGSIDE_A_CPUS],
		.ring_size = reply.of[RINGSIDE_A_RING_SIZE],
		.cursor_size = reply.of[RINGSIDE_A_CURSOR_SIZE],
		.map_size = reply.of[RINGSIDE_A_MAP_SIZE],
	};
	return true;
}

bool control_add_event(struct control *control, uint32_t id, bool unfiltered,
		       bool trigger, GError **error)
{
	struct nlmsghdr *message = request(control, RINGSIDE_CMD_ADD_EVENT, 0);

	netlink_put_u32(message, RINGSIDE_A_EVENT_ID, id);
	if (unfiltered)
		netlink_put(message, RINGSIDE_A_UNFILTERED, 0, "");
	if (trigger)
		netlink_put(message, RINGSIDE_A_TRIGGER, 0, "");
	/* No advice: some events are refused to everybody. */
	return netlink_call(control->netlink, NULL, NULL, error);
}

bool control_add_counter(struct control *control,
			 const struct capture_counter *counter, GError **error)
{
	struct nlmsghdr *message =
		request(control, RINGSIDE_CMD_ADD_COUNTER, 0);

	netlink_put_u32(message, RINGSIDE_A_PERF_TYPE, counter->type);
	netlink_put_u64(message, RINGSIDE_A_PERF_CONFIG, counter->config);
	if (counter->frequency)
		netlink_put_u32(message, RINGSIDE_A_FREQUENCY,
				counter->frequency);
	else
		netlink_put_u64(message, RINGSIDE_A_PERIOD, counter->period);
	return call(control, NULL, NULL, error);
}

bool control_plan_calls(struct control *control, const GArray *plans,
			GError **error)
{
	struct nlmsghdr *message = request(control, RINGSIDE_CMD_PLAN_CALLS, 0);

	for (unsigned int i = 0; i < plans->len; i++)
		netlink_put(message, RINGSIDE_A_PLAN,
			    sizeof(struct ringside_call_plan),
			    &g_array_index(plans, struct ringside_call_plan,
					   i));
	return call(control, NULL, NULL, error);
}

bool control_add_probe(struct control *control, uint32_t id,
		       const struct capture_probe *probe, GError **error)
{
	struct nlmsghdr *message = request(control, RINGSIDE_CMD_ADD_PROBE, 0);

	netlink_put_u32(message, RINGSIDE_A_ID, id);
	if (probe->function) {
		netlink_put_text(message, RINGSIDE_A_FUNCTION, probe->function);
	} else {
		netlink_put_u32(message, RINGSIDE_A_PROGRAM_FD, probe->fd);
		netlink_put_u64(message, RINGSIDE_A_OFFSET, probe->offset);
		netlink_put_u64(message, RINGSIDE_A_SEMAPHORE,
				probe->semaphore);
	}
	return call(control, NULL, NULL, error);
}

bool control_start(struct control *control, GError **error)
{
	return ask(control, RINGSIDE_CMD_START, NULL, NULL, error);
}

bool control_stop_after(struct control *control, uint64_t duration,
			GError **error)
{
	netlink_put_u64(request(control, RINGSIDE_CMD_STOP_AFTER, 0),
			RINGSIDE_A_DURATION, duration);
	return call(control, NULL, NULL, error);
}

bool control_stop(struct control *control, struct capture_outcome *outcome,
		  GError **error)
{
	struct numbers reply = {};
	bool ok = ask(control, RINGSIDE_CMD_STOP, read_numbers, &reply, error);

	outcome->unmatched = reply.of[RINGSIDE_A_UNMATCHED];
	outcome->elapsed = reply.of[RINGSIDE_A_ELAPSED];
	return ok;
}

bool control_mark(struct control *control, const char *text, uint32_t *count,
		  GError **error)
{
	struct numbers reply = {};
	bool ok;

	netlink_put_text(request(control, RINGSIDE_CMD_MARK, 0),
			 RINGSIDE_A_TEXT, text);
	ok = call(control, read_numbers, &reply, error);
	*count = reply.of[RINGSIDE_A_MARKED];
	return ok;
}

bool control_hangup(struct control *control, uint32_t id, GError **error)
{
	netlink_put_u32(request(control, RINGSIDE_CMD_HANGUP, 0), RINGSIDE_A_ID,
			id);
	return call(control, NULL, NULL, error);
}

bool control_clocks(struct control *control, struct clocks *clocks,
		    GError **error)
{
	struct numbers reply = {};

	if (!ask(control, RINGSIDE_CMD_CLOCKS, read_numbers, &reply, error))
		return false;

	*clocks = (struct clocks){
		.realtime = reply.of[RINGSIDE_A_REALTIME],
		.realtime_coarse = reply.of[RINGSIDE_A_REALTIME_COARSE],
		.monotonic = reply.of[RINGSIDE_A_MONOTONIC],
		.monotonic_coarse = reply.of[RINGSIDE_A_MONOTONIC_COARSE],
		.monotonic_raw = reply.of[RINGSIDE_A_MONOTONIC_RAW],
		.boottime = reply.of[RINGSIDE_A_BOOTTIME],
		.start_time = reply.of[RINGSIDE_A_START_TIME],
		.stop_time = reply.of[RINGSIDE_A_STOP_TIME],
	};
	return true;
}

static void read_withheld(const struct nlmsghdr *reply, void *data)
{
	g_auto(GStrv) events = find_strings(reply, RINGSIDE_A_EVENT);
	g_autofree char *contested = g_strjoinv(", ", events);
	struct withheld *withheld = data;
	struct numbers numbers;

	read_numbers(reply, &numbers);
	*withheld = (struct withheld){
		.disarmed = find_payload(reply, RINGSIDE_A_DISARMED),
		.throttled = numbers.of[RINGSIDE_A_THROTTLED],
		.late_cpus = numbers.of[RINGSIDE_A_LATE_CPUS],
		.triggers_held = numbers.of[RINGSIDE_A_TRIGGERS_HELD],
		.untimed = numbers.of[RINGSIDE_A_UNTIMED],
		.cgroups_missed = numbers.of[RINGSIDE_A_CGROUPS_MISSED],
	};
	g_strlcpy(withheld->contested, contested, sizeof(withheld->contested));
}

bool control_check(struct control *control, struct withheld *withheld,
		   GError **error)
{
	return ask(control, RINGSIDE_CMD_CHECK, read_withheld, withheld, error);
}

bool control_note(struct control *control, const char *note, GError **error)
{
	netlink_put_text(request(control, RINGSIDE_CMD_NOTE, 0),
			 RINGSIDE_A_NOTE, note);
	return call(control, NULL, NULL, error);
}

static const struct dump_shape {
	uint8_t command;
	uint16_t item;
	uint16_t number; /* or 0 */
} dump_shapes[] = {
	[DUMP_TASKS] = { RINGSIDE_CMD_TASKS, RINGSIDE_A_TASK,
			 RINGSIDE_A_BOOTTIME },
	[DUMP_CGROUPS] = { RINGSIDE_CMD_CGROUPS, RINGSIDE_A_CGROUP,
			   RINGSIDE_A_CGROUP_ID },
	[DUMP_LEGACY_CGROUPS] = { RINGSIDE_CMD_LEGACY_CGROUPS,
				  RINGSIDE_A_CGROUP, RINGSIDE_A_CGROUP_ID },
	[DUMP_FILES] = { RINGSIDE_CMD_FILES, RINGSIDE_A_FILE, 0 },
	[DUMP_MEMORY] = { RINGSIDE_CMD_MEMORY, RINGSIDE_A_MEMORY, 0 },
	[DUMP_MAPPINGS] = { RINGSIDE_CMD_MAPPINGS, RINGSIDE_A_MAPPING, 0 },
	[DUMP_PIDS] = { RINGSIDE_CMD_TASKS, RINGSIDE_A_TASK, RINGSIDE_A_PID },
	[DUMP_SLEEPERS] = { RINGSIDE_CMD_SLEEPERS, RINGSIDE_A_SLEEPER,
			    RINGSIDE_A_BOOTTIME },
};

struct visit {
	const struct dump_shape *shape;
	dump_visitor *visit;
	void *data;
};

static void read_item(const struct nlmsghdr *reply, void *data)
{
	const struct visit *v = data;
	struct numbers numbers;

	if (v->shape->number)
		read_numbers(reply, &numbers);
	v->visit(find_payload(reply, v->shape->item),
		 v->shape->number ? numbers.of[v->shape->number] : 0, v->data);
}

bool control_dump(struct control *control, enum capture_dump which,
		  dump_visitor *visit, void *data, GError **error)
{
	struct visit v = { &dump_shapes[which], visit, data };

	request(control, v.shape->command, NLM_F_DUMP);
	return call(control, visit ? read_item : NULL, &v, error);
}

static void read_status(const struct nlmsghdr *reply, void *all)
{
	struct recording_status status;
	struct numbers numbers;

	if (!g_strcmp0(find_payload(reply, RINGSIDE_A_CONTACT), CONTROL_TRIAL))
		return;

	read_numbers(reply, &numbers);
	status = (struct recording_status){
		.id = numbers.of[RINGSIDE_A_ID],
		.state = numbers.of[RINGSIDE_A_STATE],
		.pid = numbers.of[RINGSIDE_A_PID],
		.uid = numbers.of[RINGSIDE_A_UID],
		.ring_size = numbers.of[RINGSIDE_A_RING_SIZE],
		.elapsed = numbers.of[RINGSIDE_A_ELAPSED],
		.delivered = numbers.of[RINGSIDE_A_DELIVERED],
		.lost = numbers.of[RINGSIDE_A_LOST],
		.events = find_strings(reply, RINGSIDE_A_EVENT),
		.flight = numbers.of[RINGSIDE_A_FLIGHT],
		.covered = numbers.of[RINGSIDE_A_COVERED],
		.generic_events = numbers.of[RINGSIDE_A_GENERIC_EVENTS],
		.modules = find_strings(reply, RINGSIDE_A_MODULE),
		.note = g_strdup(find_payload(reply, RINGSIDE_A_NOTE) ?: ""),
		.ended = numbers.of[RINGSIDE_A_REALTIME],
	};
	copy_string(status.name, sizeof(status.name), reply, RINGSIDE_A_NAME);
	copy_string(status.contact, sizeof(status.contact), reply,
		    RINGSIDE_A_CONTACT);
	g_array_append_val(all, status);
}

static void clear_status(void *data)
{
	struct recording_status *status = data;

	g_strfreev(status->events);
	g_strfreev(status->modules);
	g_free(status->note);
}

static GArray *list_recordings(struct control *control, uint8_t command,
			       GError **error)
{
	GArray *all =
		g_array_new(FALSE, FALSE, sizeof(struct recording_status));

	g_array_set_clear_func(all, clear_status);
	request(control, command, NLM_F_DUMP);
	if (!call(control, read_status, all, error))
		g_clear_pointer(&all, g_array_unref);
	return all;
}

GArray *control_status(struct control *control, GError **error)
{
	return list_recordings(control, RINGSIDE_CMD_STATUS, error);
}

GArray *control_ended(struct control *control, GError **error)
{
	return list_recordings(control, RINGSIDE_CMD_ENDED, error);
}
