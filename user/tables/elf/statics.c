// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "tables/elf/statics.h"

#define NT_STAPSDT 3

/* A note has three addresses: the probe's, a base and its semaphore's. Then come its texts. */
enum {
	PROBE,
	BASE,
	SEMAPHORE,
	NR_ADDRESSES
};

static uint64_t address_in(const char *note, size_t word_size, int which)
{
	uint64_t address = 0;

	memcpy(&address, note + which * word_size, word_size);
	return address;
}

static bool take(Elf *elf, const char *glob, const char *note, size_t size,
		 struct elf_match *match)
{
	size_t word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	const char *provider = note + NR_ADDRESSES * word_size, *name;
	g_autofree char *both = NULL;
	uint64_t semaphore;

	if (size <= NR_ADDRESSES * word_size || note[size - 1])
		return false;
	name = provider + strlen(provider) + 1;
	if (name == note + size)
		return false;
	both = g_strconcat(provider, ":", name, NULL);
	if (fnmatch(glob, strchr(glob, ':') ? both : name, 0))
		return false;

	match->kind = MATCH_FOUND;
	match->range.start = address_in(note, word_size, PROBE);
	semaphore = address_in(note, word_size, SEMAPHORE);
	match->semaphore =
		semaphore ? offset_of_address(elf, semaphore, sizeof(short)) :
			    0;
	g_strlcpy(match->name, name, sizeof(match->name));
	return true;
}

void statics_match(Elf *elf, const char *glob, uint64_t from,
		   struct elf_match *match)
{
	Elf_Data *notes =
		elf_getdata(section_find(elf, ".note.stapsdt").scn, NULL);
	size_t name, note;
	GElf_Nhdr header;

	while ((from = gelf_getnote(notes, from, &header, &name, &note))) {
		match->next = from;
		if (header.n_type == NT_STAPSDT &&
		    take(elf, glob, (char *)notes->d_buf + note,
			 header.n_descsz, match))
			return;
	}
}
