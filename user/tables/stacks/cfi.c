// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw allocates what the rules ask for: 2 GiB for one register's number, and
 * that again for each remembered state. So this first reads all that libdw could
 * reach, by the same ways, and refuses what no toolchain writes.
 */

#include <dwarf.h>
#include <glib.h>

#include "wire/reader.h"
#include "tables/stacks/cfi.h"

#define REGISTERS_MAX 512
#define REMEMBERED_MAX 256
/* Entries can share a CIE or overlap, so each byte may be read this often. */
#define READINGS_MAX 8

struct cursor {
	const uint8_t *pos; /* NULL once it has failed */
	const uint8_t *end;
};

/* .eh_frame, or its index. */
struct part {
	Elf_Data *data;
	uint64_t address;
};

struct survey {
	const uint8_t *ident;
	struct part frames;
	struct part index;
	int64_t budget;
};

/* The only layout of .eh_frame_hdr that linkers write. */
struct index {
	uint8_t version;
	uint8_t encodings[3];
	int32_t frames;
	uint32_t count;
	struct {
		int32_t start;
		int32_t entry;
	} __attribute__((packed)) table[];
} __attribute__((packed));

/* A register, another number, a block, or so many bytes. ! is never taken. */
static const char *const operands[DW_CFA_advance_loc] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "!",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended... DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state... DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register... DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset... DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

static void skip(struct cursor *in, uint64_t size)
{
	in->pos = in->pos && size <= (size_t)(in->end - in->pos) ?
			  in->pos + size :
			  NULL;
}

static uint8_t take_byte(struct cursor *in)
{
	skip(in, 1);
	return in->pos ? in->pos[-1] : 0;
}

static uint64_t take_number(struct cursor *in)
{
	struct proto rest = { in->pos, in->end };
	uint64_t number = 0;

	if (in->pos)
		in->pos = proto_strict_varint(&rest, &number) ? rest.pos : NULL;
	return number;
}

static void skip_operands(struct cursor *in, const char *kinds)
{
	for (; *kinds; kinds++) {
		uint64_t number = g_ascii_isalpha(*kinds) ? take_number(in) : 0;

		if (*kinds == '!' || (*kinds == 'r' && number >= REGISTERS_MAX))
			in->pos = NULL;
		else if (*kinds == 'b')
			skip(in, number);
		else if (g_ascii_isdigit(*kinds))
			skip(in, *kinds - '0');
	}
}

static bool is_modest_program(struct survey *s, struct cursor in)
{
	int remembered = 0;

	s->budget -= in.pos ? in.end - in.pos : 0;
	while (in.pos && in.pos < in.end && s->budget >= 0) {
		uint8_t code = *in.pos++;
		const char *kinds = code < DW_CFA_advance_loc ? operands[code] :
				    (code & 0xc0) == DW_CFA_offset ? "n" :
								     "";

		remembered += (code == DW_CFA_remember_state) -
			      (code == DW_CFA_restore_state);
		/* libdw gives up there too. */
		if (!kinds || remembered < 0)
			return true;
		if (remembered > REMEMBERED_MAX)
			return false;
		skip_operands(&in, kinds);
	}
	return in.pos && s->budget >= 0;
}

static void skip_pointer(const struct survey *s, struct cursor *in,
			 uint8_t encoding)
{
	unsigned int form = encoding & 7;

	if (form == DW_EH_PE_uleb128 || form > DW_EH_PE_udata8 ||
	    (encoding & 0x70) == DW_EH_PE_aligned)
		in->pos = NULL;
	else if (form == DW_EH_PE_absptr)
		skip(in, s->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8);
	else
		skip(in, 1U << (form - 1));
}

/* Past its range and its own data, whose sizes the CIE has. */
static struct cursor program_of(struct survey *s, const Dwarf_FDE *fde,
				const Dwarf_CIE *cie)
{
	struct cursor data = { cie->augmentation_data,
			       cie->initial_instructions };
	struct cursor in = { fde->start, fde->end };
	uint8_t encoding = DW_EH_PE_absptr;

	s->budget -= (const char *)data.end - cie->augmentation;
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*cie->augmentation != 'z')
			return (struct cursor){};
		if (*letter == 'L')
			take_byte(&data);
		else if (*letter == 'R')
			encoding = take_byte(&data);
		else if (*letter == 'P')
			skip_pointer(s, &data, take_byte(&data));
	}

	skip_pointer(s, &in, encoding);
	skip_pointer(s, &in, encoding);
	if (*cie->augmentation)
		skip_operands(&in, "b");
	return data.pos ? in : data;
}

