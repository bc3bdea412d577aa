// SPDX-License-Identifier: GPL-2.0-only
/*
 * A breakpoint anywhere but at the start of an instruction would corrupt the program. So a
 * piece of code is trusted only if it decodes to its very end, all its jumps land on
 * instructions, and nothing in it is used as data.
 */

#include <capstone.h>

#include "tables/elf/exits.h"
#include "tables/elf/sections.h"

#define PIECES_MAX 32
#define PIECE_SIZE_MAX (16U << 20)

/* A function's code, or a part of it that the compiler has moved away. */
struct piece {
	struct range range;
	uint64_t function;
};

struct search {
	Elf *elf;
	const struct functions *functions;
	csh decoder;
	cs_insn *insn;
	bool is_x86;
	struct piece pieces[PIECES_MAX];
	unsigned int nr_pieces;
	struct elf_exits *exits;
};

enum {
	STARTS_INSTRUCTION = 1,
	IS_JUMPED_TO = 2
};

static bool range_has(struct range range, uint64_t address)
{
	return address >= range.start && address < range.end;
}

static void add_site(struct search *s, const struct piece *piece, uint32_t role)
{
	struct elf_exits *exits = s->exits;

	if (exits->count < SITES_MAX)
		exits->sites[exits->count++] =
			(struct elf_site){ s->insn->address, piece->function,
					   role };
	else
		exits->problem = EXITS_TOO_MANY;
}

static const struct piece *add_piece(struct search *s, struct piece piece)
{
	for (unsigned int i = 0; i < s->nr_pieces; i++)
		if (s->pieces[i].range.start == piece.range.start)
			return &s->pieces[i];
	if (s->nr_pieces == PIECES_MAX)
		return NULL;
	s->pieces[s->nr_pieces] = piece;
	return &s->pieces[s->nr_pieces++];
}

/* Where the instruction jumps to, or 0 if it does not say. */
static uint64_t target_of(const struct search *s)
{
	const cs_arm64 *arm = &s->insn->detail->arm64;
	const cs_x86 *x86 = &s->insn->detail->x86;

	if (!cs_insn_group(s->decoder, s->insn, CS_GRP_JUMP) ||
	    (!s->is_x86 && s->insn->id == ARM64_INS_BL))
		return 0;
	if (s->is_x86)
		return x86->op_count && x86->operands->type == X86_OP_IMM ?
			       x86->operands->imm :
			       0;
	return arm->op_count && arm->operands[arm->op_count - 1].type ==
					ARM64_OP_IMM ?
		       arm->operands[arm->op_count - 1].imm :
		       0;
}

static bool always_jumps(const struct search *s)
{
	if (s->is_x86)
		return s->insn->id == X86_INS_JMP;
	return s->insn->id == ARM64_INS_B &&
	       s->insn->detail->arm64.cc == ARM64_CC_INVALID;
}

static bool reads_own_code(const struct search *s, const struct piece *piece)
{
	const cs_arm64 *arm = &s->insn->detail->arm64;
	const cs_x86 *x86 = &s->insn->detail->x86;
	struct range inside = { piece->range.start + 1, piece->range.end };

	if (!s->is_x86)
		return s->insn->id == ARM64_INS_LDR &&
		       arm->operands[1].type == ARM64_OP_IMM &&
		       range_has(inside, arm->operands[1].imm);
	for (int i = 0; i < x86->op_count; i++)
		if (x86->operands[i].type == X86_OP_MEM &&
		    x86->operands[i].mem.base == X86_REG_RIP &&
		    range_has(inside, s->insn->address + s->insn->size +
					      x86->operands[i].mem.disp))
			return true;
	return false;
}

/* An indirect jump is passed over, as most are a switch's, in some hot loop. */
static void follow_jump(struct search *s, const struct piece *piece,
			uint64_t target)
{
	struct piece next = { .function = target };
	const char *symbol =
		functions_symbol(s->functions, target, &next.range);

	if (symbol && symbol_is_cold(symbol)) {
		next.function = piece->function;
		add_piece(s, next);
	} else if (symbol && target == next.range.start && add_piece(s, next)) {
		add_site(s, piece, SITE_JUMP);
	} else if (always_jumps(s) &&
		   !(symbol && next.range.start == piece->function)) {
		add_site(s, piece, SITE_LEAVE);
	}
}

