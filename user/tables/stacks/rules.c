// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>
#include <glib.h>

#include "tables/stacks/rules.h"

#define OPS_MAX 128
#define DEPTH_MAX 8

/* DWARF's operations, and two that end an expression and take its value. */
enum {
	SET_CFA = DW_OP_hi_user - 1,
	SET_REGISTER = DW_OP_hi_user
};

struct op {
	uint8_t code;
	uint8_t reg;
	int32_t number;
};

struct rules {
	enum step step; /* if all goes well */
	uint8_t return_reg;
	uint8_t count;
	struct op ops[];
};

/* Says each thing in one way, and with no jumps. */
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

/* A register with no rule is left alone: nothing will lean on a stale one. */
static bool compile(struct rules *rules, Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *ops;
	size_t count;
	bool signal;
	int return_reg = dwarf_frame_info(frame, NULL, NULL, &signal);

	if (return_reg < 0 || return_reg >= RINGSIDE_REGS_MAX ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count)
		return false;

	*rules = (struct rules){ signal ? STEP_INTERRUPTED : STEP_CALLER,
				 return_reg, 0 };
	if (!add(rules, ops, count, (struct op){ .code = SET_CFA }))
		return false;

	for (int reg = 0; reg < RINGSIDE_REGS_MAX; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &count))
			return false;
		if (!count && ops && reg == return_reg)
			rules->step = STEP_OUTERMOST;
		if (count && !add(rules, ops, count,
				  (struct op){ SET_REGISTER, reg, 0 }))
			return false;
	}
	return true;
}

struct rules *rules_new(Dwarf_CFI *cfi, uint64_t address)
{
	g_autofree struct rules *draft =
		g_malloc(sizeof(*draft) + OPS_MAX * sizeof(struct op));
	struct rules *rules = NULL;
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	if (compile(draft, frame))
		rules = g_memdup2(draft,
				  sizeof(*draft) +
					  draft->count * sizeof(struct op));
	free(frame);
	return rules;
}

static bool load(const struct machine *m, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - m->stack_start;
	uint32_t narrow;

	if (offset >= m->stack_size || m->stack_size - offset < m->word_size)
		return false;

	if (m->word_size == sizeof(*value)) {
		memcpy(value, m->stack + offset, sizeof(*value));
	} else {
		memcpy(&narrow, m->stack + offset, sizeof(narrow));
		*value = narrow;
	}
	return true;
}

/* What linkers' stubs and realigned stacks need. */
static bool combine(uint8_t code, uint64_t *left, uint64_t right)
{
	switch (code) {
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	case DW_OP_drop:
		return true;
	default:
		return false;
	}
}

enum step rules_follow(const struct rules *rules, struct machine *m)
{
	/* Room at both ends, so that one test for each operation will do. */
	uint64_t values[DEPTH_MAX + 3] = {}, *top = values + 1, cfa = 0;
	uint64_t regs[RINGSIDE_REGS_MAX];

	if (rules->step == STEP_OUTERMOST)
		return STEP_OUTERMOST;
	memcpy(regs, m->regs, sizeof(regs));

	for (const struct op *op = rules->ops; op < rules->ops + rules->count;
	     op++) {
		switch (op->code) {
		case DW_OP_consts:
			*++top = op->number;
			break;
		case DW_OP_bregx:
			*++top = regs[op->reg] + op->number;
			break;
		case DW_OP_call_frame_cfa:
			*++top = cfa;
			break;
		case DW_OP_plus_uconst:
			*top += op->number;
			break;
		case DW_OP_deref:
			if (!load(m, *top, top))
				return STEP_BEYOND;
			break;
		case SET_CFA:
			m->regs[m->sp] = cfa = *top;
			top = values + 1;
			break;
		case SET_REGISTER:
			m->regs[op->reg] = *top;
			top = values + 1;
			break;
		default:
			top--;
			if (!combine(op->code, top, top[1]))
				return STEP_UNKNOWN;
		}
		if (top == values || top > values + DEPTH_MAX + 1)
			return STEP_UNKNOWN;
	}

	m->regs[m->pc] = m->regs[rules->return_reg];
	return rules->step;
}

/* It points to the caller's, and the return address follows that. */
enum step follow_frame_pointer(struct machine *m)
{
	uint64_t frame = m->regs[m->fp];

	if (!frame)
		return STEP_OUTERMOST;
	if (frame < m->regs[m->sp] || frame % m->word_size)
		return STEP_UNKNOWN;
	if (!load(m, frame, &m->regs[m->fp]) ||
	    !load(m, frame + m->word_size, &m->regs[m->pc]))
		return STEP_BEYOND;

	m->regs[m->sp] = frame + 2ULL * m->word_size;
	return STEP_CALLER;
}
