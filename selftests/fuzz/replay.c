// SPDX-License-Identifier: GPL-2.0-only
/* Runs each target on its seeds, without libFuzzer, so that none can rot. */

#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"

static unsigned int replay(const struct target *target)
{
	g_autofree char *folder = target_seeds(target);
	g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);
	unsigned int count = 0;

	for (const char *name; seeds && (name = g_dir_read_name(seeds));
	     count++) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *data = NULL;
		size_t size;

		require(g_file_get_contents(path, &data, &size, NULL));
		target_run(target, (uint8_t *)data, size);
	}
	return count;
}

int main(void)
{
	int tap = dup(STDOUT_FILENO), number = 0;

	/* Some targets run verbs, which print. */
	require(freopen("/dev/null", "w", stdout));
	for (const struct target *const *target = targets; *target; target++) {
		target_seed(*target);
		require(replay(*target));
		dprintf(tap, "ok %d - %s\n", ++number, (*target)->name);
	}
	return 0;
}
