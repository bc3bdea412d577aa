// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <unistd.h>

#include "base/spelling.h"
#include "calls/table.h"
#include "capture/syscalls.h"
#include "cli/record/filters.h"
#include "uapi/calls.h"

#define PIDS_MAX 4096

typedef bool word_taker(struct capture_filter *filter, const char *word,
			GError **error);

static bool take_words(struct capture_filter *filter, const char *list,
		       const char *option, word_taker *take, GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \t\r\n", -1);
	bool any = false;

	for (char **word = words; *word; word++) {
		if (**word && !take(filter, *word, error))
			return false;
		any |= **word;
	}
	return any || misuse(error, "%s names nothing", option);
}

static void add_once(GArray **numbers, uint32_t number)
{
	if (!*numbers)
		*numbers = g_array_new(FALSE, FALSE, sizeof(number));
	for (unsigned int i = 0; i < (*numbers)->len; i++)
		if (g_array_index(*numbers, uint32_t, i) == number)
			return;
	g_array_append_val(*numbers, number);
}

static bool take_pid(struct capture_filter *filter, const char *word,
		     GError **error)
{
	uint64_t pid;

	if (g_str_has_prefix(word, "function"))
		return misuse(
			error,
			"-p takes process ids; for trace-cmd's function tracers, use --function kernel:GLOB");
	if (!g_ascii_string_to_unsigned(word, 10, 1, INT32_MAX, &pid, NULL))
		return misuse(
			error,
			"'%s' is not a process id; try -p \"$(pidof NAME)\"",
			word);
	if (kill((pid_t)pid, 0) && errno == ESRCH)
		return fail_with(error, ESRCH, "no process has the id %s",
				 word);

	add_once(&filter->pids, pid);
	return filter->pids->len <= PIDS_MAX ||
	       misuse(error, "-p takes at most %d processes", PIDS_MAX);
}

static bool take_cpus(struct capture_filter *filter, const char *word,
		      GError **error)
{
	g_auto(GStrv) ends = g_strsplit(word, "-", 2);
	uint64_t count = sysconf(_SC_NPROCESSORS_CONF), first, last;

	if (!g_ascii_string_to_unsigned(ends[0], 10, 0, UINT64_MAX, &first,
					NULL) ||
	    !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, first,
					UINT64_MAX, &last, NULL))
		return misuse(
			error,
			"'%s' is not a CPU or a range; write -C like 0,2-3",
			word);
	if (last >= count)
		return misuse(error, "'%s' is past this machine's last CPU, %d",
			      word, (int)count - 1);

	while (first <= last)
		add_once(&filter->cpus, first++);
	return true;
}

static void add_call(struct capture_filter *filter, unsigned int id)
{
	add_once(id & RINGSIDE_CALL_32 ? &filter->syscalls_32 :
					 &filter->syscalls,
		 id % RINGSIDE_CALL_32);
}

/* Adds each call of that name or @class, in both tables. Returns their traits, or -1. */
static int add_calls(struct capture_filter *filter, const char *wanted,
		     unsigned int class)
{
	int traits = -1;

	for (unsigned int id = 0; id < RINGSIDE_NR_CALL_IDS; id++) {
		const char *name = syscall_name_of_id(id);
		const struct call *call =
			name ? call_find(name, id & RINGSIDE_CALL_32) : NULL;
		bool is_subcall = id % RINGSIDE_CALL_32 >=
				  RINGSIDE_FIRST_SUBCALL;

		if (class == UINT_MAX || (call && call_is_in(call, class)) ||
		    (name && (!strcmp(name, wanted) ||
			      (is_subcall && !strcmp(wanted, "socketcall"))))) {
			add_call(filter, id);
			traits = MAX(traits, 0) |
				 (call ? (int)call->traits : 0);
		}
	}
	return traits;
}

static bool refuse_syscall(const char *word, const char *name, GError **error)
{
	const struct call *nearest = call_table;

	if (*word == '%')
		return misuse(
			error,
			"unknown class of system calls '%s'; there are %s",
			word, CALL_CLASSES);
	if (*word == '!' || *word == '/')
		return misuse(
			error,
			"'%s' is strace's; --syscalls takes names and classes, with no negation or pattern",
			word);

	for (const struct call *call = call_table; call->name; call++)
		if (spelling_distance(name, call->name) <
		    spelling_distance(name, nearest->name))
			nearest = call;
	return misuse(
		error,
		"unknown system call '%s'; did you mean %s? Give a name, a number or a class such as %%file",
		word, nearest->name);
}

static bool take_syscall(struct capture_filter *filter, const char *word,
			 GError **error)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);
	const char *name = lower + (g_str_has_prefix(lower, "sys_") ? 4 : 0);
	uint64_t number;
	int traits;

	/* For a call that is newer than our table. */
	if (g_ascii_string_to_unsigned(word, 10, 0, RINGSIDE_SYSCALL_MAX,
				       &number, NULL)) {
		add_call(filter, number);
		name = syscall_name((int)number, false);
		if (!name)
			return true;
	}

	/* "signal" and "ipc" are calls as well as classes. */
	traits = add_calls(filter, name, 0);
	if (traits < 0 && call_class(name))
		traits = add_calls(filter, "", call_class(name));
	if (traits < 0)
		return refuse_syscall(word, name, error);
	if (traits & CALL_RESUMES)
		add_calls(filter, "restart_syscall", 0);
	return true;
}

bool filter_add_pids(struct capture_filter *filter, const char *list,
		     GError **error)
{
	return take_words(filter, list, "-p", take_pid, error);
}

bool filter_add_cpus(struct capture_filter *filter, const char *list,
		     GError **error)
{
	return take_words(filter, list, "-C", take_cpus, error);
}

bool filter_add_syscalls(struct capture_filter *filter, const char *list,
			 GError **error)
{
	/* As strace has it. */
	if (g_str_has_prefix(list, "trace="))
		list += strlen("trace=");
	return take_words(filter, list, "--syscalls", take_syscall, error);
}
