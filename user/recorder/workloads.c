// SPDX-License-Identifier: GPL-2.0-only

#include <glob.h>
#include <unistd.h>

#include "base/files.h"
#include "base/workload.h"
#include "recorder/workloads.h"

struct host {
	GPtrArray *paths; /* of all its cgroups */
	uint64_t own_id;
	const char *own_path; /* or NULL */
};

static void on_task(const void *item, uint64_t own_pid, void *data)
{
	struct host *host = data;

	if (own_pid == (uint64_t)getpid())
		host->own_id = ((const struct ringside_task *)item)->cgroup;
}

static void on_cgroup(const void *path, uint64_t id, void *data)
{
	struct host *host = data;

	g_ptr_array_add(host->paths, g_strdup(path));
	if (id == host->own_id)
		host->own_path = host->paths->pdata[host->paths->len - 1];
}

/* Our own cgroup has both a path from our namespace's root and one from the host's. */
static char *host_path(const struct host *host, const char *path)
{
	g_auto(GStrv) lines = host->own_path ? read_lines("/proc/self/cgroup") :
					       NULL;

	for (char **line = lines; line && *line; line++) {
		const char *own = g_str_has_prefix(*line, "0::") ?
					  *line + strlen("0::") :
					  NULL;
		g_autofree char *root = NULL;

		if (own && !strcmp(own, "/"))
			own++;
		if (!own || !g_str_has_suffix(host->own_path, own))
			continue;
		root = g_strndup(host->own_path,
				 strlen(host->own_path) - strlen(own));
		return g_build_filename(
			"/", root, strcmp(path, "/") != 0 ? path : "", NULL);
	}
	return g_strdup(path);
}

/* At boot, a flight recorder starts before the services that it is for. */
static bool is_installed(const char *name)
{
	g_autofree char *pattern = g_strdup_printf(
		"/{etc,run,lib,usr/lib}/systemd/system/%.*s{,@}.service",
		(int)strcspn(name, "@"), name);
	glob_t found;

	if (glob(pattern, GLOB_BRACE, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

static bool check_name(char *name, char *const *paths, GPtrArray *warnings,
		       GError **error)
{
	g_auto(GStrv) globs = workload_globs((char *[]){ name, NULL });
	g_autofree char *nearest = NULL;

	for (char *const *path = paths; *path; path++)
		if (workload_has(globs, *path))
			return true;

	nearest = workload_suggest(name, paths);
	if (!workload_is_explicit(name) && !is_installed(name))
		return fail_with(
			error, ENOENT,
			"no cgroup, unit or container is called '%s' (to wait for one, give its path or %s.service)%s",
			name, name, nearest);
	g_ptr_array_add(
		warnings,
		g_strdup_printf(
			"no cgroup is called '%s' yet, so its tasks are recorded once one is%s",
			name, nearest));
	return true;
}

char **workloads_find(struct control *control, char *const *names,
		      GPtrArray *warnings, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GStrvBuilder) found = g_strv_builder_new();
	struct host host = { .paths = paths };

	if ((in_namespace("cgroup") &&
	     !control_dump(control, DUMP_PIDS, on_task, &host, error)) ||
	    !control_dump(control, DUMP_CGROUPS, on_cgroup, &host, error) ||
	    !control_dump(control, DUMP_LEGACY_CGROUPS, on_cgroup, &host,
			  error))
		return NULL;
	g_ptr_array_add(paths, NULL);

	for (; *names; names++) {
		g_autofree char *name = **names == '/' ?
						host_path(&host, *names) :
						g_strdup(*names);

		if (!check_name(name, (char **)paths->pdata, warnings, error))
			return NULL;
		g_strv_builder_add(found, name);
	}
	return g_strv_builder_end(found);
}
