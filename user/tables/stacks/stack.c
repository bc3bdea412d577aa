// SPDX-License-Identifier: GPL-2.0-only

#include "tables/stacks/stack.h"

struct image *image_new(const char *path, const struct build_id *build_id)
{
	size_t size = strlen(path) + 1;
	struct image *image = g_rc_box_alloc0(sizeof(*image) + size);

	if (build_id)
		image->build_id = *build_id;
	memcpy(image->path, path, size);
	return image;
}

void image_unref(struct image *image)
{
	g_rc_box_release(image);
}

struct frame *frame_new(struct image *image, uint64_t offset,
			const char *function)
{
	size_t size = strlen(function) + 1;
	struct frame *frame = g_malloc(sizeof(*frame) + size);

	*frame = (struct frame){ 1, g_rc_box_acquire(image), .offset = offset };
	memcpy(frame->function, function, size);
	return frame;
}

void frame_unref(struct frame *frame)
{
	if (--frame->refs)
		return;
	image_unref(frame->image);
	g_clear_pointer(&frame->outer, frame_unref);
	g_clear_pointer(&frame->source, g_ref_string_release);
	g_free(frame);
}

struct stack *stack_new(struct stack *draft)
{
	return g_rc_box_dup(stack_size(draft->depth), draft);
}

struct stack *stack_ref(struct stack *stack)
{
	return g_rc_box_acquire(stack);
}

static void clear_stack(void *data)
{
	struct stack *stack = data;

	for (unsigned int i = 0; i < stack->depth; i++)
		frame_unref(stack->frames[i]);
}

void stack_unref(struct stack *stack)
{
	g_rc_box_release_full(stack, clear_stack);
}

guint stack_hash(const void *key)
{
	const struct stack *stack = key;
	guint hash = 0;

	for (unsigned int i = 0; i < stack->depth; i++)
		hash = hash * 1000003 + stack->frames[i]->offset +
		       stack->frames[i]->function[0];
	return hash;
}

static bool same_frame(const struct frame *a, const struct frame *b)
{
	return a == b || (a->image == b->image && a->offset == b->offset &&
			  !strcmp(a->function, b->function));
}

gboolean stack_equal(const void *a, const void *b)
{
	const struct stack *first = a, *second = b;

	if (first->depth != second->depth)
		return false;
	for (unsigned int i = 0; i < first->depth; i++)
		if (!same_frame(first->frames[i], second->frames[i]))
			return false;
	return true;
}
