// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "analysis/live/metrics.h"
#include "base/units.h"

#define OTHER_CGROUPS "(other)"
/* A cgroup that has had no thread for so long makes room. It outlasts any sane scrape. */
#define FORGET_NS (600 * (int64_t)NS_PER_SECOND)

#define PUT g_string_append_printf

static const int64_t bounds_us[] = { 10,    100,    1000,   3000,    10000,
				     30000, 100000, 300000, 1000000, 10000000 };

#define NR_BOUNDS G_N_ELEMENTS(bounds_us)
G_STATIC_ASSERT(SERIES_PER_PAIR == NR_BOUNDS + 4);

struct histogram {
	uint64_t counts[NR_BOUNDS + 1];
	int64_t sum;   /* of the waits that ended */
	int64_t total; /* of all the time */
};

struct cgroup {
	int64_t last_seen;
	struct histogram *causes[NR_STEP_KINDS]; /* each NULL until it is met */
};

struct metrics {
	GHashTable *cgroups; /* by label */
	struct cgroup other;
	unsigned int pairs;
	unsigned int pairs_max; /* beside those of the others */
	int64_t last_overflow;	/* -1 if there was none */

	/* Stretches come thread by thread, so the last lookup usually serves. */
	const char *last_path;
	struct cgroup *last;

	int64_t elapsed;
	uint64_t events;
	uint64_t lost;
	GPtrArray *omissions; /* their causes, in the last piece */
};

static void clear_cgroup(struct cgroup *cgroup)
{
	for (int cause = 0; cause < NR_STEP_KINDS; cause++)
		g_free(cgroup->causes[cause]);
}

static void free_cgroup(void *cgroup)
{
	clear_cgroup(cgroup);
	g_free(cgroup);
}

struct metrics *metrics_new(unsigned int series_max)
{
	struct metrics *m = g_new0(struct metrics, 1);

	m->cgroups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					   free_cgroup);
	m->omissions = g_ptr_array_new_with_free_func(g_free);
	m->pairs_max = series_max / SERIES_PER_PAIR -
		       MIN(series_max / SERIES_PER_PAIR, NR_CAUSES);
	m->last_overflow = -1;
	return m;
}

void metrics_free(struct metrics *m)
{
	g_hash_table_unref(m->cgroups);
	g_ptr_array_unref(m->omissions);
	clear_cgroup(&m->other);
	g_free(m);
}

/* The format has escapes for little, and takes only UTF-8. */
static char *label_of(const char *bytes)
{
	g_autofree char *valid = g_utf8_make_valid(bytes, -1);
	GString *label = g_string_new(NULL);

	for (const char *pos = valid; *pos; pos++)
		if (*pos == '\\' || *pos == '"')
			PUT(label, "\\%c", *pos);
		else if (g_ascii_iscntrl(*pos))
			PUT(label, "\\\\x%02x", *pos);
		else
			g_string_append_c(label, *pos);
	return g_string_free(label, FALSE);
}

static struct cgroup *find_cgroup(struct metrics *m, const char *path)
{
	g_autofree char *label = label_of(*path ? path : "(unknown)");
	struct cgroup *cgroup = g_hash_table_lookup(m->cgroups, label);

	if (!cgroup && m->pairs < m->pairs_max) {
		cgroup = g_new0(struct cgroup, 1);
		g_hash_table_insert(m->cgroups, g_steal_pointer(&label),
				    cgroup);
	}
	return cgroup ?: &m->other;
}

static struct histogram *histogram_of(struct metrics *m, const char *path,
				      enum step_kind cause)
{
	struct cgroup *cgroup = m->last =
		path == m->last_path ? m->last : find_cgroup(m, path);

	m->last_path = path;
	cgroup->last_seen = m->elapsed;
	if (!cgroup->causes[cause] && m->pairs == m->pairs_max)
		cgroup = &m->other;
	if (cgroup == &m->other)
		m->last_overflow = m->elapsed;
	if (!cgroup->causes[cause]) {
		cgroup->causes[cause] = g_new0(struct histogram, 1);
		m->pairs += cgroup != &m->other;
	}
	return cgroup->causes[cause];
}

void metrics_watch(void *metrics, const char *cgroup, enum step_kind cause,
		   int64_t amount, int64_t length)
{
	struct histogram *h = histogram_of(metrics, cgroup, cause);
	size_t bucket = 0;

	h->total += amount;
	if (length < 0)
		return;
	while (bucket < NR_BOUNDS && length > bounds_us[bucket] * 1000)
		bucket++;
	h->counts[bucket]++;
	h->sum += length;
}

