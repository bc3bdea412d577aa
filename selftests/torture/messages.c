// SPDX-License-Identifier: GPL-2.0-only
/* Netlink requests that are random, from well-formed to rubbish. */

#include <libmnl/libmnl.h>
#include <linux/capability.h>
#include <linux/genetlink.h>
#include <poll.h>
#include <sys/syscall.h>

#include "trials.h"
#include "uapi/calls.h"

#define A(name) RINGSIDE_A_##name
#define PICK(array) ((array)[below(G_N_ELEMENTS(array))])

struct sender {
	int socket;
	uint16_t family;
	char **events;
	int device; /* or anything else, for a stranger */
	unsigned int count;
	unsigned int granted; /* requests, and replies to them */
	union {
		struct nlmsghdr header;
		char bytes[64 << 10];
	} buffer;
};

/* What each command takes, so that some get past its policy. */
static const uint8_t attributes[RINGSIDE_CMD_MAX + 1][32] = {
	[RINGSIDE_CMD_CONFIGURE] = { A(EVENT),
				     A(CGROUP_GLOB),
				     A(RULE),
				     A(EVENT),
				     A(EVENT),
				     A(NAME),
				     A(CONTACT),
				     A(SCHED_TEXT_START),
				     A(SCHED_TEXT_END),
				     A(PROCESS),
				     A(CHILDREN_OF),
				     A(CGROUP),
				     A(CPU),
				     A(SYSCALL),
				     A(SYSCALL_32),
				     A(FLIGHT),
				     A(TRIGGER_MARK),
				     A(TRIGGER_RUNNABLE),
				     A(TRIGGER_BLOCKED),
				     A(HOLDOFF),
				     A(STACK_SIZE),
				     A(MIN_WAIT),
				     A(HEAP_INTERVAL_MAX),
				     A(HEAP_TAG) },
	[RINGSIDE_CMD_HANGUP] = { A(ID) },
	[RINGSIDE_CMD_STOP_AFTER] = { A(DURATION) },
	[RINGSIDE_CMD_ADD_EVENT] = { A(EVENT_ID), A(UNFILTERED), A(TRIGGER) },
	[RINGSIDE_CMD_MARK] = { A(TEXT) },
	[RINGSIDE_CMD_NOTE] = { A(NOTE) },
	[RINGSIDE_CMD_PLAN_CALLS] = { A(PLAN) },
	[RINGSIDE_CMD_ADD_PROBE] = { A(ID), A(FUNCTION), A(PROGRAM_FD),
				     A(OFFSET), A(SEMAPHORE) },
	[RINGSIDE_CMD_SYMBOL] = { A(ADDRESS), A(BOOTTIME) },
	[RINGSIDE_CMD_ADD_COUNTER] = { A(PERF_TYPE), A(PERF_CONFIG),
				       A(FREQUENCY), A(PERIOD) },
};

static uint64_t any_number(void)
{
	uint64_t power = 1ULL << below(64);
	uint64_t numbers[] = { below(3), below(3),  below(2000),
			       power,	 power - 1, -power };

	return PICK(numbers);
}

static void put_rubbish(struct nlmsghdr *message, uint16_t type)
{
	uint8_t bytes[1100];
	size_t size = below(one_in(8) ? sizeof(bytes) : 12);

	for (size_t i = 0; i < size; i++)
		bytes[i] = g_random_int();
	mnl_attr_put(message, type, size, bytes);
}

static void put_value(struct sender *s, uint16_t type)
{
	static const char *const texts[] = {
		"", "/", "/torture", "/../..", "*", "[!", "*a*\\", "%n\n\377"
	};
	struct nlmsghdr *message = &s->buffer.header;

	switch (type) {
	case A(EVENT):
		mnl_attr_put_strz(message, type,
				  s->events[below(g_strv_length(s->events))]);
		break;
	case A(NAME):
	case A(CONTACT):
	case A(CGROUP):
	case A(CGROUP_GLOB):
	case A(NOTE):
	case A(FUNCTION):
	case A(TRIGGER_MARK):
	case A(TEXT):
		mnl_attr_put_strz(message, type, PICK(texts));
		break;
	case A(RULE):
		mnl_attr_put(message, type, sizeof(struct ringside_rule),
			     &(struct ringside_rule){
				     any_number(),
				     below(RINGSIDE_NR_TRIGGERS + 1),
				     below(RINGSIDE_NR_WAIT_KINDS + 1), "*[" });
		break;
	case A(PLAN):
		mnl_attr_put(
			message, type, sizeof(struct ringside_call_plan),
			&(struct ringside_call_plan){
				any_number(),
				one_in(8),
				one_in(2),
				{ { below(RINGSIDE_NR_CAPTURES + 1), below(8),
				    any_number(), one_in(2) } } });
		break;
	case A(UNFILTERED):
	case A(TRIGGER):
		mnl_attr_put(message, type, 0, "");
		break;
	case A(FREQUENCY):
		/* Emulation cannot keep up with the highest that are allowed. */
		mnl_attr_put_u32(message, type, below(50) << (one_in(4) * 14));
		break;
	case A(PERIOD):
		mnl_attr_put_u64(message, type, any_number() << 26);
		break;
	case A(SCHED_TEXT_START):
	case A(SCHED_TEXT_END):
	case A(FLIGHT):
	case A(DURATION):
	case A(TRIGGER_RUNNABLE):
	case A(TRIGGER_BLOCKED):
	case A(HOLDOFF):
	case A(MIN_WAIT):
	case A(PERF_CONFIG):
	case A(OFFSET):
	case A(SEMAPHORE):
		mnl_attr_put_u64(message, type, any_number());
		break;
	default:
		mnl_attr_put_u32(message, type, any_number());
	}
}

