// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tables/elf/parser.h"
#include "tables/fetch/locate.h"
#include "tables/probes/programs.h"
#include "uapi/netlink.h"

#define LIBRARIES "{/usr/local/lib,/usr/lib/*-linux-gnu,/usr/lib64,/usr/lib}"

struct search {
	struct probes *probes;
	const char *path;
	const char *pattern;
	struct elf_file file;
	struct elf_info info;
};

static const char *const problems[NR_EXITS_PROBLEMS] = {
	[EXITS_UNKNOWN_MACHINE] = "its code is for another kind of machine",
	[EXITS_UNDECODED] =
		"its code cannot be told from data for certain, so a breakpoint in it might corrupt the program",
	[EXITS_TOO_MANY] = "it has too many returns",
	[EXITS_BAD_ENTRY] = "the kernel cannot step over its first instruction",
};

/* A bare name is a file here, a command, or a library such as "libc". */
static char *find_program(const char *name)
{
	g_autofree char *pattern =
		g_strconcat(LIBRARIES "/", name, "{,.so.[0-9]*}", NULL);
	char *path;
	glob_t found;

	if (strchr(name, '/') || g_file_test(name, G_FILE_TEST_IS_REGULAR))
		return g_strdup(name);
	path = g_find_program_in_path(name);
	if (path || is_glob(name) || glob(pattern, GLOB_BRACE, NULL, &found))
		return path ?: g_strdup(name);
	path = g_strdup(found.gl_pathv[0]);
	globfree(&found);
	return path;
}

/* One descriptor for each file, so that a place is known again by it. */
static int open_once(struct probes *probes, const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat file, other;

	if (fd < 0) {
		set_errno_error(error, "cannot open %s", path);
		return -1;
	}
	if (fstat(fd, &file) || !S_ISREG(file.st_mode)) {
		close(fd);
		(void)fail_with(error, EINVAL, "%s is not a regular file",
				path);
		return -1;
	}
	for (unsigned int i = 0; i < probes->fds->len; i++) {
		int known = g_array_index(probes->fds, int, i);

		if (!fstat(known, &other) && other.st_dev == file.st_dev &&
		    other.st_ino == file.st_ino) {
			close(fd);
			return known;
		}
	}
	g_array_append_val(probes->fds, fd);
	return fd;
}

static bool refuse_damage(const struct search *s, GError **error)
{
	return fail_with(error, ENOEXEC, "%s is damaged, and cannot be parsed",
			 s->path);
}

/* 0 unless it is in the file's code. The parser's word is not trusted. */
static uint64_t offset_of(const struct search *s, uint64_t address)
{
	for (unsigned int i = 0; i < s->info.nr_segments; i++) {
		const struct segment *code = &s->info.segments[i];

		if (address - code->address < code->size)
			return address - code->address + code->offset;
	}
	return 0;
}

static bool add_site(const struct search *s, const struct elf_site *site,
		     const char *name)
{
	struct probe probe = {
		.kind = PROBE_CODE,
		.place = { .fd = s->file.fd,
			   .offset = offset_of(s, site->address) },
		.name = (char *)name,
		.roles = site->role,
		.function = site->function ^ (uint64_t)s->file.fd << 48,
	};

	return probe.place.offset && probes_add(s->probes, probe);
}

static bool add_function(const struct search *s, const struct elf_match *match,
			 GError **error)
{
	g_autofree struct elf_exits *exits = g_new0(struct elf_exits, 1);
	uint64_t start = match->range.start;
	const char *problem;
	bool ok, returns = false;

	if (match->kind == MATCH_INDIRECT)
		problem =
			"it only chooses one of several functions, as the program is loaded; name those, with the file's debug symbols installed";
	else if (match->range.end <= start)
		problem =
			"its symbol has no size, so its returns cannot be found";
	else if (parser_find_exits(&s->file, start, exits))
		problem = problems[exits->problem];
	else
		return refuse_damage(s, error);
	if (problem)
		return probes_refuse(s->probes, !is_glob(s->pattern),
				     match->name, problem, error);

	ok = add_site(s, &(struct elf_site){ start, start, SITE_ENTRY },
		      match->name);
	for (unsigned int i = 0; ok && i < exits->count; i++) {
		ok = add_site(s, &exits->sites[i], NULL);
		returns |= exits->sites[i].role & SITE_RETURN;
	}
	if (!returns)
		g_ptr_array_add(
			s->probes->warnings,
			g_strdup_printf(
				"%s has no return of its own, so its slices will be unfinished",
				match->name));
	return ok || refuse_damage(s, error);
}

