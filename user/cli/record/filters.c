// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <unistd.h>

#include "capture/syscalls.h"
#include "cli/record/filters.h"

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

static bool take_syscall(struct capture_filter *filter, const char *word,
			 GError **error)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);
	const char *name = lower + (g_str_has_prefix(lower, "sys_") ? 4 : 0);
	int number_64 = syscall_number(name, false), number_32;
	uint64_t number;

	/* For a call that is newer than our table. */
	if (g_ascii_string_to_unsigned(word, 10, 0, RINGSIDE_SYSCALL_MAX,
				       &number, NULL)) {
		number_64 = (int)number;
		name = syscall_name(number_64, false);
	}
	number_32 = name ? syscall_number(name, true) : -1;

	if (number_64 >= 0)
		add_once(&filter->syscalls, number_64);
	if (number_32 >= 0)
		add_once(&filter->syscalls_32, number_32);
	return number_64 >= 0 || number_32 >= 0 ||
	       misuse(error,
		      "unknown system call '%s'; give its name, such as openat, or its number",
		      word);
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
	return take_words(filter, list, "--syscalls", take_syscall, error);
}
