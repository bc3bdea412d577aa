// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "base/spelling.h"
#include "base/workload.h"

#define HEX "0123456789abcdef"
#define WILDCARDS "*?["
/* The lengths of a container's id: as "docker ps" shows it, and whole. */
#define SHORT_ID 12
#define WHOLE_ID 64
/* A static pod has a hash of this length for a uid. */
#define POD_HASH 32
#define SUGGESTIONS 3

/* What comes before a path in /proc/PID/cgroup and in a folder's name, or before an id. */
#define V1_NAMES                                                         \
	"(unified|systemd|cpu|cpuacct|cpuset|memory|pids|blkio|devices|" \
	"freezer|net_cls|net_prio|perf_event|hugetlb|rdma|misc)"
#define FOLDER_END "(?=[/,\\s]|$)"
#define V1_FOLDER "/" V1_NAMES "(," V1_NAMES ")*" FOLDER_END
#define PREFIX                                                                \
	"^([0-9]+:[^:/]*:(?=/)|/sys/fs/cgroup(" V1_FOLDER ")?" FOLDER_END "|" \
	"(docker|containerd|cri-o|podman)://(?=[[:xdigit:]]))"

static const char *const unit_types[] = { ".service", ".scope", ".slice",
					  ".socket",  ".mount", ".swap" };

/* Returns the length of what is not yet part of the name. */
static size_t prefix_length(const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(PREFIX, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int end = 0;

	if (g_regex_match(regex, text, 0, &match))
		g_match_info_fetch_pos(match, 0, NULL, &end);
	return end;
}

/* A path may have spaces and commas, so only another path or a new line ends it. */
static size_t name_length(const char *text)
{
	size_t length = strcspn(text, *text == '/' ? ",\r\n" : ", \t\r\n");

	while (*text == '/' && text[length] == ',' && text[length + 1] &&
	       !strchr("/, \t\r\n", text[length + 1]))
		length += 1 + strcspn(text + length + 1, ",\r\n");
	return length;
}

static char *plain_name(const char *text, size_t length, bool is_path)
{
	g_autofree char *name = g_strchomp(g_strndup(text, length));
	g_autofree char *path = g_strconcat("/./", name, NULL);
	g_autofree char *plain = g_canonicalize_filename(path, NULL);

	/* "." must not come to mean the root, and so every task. */
	return g_strdup(is_path ? plain : plain[1] ? plain + 1 : name);
}

char **workload_split(const char *list)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	while (*(list += strspn(list, ", \t\r\n"))) {
		size_t prefix = prefix_length(list);
		size_t length = name_length(list + prefix);
		g_autofree char *name =
			plain_name(list + prefix, length,
				   *list == '/' || list[prefix] == '/');

		g_strv_builder_add(names, name);
		list += prefix + length;
	}
	return g_strv_builder_end(names);
}

static bool is_container_id(const char *name)
{
	size_t length = strspn(name, HEX "ABCDEF");

	return !name[length] && length >= SHORT_ID && length <= WHOLE_ID;
}

/* With dashes and in lower case, or NULL. */
static char *pod_uid(const char *name)
{
	g_autofree char *uid = g_strdelimit(
		g_ascii_strdown(name + (g_str_has_prefix(name, "pod") ? 3 : 0),
				-1),
		"_", '-');

	if (strlen(uid) == POD_HASH && strspn(uid, HEX) == POD_HASH)
		return g_steal_pointer(&uid);
	return g_uuid_string_is_valid(uid) ? g_steal_pointer(&uid) : NULL;
}

static bool is_unit(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(unit_types); i++)
		if (g_str_has_suffix(name, unit_types[i]))
			return true;
	return false;
}

G_GNUC_PRINTF(2, 3)
static void add(GStrvBuilder *globs, const char *format, ...)
{
	g_autofree char *glob = NULL;
	va_list args;

	va_start(args, format);
	glob = g_strdup_vprintf(format, args);
	va_end(args);
	g_strv_builder_add(globs, glob);
}

/* Each runtime has one form under systemd, and another without it. */
static void add_container(GStrvBuilder *globs, const char *name)
{
	static const char *const runtimes[] = { "/",	     "/docker-",
						"/libpod-",  "/crio-",
						"/nerdctl-", "/cri-containerd-",
						":" };
	g_autofree char *id = g_ascii_strdown(name, -1);

	for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
		add(globs, "*%s%s*", runtimes[i], id);
}

static void add_pod(GStrvBuilder *globs, char *uid)
{
	add(globs, "*/pod%s", uid);
	add(globs, "*-pod%s.slice", g_strdelimit(uid, "-", '_'));
}

