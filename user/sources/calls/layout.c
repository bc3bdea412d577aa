// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>

#include "capture/syscalls.h"
#include "sources/calls/layout.h"

/* 32-bit Arm puts a 64-bit number into an even register and the next. */
#ifdef __aarch64__
#define PAIR_ALIGNMENT 2
#else
#define PAIR_ALIGNMENT 1
#endif

static void lay_out(struct layout *layout, unsigned int id)
{
	const char *name = syscall_name_of_id(id);
	g_autofree char *number =
		name ? NULL :
		       g_strdup_printf("syscall_%u", id % RINGSIDE_CALL_32);
	unsigned int next = 0;

	layout->is_32_bit = id & RINGSIDE_CALL_32;
	layout->name = name ?: g_intern_string(number);
	layout->call = call_find(layout->name, layout->is_32_bit) ?:
								    &unknown_call;
	layout->time_size = layout->call->traits & CALL_TIME_64 ?
				    2 * sizeof(uint64_t) :
				    2 * layout_word_size(layout);

	for (int i = 0; layout->call->arguments[i].name; i++) {
		enum meaning meaning = layout->call->arguments[i].meaning;
		bool is_pair = meaning == AS_offset && layout->is_32_bit;

		if (is_pair)
			next += next % PAIR_ALIGNMENT;
		layout->registers[i] = next;
		next += is_pair || meaning == AS_split_offset ? 2 : 1;
	}
	if (next > RINGSIDE_SYSCALL_ARGS) {
		layout->call = &unknown_call;
		for (int i = 0; i < CALL_ARGUMENTS_MAX; i++)
			layout->registers[i] = i;
	}
}

const struct layout *layout_of(unsigned int id)
{
	static struct layout layouts[RINGSIDE_NR_CALL_IDS];
	struct layout *layout = &layouts[id % RINGSIDE_NR_CALL_IDS];

	if (G_UNLIKELY(!layout->name))
		lay_out(layout, id % RINGSIDE_NR_CALL_IDS);
	return layout;
}

static void add(struct ringside_call_plan *plan,
		struct ringside_operand operand)
{
	int count = 0;

	while (count < RINGSIDE_OPERANDS_MAX && plan->operands[count].capture)
		count++;
	g_assert(count < RINGSIDE_OPERANDS_MAX);
	plan->operands[count] = operand;
	plan->has_exit |= operand.at_exit;
}

static void plan_argument(struct ringside_call_plan *plan,
			  const struct layout *layout, int which)
{
#define AT(is_exit, how, size)                                               \
	add(plan, (struct ringside_operand){ RINGSIDE_CAPTURE_##how,         \
					     layout->registers[which], size, \
					     is_exit })
#define AT_ENTRY(how, size) AT(false, how, size)
#define AT_EXIT(how, size) AT(true, how, size)

	switch (layout->call->arguments[which].meaning) {
	case AS_fd:
	case AS_dirfd:
		return AT_ENTRY(FILE, 0);
	case AS_string:
		return AT_ENTRY(STRING, 0);
	case AS_strings:
		return AT_ENTRY(STRINGS, 0);
	case AS_address:
		return AT_ENTRY(ARRAY, 1);
	case AS_new_address:
		return AT_EXIT(ADDRESS, 0);
	case AS_address_size:
		return AT_ENTRY(STRUCT, sizeof(uint32_t));
	case AS_message:
		return AT_ENTRY(MESSAGE, 0);
	case AS_vectors:
		return AT_ENTRY(ARRAY, 2 * layout_word_size(layout));
	case AS_polls:
		AT_ENTRY(ARRAY, sizeof(struct pollfd));
		return AT_EXIT(ARRAY, sizeof(struct pollfd));
	case AS_time:
	case AS_futex_time:
		return AT_ENTRY(STRUCT, layout->time_size);
	case AS_fd_pair:
		return AT_EXIT(STRUCT, 2 * sizeof(int));
	case AS_status:
		return AT_EXIT(STRUCT, sizeof(int));
	case AS_open_how:
	case AS_clone_args:
		return AT_ENTRY(STRUCT, sizeof(uint64_t));
	default:
		return;
	}
}

GArray *layout_plans(void)
{
	GArray *plans =
		g_array_new(FALSE, FALSE, sizeof(struct ringside_call_plan));

	for (unsigned int id = 0; id < RINGSIDE_NR_CALL_IDS; id++) {
		struct ringside_call_plan plan = { .id = id };
		const struct layout *layout;

		if (!syscall_name_of_id(id))
			continue;
		layout = layout_of(id);
		plan.is_multiplexer = !strcmp(layout->name, "socketcall");
		for (int i = 0; layout->call->arguments[i].name; i++)
			plan_argument(&plan, layout, i);
		if (layout->call->traits & RETURNS_FD)
			add(&plan, (struct ringside_operand){
					   RINGSIDE_CAPTURE_FILE,
					   RINGSIDE_RESULT, 0, true });
		if (plan.is_multiplexer || plan.operands->capture)
			g_array_append_val(plans, plan);
	}
	return plans;
}