static bool follow_instruction(struct search *s, const struct piece *piece,
			       uint8_t *marks)
{
	uint64_t target = target_of(s);

	marks[s->insn->address - piece->range.start] |= STARTS_INSTRUCTION;
	if (s->insn->id == (s->is_x86 ? X86_INS_RET : ARM64_INS_RET))
		add_site(s, piece, SITE_RETURN);
	else if (range_has(piece->range, target) && target != piece->function)
		marks[target - piece->range.start] |= IS_JUMPED_TO;
	else if (target)
		follow_jump(s, piece, target);
	return !reads_own_code(s, piece);
}

/* The kernel will not step an instruction with a lock or one of these segments. */
static bool can_be_probed(const struct search *s, const uint8_t *code)
{
	static const uint8_t prefixes[] = { 0xf0, 0x26, 0x2e, 0x36, 0x3e };

	return !s->is_x86 || !memchr(prefixes, *code, sizeof(prefixes));
}

static bool scan(struct search *s, const struct piece *piece)
{
	uint64_t address = piece->range.start,
		 size = piece->range.end - address;
	uint64_t offset = offset_of_address(s->elf, address, size);
	Elf_Data *data = offset && size <= PIECE_SIZE_MAX ?
				 elf_getdata_rawchunk(s->elf, (int64_t)offset,
						      size, ELF_T_BYTE) :
				 NULL;
	g_autofree uint8_t *marks = data ? g_malloc0(size) : NULL;
	const uint8_t *code = data ? data->d_buf : NULL;
	size_t left = size;

	if (!code || !marks)
		return false;
	if (piece == s->pieces && !can_be_probed(s, code))
		s->exits->problem = EXITS_BAD_ENTRY;

	while (left)
		if (!cs_disasm_iter(s->decoder, &code, &left, &address,
				    s->insn) ||
		    !follow_instruction(s, piece, marks))
			return false;

	/* Old code jumps past a lock prefix when it has only one thread. */
	code = data->d_buf;
	for (size_t i = 1; i < size; i++)
		if (marks[i] == IS_JUMPED_TO && code[i - 1] != 0xf0)
			return false;
	return true;
}

static bool open_decoder(struct search *s)
{
	GElf_Ehdr file;

	if (!gelf_getehdr(s->elf, &file))
		return false;
	s->is_x86 = file.e_machine == EM_X86_64 || file.e_machine == EM_386;
	if (!s->is_x86 && file.e_machine != EM_AARCH64)
		return false;
	if (cs_open(s->is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
		    file.e_machine == EM_X86_64 ? CS_MODE_64 :
		    s->is_x86			? CS_MODE_32 :
						  CS_MODE_ARM,
		    &s->decoder))
		return false;
	cs_option(s->decoder, CS_OPT_DETAIL, CS_OPT_ON);
	s->insn = cs_malloc(s->decoder);
	return s->insn;
}

/* If another function cannot be trusted, the calls that end in it merely have no end. */
void exits_find(Elf *elf, const struct functions *functions, uint64_t address,
		struct elf_exits *exits)
{
	struct search s = { elf, functions, .exits = exits };
	struct piece first = { .function = address };

	if (!functions_symbol(functions, address, &first.range) ||
	    first.range.start != address) {
		exits->problem = EXITS_UNDECODED;
		return;
	}
	if (!open_decoder(&s)) {
		exits->problem = EXITS_UNKNOWN_MACHINE;
		return;
	}

	add_piece(&s, first);
	for (unsigned int i = 0; i < s.nr_pieces && !exits->problem; i++) {
		unsigned int sites = exits->count, pieces = s.nr_pieces;

		if (scan(&s, &s.pieces[i]))
			continue;
		exits->count = sites;
		s.nr_pieces = pieces;
		if (!i)
			exits->problem = EXITS_UNDECODED;
	}
	cs_free(s.insn, 1);
	cs_close(&s.decoder);
}
