// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/stamp.h"

#define WORD_SIZE sizeof(uint64_t)
/* Around a generic field's name: its tag and length, the field's, and the value's tag. */
#define GENERIC_OVERHEAD 5

/* The word is loaded so that it ends with the field, and so lies in the record. */
static bool cut_number(struct hole *hole, const struct step *step)
{
	const struct field *from = step->from;
	enum typed_type type = step->to ? step->to->type : TYPED_BYTES;
	bool is_narrowed = type == TYPED_INT32 && from->size >= sizeof(int32_t);
	size_t size = is_narrowed ? sizeof(int32_t) : from->size;

	if (from->place != PLACE_FIXED || !size || from->size > WORD_SIZE ||
	    from->offset + size < WORD_SIZE)
		return false;
	hole->offset = from->offset + size - WORD_SIZE;
	hole->shift = 8 * (WORD_SIZE - size);
	hole->bits = UINT64_MAX << hole->shift;
	hole->mask = from->is_signed || is_narrowed ? UINT64_MAX :
						      UINT64_MAX >> hole->shift;
	if (type == TYPED_UINT32)
		hole->mask &= UINT32_MAX;
	return true;
}

static bool cut_typed(struct hole *hole, const struct step *step)
{
	const struct typed_field *to = step->to;
	bool is_text = to->type == TYPED_STRING;

	hole->length = &hole->spare;
	hole->value = put_tag(hole->bytes, to->tag,
			      is_text ? PB_WT_STRING : PB_WT_VARINT);
	hole->kind = is_text			      ? HOLE_TEXT :
		     step->conversion == TO_SYMBOL_ID ? HOLE_SYMBOL :
							HOLE_NUMBER;
	if (to->type == TYPED_BYTES ||
	    is_text != (step->from->kind == FIELD_TEXT))
		return false;
	return step->conversion == AS_IS || hole->kind == HOLE_SYMBOL;
}

static bool cut_generic(struct hole *hole, const struct field *from)
{
	size_t size = strlen(from->name);
	uint8_t *pos = hole->bytes;

	if (GENERIC_OVERHEAD + size + 1 + RINGSIDE_COMM_SIZE >
		    STENCIL_PART_SIZE ||
	    from->kind == FIELD_POINTER)
		return false;
	hole->kind = from->kind == FIELD_TEXT	  ? HOLE_TEXT :
		     from->kind == FIELD_FUNCTION ? HOLE_ADDRESS :
						    HOLE_NUMBER;
	pos = put_head(pos, GenericFtraceEvent_field_tag, 0);
	hole->length = pos - 1;
	pos = put_bytes(pos, GenericFtraceEvent_Field_name_tag, from->name,
			size);
	if (hole->kind == HOLE_TEXT)
		pos = put_tag(pos, GenericFtraceEvent_Field_str_value_tag,
			      PB_WT_STRING);
	else
		pos = put_tag(pos,
			      from->is_signed ?
				      GenericFtraceEvent_Field_int_value_tag :
				      GenericFtraceEvent_Field_uint_value_tag,
			      PB_WT_VARINT);
	hole->value = pos;
	return true;
}

/* Returns the most that the hole can hold, or 0 if the step needs the plan. */
static size_t cut(struct hole *hole, const struct step *step)
{
	const struct field *from = step->from;

	if (!from || from->kind == FIELD_DEVICE || from->kind == FIELD_ARRAY ||
	    !(step->to ? cut_typed(hole, step) : cut_generic(hole, from)) ||
	    (hole->kind != HOLE_TEXT && !cut_number(hole, step)))
		return 0;

	/* As if the last record had been zeros. */
	hole_end(hole, put_varint(hole->value, 0));
	if (hole->kind <= HOLE_ADDRESS)
		return hole->size - 1 + VARINT_MAX;

	/* One word does not tell whether these have changed. */
	hole->bits = 0;
	hole->last = 1;
	if (hole->kind == HOLE_SYMBOL)
		return hole->size - 1 + VARINT_MAX;
	hole->from = from;
	if (from->place != PLACE_FIXED || from->size != RINGSIDE_COMM_SIZE)
		return STENCIL_PART_SIZE;
	hole->kind = HOLE_COMM;
	return hole->size + RINGSIDE_COMM_SIZE;
}

/* Adds a hole, and to @most what it can hold. */
static bool add_hole(struct stencil *stencil, const struct step *step,
		     size_t *most)
{
	size_t size;

	if (stencil->end == stencil->holes + STENCIL_HOLES_MAX)
		return false;
	size = cut(stencil->end++, step);
	stencil->is_long |= size > STENCIL_SHORT_SIZE;
	*most += size;
	return size;
}

/* A typed list of a fixed length gets one for each element. */
static bool add_holes(struct stencil *stencil, const struct step *step,
		      size_t *most)
{
	const struct field *list = step->from;
	struct typed_field to;
	struct field from;

	if (!list || !step->to || !step->to->repeated)
		return add_hole(stencil, step, most);
	if (list->kind != FIELD_ARRAY || list->place != PLACE_FIXED ||
	    step->to->type == TYPED_STRING || step->to->type == TYPED_BYTES)
		return false;

	to = (struct typed_field){ .tag = step->to->tag, .type = TYPED_UINT64 };
	from = (struct field){ .kind = FIELD_NUMBER,
			       .offset = list->offset,
			       .size = list->element_size,
			       .is_signed = list->is_signed };
	for (size_t count = list->size / from.size; count--;
	     from.offset += from.size)
		if (!add_hole(stencil, &(struct step){ &from, &to, AS_IS },
			      most))
			return false;
	return true;
}

/* Returns its size. */
static size_t make_head(struct stencil *stencil, const struct plan *plan)
{
	uint8_t *pos = put_tag(stencil->head, plan->tag, PB_WT_STRING) + 1 +
		       stencil->is_long;

	stencil->body_offset = pos - stencil->head;
	if (plan->tag == FtraceEvent_generic_tag)
		pos = put_bytes(pos, GenericFtraceEvent_event_name_tag,
				plan->name, strlen(plan->name));
	return stencil->head_size = pos - stencil->head;
}

void stencil_make(struct stencil *stencil, const struct plan *plan)
{
	size_t least_size = WORD_SIZE, most = STAMP_SIZE_MAX, head_size;

	*stencil = (struct stencil){ .least_size = UINT64_MAX,
				     .end = stencil->holes };
	if (plan->device || plan->is_log ||
	    strlen(plan->name) + WORD_SIZE > STENCIL_PART_SIZE)
		return;

	for (unsigned int i = 0; i < plan->nr_steps; i++) {
		const struct field *from = plan->steps[i].from;

		if (!add_holes(stencil, &plan->steps[i], &most))
			return;
		least_size = MAX(least_size, (size_t)from->offset + from->size);
	}

	head_size = make_head(stencil, plan);
	stencil->is_long |= head_size > STENCIL_SHORT_SIZE ||
			    most + head_size >= 0x80;
	stencil->room = 3 + most + make_head(stencil, plan) + STENCIL_PART_SIZE;
	stencil->least_size = least_size;
}