/* Leaves @offset at the next entry, or at UINT64_MAX after the last. */
static bool is_modest_entry(struct survey *s, Dwarf_Off *offset)
{
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off unused;
	int result = dwarf_next_cfi(s->ident, s->frames.data, true, *offset,
				    offset, &entry);

	if (result)
		return result > 0;
	if (dwarf_cfi_cie_p(&entry))
		return (s->budget -= entry.cie.initial_instructions -
				     (const uint8_t *)entry.cie.augmentation) >=
		       0;

	return !dwarf_next_cfi(s->ident, s->frames.data, true,
			       entry.fde.CIE_pointer, &unused, &common) &&
	       dwarf_cfi_cie_p(&common) &&
	       is_modest_program(
		       s,
		       (struct cursor){
			       common.cie.initial_instructions,
			       common.cie.initial_instructions_end }) &&
	       is_modest_program(s, program_of(s, &entry.fde, &common.cie));
}

static bool is_modest_chain(struct survey *s)
{
	for (Dwarf_Off offset = 0; offset != UINT64_MAX;)
		if (!is_modest_entry(s, &offset))
			return false;
	return true;
}

/* NULL unless it has a table, in the usual layout. */
static const struct index *index_in(const Elf_Data *data)
{
	static const uint8_t usual[] = { DW_EH_PE_pcrel | DW_EH_PE_sdata4,
					 DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const struct index *index = data->d_buf;

	return index && data->d_size >= sizeof(*index) &&
			       !memcmp(index->encodings, usual,
				       sizeof(usual)) &&
			       index->count <= (data->d_size - sizeof(*index)) /
						       sizeof(*index->table) ?
		       index :
		       NULL;
}

static uint64_t frames_address(const struct survey *s,
			       const struct index *index)
{
	return s->index.address + offsetof(struct index, frames) +
	       index->frames;
}

/* libdw goes by the index if it can, and that may point anywhere. */
static bool is_modest(struct survey *s)
{
	const Elf_Data *data = s->index.data;
	const struct index *index = data ? index_in(data) : NULL;

	s->budget = (int64_t)s->frames.data->d_size * READINGS_MAX;
	/* One with no room for a table is harmless in any layout. */
	if (!index)
		return (!data ||
			data->d_size <= offsetof(struct index, count)) &&
		       is_modest_chain(s);
	if (!index->count || frames_address(s, index) != s->frames.address)
		return is_modest_chain(s);

	for (uint32_t i = 0; i < index->count; i++) {
		Dwarf_Off offset = s->index.address + index->table[i].entry -
				   s->frames.address;

		if (offset >= s->frames.data->d_size ||
		    !is_modest_entry(s, &offset))
			return false;
	}
	return true;
}

static bool read_section(struct part *part, Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_size > CFI_SIZE_MAX)
		return false;
	*part = (struct part){ elf_rawdata(section, NULL), header.sh_addr };
	return part->data;
}

/* Returns whether the sections decide, as they do if one is .eh_frame. */
static bool find_sections(struct survey *s, Elf *elf)
{
	Elf_Scn *section = NULL, *index = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return true;
	while (names && (section = elf_nextscn(elf, section))) {
		const char *name =
			gelf_getshdr(section, &header) ?
				elf_strptr(elf, names, header.sh_name) :
				NULL;

		if (!g_strcmp0(name, ".eh_frame_hdr"))
			index = section;
		else if (!g_strcmp0(name, ".eh_frame"))
			break;
	}
	if (section && (!index || read_section(&s->index, index)))
		read_section(&s->frames, section);
	return section;
}

/* libdw then reads the whole file. Once that is read, it cannot change. */
static void find_segment(struct survey *s, Elf *elf)
{
	GElf_Phdr header = {};
	const struct index *index;
	uint64_t offset;
	size_t size;

	for (int i = 0; header.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(elf, i, &header))
			return;
	if (elf_getdata_rawchunk(elf, CFI_SIZE_MAX, 1, ELF_T_BYTE) ||
	    !elf_rawfile(elf, &size))
		return;

	s->index = (struct part){ elf_getdata_rawchunk(
					  elf, (int64_t)header.p_offset,
					  header.p_filesz, ELF_T_BYTE),
				  header.p_vaddr };
	index = s->index.data ? index_in(s->index.data) : NULL;
	if (!index)
		return;
	s->frames.address = frames_address(s, index);
	offset = s->frames.address - header.p_vaddr + header.p_offset;
	s->frames.data = elf_getdata_rawchunk(elf, (int64_t)offset,
					      size - offset, ELF_T_BYTE);
}

Dwarf_CFI *cfi_open(Elf *elf)
{
	struct survey s = { .ident = (uint8_t *)elf_getident(elf, NULL) };

	if (!s.ident || s.ident[EI_DATA] != ELFDATA2LSB)
		return NULL;
	if (!find_sections(&s, elf))
		find_segment(&s, elf);
	return s.frames.data && s.frames.data->d_buf && is_modest(&s) ?
		       dwarf_getcfi_elf(elf) :
		       NULL;
}
