// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/record/preload.h"
#include "cli/text.h"
#include "preload/preload.h"
#include "tables/elf/parser.h"
#include "tables/fetch/locate.h"

/* Beside us where we were built, and below the same prefix once installed. */
static char *find_library(GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self ?: "/");
	g_autofree char *path = g_canonicalize_filename(PRELOAD_FILE, folder);

	if (access(path, R_OK)) {
		g_free(path);
		path = g_canonicalize_filename("../lib/ringside/" PRELOAD_FILE,
					       folder);
	}
	if (access(path, R_OK))
		set_errno_error(error, "--heap user needs %s", path);
	else if (strpbrk(path, ": "))
		(void)fail_with(
			error, EINVAL,
			"--heap user cannot preload %s, as its path has a space or a colon",
			path);
	else
		return g_steal_pointer(&path);
	return NULL;
}

/* NULL if nothing is known to stand in the way, as for a script. */
static const char *obstacle(const char *command)
{
	g_autofree char *found = g_find_program_in_path(command);
	g_autofree char *path = found ? g_canonicalize_filename(found, NULL) :
					NULL;
	int fd = path ? locate_path(0, path) : -1;
	struct elf_info elf;
	struct stat file;
	bool is_elf;

	if (fd < 0)
		return NULL;
	is_elf = parser_start() && parser_describe(fd, &elf) &&
		 !fstat(fd, &file);
	parser_stop();
	close(fd);

	if (!is_elf)
		return NULL;
	if (!elf.has_interpreter)
		return "statically linked";
	if (elf.class != ELFCLASS64)
		return "a 32-bit program";
	return file.st_mode & (S_ISUID | S_ISGID) ?
		       "set-user-ID or set-group-ID" :
		       NULL;
}

static char **prepend(char **environment, const char *name, const char *item)
{
	g_autofree char *list = g_strjoin(":", item, getenv(name), NULL);

	return g_environ_setenv(environment, name, list, TRUE);
}

char **preload_environment(const struct record_options *options, GError **error)
{
	const struct capture_profile *capture = &options->profile.capture;
	g_autofree char *library = find_library(error);
	g_autofree char *settings = NULL;
	char **environment;
	const char *why;

	if (!library)
		return NULL;

	why = obstacle(options->command[0]);
	if (why)
		say("warning: %s is %s, so --heap user cannot see its heap, only those of dynamically linked programs that it runs",
		    options->command[0], why);

	settings = g_strdup_printf("%d,%u,%u,%lu", getpid(),
				   capture->heap_interval,
				   capture->heap_interval_max,
				   count_seccomp_filters());
	environment = g_environ_setenv(g_get_environ(), PRELOAD_VARIABLE,
				       settings, TRUE);
	/* ASan would refuse to run behind us, though we pass every call on. */
	environment = prepend(environment, "ASAN_OPTIONS",
			      "verify_asan_link_order=0");
	return prepend(environment, "LD_PRELOAD", library);
}
