// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <string.h>

#include "calls/names.h"

/* These never reach a program, so no header for programs has them. */
enum {
	ERESTARTSYS = 512,
	ERESTARTNOINTR,
	ERESTARTNOHAND,
	ERESTART_RESTARTBLOCK = 516,
	ENOTSUPP = 524,
};

void constants_append(GString *text, const struct constant *list,
		      uint64_t number)
{
	uint64_t named = 0;
	size_t start = text->len;

	for (; list->name; list++) {
		if (list->mask & named || (number & list->mask) != list->value)
			continue;
		if (text->len > start)
			g_string_append_c(text, '|');
		g_string_append(text, list->name);
		named |= list->mask;
	}
	if (number & ~named || text->len == start)
		g_string_append_printf(text, "%s%#" PRIx64,
				       text->len > start ? "|" : "",
				       number & ~named);
}

const char *error_name(int code)
{
	char unknown[24];

	switch (code) {
	case ERESTARTSYS:
		return "ERESTARTSYS";
	case ERESTARTNOINTR:
		return "ERESTARTNOINTR";
	case ERESTARTNOHAND:
		return "ERESTARTNOHAND";
	case ERESTART_RESTARTBLOCK:
		return "ERESTART_RESTARTBLOCK";
	case ENOTSUPP:
		return "ENOTSUPP";
	}
	if (strerrorname_np(code))
		return strerrorname_np(code);
	g_snprintf(unknown, sizeof(unknown), "E%d", code);
	return g_intern_string(unknown);
}

bool error_is_known(const char *name)
{
	for (int code = 1; code <= ENOTSUPP;
	     code = code == EHWPOISON ? ERESTARTSYS : code + 1)
		if (!strcmp(name, error_name(code)))
			return true;
	return false;
}

bool error_restarts(int code)
{
	return (code >= ERESTARTSYS && code <= ERESTARTNOHAND) ||
	       error_resumes(code);
}

bool error_resumes(int code)
{
	return code == ERESTART_RESTARTBLOCK;
}

void signal_append(GString *text, int number)
{
	if (number > 0 && sigabbrev_np(number))
		g_string_append_printf(text, "SIG%s", sigabbrev_np(number));
	else
		g_string_append_printf(text, "%d", number);
}