static bool add_static(const struct search *s, const struct elf_match *match,
		       GError **error)
{
	struct probe probe = {
		.kind = PROBE_STATIC,
		.place = { NULL, s->file.fd, offset_of(s, match->range.start),
			   match->semaphore },
		.name = (char *)match->name,
	};

	return (probe.place.offset && probes_add(s->probes, probe)) ||
	       refuse_damage(s, error);
}

static bool refuse_pattern(const struct search *s, enum probe_kind kind,
			   GError **error)
{
	if (kind == PROBE_STATIC)
		return fail_with(
			error, ENOENT,
			"%s has no static probe '%s'; 'readelf -n' lists them",
			s->path, s->pattern);
	if (!s->info.has_symtab && s->file.debug < 0)
		return fail_with(
			error, ENOENT,
			"%s is stripped, and exports no function '%s'; install its debug symbols",
			s->path, s->pattern);
	return fail_with(
		error, ENOENT,
		"%s has no function '%s'; it may be inlined, or in a library",
		s->path, s->pattern);
}

static bool add_matches(const struct search *s, enum probe_kind kind,
			GError **error)
{
	g_autofree struct elf_match *match = g_new0(struct elf_match, 1);
	bool any = false;

	while (parser_match(&s->file, s->pattern, kind == PROBE_STATIC,
			    match)) {
		if (match->kind == MATCH_NO_MORE)
			return any || refuse_pattern(s, kind, error);
		if (!(kind == PROBE_STATIC ? add_static :
					     add_function)(s, match, error))
			return false;
		if (s->probes->all->len > RINGSIDE_PROBES_MAX)
			return misuse(
				error,
				"'%s' takes more than the limit of %d breakpoints; name fewer functions",
				s->pattern, RINGSIDE_PROBES_MAX);
		any = true;
	}
	return refuse_damage(s, error);
}

static bool search(struct search *s, enum probe_kind kind, GError **error)
{
	g_autofree char *real = realpath(s->path, NULL);

	if (!parser_describe(s->file.fd, &s->info))
		return fail_with(error, ENOEXEC,
				 "%s is not an ELF program or library",
				 s->path);
	if (!s->info.nr_segments)
		return fail_with(error, ENOEXEC,
				 "%s has no code to load, or is damaged",
				 s->path);
	if (kind == PROBE_STATIC)
		return add_matches(s, kind, error);
	if (s->info.is_go)
		return fail_with(
			error, ENOTSUP,
			"%s is a Go program, whose calls move between threads and stacks, so their ends cannot be matched; --profile works on it",
			s->path);

	if (!s->info.has_symtab && real)
		s->file.debug =
			locate_debug_file(&s->info, real, &(struct mapper){});
	return parser_load_symbols(&s->file) ? add_matches(s, kind, error) :
					       refuse_damage(s, error);
}

bool probes_find_in_program(struct probes *probes, const char *program,
			    const char *pattern, enum probe_kind kind,
			    GError **error)
{
	g_autofree char *path = find_program(program);
	struct search s = { probes, path, pattern, NO_ELF_FILE, {} };
	bool ok;

	s.file.fd = open_once(probes, path, error);
	if (s.file.fd < 0)
		return false;

	ok = parser_start() ?
		     search(&s, kind, error) :
		     fail_with(
			     error, EAGAIN,
			     "cannot start the parser of programs" OUT_OF_TASKS);
	parser_stop();
	if (s.file.debug >= 0)
		close(s.file.debug);
	return ok;
}
