// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "tables/elf/excerpt.h"
#include "tables/elf/parser.h"

/* For the whole excerpt, as sections can overlap. What does not fit is left out. */
#define COPIED_MAX (1ULL << 30)
/* The recorder waits while the parser unpacks them, for about a second at most. */
#define LINES_SIZE_MAX (192U << 20)

struct excerpt {
	int from;
	int to; /* -1 after a failure */
	uint64_t size;
	uint64_t copied;
};

static void fail(struct excerpt *e)
{
	close(e->to);
	e->to = -1;
}

static struct excerpt begin(int fd, uint64_t size)
{
	struct excerpt e = { fd, memfd_create("excerpt", MFD_CLOEXEC), size,
			     0 };

	if (e.to >= 0 && ftruncate(e.to, (off_t)size))
		fail(&e);
	return e;
}

static void copy(struct excerpt *e, uint64_t start, uint64_t size)
{
	char data[65536];
	ssize_t got;

	if (start > e->size || size > e->size - start ||
	    size > COPIED_MAX - e->copied)
		return;

	for (e->copied += size; size && e->to >= 0; start += got, size -= got) {
		got = pread(e->from, data, MIN(size, sizeof(data)),
			    (off_t)start);
		if (got <= 0 || pwrite(e->to, data, got, (off_t)start) != got)
			fail(e);
	}
}

int excerpt_range(int fd, uint64_t start, uint64_t end)
{
	struct excerpt e = begin(fd, end);

	copy(&e, start, end - start);
	return e.to;
}

static void copy_part(struct excerpt *e, enum elf_part part)
{
	struct range ranges[RANGES_MAX];

	if (e->to >= 0 && !parser_find_part(e->to, part, ranges))
		fail(e);
	for (int i = 0; i < RANGES_MAX && e->to >= 0; i++)
		copy(e, ranges[i].start, ranges[i].end - ranges[i].start);
}

bool excerpt_takes_lines(const struct elf_info *info)
{
	return info->lines_size &&
	       info->lines_size <= memory_share(LINES_SIZE_MAX, 16);
}

int excerpt_elf(int fd, enum elf_part last, struct elf_info *info)
{
	struct stat file;
	struct excerpt e;

	if (fstat(fd, &file))
		return -1;
	e = begin(fd, file.st_size);
	copy(&e, 0, MIN(e.size, sizeof(Elf64_Ehdr)));

	for (enum elf_part part = 0; part <= MIN(last, PART_TABLES); part++)
		copy_part(&e, part);
	if (e.to >= 0 && !parser_describe(e.to, info))
		fail(&e);
	if (e.to >= 0 && last == PART_LINES && excerpt_takes_lines(info))
		copy_part(&e, PART_LINES);
	return e.to;
}
