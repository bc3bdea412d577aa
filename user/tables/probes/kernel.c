// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "base/files.h"
#include "base/spelling.h"
#include "tables/probes/kernel.h"
#include "uapi/netlink.h"

/* The compiler's copies, such as "name.isra.0", go by the name in the source too. */
static bool matches(const char *pattern, const char *name)
{
	g_autofree char *stem = NULL;

	if (!fnmatch(pattern, name, 0))
		return true;
	if (!strchr(name, '.') || strstr(name, ".part") ||
	    strstr(name, ".cold"))
		return false;
	stem = g_strndup(name, strcspn(name, "."));
	return !fnmatch(pattern, stem, 0);
}

/* Cuts " [module]" off a line. Returns the name that the kernel looks it up by. */
static char *symbol_in(char *line)
{
	char *module = strstr(line, " [");

	if (!module)
		return g_strdup(line);
	*module = '\0';
	module += strlen(" [");
	return g_strdup_printf("%.*s:%s", (int)strcspn(module, "]"), module,
			       line);
}

/* By symbol, how many functions have it. */
static GTree *gather(char **lines, const char *pattern)
{
	GTree *found = g_tree_new_full((GCompareDataFunc)(void *)strcmp, NULL,
				       g_free, NULL);

	for (char **line = lines; *line; line++) {
		char *symbol = symbol_in(*line);

		if (**line && !g_str_has_prefix(symbol, "ringside:") &&
		    !g_str_has_prefix(*line, "__ftrace_invalid") &&
		    matches(pattern, strchr(pattern, ':') ? symbol : *line))
			g_tree_insert(found, symbol,
				      (char *)g_tree_lookup(found, symbol) + 1);
		else
			g_free(symbol);
	}
	return found;
}

static bool refuse_pattern(char **names, const char *pattern, GError **error)
{
	const char *nearest = "";
	size_t least = SIZE_MAX;

	for (; *names; names++) {
		size_t distance = spelling_distance(pattern, *names);

		if (distance < least) {
			least = distance;
			nearest = *names;
		}
	}
	return fail_with(
		error, ENOENT,
		"the kernel has no function '%s' that can be probed; it may be inlined, or in a module that is not loaded. Did you mean %s?",
		pattern, nearest);
}

static bool add(struct probes *probes, const char *symbol, size_t count,
		bool is_required, GError **error)
{
	const char *colon = strchr(symbol, ':');

	if (count > 1)
		return probes_refuse(
			probes, is_required, symbol,
			"several of the kernel's functions have that name",
			error);
	probes_add(probes, (struct probe){ PROBE_KERNEL,
					   { symbol, .fd = -1 },
					   (char *)(colon ? colon + 1 : symbol),
					   .is_required = is_required });
	return true;
}

bool probes_find_in_kernel(struct probes *probes, const char *tracefs,
			   const char *pattern, GError **error)
{
	g_autofree char *path = g_build_filename(
		tracefs ?: "/", "available_filter_functions", NULL);
	g_auto(GStrv) lines = read_lines(path);
	g_autoptr(GTree) found = gather(lines, pattern);
	bool ok = true;

	if (!*lines)
		return fail_with(
			error, ENOENT,
			"tracefs does not list the kernel's functions here; that takes root, and a kernel with CONFIG_DYNAMIC_FTRACE");
	if (!g_tree_nnodes(found))
		return refuse_pattern(lines, pattern, error);
	if (g_tree_nnodes(found) > RINGSIDE_KERNEL_PROBES_MAX)
		return misuse(
			error,
			"'%s' matches %d of the kernel's functions, past the limit of %d",
			pattern, g_tree_nnodes(found),
			RINGSIDE_KERNEL_PROBES_MAX);

	for (GTreeNode *node = g_tree_node_first(found); node && ok;
	     node = g_tree_node_next(node))
		ok = add(probes, g_tree_node_key(node),
			 GPOINTER_TO_SIZE(g_tree_node_value(node)),
			 !is_glob(pattern), error);
	return ok;
}
