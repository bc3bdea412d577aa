// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/files/keep.h"

#define DEFAULT_SIZE_MAX (1ULL << 30)
#define DEFAULT_PARTS 10

struct usage {
	uint64_t count;
	uint64_t size;
};

static bool is_over(const struct keep *keep, struct usage usage)
{
	return (keep->count && usage.count > keep->count) ||
	       (keep->size && usage.size > keep->size);
}

static void remove_oldest(const struct keep *keep, GArray *files,
			  bool incidents, struct usage *usage)
{
	for (unsigned int i = files->len; i-- && is_over(keep, *usage);) {
		struct stored_file *file =
			&g_array_index(files, struct stored_file, i);

		if (file->is_removed || file->is_new ||
		    file->is_incident != incidents)
			continue;
		file->is_removed = true;
		usage->count--;
		usage->size -= file->size;
	}
}

void keep_choose(const struct keep *keep, GArray *files, uint64_t now)
{
	struct usage usage = {};
	bool has_new_incident = false;

	for (unsigned int i = 0; i < files->len; i++) {
		struct stored_file *file =
			&g_array_index(files, struct stored_file, i);

		file->is_removed = keep->age && !file->is_new &&
				   now - MIN(file->time, now) > keep->age;
		has_new_incident |= file->is_new && file->is_incident;
		usage.count += !file->is_removed;
		usage.size += file->is_removed ? 0 : file->size;
	}

	remove_oldest(keep, files, false, &usage);
	if (has_new_incident)
		remove_oldest(keep, files, true, &usage);
}

uint64_t keep_default_size(uint64_t size)
{
	return MIN(size / DEFAULT_PARTS ?: UINT64_MAX, DEFAULT_SIZE_MAX);
}
