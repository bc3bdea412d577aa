// SPDX-License-Identifier: GPL-2.0-only

#include <gelf.h>

#include "tables/stacks/cfi.h"
#include "tables/stacks/code.h"
#include "tables/stacks/functions.h"

#define PLACES_MAX 65536
#define PLACE_SIZE 400
#define SEGMENTS_MAX 64

struct code {
	struct image *image;
	GHashTable *places; /* by offset */

	/* Each can be NULL. */
	Elf *elf;
	Dwarf_CFI *cfi;
	GArray *segments; /* of code, as GElf_Phdr */
	struct functions *functions;
	size_t size;
};

static void free_place(void *data)
{
	struct place *place = data;

	frame_unref(place->frame);
	g_free(place->rules);
	g_free(place);
}

struct code *code_unknown(const char *path, const struct build_id *build_id)
{
	struct code *code = g_new0(struct code, 1);

	code->image = image_new(path, build_id, 0);
	code->places = g_hash_table_new_full(NULL, NULL, NULL, free_place);
	return code;
}

static void read_segments(struct code *code)
{
	GElf_Phdr header;

	code->segments = g_array_new(FALSE, FALSE, sizeof(header));
	for (int i = 0; i < SEGMENTS_MAX && gelf_getphdr(code->elf, i, &header);
	     i++) {
		/* Its table is about a sixth of the information. */
		if (header.p_type == PT_GNU_EH_FRAME)
			code->size += MIN(header.p_filesz, UINT32_MAX) * 7;
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
			continue;
		if (!code->segments->len)
			code->image->load_bias =
				header.p_vaddr - header.p_offset;
		g_array_append_val(code->segments, header);
	}
}

struct code *code_read(Elf *elf, Elf *debug, const char *path)
{
	struct build_id build_id = elf_build_id(elf);
	struct code *code = code_unknown(path, &build_id);

	code->elf = elf;
	read_segments(code);
	code->cfi = cfi_open(elf);

	code->functions = functions_read(elf, SHT_SYMTAB);
	if (!code->functions && debug)
		code->functions = functions_read(debug, SHT_SYMTAB);
	if (!code->functions)
		code->functions = functions_read(elf, SHT_DYNSYM);
	if (code->functions)
		code->size += 2 * functions_size(code->functions);

	elf_cntl(elf, ELF_C_FDDONE);
	return code;
}

void code_free(struct code *code)
{
	g_hash_table_unref(code->places);
	image_unref(code->image);
	g_clear_pointer(&code->functions, functions_free);
	g_clear_pointer(&code->segments, g_array_unref);
	g_clear_pointer(&code->cfi, dwarf_cfi_end);
	elf_end(code->elf);
	g_free(code);
}

bool code_is_known(const struct code *code)
{
	return code->elf;
}

size_t code_size(const struct code *code)
{
	return code->size +
	       (size_t)g_hash_table_size(code->places) * PLACE_SIZE;
}

static uint64_t address_of(const struct code *code, uint64_t offset)
{
	for (unsigned int i = 0; code->segments && i < code->segments->len;
	     i++) {
		const GElf_Phdr *segment =
			&g_array_index(code->segments, GElf_Phdr, i);

		if (offset - segment->p_offset < segment->p_filesz)
			return offset - segment->p_offset + segment->p_vaddr;
	}
	return offset + code->image->load_bias;
}

const struct place *code_place(struct code *code, uint64_t offset)
{
	struct place *place =
		g_hash_table_lookup(code->places, GSIZE_TO_POINTER(offset));
	g_autofree char *function = NULL;
	uint64_t address;

	if (place)
		return place;
	if (g_hash_table_size(code->places) >= PLACES_MAX)
		g_hash_table_remove_all(code->places);

	address = address_of(code, offset);
	if (code->functions)
		function = functions_find(code->functions, address);

	place = g_new(struct place, 1);
	place->frame = frame_new(code->image, address, function ?: "");
	place->rules = rules_new(code->cfi, address);
	g_hash_table_insert(code->places, GSIZE_TO_POINTER(offset), place);
	return place;
}
