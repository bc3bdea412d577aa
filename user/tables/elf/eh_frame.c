// SPDX-License-Identifier: GPL-2.0-only

#include "tables/elf/eh_frame.h"

/* Folds DWARF's many forms of a constant, and of a register, into one each. */
static bool translate(struct op *op, const Dwarf_Op *from)
{
	uint64_t reg = 0, number = from->number;
	uint8_t code = from->atom;

	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		number = code - DW_OP_lit0;
		/* fall through */
	case DW_OP_const1u ... DW_OP_consts:
		code = DW_OP_consts;
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		reg = code - DW_OP_breg0;
		code = DW_OP_bregx;
		break;
	case DW_OP_regx:
	case DW_OP_bregx:
		reg = number;
		number = code == DW_OP_bregx ? from->number2 : 0;
		code = DW_OP_bregx;
		break;
	}

	*op = (struct op){ code, reg, (int32_t)number };
	return reg < RINGSIDE_REGS_MAX && op->number == (int64_t)number &&
	       code < SET_CFA;
}

/* An expression gives a register's address, unless it says otherwise. */
static bool add(struct rules *rules, const Dwarf_Op *ops, size_t count,
		struct op last)
{
	bool is_value = last.code == SET_CFA || ops->atom == DW_OP_regx;

	if (ops[count - 1].atom == DW_OP_stack_value) {
		is_value = true;
		count--;
	}
	if (rules->count + count + 2 > OPS_MAX)
		return false;

	for (size_t i = 0; i < count; i++)
		if (!translate(&rules->ops[rules->count++], &ops[i]))
			return false;
	if (!is_value)
		rules->ops[rules->count++] = (struct op){ .code = DW_OP_deref };
	rules->ops[rules->count++] = last;
	return true;
}

/* A register with no rule keeps its value. If that is stale, no later rule uses it. */
static bool compile(struct rules *rules, Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *ops;
	size_t count;
	bool signal;
	int return_reg = dwarf_frame_info(frame, NULL, NULL, &signal);

	if (return_reg < 0 || return_reg >= RINGSIDE_REGS_MAX ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count)
		return false;

	*rules = (struct rules){ .return_reg = return_reg,
				 .is_signal_frame = signal };
	if (!add(rules, ops, count, (struct op){ .code = SET_CFA }))
		return false;

	for (int reg = 0; reg < RINGSIDE_REGS_MAX; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &count))
			return false;
		if (!count && ops && reg == return_reg)
			rules->is_outermost = true;
		if (count && !add(rules, ops, count,
				  (struct op){ SET_REGISTER, reg, 0 }))
			return false;
	}
	return true;
}

/* After a DW_CFA_restore_state, libdw gives too early a start. Its ends are right. */
static bool is_one_row(Dwarf_CFI *cfi, struct range row)
{
	g_autofree Dwarf_Frame *first = NULL;
	Dwarf_Addr end;

	return !dwarf_cfi_addrframe(cfi, row.start, &first) &&
	       dwarf_frame_info(first, NULL, &end, NULL) >= 0 && end == row.end;
}

void eh_frame_find(Dwarf_CFI *cfi, uint64_t address, struct elf_lookup *lookup)
{
	struct range row = { address, address + 1 };
	g_autofree Dwarf_Frame *frame = NULL;

	if (!dwarf_cfi_addrframe(cfi, address, &frame)) {
		dwarf_frame_info(frame, &row.start, &row.end, NULL);
		if (!is_one_row(cfi, row))
			row.start = address;
		if (!compile(&lookup->rules, frame))
			lookup->rules.count = 0;
	}
	lookup->range.start = MAX(lookup->range.start, row.start);
	lookup->range.end = MIN(lookup->range.end, row.end);
}
