// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/quota.h"
#include "wire/vocabulary.h"

/* A span in which a cgroup was throttled on one CPU. */
struct throttling {
	int64_t start;
	int64_t end;
	int64_t before; /* the sum of the earlier ones */
};

struct quota {
	uint32_t cgroup;
	const struct track *track;
	const struct quota *parent; /* the nearest that was ever throttled */
	GHashTable *periods;	    /* by CPU, an array in order of time */
};

struct membership {
	int64_t start;
	uint32_t cgroup;
	const struct quota *quota; /* or NULL */
};

/* How many of @array start by @time. Each element begins with its start. */
static unsigned int count_until(GArray *array, int64_t time)
{
	size_t size = g_array_get_element_size(array);
	unsigned int low = 0, high = array->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (*(int64_t *)(void *)(array->data + middle * size) <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct membership *membership_at(const struct thread *thread,
					unsigned int index)
{
	return &g_array_index(thread->cpu_cgroups, struct membership, index);
}

void quota_join(struct thread *thread, uint32_t cgroup, int64_t since)
{
	struct membership joined = { since, cgroup, NULL };

	if (!thread->cpu_cgroups)
		thread->cpu_cgroups = g_array_new(FALSE, FALSE, sizeof(joined));
	else if (membership_at(thread, thread->cpu_cgroups->len - 1)->cgroup ==
		 cgroup)
		return;
	g_array_append_val(thread->cpu_cgroups, joined);
}

static void quota_free(void *data)
{
	struct quota *quota = data;

	g_hash_table_unref(quota->periods);
	g_free(quota);
}

static struct quota *quota_of(struct model *model, const struct slice *slice)
{
	uint32_t cgroup =
		names_id(model->names, slice_text(model, slice, ARG_CGROUP));
	struct quota *quota =
		g_hash_table_lookup(model->throttles, GUINT_TO_POINTER(cgroup));

	if (!quota) {
		quota = g_new0(struct quota, 1);
		quota->cgroup = cgroup;
		quota->track = slice->track;
		quota->periods = g_hash_table_new_full(
			NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
		g_hash_table_insert(model->throttles, GUINT_TO_POINTER(cgroup),
				    quota);
	}
	return quota;
}

static void add_period(struct model *model, const struct slice *slice)
{
	GHashTable *by_cpu = quota_of(model, slice)->periods;
	GArray *periods =
		g_hash_table_lookup(by_cpu, GINT_TO_POINTER(slice->cpu));
	struct throttling period = { slice->start, slice_end(model, slice), 0 };
	const struct throttling *last;

	if (periods) {
		last = &g_array_index(periods, struct throttling,
				      periods->len - 1);
		period.start = MAX(period.start, last->end);
		period.before = last->before + last->end - last->start;
	} else {
		periods = g_array_new(FALSE, FALSE, sizeof(period));
		g_hash_table_insert(by_cpu, GINT_TO_POINTER(slice->cpu),
				    periods);
	}
	period.end = MAX(period.end, period.start);
	g_array_append_val(periods, period);
}

/* A cgroup with no CPU controller of its own is throttled with the nearest that has. */
static const struct quota *nearest(const struct model *model, uint32_t cgroup,
				   bool is_strict)
{
	g_autofree char *path = g_strdup(model_text(model, cgroup));
	const struct quota *quota = NULL;
	uint32_t name;

	for (char *end; !quota && (end = strrchr(path, '/')); *end = '\0')
		if ((name = names_find(model->names, path)) &&
		    !(is_strict && name == cgroup))
			quota = g_hash_table_lookup(model->throttles,
						    GUINT_TO_POINTER(name));
	return quota;
}

static void link_parent(void *cgroup, void *data, void *model)
{
	struct quota *quota = data;

	quota->parent = nearest(model, quota->cgroup, true);
}

static void index_thread(const struct model *model, struct thread *thread)
{
	for (unsigned int i = 0; i < thread->cpu_cgroups->len; i++) {
		struct membership *member = membership_at(thread, i);

		member->quota = nearest(model, member->cgroup, false);
		if (member->quota)
			thread->quota = member->quota->track;
	}
}

void quota_index(struct model *model)
{
	const struct slice *slice;
	struct thread *thread;

	model->throttles = g_hash_table_new_full(NULL, NULL, NULL, quota_free);
	for_each_of(slice, model->slices, 1)
		if (slice->sort == SLICE_THROTTLE)
			add_period(model, slice);
	if (!g_hash_table_size(model->throttles))
		return;

	g_hash_table_foreach(model->throttles, link_parent, model);
	for_each_of(thread, model->threads, 1)
		if (thread->cpu_cgroups)
			index_thread(model, thread);
}

static int cpu_of_row(const struct strip *states, uint32_t row)
{
	uint32_t data = row < states->count ? states->rows[row].data : 0;

	return state_in(data) == STATE_RUNNING ? (int)state_detail(data) : -1;
}

int cpu_after(const struct thread *thread, const struct span *wait)
{
	int cpu = cpu_of_row(thread->states, wait->row + 1);

	return cpu >= 0 ? cpu : cpu_of_row(thread->states, wait->row - 1);
}

static int64_t throttled_until(GArray *periods, int64_t time)
{
	unsigned int count = count_until(periods, time);
	const struct throttling *last;

	if (!count)
		return 0;
	last = &g_array_index(periods, struct throttling, count - 1);
	return last->before + MIN(time, last->end) - last->start;
}

/* The part of a wait that its thread spent in one cgroup. */
struct stay {
	int cpus[2];
	int64_t from;
	int64_t to;
	const struct quota *quota;
	int64_t held;
};

/* A throttled task can be moved, so either end's CPU may be the one that held it. */
static int64_t held_by(const struct quota *quota, const struct stay *stay)
{
	int64_t most = 0;

	for (size_t i = 0; quota && i < G_N_ELEMENTS(stay->cpus); i++) {
		GArray *periods = g_hash_table_lookup(
			quota->periods, GINT_TO_POINTER(stay->cpus[i]));

		if (periods)
			most = MAX(most, throttled_until(periods, stay->to) -
						 throttled_until(periods,
								 stay->from));
	}
	return most;
}

/* Returns the sum of the stays' throttled times. @worst gets the one with the most. */
static int64_t sum_stays(const struct thread *thread, const struct span *wait,
			 int64_t from, int64_t to, struct stay *worst)
{
	struct stay stay = { .cpus = { cpu_after(thread, wait),
				       cpu_of_row(thread->states,
						  wait->row - 1) } };
	unsigned int count = thread->quota ? thread->cpu_cgroups->len : 0;
	unsigned int at = count ? count_until(thread->cpu_cgroups, from) : 0;
	int64_t sum = 0;

	for (at -= !!at; at < count && membership_at(thread, at)->start < to;
	     at++) {
		stay.from = MAX(from, membership_at(thread, at)->start);
		stay.to =
			at + 1 < count ?
				MIN(to, membership_at(thread, at + 1)->start) :
				to;
		stay.quota = membership_at(thread, at)->quota;
		stay.held = held_by(stay.quota, &stay);
		sum += stay.held;
		if (stay.held > worst->held)
			*worst = stay;
	}
	return sum;
}

int64_t quota_held(const struct model *model, const struct thread *thread,
		   const struct span *wait, int64_t from, int64_t to)
{
	struct stay worst = {};

	return sum_stays(thread, wait, from, to, &worst);
}

/* A cgroup is throttled whenever an ancestor is, so the outermost is the cause. */
uint32_t quota_holder(const struct model *model, const struct thread *thread,
		      const struct span *wait)
{
	struct stay worst = {};

	sum_stays(thread, wait, wait->start, wait->end, &worst);
	if (!worst.quota)
		return 0;
	while (held_by(worst.quota->parent, &worst) > worst.held / 2)
		worst.quota = worst.quota->parent;
	return worst.quota->cgroup;
}
