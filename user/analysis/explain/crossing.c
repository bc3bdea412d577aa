// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/crossing.h"
#include "analysis/read/hash.h"

/* Beside the clocks' error, an answer arrives this soon after its sender has run. */
#define DELIVERY_NS 10000000
/* Bounds on searches, so that each wait takes constant time. */
#define ROWS_MAX 64
#define FAMILY_MAX 256

/* A packet woke this thread. */
struct arrival {
	int64_t time;
	const struct thread *thread;
};

/* One machine's end of a connection, or a listener. */
struct end {
	const struct wait_object *object;
	const struct thread *waiter; /* any */
	int64_t first_wait;
	GArray *arrivals; /* by time */
};

struct site {
	const struct model *model;
	GHashTable *ends;      /* by key_of() */
	GHashTable *addresses; /* a set of those that its sockets have */
	/* By server, when each client that is on no machine of the trace was first waited for. */
	GHashTable *strangers;
	/* These two are not used for the subject's own machine. */
	struct habits habits;
	struct walk walk;
};

struct crossings {
	const struct model *home;
	unsigned int count;
	struct site sites[];
};

static void *key_of(uint32_t server, uint32_t client)
{
	return GSIZE_TO_POINTER((uint64_t)server << 32 | client);
}

/* Of "tcp 10.0.0.1:80" or "10.0.0.1:80". */
static char *address_in(const struct model *model, uint32_t name)
{
	const char *text = model_text(model, name);

	text = strchr(text, ' ') ? strchr(text, ' ') + 1 : text;
	return g_strndup(text, (strrchr(text, ':') ?: text) - text);
}

static bool is_loopback(const char *address)
{
	return g_str_has_prefix(address, "127.") || !strcmp(address, "[::1]");
}

static struct end *end_new(const struct wait_object *object)
{
	struct end end = { object, .first_wait = TIME_MAX,
			   .arrivals = g_array_new(FALSE, FALSE,
						   sizeof(struct arrival)) };

	return g_memdup2(&end, sizeof(end));
}

static void free_end(void *data)
{
	g_array_unref(((struct end *)data)->arrivals);
	g_free(data);
}

static struct end *end_of(const struct site *site,
			  const struct wait_object *object)
{
	return g_hash_table_lookup(site->ends,
				   key_of(object->name, object->client));
}

static void add_end(struct site *site, const struct wait_object *object)
{
	g_autofree char *own = address_in(
		site->model,
		object->role == ROLE_CLIENT ? object->client : object->name);

	if (is_loopback(own) || end_of(site, object))
		return;
	g_hash_table_insert(site->ends, key_of(object->name, object->client),
			    end_new(object));
	if (object->role)
		g_hash_table_add(site->addresses, g_steal_pointer(&own));
}

static void note_waits(struct site *site, const struct thread *thread)
{
	strip_for_each(each, thread->states, 0, INT64_MAX) {
		const struct wait *wait =
			state_wait(site->model, each.span.data);

		for (int i = 0; i < WAIT_OBJECTS_MAX && wait->objects[i]; i++) {
			struct end *end =
				wait->objects[i]->type == OBJECT_TCP ?
					end_of(site, wait->objects[i]) :
					NULL;

			if (!end)
				continue;
			end->waiter = thread;
			end->first_wait = MIN(end->first_wait, each.span.start);
			if (wait->ending == ENDING_PACKET &&
			    wait->nr_objects == 1)
				g_array_append_vals(
					end->arrivals,
					&(struct arrival){ each.span.end,
							   thread },
					1);
		}
	}
}

