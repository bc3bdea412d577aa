// SPDX-License-Identifier: GPL-2.0-only

#include "tables/stacks/rules.h"

#define DEPTH_MAX 8

static bool load(const struct machine *m, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - m->stack_start;
	uint32_t word32;

	if (offset >= m->stack_size || m->stack_size - offset < m->word_size)
		return false;

	if (m->word_size == sizeof(*value)) {
		memcpy(value, m->stack + offset, sizeof(*value));
	} else {
		memcpy(&word32, m->stack + offset, sizeof(word32));
		*value = word32;
	}
	return true;
}

/* Only the operations that linkers' stubs and realigned stacks use. */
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

	if (rules->is_outermost)
		return STEP_OUTERMOST;
	if (rules->leaves_stack)
		return STEP_ELSEWHERE;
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
	return rules->is_signal_frame ? STEP_INTERRUPTED : STEP_CALLER;
}

static bool begin_with(const struct op *op, const struct op *end,
		       const uint8_t *codes)
{
	for (; *codes; codes++, op++)
		if (op == end || op->code != *codes)
			return false;
	return true;
}

#define CODES(...) ((const uint8_t[]){ __VA_ARGS__, 0 })

bool rules_simplify(const struct rules *rules, unsigned int sp,
		    struct plain_rules *plain)
{
	const struct op *op = rules->ops, *end = op + rules->count;

	if (rules->is_outermost || rules->leaves_stack ||
	    rules->is_signal_frame ||
	    !begin_with(op, end, CODES(DW_OP_bregx, SET_CFA)))
		return false;
	*plain = (struct plain_rules){ op->number, op->reg,
				       .return_reg = rules->return_reg };

	for (op += 2; op < end;) {
		if (begin_with(op, end,
			       CODES(DW_OP_call_frame_cfa, SET_REGISTER)) &&
		    op[1].reg == sp) {
			op += 2;
			continue;
		}
		if (!begin_with(op, end,
				CODES(DW_OP_call_frame_cfa, DW_OP_plus_uconst,
				      DW_OP_deref, SET_REGISTER)) ||
		    plain->count == PLAIN_SAVED_MAX ||
		    op[1].number != (int16_t)op[1].number)
			return false;
		plain->saved[plain->count].offset = (int16_t)op[1].number;
		plain->saved[plain->count++].reg = op[3].reg;
		op += 4;
	}
	return true;
}

/* A frame pointer points to the caller's saved one, which the return address follows. */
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

/* On x86 its frame is one word, which only some versions keep the frame pointer in. */
enum step follow_trampoline(struct machine *m, bool is_at_start)
{
#ifdef __x86_64__
	uint64_t at = m->regs[m->sp] + (is_at_start ? 0 : m->word_size);

	if (m->regs[m->fp] != m->regs[m->sp]) {
		m->regs[m->sp] = at + m->word_size;
		return load(m, at, &m->regs[m->pc]) ? STEP_CALLER : STEP_BEYOND;
	}
#endif
	return follow_frame_pointer(m);
}
