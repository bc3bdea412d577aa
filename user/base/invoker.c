// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/invoker.h"

static bool read_id(const char *variable, id_t *id)
{
	guint64 value = 0;
	bool found = g_ascii_string_to_unsigned(getenv(variable) ?: "", 10, 0,
						(id_t)-2, &value, NULL);

	*id = value;
	return found;
}

static bool is_this_program(const char *path)
{
	struct stat named, self;

	return !stat(path, &named) && !stat("/proc/self/exe", &self) &&
	       named.st_dev == self.st_dev && named.st_ino == self.st_ino;
}

/*
 * A shell or a script under sudo passes the variables on, but whatever it runs
 * is meant to be root. The path may have spaces, and so may end at any of them.
 */
static bool sudo_ran_this_program(void)
{
	const char *command = getenv("SUDO_COMMAND") ?: "";

	for (const char *end = command; (end = strchr(end, ' ')); end++) {
		g_autofree char *path = g_strndup(command, end - command);

		if (is_this_program(path))
			return true;
	}
	return false;
}

bool find_invoker(struct invoker *invoker)
{
	return !geteuid() && read_id("SUDO_UID", &invoker->uid) &&
	       read_id("SUDO_GID", &invoker->gid) && invoker->uid &&
	       sudo_ran_this_program();
}
