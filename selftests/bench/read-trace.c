// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: read-trace TRACE
 * Prints, as JSON, what it takes to load it, and the slowest batch of rows of any
 * track at any zoom. Times are of this one thread.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "analysis/load/load.h"
#include "analysis/rows/rows.h"

#define SHORTEST_WINDOW_NS 10000

struct batch {
	GByteArray *bytes;
	int64_t rows;
	int64_t ns;
	uint16_t kind;
};

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void take(const struct row *row, void *data)
{
	struct batch *batch = data;

	row_append(row, batch->bytes);
	batch->rows++;
}

/* Each is asked for once, after the other tracks', so none finds its rows cached. */
static struct batch slowest_batch(const struct model *model)
{
	int64_t length = model->facts.end - model->facts.start;
	struct batch slowest = {};
	const struct track *track;

	for (int64_t window = length; window >= SHORTEST_WINDOW_NS;
	     window /= 2) {
		struct row_query query = { (length - window) / 2,
					   (length + window) / 2, WIDTH_DEFAULT,
					   false };

		for_each_of(track, model->tracks, 1) {
			struct batch batch = { g_byte_array_new(), 0, now(),
					       track->key.kind };

			rows_of_track(model, track, &query, take, &batch);
			g_byte_array_unref(batch.bytes);
			batch.ns = now() - batch.ns;
			if (batch.ns > slowest.ns)
				slowest = batch;
		}
	}
	return slowest;
}

int main(int argc, char **argv)
{
	int64_t start = now(), load;
	GError *error = NULL;
	struct batch slowest;
	struct rusage usage;
	struct model *model;
	int permille;

	if (argc != 2)
		errx(2, "usage: read-trace TRACE");
	model = model_load(
		&(struct load_config){ (const char *[]){ argv[1], NULL },
				       .permille = &permille },
		&error);
	if (!model)
		errx(1, "%s", error->message);
	load = now() - start;
	getrusage(RUSAGE_SELF, &usage);

	slowest = slowest_batch(model);
	printf("{\"events\": %" PRIu64 ", \"load_ns\": %" PRId64
	       ", \"kernel_ns\": %ld, \"peak_bytes\": %ld,\n",
	       model->facts.events, load,
	       usage.ru_stime.tv_sec * 1000000000 +
		       usage.ru_stime.tv_usec * 1000,
	       usage.ru_maxrss * 1024);
	printf("\"rows\": %" PRId64 ", \"rows_ns\": %" PRId64
	       ", \"kind\": \"%s\"}\n",
	       slowest.rows, slowest.ns, row_kind_name(slowest.kind));
	return 0;
}
