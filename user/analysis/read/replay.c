// SPDX-License-Identifier: GPL-2.0-only
/*
 * Merges the runs in order of time. Those that have begun are the leaves of a
 * tournament, which unlike a heap finds the next with no branch to guess.
 */

#include "analysis/read/state.h"

#define NO_TIME INT64_MAX

struct entrant {
	int64_t time;
	struct cursor *cursor;
};

struct replay {
	struct reader *r;
	struct entrant *tree; /* the winner is at 1, and the leaves from @size */
	size_t size;
	GPtrArray *cursors; /* by leaf */
	GPtrArray *spare;
};

static inline bool precedes(struct entrant a, struct entrant b)
{
	if (G_UNLIKELY(a.time == b.time))
		return a.cursor && b.cursor &&
		       a.cursor->run.order < b.cursor->run.order;
	return a.time < b.time;
}

static inline void enter(struct replay *p, struct cursor *cursor, int64_t time)
{
	struct entrant *tree = p->tree;
	size_t at = p->size + cursor->leaf;

	for (; at > 1; at /= 2) {
		struct entrant rival = tree[at ^ 1];
		uintptr_t wins = -(uintptr_t)precedes(
			(struct entrant){ time, cursor }, rival);

		tree[at] = (struct entrant){ time, cursor };
		time = MIN(time, rival.time);
		cursor = (void *)(((uintptr_t)cursor & wins) |
				  ((uintptr_t)rival.cursor & ~wins));
	}
	tree[1] = (struct entrant){ time, cursor };
}

static void double_tree(struct replay *p)
{
	g_autofree struct entrant *old = p->tree;
	size_t leaves = p->size;

	p->size = 2 * leaves ?: 1;
	p->tree = g_new0(struct entrant, 2 * p->size);
	for (size_t at = 0; at < 2 * p->size; at++)
		p->tree[at] = (struct entrant){ NO_TIME, NULL };
	for (size_t leaf = 0; leaf < leaves; leaf++)
		enter(p, old[leaves + leaf].cursor, old[leaves + leaf].time);
}

static struct cursor *take_cursor(struct replay *p)
{
	struct cursor *cursor;

	if (p->spare->len)
		return g_ptr_array_steal_index(p->spare, p->spare->len - 1);

	if (p->cursors->len == p->size)
		double_tree(p);
	cursor = g_new0(struct cursor, 1);
	cursor->waits = g_ptr_array_new();
	cursor->leaf = p->cursors->len;
	g_ptr_array_add(p->cursors, cursor);
	return cursor;
}

static void free_cursor(void *data)
{
	struct cursor *cursor = data;

	g_clear_pointer(&cursor->run.held, held_release);
	g_clear_pointer(&cursor->room, g_byte_array_unref);
	g_clear_pointer(&cursor->comms, g_array_unref);
	g_ptr_array_unref(cursor->waits);
	g_free(cursor);
}

static void close_run(struct replay *p, struct cursor *cursor)
{
	g_clear_pointer(&cursor->run.held, held_release);
	enter(p, cursor, NO_TIME);
	g_ptr_array_add(p->spare, cursor);
}

static void open_run(struct replay *p, const struct run *run)
{
	struct cursor *cursor = take_cursor(p);
	struct timeline *clock = run->held->clock;

	cursor->time = run->time;
	cursor->raw_time = 0;
	cursor->run = *run;
	cursor->clock = timeline_is_own(clock) ? NULL : clock;
	if (!run->player->open || run->player->open(p->r, cursor))
		enter(p, cursor, cursor->time);
	else
		close_run(p, cursor);
}

static void play_before(struct replay *p, const struct run *next)
{
	struct entrant limit = { next->time, &(struct cursor){ .run = *next } };

	while (precedes(p->tree[1], limit) && !p->r->is_stopped) {
		struct cursor *cursor = p->tree[1].cursor;
		const struct player *player = cursor->run.player;

		player->play(p->r, cursor);
		if (player->advance && player->advance(cursor))
			enter(p, cursor, cursor->time);
		else
			close_run(p, cursor);
	}
}

void reader_replay(struct reader *r,
		   bool (*take)(const struct trace_event *event, void *data),
		   void *data)
{
	g_autoptr(GPtrArray)
		cursors = g_ptr_array_new_with_free_func(free_cursor);
	g_autoptr(GPtrArray) spare = g_ptr_array_new();
	struct replay p = { .r = r, .cursors = cursors, .spare = spare };
	const struct run *runs = (void *)r->runs->data;

	r->take = take;
	r->data = data;
	double_tree(&p);
	for (size_t i = 0; i < r->runs->len; i++) {
		play_before(&p, &runs[i]);
		if (r->is_stopped)
			held_release(runs[i].held);
		else
			open_run(&p, &runs[i]);
		g_atomic_int_set(r->permille,
				 READ_SHARE + i * REPLAY_SHARE / r->runs->len);
	}
	play_before(&p, &(struct run){ .time = NO_TIME });

	g_free(p.tree);
	g_array_set_size(r->runs, 0);
}
