// SPDX-License-Identifier: GPL-2.0-only

#include <fts.h>
#include <libmount.h>

#include "recorder/cgroup.h"

/* A unit's cgroup has its name. As for systemctl, ".service" may be left out. */
static GPtrArray *find_units(const char *root, const char *unit)
{
	g_autofree char *service = g_strconcat(unit, ".service", NULL);
	FTS *tree = fts_open((char *[]){ (char *)root, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	const FTSENT *entry;

	while (tree && (entry = fts_read(tree)))
		if (entry->fts_info == FTS_D && entry->fts_level &&
		    (!strcmp(entry->fts_name, unit) ||
		     !strcmp(entry->fts_name, service)))
			g_ptr_array_add(found, g_strdup(entry->fts_path +
							strlen(root)));
	if (tree)
		fts_close(tree);
	return found;
}

char *find_cgroup_in(const char *root, const char *typed, GError **error)
{
	size_t length = strlen(root);
	g_autofree char *path = NULL;
	g_autofree char *folder = NULL;
	g_autoptr(GPtrArray) units = NULL;

	/* As /proc/PID/cgroup has it, or as the folder is called. */
	if (g_str_has_prefix(typed, "0::"))
		typed += strlen("0::");
	else if (g_str_has_prefix(typed, root) &&
		 (!typed[length] || typed[length] == '/'))
		typed += length;

	path = g_canonicalize_filename(typed, "/");
	folder = g_build_filename(root, path, NULL);
	if (g_file_test(folder, G_FILE_TEST_IS_DIR))
		return g_steal_pointer(&path);

	units = find_units(root, typed);
	if (units->len == 1)
		return g_ptr_array_steal_index(units, 0);

	if (units->len)
		(void)misuse(error,
			     "'%s' could be the cgroup %s or %s; give its path",
			     typed, (char *)units->pdata[0],
			     (char *)units->pdata[1]);
	else
		(void)fail_with(
			error, ENOENT,
			"no cgroup or running unit is called '%s' in %s", typed,
			root);
	return NULL;
}

char *find_cgroup(const char *typed, GError **error)
{
	struct libmnt_table *table =
		mnt_new_table_from_file("/proc/self/mountinfo");
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	g_autofree char *root = NULL;
	struct libmnt_fs *fs;

	while (table && !root && !mnt_table_next_fs(table, iter, &fs))
		if (mnt_fs_match_fstype(fs, "cgroup2") &&
		    !g_strcmp0(mnt_fs_get_root(fs), "/"))
			root = g_strdup(mnt_fs_get_target(fs));
	mnt_free_iter(iter);
	mnt_unref_table(table);

	/* Without a mount there is only the path, which the module looks up. */
	return root ? find_cgroup_in(root, typed, error) : g_strdup(typed);
}