static int by_time(const void *a, const void *b)
{
	const struct arrival *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

static void sort_arrivals(void *key, void *end, void *unused)
{
	g_array_sort(((struct end *)end)->arrivals, by_time);
}

static void survey(struct site *site)
{
	const struct wait_object *object;
	const struct thread *thread;

	site->ends = g_hash_table_new_full(hash_pointer, NULL, NULL, free_end);
	site->addresses =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	site->strangers = g_hash_table_new_full(NULL, NULL, NULL, free_end);
	for_each_of(object, site->model->objects, 0)
		if (object->type == OBJECT_TCP)
			add_end(site, object);
	for_each_of(thread, site->model->threads, 1)
		if (thread->states)
			note_waits(site, thread);
	g_hash_table_foreach(site->ends, sort_arrivals, NULL);
}

static bool are_opposite(const struct wait_object *a,
			 const struct wait_object *b)
{
	return a->role != b->role || a->role == ROLE_UNKNOWN;
}

/* Containers on two machines can have the same addresses, so there must be just one. */
static struct site *other_site(struct crossings *all, const struct model *own,
			       const struct wait_object *object)
{
	struct site *found = NULL;

	for (struct site *site = all->sites; site < all->sites + all->count;
	     site++) {
		const struct end *end =
			site->model == own ? NULL : end_of(site, object);

		if (end && (found || !are_opposite(object, end->object)))
			return NULL;
		found = end ? site : found;
	}
	return found;
}

static void find_strangers(struct crossings *all, struct site *site)
{
	GHashTableIter iter;
	void *each;

	g_hash_table_iter_init(&iter, site->ends);
	while (g_hash_table_iter_next(&iter, NULL, &each)) {
		const struct end *end = each;
		void *server = GUINT_TO_POINTER(end->object->name);
		struct end *list = g_hash_table_lookup(site->strangers, server);

		if (end->object->role != ROLE_SERVER ||
		    other_site(all, site->model, end->object))
			continue;
		if (!list)
			g_hash_table_insert(site->strangers, server,
					    list = end_new(end->object));
		g_array_append_vals(
			list->arrivals,
			&(struct arrival){ .time = end->first_wait }, 1);
	}
	g_hash_table_foreach(site->strangers, sort_arrivals, NULL);
}

struct crossings *crossings_new(const struct model *home)
{
	const GPtrArray *fleet = home->fleet;
	struct crossings *all;

	if (fleet->len == 1)
		return NULL;
	all = g_malloc0(sizeof(*all) + fleet->len * sizeof(*all->sites));
	all->home = home;
	for (; all->count < fleet->len; all->count++) {
		struct site *site = &all->sites[all->count];

		site->model = fleet->pdata[all->count];
		survey(site);
		if (site->model == home)
			continue;
		habits_init(&site->habits, site->model);
		walk_init(&site->walk, &site->habits);
		site->walk.crossings = all;
		site->walk.is_away = true;
	}

	for (struct site *site = all->sites; site < all->sites + all->count;
	     site++)
		find_strangers(all, site);
	return all;
}

void crossings_free(struct crossings *all)
{
	for (struct site *site = all->sites; site < all->sites + all->count;
	     site++) {
		g_hash_table_unref(site->ends);
		g_hash_table_unref(site->addresses);
		g_hash_table_unref(site->strangers);
		if (site->model == all->home)
			continue;
		walk_clear(&site->walk);
		habits_clear(&site->habits);
	}
	g_free(all);
}

/* One wait, while its other end is looked for. */
struct search {
	const struct waiting *waiting;
	struct site *site;
	const struct end *end;
	int64_t error; /* between the two clocks */
};

static const struct end *listener_of(const struct site *site, uint32_t server)
{
	static const char *const wildcards[] = { "0.0.0.0", "[::]" };
	const char *port = strrchr(model_text(site->model, server), ':');
	const struct end *end =
		g_hash_table_lookup(site->ends, key_of(server, 0));

	for (size_t i = 0; !end && port && i < G_N_ELEMENTS(wildcards); i++) {
		g_autofree char *name =
			g_strconcat("tcp ", wildcards[i], port, NULL);

		end = g_hash_table_lookup(
			site->ends,
			key_of(names_find(site->model->names, name), 0));
	}
	return end;
}

/* A server that finds the request there as it accepts never waits for the connection. */
static void find_listener(struct crossings *all, struct search *s)
{
	const struct wait_object *object = s->waiting->class.object;
	g_autofree char *address = address_in(all->home, object->name);
	unsigned int owners = 0;

	for (struct site *site = all->sites; site < all->sites + all->count;
	     site++) {
		if (!g_hash_table_contains(site->addresses, address))
			continue;
		s->site = site;
		owners++;
	}
	if (owners == 1)
		s->end = listener_of(s->site, object->name);
}

/* How many came up to @time. */
static unsigned int count_arrivals(const struct end *end, int64_t time)
{
	unsigned int low = 0, high = end->arrivals->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(end->arrivals, struct arrival, middle).time <=
		    time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Whether the listener had a client meanwhile that may be ours, under another address. */
static bool has_stranger(const struct search *s, const struct end *own)
{
	const struct end *strangers = g_hash_table_lookup(
		s->site->strangers, GUINT_TO_POINTER(own->object->name));
	int64_t slack = s->error + DELIVERY_NS;

	return strangers &&
	       count_arrivals(strangers, s->waiting->span.end + slack) >
		       count_arrivals(strangers, own->first_wait - slack);
}

/* The connection's last before @time, or the listener's first since we connected. */
static struct arrival arrival_for(const struct search *s, const struct end *own,
				  int64_t time)
{
	const struct arrival *all = (void *)s->end->arrivals->data;
	unsigned int count = count_arrivals(s->end, time);
	unsigned int first = count_arrivals(s->end, own->first_wait - s->error -
							    DELIVERY_NS);

	if (s->end->object->role == ROLE_LISTENER)
		return first < count && !has_stranger(s, own) ?
			       all[first] :
			       (struct arrival){};
	return count ? all[count - 1] : (struct arrival){ 0, s->end->waiter };
}

static int64_t earliest_sending(const struct search *s)
{
	return s->waiting->span.end - 2 * s->error - DELIVERY_NS;
}

static bool may_have_sent(const struct search *s, const struct thread *thread)
{
	struct span span =
		strip_at(thread->states, s->waiting->span.end + s->error);

	for (int i = 0; i < ROWS_MAX && span.row != NO_ROW &&
			span.end > earliest_sending(s);
	     i++) {
		if (state_in(span.data) == STATE_RUNNING)
			return true;
		span = strip_span(thread->states, span.row - 1);
	}
	return false;
}

/* Whether it was made after the arrival, or next woken by the thread that took that. */
static bool was_handed_work(const struct thread *thread, struct arrival arrival)
{
	uint32_t row = strip_search(thread->states, 0, arrival.time);

	return thread->start >= arrival.time ||
	       (row < thread->states->count &&
		thread->states->rows[row].data ==
			state_data(STATE_RUNNABLE, arrival.thread->id));
}

/*
 * A sending is not recorded. A waiter may have handed the work to another thread, or to
 * a child that it then forked. Just one of those must have run.
 */
static const struct thread *find_sender(const struct search *s,
					struct arrival arrival)
{
	const struct habits *habits = &s->site->habits;
	const struct thread *waiter = arrival.thread, *found = NULL;
	const struct process *process = waiter->process;
	const struct process *child = habits->processes[process->id].child;
	int left = FAMILY_MAX;

	if (s->end->object->role != ROLE_LISTENER && may_have_sent(s, waiter))
		return waiter;
	for (;;) {
		for_each_thread(thread, habits, process) {
			bool is_candidate = thread != waiter &&
					    was_handed_work(thread, arrival) &&
					    may_have_sent(s, thread);

			if (!left-- || (is_candidate && found))
				return NULL;
			found = is_candidate ? thread : found;
		}
		if (!child || child->start < arrival.time || !left--)
			break;
		process = child;
		child = habits->processes[child->id].older;
	}
	return found ?: may_have_sent(s, waiter) ? waiter : NULL;
}

/* Once the sender has gone back to waiting for work, its answer is on the way. */
static int64_t sent_at(const struct search *s, const struct thread *sender,
		       int64_t time)
{
	struct span span = strip_at(sender->states, time - 1);
	struct waiting waiting;

	if (span.row == NO_ROW || span.start < earliest_sending(s))
		return time;
	if (!state_is_waiting(state_in(span.data)))
		return state_in(span.data) >= STATE_DEAD || !span.data ?
			       span.start :
			       time;
	habits_read(&s->site->habits, sender, &span, &waiting);
	return habits_is_idle(&s->site->habits, &waiting) ? span.start : time;
}

static bool find_end(struct crossings *all, const struct model *own,
		     struct search *s)
{
	const struct wait_object *object = s->waiting->class.object;
	int64_t error;

	s->site = other_site(all, own, object);
	if (s->site)
		s->end = end_of(s->site, object);
	else if (object->role == ROLE_CLIENT)
		find_listener(all, s);
	if (!s->end || s->site->model == all->home || s->site->walk.frames->len)
		return false;

	error = s->site->model->facts.machine.clock_error;
	s->error = MIN(error + own->facts.machine.clock_error, TIME_MAX / 2);
	return error >= 0 && own->facts.machine.clock_error >= 0;
}

bool crossing_find(const struct walk *w, const struct waiting *waiting,
		   int64_t start, struct crossing *found)
{
	const struct wait_object *object = waiting->class.object;
	struct search s = { .waiting = waiting };
	const struct thread *thread;
	const struct end *own;
	struct arrival arrival;
	int64_t to = w->time;

	if (!object || object->type != OBJECT_TCP || !object->client ||
	    object->is_connecting)
		return false;
	own = end_of(&w->crossings->sites[w->model->index], object);
	if (!own || !find_end(w->crossings, w->model, &s))
		return false;

	/* A later packet may be the next request's, come early by the other's clock. */
	arrival = arrival_for(&s, own, to - s.error);
	thread = arrival.thread;
	if (thread && waiting->ending == ENDING_PACKET) {
		thread = find_sender(&s, arrival);
		to = thread ? sent_at(&s, thread, to) : to;
	} else if (thread &&
		   !habits_is_busy(&s.site->habits, thread, &waiting->span)) {
		thread = NULL;
	}

	*found =
		(struct crossing){ &s.site->walk, thread,
				   s.end->object->client ? s.end->object : NULL,
				   MAX(start, arrival.time), to };
	return thread && found->to - found->from > s.error;
}
