// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "base/ranges.h"
#include "tables/stacks/jit.h"

struct compiled {
	struct range range;
	char name[];
};

struct jit {
	struct fetcher *fetcher;
	struct fetch_state fetch;
	GTree *functions;
	uint64_t refreshed;
	struct jit_list list;
};

struct jit *jit_new(struct fetcher *fetcher)
{
	struct jit *jit = g_new0(struct jit, 1);

	jit->fetcher = fetcher;
	jit->functions = ranges_new();
	return jit;
}

void jit_free(struct jit *jit)
{
	g_tree_unref(jit->functions);
	g_free(jit);
}

/* "7f3a1c000 1a0 name", with or without 0x. Memory gets used again. */
static void read_line(struct jit *jit, char *line)
{
	struct compiled *new;
	struct range range, *old;

	range.start = strtoull(line, &line, 16);
	range.end = range.start + strtoull(line, &line, 16);
	if (range.end <= range.start || !g_ascii_isspace(*line) ||
	    !*g_strstrip(line))
		return;

	while ((old = ranges_first_in(jit->functions, range)))
		ranges_remove(jit->functions, old);

	new = g_malloc(sizeof(*new) + strlen(line) + 1);
	new->range = range;
	memcpy(new->name, line, strlen(line) + 1);
	ranges_add(jit->functions, new);
}

/* A last line with no end is still being written, and is read again. */
static void read_rest(struct jit *jit, FILE *file)
{
	char line[FUNCTION_NAME_MAX];
	uint64_t at = jit->list.read;
	size_t length = 0;
	int c;

	while ((c = getc_unlocked(file)) != EOF) {
		at++;
		if (c != '\n') {
			line[length] = (char)c;
			length += length < sizeof(line) - 1;
			continue;
		}
		line[length] = '\0';
		read_line(jit, line);
		length = 0;
		jit->list.read = at;
	}
	line[length] = '\0';
	read_line(jit, line);
}

static void read_list(struct jit *jit)
{
	struct fetch_request request = { FETCH_JIT_LIST, .list = jit->list };
	struct fetch_reply reply;
	int fd = fetch(jit->fetcher, &jit->fetch, &request, &reply);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file)
		return;
	jit->list = reply.list;
	if (!fseeko(file, (off_t)jit->list.read, SEEK_SET))
		read_rest(jit, file);
	fclose(file);
}

void jit_refresh(struct jit *jit, const struct ringside_space *owner,
		 const struct clocks *now)
{
	if (jit->refreshed == now->boottime)
		return;
	jit->refreshed = now->boottime;
	jit->list.owner = *owner;
	jit->list.born = now->realtime - now->boottime + owner->start_time;
	read_list(jit);
}

const char *jit_find(const struct jit *jit, uint64_t address, uint64_t *start)
{
	const struct compiled *found = ranges_first_in(
		jit->functions, (struct range){ address, address + 1 });

	if (!found)
		return NULL;
	*start = found->range.start;
	return found->name;
}