static struct nlmsghdr *begin(struct sender *s, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(&s->buffer);
	struct genlmsghdr *header =
		mnl_nlmsg_put_extra_header(message, sizeof(*header));

	message->nlmsg_type = s->family;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	header->cmd = command;
	return message;
}

static bool is_dump(uint8_t command)
{
	return command == RINGSIDE_CMD_TASKS ||
	       command == RINGSIDE_CMD_STATUS ||
	       (command >= RINGSIDE_CMD_CGROUPS &&
		command != RINGSIDE_CMD_ADD_COUNTER &&
		command != RINGSIDE_CMD_STOP_AFTER &&
		command != RINGSIDE_CMD_PLAN_CALLS &&
		command != RINGSIDE_CMD_ADD_PROBE &&
		command != RINGSIDE_CMD_SYMBOL &&
		command != RINGSIDE_CMD_CHECK && command != RINGSIDE_CMD_NOTE);
}

/* Returns its size, which its header may lie about. */
static size_t compose(struct sender *s)
{
	uint8_t command = one_in(4) ? RINGSIDE_CMD_CONFIGURE :
				      below(RINGSIDE_CMD_MAX + 2);
	struct nlmsghdr *message = begin(
		s, command, is_dump(command) ^ one_in(16) ? NLM_F_DUMP : 0);
	const uint8_t *own = attributes[command % G_N_ELEMENTS(attributes)];
	size_t count = strlen((const char *)own), size;

	if (!one_in(16))
		mnl_attr_put_u32(message, A(FD),
				 one_in(16) ? any_number() :
					      (uint64_t)s->device);
	if (command == RINGSIDE_CMD_CONFIGURE && !one_in(16)) {
		mnl_attr_put_u32(message, A(RING_ABI), RINGSIDE_RING_ABI);
		mnl_attr_put_u64(message, A(RING_SIZE),
				 one_in(4) ? any_number() << 29 :
					     below(100000));
	}
	for (size_t i = count ? below(one_in(32) ? 200 : 6) : 0; i; i--)
		put_value(s, own[below(count)]);
	if (one_in(8))
		put_rubbish(message, one_in(2) ? below(RINGSIDE_A_MAX + 2) :
						 g_random_int());

	size = message->nlmsg_len;
	/* Never the type, which would make it another family's. */
	for (int i = one_in(8) ? 1 + below(3) : 0; i; i--)
		s->buffer.bytes[NLMSG_HDRLEN + below(size - NLMSG_HDRLEN)] ^=
			1 << below(8);
	if (one_in(32))
		message->nlmsg_len = below(2 * size);
	else if (one_in(32))
		size = message->nlmsg_len = 1 + below(size);
	return size;
}

/* The kernel answers most within send(), and goes on with a dump within recv(). */
static void take_replies(struct sender *s, int reads)
{
	while (reads--) {
		const struct nlmsghdr *reply = &s->buffer.header;
		int size = recv(s->socket, &s->buffer, sizeof(s->buffer),
				MSG_DONTWAIT);

		if (size < 0 && errno == EAGAIN)
			return;
		must(size);
		for (; mnl_nlmsg_ok(reply, size);
		     reply = mnl_nlmsg_next(reply, &size))
			s->granted += reply->nlmsg_type >= NLMSG_MIN_TYPE ||
				      !*(int *)mnl_nlmsg_get_payload(reply);
	}
}

static void connect_sender(struct sender *s)
{
	s->socket = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC));
	must(setsockopt(s->socket, SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 },
			sizeof(int)));
}

