// SPDX-License-Identifier: GPL-2.0-only
/* A process's /tmp/perf-PID.map, read when half written and again when whole. */

#include <unistd.h>

#include "../fuzz.h"
#include "tables/elf/excerpt.h"
#include "tables/stacks/jit.h"

static struct proto written;

MOCK(fetch);

int __wrap_fetch(struct fetcher *fetcher, struct fetch_state *state,
		 const struct fetch_request *request, struct fetch_reply *reply)
{
	if (!written.pos)
		return fetcher ? __real_fetch(fetcher, state, request, reply) :
				 -1;
	reply->list = request->list;
	return excerpt_range(input_file(written), request->list.read,
			     proto_size(written));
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
