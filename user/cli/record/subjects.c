// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/record/subjects.h"

static gboolean on_exit_of_one(int fd, GIOCondition condition, void *data)
{
	struct subjects *s = data;

	if (!--s->left)
		(*s->recorder)->end(*s->recorder, END_PATIENTLY);
	return G_SOURCE_REMOVE;
}

/* This counts as one more, in case all have gone already. */
static gboolean on_start(void *data)
{
	return on_exit_of_one(-1, 0, data);
}

void subjects_watch(struct subjects *s, const GArray *pids,
		    struct recorder_handle **recorder)
{
	*s = (struct subjects){ g_array_new(FALSE, FALSE, sizeof(int)), 0,
				recorder };
	if (!pids)
		return;

	for (unsigned int i = 0; i < pids->len; i++) {
		int fd = (int)syscall(SYS_pidfd_open,
				      g_array_index(pids, uint32_t, i), 0);

		if (fd >= 0)
			g_array_append_val(s->pidfds, fd);
		else if (errno != ESRCH)
			return;
	}

	s->left = s->pidfds->len + 1;
	g_timeout_add(0, on_start, s);
	for (unsigned int i = 0; i < s->pidfds->len; i++)
		g_unix_fd_add(g_array_index(s->pidfds, int, i), G_IO_IN,
			      on_exit_of_one, s);
}

void subjects_clear(struct subjects *s)
{
	while (g_source_remove_by_user_data(s))
		continue;
	for (unsigned int i = 0; s->pidfds && i < s->pidfds->len; i++)
		close(g_array_index(s->pidfds, int, i));
	g_clear_pointer(&s->pidfds, g_array_unref);
}