static void send_many(void *data)
{
	struct sender *s = data;

	connect_sender(s);
	for (unsigned int i = 0; i < s->count; i++) {
		must(send(s->socket, &s->buffer, compose(s), 0));
		if (!one_in(32)) {
			take_replies(s, -1);
			continue;
		}
		/* With any dump half done. */
		take_replies(s, below(2));
		close(s->socket);
		connect_sender(s);
	}
	close(s->socket);
}

static void send_as_nobody(void *sender)
{
	become_nobody();
	send_many(sender);
}

static struct sender *sender_new(void)
{
	struct control *control = insist(control_open(&error));
	struct sender *s = g_new0(struct sender, 1);
	const struct nlattr *attr;

	s->events = insist(control_list(control, &error));
	control_close(control);

	connect_sender(s);
	s->family = GENL_ID_CTRL;
	mnl_attr_put_strz(begin(s, CTRL_CMD_GETFAMILY, 0),
			  CTRL_ATTR_FAMILY_NAME, RINGSIDE_FAMILY_NAME);
	must(send(s->socket, &s->buffer, s->buffer.header.nlmsg_len, 0));
	must(recv(s->socket, &s->buffer, sizeof(s->buffer), 0));
	mnl_attr_for_each(attr, &s->buffer.header, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			s->family = mnl_attr_get_u16(attr);
	check(s->family != GENL_ID_CTRL, "the family is not there");
	close(s->socket);
	return s;
}

/* Root and a user who was given the device race each other on one recording. */
void try_messages(unsigned int count)
{
	struct sender *s = sender_new();

	need_load();
	s->count = 50;
	for (unsigned int sent = 0; sent < count; sent += 2 * s->count) {
		pid_t rival;

		s->device = must(open(CONTROL_DEVICE, O_RDWR | O_CLOEXEC));
		rival = spawn(send_as_nobody, s);
		send_many(s);
		join(rival);
		close(s->device);
	}
	check(s->granted, "every request was refused");
}

static void set_capabilities(bool on)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	must(syscall(SYS_capget, &header, sets));
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
		sets[i].effective = on ? sets[i].permitted : 0;
	must(syscall(SYS_capset, &header, sets));
}

/* Asks for the mappings, a profile and a generic event, and counts the gifts. */
static unsigned int write_privileged(struct sender *s)
{
	struct nlmsghdr *message = &s->buffer.header;
	unsigned int granted = 0;

	s->device = must(open(CONTROL_DEVICE, O_RDWR));
	for (int step = 0; step < 4; step++) {
		static const uint8_t commands[] = { RINGSIDE_CMD_MAPPINGS,
						    RINGSIDE_CMD_CONFIGURE,
						    RINGSIDE_CMD_CONFIGURE,
						    RINGSIDE_CMD_ADD_EVENT };

		begin(s, commands[step], step ? 0 : NLM_F_DUMP);
		mnl_attr_put_u32(message, A(FD), s->device);
		if (commands[step] == RINGSIDE_CMD_CONFIGURE) {
			mnl_attr_put_u32(message, A(RING_ABI),
					 RINGSIDE_RING_ABI);
			mnl_attr_put_u64(message, A(RING_SIZE), SMALLEST_RING);
		}
		if (step == 1)
			mnl_attr_put_strz(message, A(EVENT),
					  "ringside/mappings");
		if (step == 3)
			mnl_attr_put_u32(message, A(EVENT_ID),
					 event_id("sched/sched_process_fork"));

		s->granted = 0;
		must(write(s->socket, message, message->nlmsg_len));
		/* An event is acknowledged only once it has been added. */
		check(poll(&(struct pollfd){ s->socket, POLLIN, 0 }, 1,
			   PATIENCE * 1000) == 1,
		      "no answer came");
		take_replies(s, -1);
		/* The plain one only makes sure that there is a recording. */
		granted += step != 2 && s->granted;
	}
	close(s->device);
	close(s->socket);
	return granted;
}

/* A socket's maker gains nothing by having a privileged program write to it. */
static void lend_privilege(struct sender *s)
{
	connect_sender(s);
	check(write_privileged(s) == 3, "root was refused");

	set_capabilities(false);
	connect_sender(s);
	set_capabilities(true);
	check(!write_privileged(s), "a socket borrowed its writer's privilege");
}

/* Without the device, a user gets errors and nothing else. */
static void send_as_stranger(void *data)
{
	struct sender *s = data;

	become_nobody();
	check(open(CONTROL_DEVICE, O_RDWR) < 0, "anybody can open the device");

	s->granted = 0;
	s->device = must(open(CONTROL_DEVICE, O_PATH));
	send_many(s);
	check(!s->granted, "a stranger got %u replies", s->granted);
}

void try_strangers(unsigned int count)
{
	struct sender *s = sender_new();

	lend_privilege(s);
	s->count = count;
	join(spawn(send_as_stranger, s));
}
