// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include "tables/elf/eh_frame.h"
#include "tables/elf/exits.h"
#include "tables/elf/golang.h"
#include "tables/elf/lines.h"
#include "tables/elf/reader.h"
#include "tables/elf/statics.h"

/* Larger unwind tables are not read. */
#define FRAMES_SIZE_MAX (256U << 20)

/* About how much debug sections shrink by. */
#define COMPRESSION 4

#define SHARED_LINK ".gnu_debugaltlink"

struct debug_sections {
	Elf *elf;
	Dwarf *dwarf;
};

/* Each member can be NULL. */
struct loaded {
	struct functions *functions;
	Elf *elf;
	Dwarf_CFI *cfi;
	struct golang *go;
	struct debug_sections own;
	struct debug_sections shared;
	struct lines *lines;
};

static GHashTable *files; /* of struct loaded, by the requests' keys */

static void want(struct range *part, uint64_t start, uint64_t size)
{
	int i = 0;

	while (i < RANGES_MAX - 1 && part[i].end)
		i++;
	if (size)
		part[i] = (struct range){ start, start + size };
}

static void find_headers(Elf *elf, enum elf_part which, struct range *part)
{
	size_t segments = 0, sections = 1;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return;
	if (which == PART_HEADERS) {
		elf_getphdrnum(elf, &segments);
		elf_getshdrnum(elf, &sections);
	}
	want(part, header.e_phoff,
	     gelf_fsize(elf, ELF_T_PHDR, segments, EV_CURRENT));
	want(part, header.e_shoff,
	     gelf_fsize(elf, ELF_T_SHDR, sections, EV_CURRENT));
}

static void find_notes(Elf *elf, struct range *part)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr section;
	GElf_Phdr segment;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while (gelf_getshdr(scn = elf_nextscn(elf, scn), &section))
		if (section.sh_type == SHT_NOTE || elf_ndxscn(scn) == names)
			want(part, section.sh_offset, section.sh_size);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			want(part, segment.p_offset, segment.p_filesz);
}

static bool is_table(const GElf_Shdr *section, const char *name)
{
	uint32_t type = section->sh_type;

	if (g_str_has_prefix(name, ".eh_frame") ||
	    !strcmp(name, ".gnu_debuglink") || !strcmp(name, SHARED_LINK) ||
	    g_str_has_suffix(name, GO_TABLE))
		return type != SHT_NOBITS &&
		       section->sh_size <= FRAMES_SIZE_MAX;
	return type == SHT_SYMTAB || type == SHT_DYNSYM || type == SHT_STRTAB;
}

/* Returns whether the unwind rules can be read, from what is in @part. */
static bool find_tables(Elf *elf, uint64_t size, struct range *part)
{
	bool has_frames = false, usable = false;
	GElf_Phdr segment;

	for_each_section(section, elf) {
		const GElf_Shdr *header = &section.header;

		if (is_table(header, section.name))
			want(part, header->sh_offset, header->sh_size);
		if (!strcmp(section.name, ".eh_frame")) {
			has_frames = true;
			usable = is_table(header, section.name);
		}
	}
	if (has_frames || size > FRAMES_SIZE_MAX)
		return usable;

	/* Without that section, libdw reads the whole file to find the rules. */
	for (int i = 0; !usable && gelf_getphdr(elf, i, &segment); i++)
		usable = segment.p_type == PT_GNU_EH_FRAME;
	want(part, 0, usable ? size : 0);
	return usable;
}

static void find_lines(Elf *elf, struct range *part)
{
	for_each_section(section, elf)
		if (lines_need(&section))
			want(part, section.header.sh_offset,
			     section.header.sh_size);
}

/* The link is a path, a NUL and a build id. Only the path's place under .dwz is kept. */
static void describe_lines(Elf *elf, struct elf_info *info)
{
	Elf_Data *link = elf_getdata(section_find(elf, SHARED_LINK).scn, NULL);
	const char *path = link ? link->d_buf : NULL;
	size_t length = path ? strnlen(path, link->d_size) + 1 : 0;

	for_each_section(section, elf)
		if (lines_need(&section))
			info->lines_size +=
				section.header.sh_size *
				(section.header.sh_flags & SHF_COMPRESSED ?
					 COMPRESSION :
					 1);
	if (!path || length >= link->d_size ||
	    link->d_size - length > RINGSIDE_BUILD_ID_MAX)
		return;
	info->shared_id.size = link->d_size - length;
	memcpy(info->shared_id.bytes, path + length, info->shared_id.size);
	g_strlcpy(info->shared_link, strstr(path, "/.dwz/") ?: "",
		  sizeof(info->shared_link));
}

static void describe(Elf *elf, struct elf_info *info)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
	GElf_Phdr segment;

	info->class = gelf_getclass(elf);
	info->has_symtab = functions_table(elf, SHT_SYMTAB) != NULL;
	info->is_go = section_find(elf, GO_TABLE).scn ||
		      section_find(elf, ".go.buildinfo").scn;
	describe_lines(elf, info);
	if (size > 0 && size <= RINGSIDE_BUILD_ID_MAX) {
		info->build_id.size = size;
		memcpy(info->build_id.bytes, id, size);
	}
	g_strlcpy(info->debug_link,
		  dwelf_elf_gnu_debuglink(elf, &info->debug_checksum) ?: "",
		  sizeof(info->debug_link));

	for (int i = 0; i < SEGMENTS_MAX && gelf_getphdr(elf, i, &segment);
	     i++) {
		info->has_interpreter |= segment.p_type == PT_INTERP;
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			info->segments[info->nr_segments++] =
				(struct segment){ segment.p_offset,
						  segment.p_filesz,
						  segment.p_vaddr };
	}
}