static gboolean forget_if_gone(void *label, void *data, void *metrics)
{
	const struct cgroup *cgroup = data;
	struct metrics *m = metrics;

	if (m->elapsed - cgroup->last_seen < FORGET_NS)
		return FALSE;
	for (int cause = 0; cause < NR_STEP_KINDS; cause++)
		m->pairs -= !!cgroup->causes[cause];
	return TRUE;
}

void metrics_add(struct metrics *m, const struct model *piece)
{
	const struct omission *omission;

	m->last_path = NULL;
	m->elapsed += piece->facts.end - piece->facts.start;
	m->events += piece->facts.events;
	m->lost += piece->facts.lost;
	g_hash_table_foreach_remove(m->cgroups, forget_if_gone, m);
	g_ptr_array_set_size(m->omissions, 0);
	for_each_of(omission, piece->facts.omissions, 0)
		g_ptr_array_add(m->omissions, label_of(omission->cause));
}

bool metrics_are_full(const struct metrics *m)
{
	return m->last_overflow >= 0 &&
	       m->elapsed - m->last_overflow < FORGET_NS;
}

static void put_head(GString *text, const char *name, const char *type,
		     const char *help)
{
	PUT(text, "# HELP ringside_%s %s\n# TYPE ringside_%s %s\n", name, help,
	    name, type);
}

static void put_figure(GString *text, const char *name, const char *help,
		       uint64_t figure)
{
	put_head(text, name,
		 g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
	PUT(text, "ringside_%s %" PRIu64 "\n", name, figure);
}

static void put_seconds(GString *text, const char *name, const char *labels,
			int64_t ns)
{
	PUT(text, "ringside_%s{%s} %llu.%09llu\n", name, labels,
	    ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

static void put_histogram(GString *text, const char *labels,
			  const struct histogram *h)
{
	char bound[G_ASCII_DTOSTR_BUF_SIZE];
	uint64_t count = 0;

	for (size_t i = 0; i <= NR_BOUNDS; i++)
		PUT(text,
		    "ringside_wait_seconds_bucket{%s,le=\"%s\"} %" PRIu64 "\n",
		    labels,
		    i < NR_BOUNDS ?
			    g_ascii_formatd(bound, sizeof(bound), "%g",
					    (double)bounds_us[i] / 1e6) :
			    "+Inf",
		    count += h->counts[i]);
	put_seconds(text, "wait_seconds_sum", labels, h->sum);
	PUT(text, "ringside_wait_seconds_count{%s} %" PRIu64 "\n", labels,
	    count);
}

/* Each family's lines must be together, so there is a text for each. */
static void put_cgroup(void *label, void *data, void *texts)
{
	const struct cgroup *cgroup = data;
	GString **both = texts;

	for (int cause = 0; cause < NR_STEP_KINDS; cause++) {
		g_autofree char *labels = NULL;

		if (!cgroup->causes[cause])
			continue;
		labels = g_strdup_printf("cgroup=\"%s\",cause=\"%s\"",
					 (char *)label, step_kind_name(cause));
		put_seconds(both[0], "thread_seconds_total", labels,
			    cgroup->causes[cause]->total);
		if (cause != STEP_RUNNING && cause != STEP_UNKNOWN)
			put_histogram(both[1], labels, cgroup->causes[cause]);
	}
}

GBytes *metrics_text(const struct metrics *m)
{
	g_autoptr(GString) waits = g_string_new(NULL);
	GString *text = g_string_new(NULL), *both[] = { text, waits };
	const char *cause;

	put_figure(text, "events_total", "Events that were read.", m->events);
	put_figure(
		text, "lost_events_total",
		"Events that were lost. The time that they hide has the cause unknown.",
		m->lost);
	put_figure(text, "series_limit",
		   "The most series that there can be by cgroup and cause.",
		   (m->pairs_max + NR_CAUSES) * (uint64_t)SERIES_PER_PAIR);
	put_figure(text, "series_limit_reached",
		   "1 while some cgroups are counted as " OTHER_CGROUPS ".",
		   metrics_are_full(m));
	put_head(text, "omission", "gauge",
		 "1 for each thing that the kernel withholds.");
	for_each_of(cause, m->omissions, 0)
		PUT(text, "ringside_omission{cause=\"%s\"} 1\n", cause);

	put_head(text, "thread_seconds_total", "counter",
		 "Threads' time, also in waits that have not ended.");
	put_head(waits, "wait_seconds", "histogram",
		 "Waits whose start and end were both seen.");
	g_hash_table_foreach(m->cgroups, put_cgroup, both);
	put_cgroup(OTHER_CGROUPS, (void *)&m->other, both);
	return g_string_free_to_bytes(g_string_append(text, waits->str));
}
