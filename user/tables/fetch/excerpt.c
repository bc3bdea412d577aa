// SPDX-License-Identifier: GPL-2.0-only

#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tables/fetch/excerpt.h"
#include "tables/fetch/locate.h"
#include "tables/stacks/cfi.h"

/* In all, since sections can overlap. A part that does not fit is left out. */
#define COPIED_MAX (2ULL << 30)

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

static void copy_headers(struct excerpt *e, Elf *elf)
{
	GElf_Ehdr header;
	size_t count;

	if (!gelf_getehdr(elf, &header))
		return;
	copy(e, 0, gelf_fsize(elf, ELF_T_EHDR, 1, EV_CURRENT));
	if (!elf_getphdrnum(elf, &count))
		copy(e, header.e_phoff,
		     gelf_fsize(elf, ELF_T_PHDR, count, EV_CURRENT));
	if (!elf_getshdrnum(elf, &count))
		copy(e, header.e_shoff,
		     gelf_fsize(elf, ELF_T_SHDR, count, EV_CURRENT));
}

static bool is_needed(const GElf_Shdr *header, const char *name)
{
	switch (header->sh_type) {
	case SHT_NOTE:
	case SHT_SYMTAB:
	case SHT_DYNSYM:
	case SHT_STRTAB:
		return true;
	case SHT_NOBITS:
		return false;
	default:
		return header->sh_size <= CFI_SIZE_MAX &&
		       (g_str_has_prefix(name, ".eh_frame") ||
			!strcmp(name, ".gnu_debuglink"));
	}
}

/* Returns whether one is .eh_frame. */
static bool copy_sections(struct excerpt *e, Elf *elf)
{
	Elf_Scn *section = NULL;
	bool has_frames = false;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	while (gelf_getshdr(section = elf_nextscn(elf, section), &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		has_frames |= !strcmp(name, ".eh_frame");
		if (is_needed(&header, name))
			copy(e, header.sh_offset, header.sh_size);
	}
	return has_frames;
}

/* Without that section, libdw reads the whole file to find the unwind rules. */
static void copy_segments(struct excerpt *e, Elf *elf, bool has_frames)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_NOTE)
			copy(e, header.p_offset, header.p_filesz);
		if (header.p_type == PT_GNU_EH_FRAME && !has_frames &&
		    e->size <= CFI_SIZE_MAX) {
			copy(e, 0, e->size);
			return;
		}
	}
}

int excerpt_elf(int fd)
{
	struct stat info;
	Elf *elf = fstat(fd, &info) ? NULL : elf_open(fd);
	struct excerpt e;

	if (!elf)
		return -1;

	e = begin(fd, info.st_size);
	copy_headers(&e, elf);
	copy_segments(&e, elf, copy_sections(&e, elf));
	elf_end(elf);
	return e.to;
}