static void close_sections(struct debug_sections *sections)
{
	dwarf_end(sections->dwarf);
	elf_end(sections->elf);
}

static void unload(void *data)
{
	struct loaded *file = data;

	g_clear_pointer(&file->functions, functions_free);
	g_clear_pointer(&file->cfi, dwarf_cfi_end);
	g_clear_pointer(&file->lines, lines_free);
	close_sections(&file->own);
	close_sections(&file->shared);
	g_free(file->go);
	elf_end(file->elf);
	g_free(file);
}

static struct loaded *add_file(void *key)
{
	if (!g_hash_table_contains(files, key))
		g_hash_table_insert(files, key, g_new0(struct loaded, 1));
	return g_hash_table_lookup(files, key);
}

/* Takes @elf. libdw reads the tables now, and decodes them as they are needed. */
static void load_rules(struct loaded *file, Elf *elf, uint64_t size)
{
	if (find_tables(elf, size, (struct range[RANGES_MAX]){}))
		file->cfi = dwarf_getcfi_elf(elf);
	file->go = golang_read(elf);
	elf_cntl(elf, ELF_C_FDDONE);
	file->elf = elf;
}

/* Takes @elf. */
static struct debug_sections open_sections(Elf *elf)
{
	struct debug_sections sections = { elf, elf ? lines_open(elf) : NULL };

	elf_cntl(elf, ELF_C_FDDONE);
	return sections;
}

static void load_lines(struct loaded *file, Elf *elf)
{
	file->own = open_sections(elf);
	if (!file->own.dwarf)
		return;
	if (file->shared.dwarf)
		dwarf_setalt(file->own.dwarf, file->shared.dwarf);
	file->lines = lines_new(file->own.dwarf);
}

static void look_up(const struct loaded *file, uint64_t address,
		    struct elf_lookup *lookup)
{
	lookup->range = (struct range){ 0, UINT64_MAX };
	if (file->functions)
		functions_find(file->functions, address, lookup);
	if (file->cfi)
		eh_frame_find(file->cfi, address, lookup);
	if (file->go)
		golang_find(file->go, address, lookup);
	if (file->lines) {
		lines_find(file->lines, address, lookup);
		lookup->range = (struct range){ address, address + 1 };
	}
}

void reader_answer(const struct parse_request *request, int fd,
		   union parse_reply *reply)
{
	void *key = GINT_TO_POINTER(request->file);
	struct stat info = {};
	Elf *elf = NULL;

	files = files ?: g_hash_table_new_full(NULL, NULL, NULL, unload);
	memset(reply, 0, sizeof(*reply));
	if (fd >= 0) {
		fstat(fd, &info);
		elf_version(EV_CURRENT);
		elf = elf_begin(fd, ELF_C_READ, NULL);
		if (elf_kind(elf) != ELF_K_ELF)
			g_clear_pointer(&elf, elf_end);
	}

	switch (request->operation) {
	case PARSE_FIND_PART:
		if (request->part == PART_LINES)
			find_lines(elf, reply->part);
		else if (request->part == PART_TABLES)
			find_tables(elf, info.st_size, reply->part);
		else if (request->part == PART_NOTES)
			find_notes(elf, reply->part);
		else
			find_headers(elf, request->part, reply->part);
		break;
	case PARSE_DESCRIBE:
		if (elf)
			describe(elf, &reply->info);
		break;
	case PARSE_LOAD_SYMBOLS:
		add_file(key)->functions =
			functions_read(elf, SHT_SYMTAB) ?:
				functions_read(elf, SHT_DYNSYM);
		break;
	case PARSE_LOAD_RULES:
		load_rules(add_file(key), g_steal_pointer(&elf), info.st_size);
		break;
	case PARSE_LOAD_SHARED:
		add_file(key)->shared = open_sections(g_steal_pointer(&elf));
		break;
	case PARSE_LOAD_LINES:
		load_lines(add_file(key), g_steal_pointer(&elf));
		break;
	case PARSE_MATCH_STATIC:
		statics_match(elf, request->pattern, request->address,
			      &reply->match);
		break;
	case PARSE_MATCH_FUNCTION:
		if (add_file(key)->functions)
			functions_match(add_file(key)->functions,
					request->pattern, request->address,
					&reply->match);
		break;
	case PARSE_FIND_EXITS:
		if (add_file(key)->functions)
			exits_find(elf, add_file(key)->functions,
				   request->address, &reply->exits);
		else
			reply->exits.problem = EXITS_UNDECODED;
		break;
	case PARSE_LOOK_UP:
		if (g_hash_table_contains(files, key))
			look_up(add_file(key), request->address,
				&reply->lookup);
		break;
	case PARSE_UNLOAD:
		g_hash_table_remove(files, key);
		break;
	}
	elf_end(elf);
}
