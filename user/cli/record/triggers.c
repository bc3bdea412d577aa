// SPDX-License-Identifier: GPL-2.0-only

#include <pwd.h>

#include "cli/record/lengths.h"
#include "cli/record/triggers.h"

#define UNASKED_RULES 2
#define ANY "*"

/* Returns @count if @word is none of them. */
static size_t index_of(const char *const *names, size_t count, const char *word)
{
	g_autofree char *plain =
		g_strdelimit(g_strstrip(g_ascii_strdown(word, -1)), "_", '-');
	size_t index = 0;

	while (index < count && strcmp(names[index], plain) != 0)
		index++;
	return index;
}

static bool take_user(GArray *users, const char *name, GError **error)
{
	const struct passwd *user = getpwnam(name);
	uint64_t number = user ? user->pw_uid : 0;
	uid_t uid;

	if (!user && !g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX - 1,
						 &number, NULL))
		return misuse(error, "--trigger user: no user is called '%s'",
			      name);

	uid = number;
	for (unsigned int i = 0; i < users->len; i++)
		if (g_array_index(users, uid_t, i) == uid)
			return true;
	g_array_append_val(users, uid);
	return true;
}

static bool take_glob(struct ringside_rule *rule, const char *glob,
		      GError **error)
{
	bool is_for_comm = rule->kind != RINGSIDE_TRIGGER_MARK &&
			   rule->kind != RINGSIDE_TRIGGER_SLICE;

	/* The kernel keeps only the start of a program's name. */
	if (is_for_comm && !strpbrk(glob, "*?[")) {
		g_strlcpy(rule->glob, glob, RINGSIDE_COMM_SIZE);
		return true;
	}
	return g_strlcpy(rule->glob, glob, sizeof(rule->glob)) <
		       sizeof(rule->glob) ||
	       misuse(error, "a trigger's glob has at most %d bytes",
		      RINGSIDE_NAME_MAX);
}

static bool take_wait(struct ringside_rule *rule, const char *kind,
		      GError **error)
{
	g_autoptr(GString) all = g_string_new(NULL);

	rule->wait = index_of(trigger_waits, RINGSIDE_NR_WAIT_KINDS, kind);
	for (int i = 0; i < RINGSIDE_NR_WAIT_KINDS; i++)
		g_string_append_printf(all, "%s%s", i ? ", " : "",
				       trigger_waits[i]);
	return rule->wait < RINGSIDE_NR_WAIT_KINDS ||
	       misuse(error, "'%s' is no kind of wait; there are %s", kind,
		      all->str);
}

static bool take_limit(struct ringside_rule *rule, const char *text,
		       GError **error)
{
	uint64_t ns = 0;
	bool ok = take_span(&ns, text, error);

	rule->limit = ns;
	return ok;
}

/* "TIME", or "WHICH:TIME". A slice's name may have colons of its own. */
static bool take_timed(struct ringside_rule *rule, const char *value,
		       GError **error)
{
	const char *colon = strrchr(value, ':');
	g_autofree char *which = colon ? g_strndup(value, colon - value) : NULL;

	if (rule->kind == RINGSIDE_TRIGGER_WAIT && !which)
		return misuse(
			error,
			"a trigger on a wait is written like wait:lock:100ms");
	if (which && !(rule->kind == RINGSIDE_TRIGGER_WAIT ?
			       take_wait :
			       take_glob)(rule, which, error))
		return false;
	return take_limit(rule, colon ? colon + 1 : value, error);
}

static bool fill_rule(struct ringside_rule *rule, const char *value,
		      GError **error)
{
	switch (rule->kind) {
	case RINGSIDE_TRIGGER_RUNNABLE:
	case RINGSIDE_TRIGGER_BLOCKED:
	case RINGSIDE_TRIGGER_FSYNC:
		return take_limit(rule, value, error);
	case RINGSIDE_TRIGGER_SLICE:
	case RINGSIDE_TRIGGER_WAIT:
		return take_timed(rule, value, error);
	default:
		return !value || take_glob(rule, value, error);
	}
}

static bool may_stand_alone(enum ringside_trigger_kind kind)
{
	return kind == RINGSIDE_TRIGGER_CRASH ||
	       kind == RINGSIDE_TRIGGER_EXIT || kind == RINGSIDE_TRIGGER_OOM;
}

bool take_trigger(struct record_options *options, char *text, GError **error)
{
	size_t length = strcspn(text, ":");
	g_autofree char *word = g_strstrip(g_strndup(text, length));
	char *value = text[length] && text[length + 1] ? text + length + 1 :
							 NULL;
	struct ringside_rule rule = {
		.kind = index_of(trigger_kinds, RINGSIDE_NR_TRIGGERS, word),
		.glob = ANY,
	};

	if (value && !g_ascii_strcasecmp(word, "user"))
		return take_user(options->trigger_users, value, error);
	if (rule.kind == RINGSIDE_NR_TRIGGERS ||
	    (!value && !may_stand_alone(rule.kind)))
		return misuse(
			error,
			"the trigger '%s' is none of crash, exit, oom, fsync:100ms, slice:GLOB:1s, wait:lock:100ms, runnable:20ms, blocked:100ms, mark:GLOB, event:NAME and user:USER",
			text);
	if (rule.kind == RINGSIDE_TRIGGER_EVENT) {
		g_ptr_array_add(options->trigger_events, value);
		return true;
	}

	if (options->flight.rules->len == RINGSIDE_RULES_MAX - UNASKED_RULES)
		return misuse(
			error,
			"there may be %d triggers, beside those of events",
			RINGSIDE_RULES_MAX - UNASKED_RULES);
	if (!fill_rule(&rule, value, error))
		return false;
	g_array_append_val(options->flight.rules, rule);
	return true;
}

GPtrArray *events_of_triggers(const struct record_options *options)
{
	static const char *const needs[RINGSIDE_NR_TRIGGERS] = {
		[RINGSIDE_TRIGGER_MARK] = "ftrace/print",
		[RINGSIDE_TRIGGER_SLICE] = "ftrace/print",
		[RINGSIDE_TRIGGER_FSYNC] = "ringside/fsync",
		[RINGSIDE_TRIGGER_WAIT] = "ringside/waits",
	};
	GPtrArray *events =
		g_ptr_array_copy(options->trigger_events, NULL, NULL);
	const GArray *rules = options->flight.rules;

	for (unsigned int i = 0; i < rules->len; i++) {
		const char *event =
			needs[g_array_index(rules, struct ringside_rule, i).kind];

		if (event)
			g_ptr_array_add(events, (void *)event);
	}
	return events;
}

static void add_unless_given(GArray *rules, enum ringside_trigger_kind kind)
{
	struct ringside_rule rule = { .kind = kind, .glob = ANY };

	for (unsigned int i = 0; i < rules->len; i++)
		if (g_array_index(rules, struct ringside_rule, i).kind == kind)
			return;
	g_array_append_val(rules, rule);
}

GArray *rules_of_triggers(const struct record_options *options)
{
	GArray *rules = g_array_copy(options->flight.rules);

	if (options->flight.length &&
	    (options->has_command || options->filter.pids)) {
		add_unless_given(rules, RINGSIDE_TRIGGER_CRASH);
		add_unless_given(rules, RINGSIDE_TRIGGER_OOM);
	}
	return rules;
}
