// SPDX-License-Identifier: GPL-2.0-only

#include <stdint.h>

#include <unistd.h>

#include "base/spelling.h"
#include "calls/table.h"
#include "capture/selection.h"
#include "uapi/netlink.h"

struct guess {
	const char *name;
	size_t distance;
};

static void consider(struct guess *best, const char *word, const char *spelling,
		     const char *name)
{
	size_t d = spelling_distance(word, spelling);

	if (d < best->distance)
		*best = (struct guess){ name, d };
}

static const char *nearest(const struct catalog *catalog, const char *word)
{
	g_autoptr(GTree) all = catalog_names_new();
	struct guess best = { NULL, SIZE_MAX };
	const char *name;

	for (const struct catalog_group *g = catalog_groups; g->name; g++)
		consider(&best, word, g->name, g->name);

	/* Of equals the first wins, so those that we know come first. */
	catalog_match(catalog, "*/*", all);
	for (int known = 1; known >= 0; known--) {
		for_each_name(name, all) {
			if (!!catalog_find(name) != known)
				continue;
			consider(&best, word, name, name);
			consider(&best, word, short_name(name), name);
		}
	}
	return best.name;
}

static bool is_plain(const char *word)
{
	return !strpbrk(word, "@*?[");
}

/* A word without a slash is a group, a subsystem or an event's own name. */
static bool match_word(const struct catalog *catalog, const char *word,
		       GTree *names, GError **error)
{
	g_autofree char *as_subsystem = g_strconcat(word, "/*", NULL);
	g_autofree char *as_event = g_strconcat("*/", word, NULL);
	GTreeNode *first;

	if (*word == '@' || strchr(word, '/')) {
		g_autofree char *pattern = g_strconcat(
			word, g_str_has_suffix(word, "/") ? "*" : "", NULL);

		catalog_match(catalog, pattern, names);
		return true;
	}

	catalog_match(catalog, as_event, names);
	first = g_tree_node_first(names);
	if (is_plain(word) && g_tree_nnodes(names) > 1)
		return misuse(error, "'%s' could be %s or %s; say which", word,
			      (char *)g_tree_node_key(first),
			      (char *)g_tree_node_key(g_tree_node_next(first)));
	catalog_match(catalog, as_subsystem, names);
	return true;
}

/* The option for what perf, strace or bpftrace would take as an event; or NULL. */
static char *option_for(const char *typed, const char *word)
{
	const char *rest = strchrnul(typed, ':');

	if (g_regex_match_simple(
		    "^((cpu-|ref-)?cycles|(cpu|task)-clock|instructions)($|/)",
		    word, G_REGEX_RAW, 0))
		return g_strdup("--profile");
	if (*rest &&
	    g_regex_match_simple("^(k|kret)?probe/", word, G_REGEX_RAW, 0))
		return g_strconcat("--function kernel", rest, NULL);
	if (*rest &&
	    g_regex_match_simple("^u(ret)?probe/", word, G_REGEX_RAW, 0))
		return g_strconcat("--function ", rest + 1, NULL);
	if (g_str_has_prefix(word, "usdt/"))
		return g_strconcat("--function ", typed, NULL);
	if (call_find(word, false) || call_class(word))
		return g_strconcat("--syscalls ", word, NULL);
	return NULL;
}

static bool refuse_word(const struct catalog *catalog, const char *typed,
			const char *word, GError **error)
{
	g_autofree char *option = option_for(typed, word);

	if (option)
		return misuse(error, "'%s' is no event here; write %s", typed,
			      option);
	if (!catalog->tracefs && *word != '@')
		return misuse(
			error,
			"unknown event '%s', and tracefs cannot be read here, which takes root; did you mean %s? If not, see 'ringside doctor'",
			typed, nearest(catalog, word));
	return misuse(
		error,
		"unknown event '%s'; did you mean %s? 'ringside list' shows them all, and a module's once it is loaded",
		typed, nearest(catalog, word));
}

static bool is_group(const char *word)
{
	for (const struct catalog_group *g = catalog_groups; g->name; g++)
		if (!strcmp(g->name, word))
			return true;
	return false;
}

/* Users' probes can have capitals, so lower case is only the second try. */
static GTree *match_typed(const struct catalog *catalog, const char *typed,
			  GError **error)
{
	g_autofree char *word = g_strdelimit(g_strdup(typed), ":", '/');
	g_autofree char *lower = g_ascii_strdown(word, -1);
	g_autoptr(GTree) names = catalog_names_new();

	if (strlen(word) > RINGSIDE_EVENT_NAME_MAX) {
		(void)misuse(error, "an event's name has at most %d bytes",
			     RINGSIDE_EVENT_NAME_MAX);
		return NULL;
	}

	if (!match_word(catalog, word, names, error) ||
	    (!g_tree_nnodes(names) &&
	     !match_word(catalog, lower, names, error)))
		return NULL;
	if (!g_tree_nnodes(names) && !is_group(lower)) {
		refuse_word(catalog, typed, lower, error);
		return NULL;
	}
	return g_steal_pointer(&names);
}

static char **split(char **lists)
{
	g_autofree char *all = lists ? g_strjoinv(",", lists) : g_strdup("");

	return g_strsplit_set(all, ", \t\r\n", -1);
}

GTree *selection_names(const struct catalog *catalog, char **lists,
		       GError **error)
{
	g_autoptr(GTree) all = catalog_names_new();
	g_auto(GStrv) words = split(lists);

	for (char **word = words; *word; word++) {
		g_autoptr(GTree) names = NULL;
		const char *name;

		if (!**word)
			continue;
		names = match_typed(catalog, *word, error);
		if (!names)
			return NULL;
		for_each_name(name, names)
			g_tree_insert(all, (void *)name, NULL);
	}
	return g_steal_pointer(&all);
}

