// SPDX-License-Identifier: GPL-2.0-only
#include "cli/record/functions.h"
#include "tables/probes/kernel.h"
#include "tables/probes/programs.h"

struct target {
	enum probe_kind kind;
	char *program;
	char *pattern;
};

static bool skip(const char **text, const char *prefix)
{
	bool has_it = !g_ascii_strncasecmp(*text, prefix, strlen(prefix));

	*text += has_it ? strlen(prefix) : 0;
	return has_it;
}

/* A name may have colons of its own, as in C++. bpftrace's prefixes are taken too. */
static struct target target_of(const char *text)
{
	struct target target = { .kind = PROBE_CODE };
	const char *colon;

	text += strspn(text, " ");
	if (skip(&text, "kernel:") || skip(&text, "kprobe:"))
		return (struct target){ PROBE_KERNEL, g_strdup("kernel"),
					g_strstrip(g_strdup(text)) };
	if (skip(&text, "usdt:"))
		target.kind = PROBE_STATIC;
	else
		skip(&text, "uprobe:");

	colon = strchrnul(text, ':');
	target.program = g_strndup(text, colon - text);
	target.pattern = g_strstrip(g_strdup(colon + !!*colon));
	return target;
}

static void target_clear(struct target *target)
{
	g_free(target->program);
	g_free(target->pattern);
}

bool function_check(const char *text, GError **error)
{
	struct target target = target_of(text);
	bool is_whole = *target.program && *target.pattern &&
			*target.pattern != ':';
	bool is_short = strlen(target.pattern) <= PATTERN_MAX;

	target_clear(&target);
	if (!is_short)
		return misuse(error, "a function's name has at most %d bytes",
			      PATTERN_MAX);
	return is_whole ||
	       misuse(error,
		      "--function takes PATH:NAME, kernel:NAME or usdt:PATH:NAME, and not '%s'",
		      text);
}

bool function_probes_find(struct probes *probes, const GPtrArray *texts,
			  const char *tracefs, GError **error)
{
	bool ok = true;

	for (unsigned int i = 0; ok && i < texts->len; i++) {
		struct target target = target_of(texts->pdata[i]);

		if (target.kind == PROBE_KERNEL)
			ok = probes_find_in_kernel(probes, tracefs,
						   target.pattern, error);
		else
			ok = probes_find_in_program(probes, target.program,
						    target.pattern, target.kind,
						    error);
		target_clear(&target);
	}
	return ok &&
	       (probes->all->len ||
		fail_with(
			error, ENOTSUP,
			"none of those functions can be probed; the first was %s",
			(char *)probes->skipped->pdata[0]));
}
