// SPDX-License-Identifier: GPL-2.0-only

#include "fuzz.h"

const struct target *const targets[] = {
	&chunks_target,	 &config_target,   &elf_target,
	&events_target,	 &ipc_target,	   &jit_target,
	&markers_target, &options_target,  &proc_target,
	&query_target,	 &question_target, &rings_target,
	&trace_target,	 &tracefs_target,  NULL
};

static const struct target *seeding;

char *target_seeds(const struct target *target)
{
	require(getenv("FUZZ_SEEDS"));
	return g_build_filename(getenv("FUZZ_SEEDS"), target->name, NULL);
}

void target_seed(const struct target *target)
{
	seeding = target;
	if (target->seed)
		target->seed();
}

void add_seed(const void *data, size_t size)
{
	g_autofree char *folder = target_seeds(seeding);
	g_autofree char *name =
		g_compute_checksum_for_data(G_CHECKSUM_SHA1, data, size);
	g_autofree char *path = g_build_filename(folder, name, NULL);

	require(!g_mkdir_with_parents(folder, 0777));
	require(g_file_set_contents_full(path, data, (gssize)size,
					 G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

void target_run(const struct target *target, const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);

	target->run((struct proto){ data, data + size }, text);
}
