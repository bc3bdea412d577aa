// SPDX-License-Identifier: GPL-2.0-only
#include "trace.h"

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <trace.pb.h>

#include "wire/writer.h"

#define BUNDLE_EVENTS 512
#define COLUMNS 13
#define COMPACT(name) FtraceEventBundle_CompactSched_##name##_tag
#define FUTEXES 0x55550000a000
#define SERVER_PORT 8080

/* Every bundle's table has them all. */
enum text {
	FUTEX = 1,
	EPOLL_WAIT,
	WRITE,
	LOOPBACK,
};

static const char *const texts[] = { "futex", "epoll_wait", "write",
				     "127.0.0.1" };

static struct bundle {
	unsigned int events;
	uint64_t last[COLUMNS]; /* of the columns of times */
	GByteArray *columns[COLUMNS];

	GByteArray *table, *switch_waits, *waking_waits;
	GHashTable *references; /* to waits, by wait_key() */
	uint32_t nr_objects;
} bundles[CPUS];

static uint32_t threads_each;

static void add_number(GByteArray *to, uint64_t value)
{
	uint8_t bytes[VARINT_MAX];

	g_byte_array_append(to, bytes, put_varint(bytes, value) - bytes);
}

static GByteArray *add_field(GByteArray *to, uint32_t tag, uint64_t value)
{
	add_number(to, tag << 3 | PB_WT_VARINT);
	add_number(to, value);
	return to;
}

/* Takes @inner. */
static GByteArray *add_message(GByteArray *to, uint32_t tag, GByteArray *inner)
{
	add_number(to, tag << 3 | PB_WT_STRING);
	add_number(to, inner->len);
	g_byte_array_append(to, inner->data, inner->len);
	g_byte_array_unref(inner);
	return to;
}

static GByteArray *text(const char *bytes)
{
	return g_byte_array_append(g_byte_array_new(), (const uint8_t *)bytes,
				   strlen(bytes));
}

static void write_packet(uint32_t tag, GByteArray *payload)
{
	g_autoptr(GByteArray) trace =
		add_message(g_byte_array_new(), Trace_packet_tag,
			    add_message(g_byte_array_new(), tag, payload));

	if (fwrite(trace->data, trace->len, 1, stdout) != 1)
		err(1, "write");
}

static uint32_t process_of(uint32_t tid)
{
	return tid - (tid - FIRST_TID) % threads_each;
}

static void open_bundle(struct bundle *bundle)
{
	*bundle = (struct bundle){
		.table = g_byte_array_new(),
		.switch_waits = g_byte_array_new(),
		.waking_waits = g_byte_array_new(),
		.references = g_hash_table_new(NULL, NULL),
	};
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		add_message(bundle->table, WaitTable_texts_tag, text(texts[i]));
}

static void close_bundle(struct bundle *bundle)
{
	GByteArray *compact = add_message(
		g_byte_array_new(), COMPACT(intern_table), text("worker"));
	GByteArray *whole = add_field(g_byte_array_new(),
				      FtraceEventBundle_cpu_tag,
				      bundle - bundles);

	for (int tag = 0; tag < COLUMNS; tag++)
		if (bundle->columns[tag])
			add_message(compact, tag, bundle->columns[tag]);
	add_message(bundle->table, WaitTable_switch_wait_tag,
		    bundle->switch_waits);
	add_message(bundle->table, WaitTable_waking_wait_tag,
		    bundle->waking_waits);
	add_message(whole, FtraceEventBundle_compact_sched_tag, compact);
	add_message(whole, FtraceEventBundle_waits_tag, bundle->table);
	write_packet(TracePacket_ftrace_events_tag, whole);
	g_hash_table_unref(bundle->references);
}

static void count_event(struct bundle *bundle)
{
	if (++bundle->events < BUNDLE_EVENTS)
		return;
	close_bundle(bundle);
	open_bundle(bundle);
}

void trace_begin(uint32_t threads, uint32_t each)
{
	GByteArray *tree = g_byte_array_new();

	threads_each = each;
	for (uint32_t tid = FIRST_TID; tid < FIRST_TID + threads; tid++) {
		GByteArray *thread = g_byte_array_new();

		add_field(thread, ProcessTree_Thread_tid_tag, tid);
		add_field(thread, ProcessTree_Thread_tgid_tag, process_of(tid));
		add_message(tree, ProcessTree_threads_tag, thread);
	}
	write_packet(TracePacket_process_tree_tag, tree);
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		open_bundle(&bundles[cpu]);
}

