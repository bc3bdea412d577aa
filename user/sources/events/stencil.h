/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A plan, worked out as far as it can be before there is a record. Each field is a hole,
 * which holds its last encoding: most values repeat, and are then only copied.
 */
#ifndef SOURCES_EVENTS_STENCIL_H
#define SOURCES_EVENTS_STENCIL_H

#include <stdbool.h>
#include <stdint.h>

#include "capture/format.h"

/* This much is copied of each part, whatever its size; or that much, if all are short. */
#define STENCIL_PART_SIZE 48
#define STENCIL_SHORT_SIZE 32
#define STENCIL_HOLES_MAX 16

enum hole_kind {
	HOLE_NUMBER,
	HOLE_ADDRESS, /* a number if it is a program's; a function's name needs the plan */
	HOLE_COMM,   /* text in RINGSIDE_COMM_SIZE bytes */
	HOLE_SYMBOL, /* a function, by its interned name */
	HOLE_TEXT,
};

struct hole {
	uint8_t bytes[STENCIL_PART_SIZE];
	/* @bytes hold while the word at @offset, masked with @bits, is @last. */
	uint64_t bits;
	uint64_t last;
	uint64_t offset;
	uint64_t size;
	/* A number is that signed word, shifted right and masked. */
	uint64_t mask;
	uint8_t shift;
	uint8_t kind;
	uint8_t spare;
	uint8_t *value; /* in @bytes */
	uint8_t *length; /* of the generic form's field, in @bytes too; or else @spare */
	const struct field *from;
};

struct stencil {
	/* The event's tag, room for its length, and the generic form's name. */
	uint8_t head[STENCIL_PART_SIZE];
	uint64_t head_size;
	uint64_t body_offset;
	uint64_t least_size; /* of a record; too large if the plan has no stencil */
	uint64_t room;	     /* the most that writing an event touches */
	bool is_long;	     /* a part is, or lengths take two bytes */
	struct hole *end;
	struct hole holes[STENCIL_HOLES_MAX];
};

struct plan;

/* It points into itself, so it may not be moved. */
void stencil_make(struct stencil *stencil, const struct plan *plan);

#endif
