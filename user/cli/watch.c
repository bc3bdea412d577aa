// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "cli/watch.h"

#define SUSPENDED_AFTER_NS NS_PER_SECOND
/* A recorder that is well runs, and sends a heartbeat, every second. */
#define STUCK_AFTER_NS (5 * NS_PER_SECOND)
#define UNSEEN_LIMIT_NS (60 * NS_PER_SECOND)
#define CGROUPS "/sys/fs/cgroup"

static char *read_proc(pid_t pid, const char *name)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d", pid);

	return read_text(folder, name);
}

/* The folder of the cgroup on this line of /proc/PID/cgroup, if it is frozen. */
static char *frozen_cgroup(const char *line)
{
	static const char *const kinds[][4] = {
		{ "0::", CGROUPS, "cgroup.events", "frozen 1" },
		{ "0::", CGROUPS "/unified", "cgroup.events", "frozen 1" },
		{ ":freezer:", CGROUPS "/freezer", "freezer.state", "FROZEN" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		const char *found = strstr(line, kinds[i][0]);
		g_autofree char *folder =
			found ? g_strconcat(kinds[i][1],
					    found + strlen(kinds[i][0]), NULL) :
				NULL;

		if (folder && file_has(folder, kinds[i][2], kinds[i][3]))
			return g_steal_pointer(&folder);
	}
	return NULL;
}

char *suspension_of(pid_t pid)
{
	g_autofree char *status = read_proc(pid, "status");
	g_autofree char *cgroups = read_proc(pid, "cgroup");

	for (char *rest = cgroups, *line; (line = strsep(&rest, "\n"));) {
		g_autofree char *folder = frozen_cgroup(line);

		if (folder)
			return g_strdup_printf(
				"suspended, as its cgroup is frozen; thaw %s",
				folder);
	}
	if (status && strstr(status, "\nState:\tT"))
		return g_strdup_printf(
			"suspended by a signal; resume it with 'kill -CONT %d'",
			pid);
	if (status && strstr(status, "\nState:\tt"))
		return g_strdup("suspended by a debugger; let it continue");
	return NULL;
}

bool watch_is_awake(const struct watch *watch, GError **error)
{
	g_autofree char *suspension = suspension_of(watch->pid);

	return !suspension ||
	       fail_with(error, EAGAIN, "the recorder is %s", suspension);
}

static bool fail_as_stuck(pid_t pid, GError **error)
{
	g_autofree char *place = read_proc(pid, "wchan");

	if (!pid)
		return fail_with(
			error, ETIMEDOUT,
			"the recorder, which is in another pid namespace, shows no sign of life; see there whether it is suspended");
	return fail_with(
		error, ETIMEDOUT,
		"the recorder is stuck, in %s; try again later, or end it with 'kill -KILL %d', which leaves what it has written",
		place && g_ascii_isalpha(place[strspn(place, "_")]) ?
			place :
			"the kernel or in the queue for a CPU",
		pid);
}

bool watch_check(struct watch *watch, GError **error)
{
	uint64_t silence = stall_length(
		&watch->stall, watch->bytes_heard + cpu_time_of(watch->pid));
	bool can_tell = watch->pid || watch->contact >= 0;

	if (silence >= SUSPENDED_AFTER_NS && !watch_is_awake(watch, error))
		return false;
	return silence < (can_tell ? STUCK_AFTER_NS : UNSEEN_LIMIT_NS) ||
	       fail_as_stuck(watch->pid, error);
}

json_t *watch_for_summary(struct watch *watch, GError **error)
{
	struct pollfd input = { .fd = watch->contact, .events = POLLIN };
	g_autoptr(GString) line = g_string_new(NULL);
	char bytes[4096];
	ssize_t size;

	while (!g_str_has_suffix(line->str, "\n")) {
		if (!watch_check(watch, error))
			return NULL;
		if (poll(&input, 1, WATCH_PERIOD_MS) <= 0)
			continue;

		size = read(watch->contact, bytes, sizeof(bytes));
		if (size <= 0)
			return NULL;
		g_string_append_len(line, bytes, size);
		watch->bytes_heard += size;
	}
	return json_loads(line->str, 0, NULL);
}