void trace_end(void)
{
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		close_bundle(&bundles[cpu]);
}

static GByteArray *describe_futex(enum object object, uint32_t pid)
{
	GByteArray *to = g_byte_array_new();

	add_field(to, WaitObject_type_tag, WaitObject_Type_TYPE_FUTEX);
	add_field(to, WaitObject_is_mutex_tag, object == MUTEX);
	add_field(to, WaitObject_address_tag, FUTEXES + 64 * object);
	return add_field(to, WaitObject_pid_tag, pid);
}

static GByteArray *describe_connection(uint32_t tid)
{
	GByteArray *to = g_byte_array_new();

	add_field(to, WaitObject_type_tag, WaitObject_Type_TYPE_TCP);
	add_field(to, WaitObject_role_tag, WaitObject_Role_ROLE_CLIENT);
	add_field(to, WaitObject_local_address_tag, LOOPBACK);
	add_field(to, WaitObject_local_port_tag, SERVER_PORT + tid);
	add_field(to, WaitObject_remote_address_tag, LOOPBACK);
	return add_field(to, WaitObject_remote_port_tag, SERVER_PORT);
}

static GByteArray *describe_sleep(enum object object)
{
	return add_field(g_byte_array_new(), Wait_call_tag,
			 object == CONNECTION ? EPOLL_WAIT : FUTEX);
}

static GByteArray *describe_waking(struct bundle *bundle, enum object object,
				   uint32_t whose)
{
	bool is_tcp = object == CONNECTION;
	GByteArray *to = g_byte_array_new();

	add_message(bundle->table, WaitTable_objects_tag,
		    is_tcp ? describe_connection(whose) :
			     describe_futex(object, whose));
	add_field(to, Wait_objects_tag, ++bundle->nr_objects);
	add_field(to, Wait_ending_tag,
		  is_tcp ? Wait_Ending_ENDING_SENDER :
			   Wait_Ending_ENDING_THREAD);
	return add_field(to, Wait_waker_call_tag, is_tcp ? WRITE : FUTEX);
}

/* A waking names @whose object it is. A switch, with 0, knows only the call. */
static uint32_t refer_to_wait(struct bundle *bundle, enum object object,
			      uint32_t whose)
{
	void *key = GUINT_TO_POINTER(whose << 2 | object);
	uint32_t reference =
		GPOINTER_TO_UINT(g_hash_table_lookup(bundle->references, key));

	if (reference)
		return reference;
	add_message(bundle->table, WaitTable_waits_tag,
		    whose ? describe_waking(bundle, object, whose) :
			    describe_sleep(object));
	reference = g_hash_table_size(bundle->references) + 1;
	g_hash_table_insert(bundle->references, key,
			    GUINT_TO_POINTER(reference));
	return reference;
}

static void add(struct bundle *bundle, int tag, uint64_t value)
{
	bundle->columns[tag] = bundle->columns[tag] ?: g_byte_array_new();
	add_number(bundle->columns[tag], value - bundle->last[tag]);
	if (tag == COMPACT(switch_timestamp) ||
	    tag == COMPACT(waking_timestamp))
		bundle->last[tag] = value;
}

void trace_waking(uint64_t time, unsigned int cpu, uint32_t tid,
		  enum object object, unsigned int target)
{
	uint32_t whose = object == CONNECTION ? tid : process_of(tid);
	struct bundle *bundle = &bundles[cpu];

	add(bundle, COMPACT(waking_timestamp), time);
	add(bundle, COMPACT(waking_pid), tid);
	add(bundle, COMPACT(waking_target_cpu), target);
	add(bundle, COMPACT(waking_prio), 120);
	add(bundle, COMPACT(waking_comm_index), 0);
	add(bundle, COMPACT(waking_common_flags), 1);
	add_number(bundle->waking_waits, refer_to_wait(bundle, object, whose));
	count_event(bundle);
}

void trace_switch(uint64_t time, unsigned int cpu, enum object object,
		  uint32_t next)
{
	struct bundle *bundle = &bundles[cpu];

	add(bundle, COMPACT(switch_timestamp), time);
	add(bundle, COMPACT(switch_prev_state), 1);
	add(bundle, COMPACT(switch_next_pid), next);
	add(bundle, COMPACT(switch_next_prio), 120);
	add(bundle, COMPACT(switch_next_comm_index), 0);
	add_number(bundle->switch_waits, refer_to_wait(bundle, object, 0));
	count_event(bundle);
}
