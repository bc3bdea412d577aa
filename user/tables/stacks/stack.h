/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Call stacks, with their names already found. They are counted references, and
 * outlive the processes and files that they came from.
 */
#ifndef TABLES_STACKS_STACK_H
#define TABLES_STACKS_STACK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "tables/elf/protocol.h"

/* The kernel's frames and the user's may each end in one such as [stack cut]. */
#define USER_FRAMES_MAX 512
#define STACK_DEPTH_MAX (RINGSIDE_FRAMES_MAX + USER_FRAMES_MAX + PLACES_MAX + 2)

/* Caches an interned id. It is valid while the interner has that epoch. */
struct last_id {
	uint64_t epoch;
	uint64_t id;
};

/* A binary, a kernel module, or a stand-in such as [jit]. */
struct image {
	struct build_id build_id;
	uint64_t load_bias;
	bool is_anonymous; /* one process's generated code, whose names may come later */
	struct last_id last;
	char path[];
};

struct frame {
	unsigned int refs;
	struct image *image;
	uint64_t offset; /* in its image; for the kernel, in its function */
	struct last_id last;
	struct frame *outer; /* that this one is inlined in, or NULL */
	char *source;	     /* a GRefString, or NULL */
	uint32_t line;	     /* or 0 */
	char function[];     /* empty if unknown */
};

enum stack_end {
	STACK_WHOLE,
	STACK_CUT,    /* it goes on past what was copied, or is too deep */
	STACK_FAILED, /* the way to a caller could not be found */
	NR_STACK_ENDS
};

struct stack {
	enum stack_end end;
	unsigned int nr_kernel; /* the first so many frames */
	unsigned int depth;
	struct frame *frames[]; /* innermost first */
};

/* @build_id may be NULL. */
struct image *image_new(const char *path, const struct build_id *build_id);
void image_unref(struct image *image);

struct frame *frame_new(struct image *image, uint64_t offset,
			const char *function);
void frame_unref(struct frame *frame);

static inline struct frame *frame_ref(struct frame *frame)
{
	frame->refs++;
	return frame;
}

static inline size_t stack_size(unsigned int depth)
{
	return sizeof(struct stack) + depth * sizeof(struct frame *);
}

/* Takes over @draft's references, in a stack no larger than it has to be. */
struct stack *stack_new(struct stack *draft);
struct stack *stack_ref(struct stack *stack);
void stack_unref(struct stack *stack);

guint stack_hash(const void *stack);
gboolean stack_equal(const void *a, const void *b);

#endif
