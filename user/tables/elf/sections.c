// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "tables/elf/sections.h"

bool section_next(Elf *elf, struct section *section)
{
	size_t names = 0;

	section->scn = elf_nextscn(elf, section->scn);
	if (!gelf_getshdr(section->scn, &section->header))
		return false;
	elf_getshdrstrndx(elf, &names);
	section->name = elf_strptr(elf, names, section->header.sh_name) ?: "";
	return true;
}

struct section section_find(Elf *elf, const char *name)
{
	for_each_section(section, elf)
		if (g_str_has_suffix(section.name, name) &&
		    section.header.sh_type != SHT_NOBITS)
			return section;
	return (struct section){};
}

uint64_t offset_of_address(Elf *elf, uint64_t address, uint64_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t at = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && at < segment.p_filesz &&
		    size <= segment.p_filesz - at)
			return segment.p_offset + at;
	}
	return 0;
}
