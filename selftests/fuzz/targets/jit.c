// SPDX-License-Identifier: GPL-2.0-only
/* A process's /tmp/perf-PID.map, read when half written and again when whole. */

#include <unistd.h>

#include "../fuzz.h"
#include "sources/stacks/jit.h"
#include "sources/stacks/locate.h"

static int list = -1;

MOCK(locate_path);

int __wrap_locate_path(uint32_t tgid, const char *path)
{
	return list < 0 ? -1 : dup(list);
}

static void run(struct proto input, char *text)
{
	struct ringside_space owner = { .uid = geteuid() };
	uint64_t address = strtoull(text, NULL, 16), start;
	struct jit *jit = jit_new();

	for (uint64_t half = 1; half <= 2; half++) {
		list = input_file((struct proto){
			input.pos, input.pos + proto_size(input) * half / 2 });
		jit_refresh(jit, &owner,
			    &(struct clocks){ .realtime = half,
					      .boottime = half });
		if (jit_find(jit, address, &start))
			require(start <= address);
	}
	list = -1;
	jit_free(jit);
}

const struct target jit_target = { .name = "jit", .run = run };