/* Debian's postgresql.service has no process, and stands for postgresql@*.service. */
static void add_unit(GStrvBuilder *globs, const char *start, const char *name)
{
	size_t length = strlen(name);

	if (g_str_has_suffix(name, ".service"))
		length -= strlen(".service");
	else if (is_unit(name))
		return;

	if (!is_unit(name)) {
		add(globs, "%s%s.service", start, name);
		add(globs, "%s%s.scope", start, name);
		add(globs, "%s%s.slice", start, name);
	}
	length -= length && name[length - 1] == '@';
	if (!memchr(name, '@', length))
		add(globs, "%s%.*s@*.service", start, (int)length, name);
}

static void add_name(GStrvBuilder *globs, const char *name)
{
	const char *start = *name == '/' ? "" : "*/";
	g_autofree char *uid = pod_uid(name);
	/* systemd writes a dash in a name as \x2d. */
	g_autoptr(GString) glob = g_string_new(name);

	g_string_replace(glob, "\\", "\\\\", 0);
	add(globs, "%s%s", start, glob->str);
	if (uid)
		add_pod(globs, uid);
	if (is_container_id(name))
		add_container(globs, name);
	else if (!uid && strcmp(name, "/") != 0)
		add_unit(globs, start, glob->str);
}

char **workload_globs(char *const *names)
{
	g_autoptr(GStrvBuilder) globs = g_strv_builder_new();

	while (*names)
		add_name(globs, *names++);
	return g_strv_builder_end(globs);
}

char *workload_glob_of(const char *path)
{
	GString *glob = g_string_new(NULL);

	for (; *path; path++) {
		if (strchr(WILDCARDS "\\", *path))
			g_string_append_c(glob, '\\');
		g_string_append_c(glob, *path);
	}
	return g_string_free(glob, FALSE);
}

bool workload_has(char *const *globs, const char *path)
{
	for (; *globs; globs++)
		if (!strcmp(*globs, "/") ||
		    !fnmatch(*globs, path, FNM_LEADING_DIR))
			return true;
	return false;
}

bool workload_is_explicit(const char *name)
{
	g_autofree char *uid = pod_uid(name);

	return uid || strpbrk(name, "/" WILDCARDS) || is_container_id(name) ||
	       is_unit(name);
}

/* The short id, if @folder is a container's. conmon only watches over one. */
static char *container_of(const char *folder)
{
	const char *id =
		folder + strlen(folder) -
		(g_str_has_suffix(folder, ".scope") ? strlen(".scope") : 0);

	if (id - folder < WHOLE_ID || strstr(folder, "-conmon-"))
		return NULL;
	id -= WHOLE_ID;
	return strspn(id, HEX) == WHOLE_ID ? g_strndup(id, SHORT_ID) : NULL;
}

/* An unknown runtime's containers cannot be found by their ids. */
static bool resolves_to(char *name, const char *path)
{
	g_auto(GStrv) globs = workload_globs((char *[]){ name, NULL });

	return workload_has(globs, path);
}

/* A container has units of its own inside it, and a user's manager has too. */
char *workload_of(const char *path)
{
	g_auto(GStrv) folders = g_strsplit(path, "/", -1);
	const char *unit = NULL;

	for (char **folder = folders; *folder; folder++) {
		g_autofree char *container = container_of(*folder);

		if (container && resolves_to(container, path))
			return g_steal_pointer(&container);
		if (is_unit(*folder))
			unit = *folder;
	}
	return g_strdup(unit ?: path);
}

struct guess {
	char *name;
	size_t distance;
};

static int nearest_first(const void *a, const void *b)
{
	const struct guess *first = a, *second = b;

	if (first->distance != second->distance)
		return first->distance < second->distance ? -1 : 1;
	return strcmp(first->name, second->name);
}

/* Part of a unit's name is as good as the whole. */
static size_t distance_to(const char *typed, const char *name)
{
	g_autofree char *stem = g_strndup(name, strcspn(name, "@."));
	size_t distance = spelling_distance(typed, name);
	size_t to_stem = spelling_distance(typed, stem);

	return MIN(distance, to_stem);
}

char *workload_suggest(const char *name, char *const *paths)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct guess));
	GString *text = g_string_new(NULL);
	unsigned int count;

	for (; *paths; paths++) {
		struct guess guess = { .name = *name == '/' ?
						       g_strdup(*paths) :
						       workload_of(*paths) };

		if (g_hash_table_contains(seen, guess.name) ||
		    strlen(guess.name) < 2) {
			g_free(guess.name);
			continue;
		}
		g_hash_table_add(seen, guess.name);
		guess.distance = distance_to(name, guess.name);
		g_array_append_val(all, guess);
	}

	g_array_sort(all, nearest_first);
	count = MIN(all->len, SUGGESTIONS);
	for (unsigned int i = 0; i < count; i++)
		g_string_append_printf(text, "%s%s%s",
				       !i	     ? "; did you mean " :
				       i + 1 < count ? ", " :
						       " or ",
				       g_array_index(all, struct guess, i).name,
				       i + 1 < count ? "" : "?");
	return g_string_free(text, FALSE);
}
