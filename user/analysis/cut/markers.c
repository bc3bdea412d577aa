// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/markers.h"

/* How far out of order markers may come. A thread's are, when it changes its CPU. */
#define PENDING_MAX (128U << 10)

struct mark {
	struct begun slice;
	bool is_end;
};

void open_markers_init(struct open_markers *m)
{
	*m = (struct open_markers){
		.pending = g_array_new(FALSE, FALSE, sizeof(struct mark)),
		.open = nesting_new(),
	};
}

void open_markers_clear(struct open_markers *m)
{
	g_array_unref(m->pending);
	g_hash_table_unref(m->open);
}

/* FNV-1a. */
uint64_t text_key(struct proto text)
{
	uint64_t key = 0xcbf29ce484222325;

	while (text.pos != text.end)
		key = (key ^ *text.pos++) * 0x100000001b3;
	return key;
}

static int by_time(const void *a, const void *b)
{
	const struct begun *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

/* Pairs the oldest @count. */
static void settle(struct open_markers *m, unsigned int count)
{
	const struct mark *marks = (void *)m->pending->data;

	g_array_sort(m->pending, by_time);
	for (unsigned int i = 0; i < count; i++) {
		if (marks[i].is_end)
			nesting_end(m->open, marks[i].slice.key);
		else
			nesting_begin(m->open, marks[i].slice);
		m->settled = MAX(m->settled, marks[i].slice.time);
	}
	g_array_remove_range(m->pending, 0, count);
}

/* "G|12|track|name|7" ends with "H|12|track|7", so the name is no part of its key. */
static uint64_t async_key(const char *text)
{
	g_auto(GStrv) words = g_strsplit(text + 2, "|", -1);
	unsigned int count = g_strv_length(words);

	if (strchr("SF", *text) || count < 3)
		return text_key(proto_of_text(text + 2));
	return text_key(proto_of_text(words[0])) +
	       text_key(proto_of_text(words[1])) * 3 +
	       text_key(proto_of_text(words[count - 1])) * 5;
}

uint64_t open_markers_follow(struct open_markers *m,
			     const struct full_event *event, uint64_t place)
{
	struct proto buf = proto_bytes(event->body, PrintFtraceEvent_buf_tag);
	g_autofree char *text = g_strchomp(
		g_strndup(buf.pos ? (char *)buf.pos : "", proto_size(buf)));
	struct mark mark = { { event->tid, place, event->time, event->tid, 0 },
			     strchr("EFH", *text) };

	if (!*text || !strchr("BESFGHC", *text) ||
	    (text[1] != '|' && strcmp(text, "E") != 0))
		return 0;
	if (*text == 'C') {
		*strrchr(text, '|') = '\0';
		return text_key(proto_of_text(text));
	}
	if (!strchr("BE", *text)) {
		mark.slice.key = async_key(text);
		mark.slice.tid = strtoul(text + 2, NULL, 10);
	}

	m->is_in_doubt |= event->time < m->settled;
	if (g_array_append_val(m->pending, mark)->len >= PENDING_MAX)
		settle(m, PENDING_MAX / 2);
	return 0;
}

GArray *open_markers_list(struct open_markers *m)
{
	settle(m, m->pending->len);
	return nesting_list(m->open);
}
