// SPDX-License-Identifier: GPL-2.0-only
/* A process's /tmp/perf-PID.map, read when half written and again when whole. */

#include <unistd.h>

#include "../fuzz.h"
#include "tables/fetch/excerpt.h"
#include "tables/stacks/jit.h"

static struct proto written;

MOCK(fetch_jit_list);

int __wrap_fetch_jit_list(struct fetcher *fetcher, struct fetch_state *state,
			  struct jit_list *list)
{
	return written.pos ? excerpt_range(input_file(written), list->read,
					   proto_size(written)) :
			     -1;
}

static void run(struct proto input, char *text)
{
	struct ringside_space owner = { .uid = geteuid() };
	uint64_t address = strtoull(text, NULL, 16), start;
	struct jit *jit = jit_new(NULL);

	for (uint64_t half = 1; half <= 2; half++) {
		written = (struct proto){
			input.pos, input.pos + proto_size(input) * half / 2
		};
		jit_refresh(jit, &owner,
			    &(struct clocks){ .realtime = half,
					      .boottime = half });
		if (jit_find(jit, address, &start))
			require(start <= address);
	}
	written = (struct proto){};
	jit_free(jit);
}

const struct target jit_target = { .name = "jit", .run = run };