/* In @chosen, a name's value says whether it is required. */
static bool choose_word(const struct catalog *catalog, const char *typed,
			GTree *chosen, GError **error)
{
	g_autoptr(GTree) names = match_typed(catalog, typed, error);
	bool found = false, required;
	const char *name;

	if (!names)
		return false;

	required = is_plain(typed) && g_tree_nnodes(names) == 1;
	for_each_name(name, names) {
		if (catalog_lane(catalog, name) == LANE_NONE)
			continue;
		found = true;
		if (!g_tree_lookup(chosen, name))
			g_tree_insert(chosen, (void *)name,
				      GINT_TO_POINTER(required));
	}

	/* One command line may serve machines with and without a group. */
	if (found || *typed == '@')
		return true;
	if (g_str_has_prefix(typed, "counters") && access("/proc/self", F_OK))
		return fail_with(error, ENOENT,
				 "%s is read from /proc, which is not mounted",
				 typed);
	return fail_with(
		error, ENOENT, "this kernel lacks %s%s", typed,
		catalog->tracefs ?
			"" :
			", or tracefs cannot be read here, which takes root" SEE_DOCTOR);
}

/* The slices are made from the two events, and come with them. */
static void complete_block_requests(const struct catalog *catalog,
				    GTree *chosen, bool prefer_generic)
{
	const char *slices = "ringside/block_requests";

	if (prefer_generic) {
		g_tree_remove(chosen, slices);
	} else if (g_tree_lookup_node(chosen, slices)) {
		choose_word(catalog, "block/block_rq_issue", chosen, NULL);
		choose_word(catalog, "block/block_rq_complete", chosen, NULL);
	} else if (g_tree_lookup_node(chosen, "block/block_rq_issue") &&
		   g_tree_lookup_node(chosen, "block/block_rq_complete")) {
		choose_word(catalog, slices, chosen, NULL);
	}
}

/* It only adds to the fast lane's switches and wakings. */
static void complete_waits(const struct catalog *catalog, GTree *chosen,
			   bool prefer_generic)
{
	if (prefer_generic) {
		g_tree_remove(chosen, "ringside/waits");
	} else if (g_tree_lookup_node(chosen, "ringside/waits")) {
		choose_word(catalog, "sched/sched_switch", chosen, NULL);
		choose_word(catalog, "sched/sched_waking", chosen, NULL);
	}
}

static enum lane choose_lane(const struct catalog *catalog, const char *name,
			     bool prefer_generic)
{
	const struct catalog_event *event = catalog_find(name);
	g_autofree char *folder =
		prefer_generic ? catalog_folder(catalog, name) : NULL;

	return folder && !(event && event->always) ?
		       LANE_GENERIC :
		       catalog_lane(catalog, name);
}

GArray *selection_new(const struct catalog *catalog,
		      const struct event_lists *lists, GError **error)
{
	char *defaults[] = { "@default", NULL };
	g_auto(GStrv) words = split(
		lists->wanted && *lists->wanted ? lists->wanted : defaults);
	g_autoptr(GTree) chosen = catalog_names_new();
	g_autoptr(GTree) excluded = NULL;
	GArray *selection;
	const char *name;

	for (char **word = words; *word; word++)
		if (**word && !choose_word(catalog, *word, chosen, error))
			return NULL;
	complete_block_requests(catalog, chosen, lists->prefer_generic);
	complete_waits(catalog, chosen, lists->prefer_generic);

	excluded = selection_names(catalog, lists->excluded, error);
	if (!excluded)
		return NULL;
	for_each_name(name, excluded)
		g_tree_remove(chosen, name);
	if (!g_tree_nnodes(chosen)) {
		(void)misuse(
			error,
			"that names no event that this kernel has; see 'ringside list'");
		return NULL;
	}

	selection = g_array_new(FALSE, FALSE, sizeof(struct chosen_event));
	for_each_name(name, chosen) {
		struct chosen_event event = {
			.name = name,
			.lane = choose_lane(catalog, name,
					    lists->prefer_generic),
			.required = g_tree_lookup(chosen, name),
		};

		g_array_append_val(selection, event);
	}
	for_each_name(name, excluded)
		g_array_append_vals(selection,
				    &(struct chosen_event){ .name = name }, 1);
	return selection;
}

static bool word_needs_tracefs(const char *word)
{
	for (const struct catalog_group *g = catalog_groups; g->name; g++) {
		if (g_ascii_strcasecmp(g->name, word))
			continue;
		for (const char *const *each = g->patterns; *each; each++)
			if (!strstr(*each, "counters"))
				return true;
		return false;
	}
	return !is_plain(word) && !g_str_has_prefix(word, "counters/") &&
	       !g_str_has_prefix(word, "ringside/");
}

bool selection_needs_tracefs(const struct event_lists *lists)
{
	g_auto(GStrv) words = split(lists->wanted);

	for (char **word = words; *word; word++)
		if (word_needs_tracefs(*word))
			return true;
	return false;
}

bool selection_excludes(const GArray *selection, const char *name)
{
	for_each_chosen(event, selection)
		if (!strcmp(event->name, name))
			return event->lane == LANE_NONE;
	return false;
}

enum lane selection_lane(const GArray *selection, const char *name)
{
	for_each_chosen(event, selection)
		if (!strcmp(event->name, name))
			return event->lane;
	return LANE_NONE;
}
