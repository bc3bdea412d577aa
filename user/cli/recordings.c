// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/contact.h"
#include "cli/recordings.h"

const struct recording_status *find_recording(GArray *all, uint64_t id)
{
	for (unsigned int i = 0; i < all->len; i++)
		if (g_array_index(all, struct recording_status, i).id == id)
			return &g_array_index(all, struct recording_status, i);
	return NULL;
}

static const struct recording_status *find_name(GArray *all, const char *name)
{
	const struct recording_status *each = (void *)all->data;
	uint64_t id;

	for (unsigned int i = all->len; i--;)
		if (*name && !strcmp(each[i].name, name))
			return &each[i];

	if (g_ascii_string_to_unsigned(name, 10, 1, UINT32_MAX, &id, NULL))
		return find_recording(all, id);
	return NULL;
}

bool choose_recording(GArray *all, const char *name,
		      const struct recording_status **chosen, GError **error)
{
	if (name) {
		*chosen = find_name(all, name);
		return *chosen ||
		       fail_with(
			       error, ESRCH,
			       "no recording is named '%s'; see 'ringside status'",
			       name);
	}

	if (!all->len)
		return fail_with(error, ESRCH, "nothing is being recorded");
	if (all->len > 1)
		return misuse(
			error,
			"%u recordings are running; give a name or an id from 'ringside status'",
			all->len);
	*chosen = (void *)all->data;
	return true;
}

static bool choose_flight(GArray *all, const char *name,
			  const struct recording_status **chosen,
			  GError **error)
{
	for (unsigned int i = all->len; !name && i--;)
		if (!g_array_index(all, struct recording_status, i).flight)
			g_array_remove_index(all, i);
	if (!name && !all->len)
		return fail_with(
			error, ESRCH,
			"no flight recorder is running; start one with 'ringside record --flight 10s'");

	return choose_recording(all, name, chosen, error) &&
	       ((*chosen)->flight ||
		fail_with(error, EINVAL, "'%s' is not a flight recorder",
			  name));
}

bool reach_flight(const char *name, struct watch *watch, GError **error)
{
	struct control *control = control_open(error);
	g_autoptr(GArray) all = control ? control_status(control, error) : NULL;
	const struct recording_status *chosen;

	g_clear_pointer(&control, control_close);
	if (!all || !choose_flight(all, name, &chosen, error))
		return false;

	if (geteuid() && geteuid() != chosen->uid)
		return fail_with(
			error, EPERM,
			"that recorder is %s, so this needs root; run it with sudo",
			chosen->uid ? "another user's" : "root's");

	/* Before asking, or it would take the snapshot whenever it is resumed. */
	*watch = (struct watch){ .pid = (pid_t)chosen->pid };
	if (!watch_is_awake(watch, error))
		return false;

	watch->contact = contact_connect(chosen->contact, chosen->uid);
	return watch->contact >= 0 ||
	       fail_with(
		       error, ECONNREFUSED,
		       "cannot reach the recorder from this network namespace; send it SIGUSR1");
}
