// SPDX-License-Identifier: GPL-2.0-only

#include <grp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "support.h"

volatile sig_atomic_t told_to_finish;

void give_up(const char *file, int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	note("%s:%d: %s", file, line, g_strdup_vprintf(format, arguments));
	va_end(arguments);
	_exit(1);
}

void skip(const char *reason)
{
	note("%s", reason);
	_exit(KSFT_SKIP);
}

void note(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	dprintf(STDOUT_FILENO, "# %s\n", text);
}

static void on_term(int number)
{
	told_to_finish = true;
}

pid_t spawn(void (*run)(void *data), void *data)
{
	/* Before the fork, so that no child is told too early. */
	sighandler_t old = signal(SIGTERM, on_term);
	uint32_t seed = g_random_int();
	pid_t child = must(fork());

	if (child) {
		signal(SIGTERM, old);
		return child;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	g_random_set_seed(seed);
	run(data);
	_exit(0);
}

bool has_ended(pid_t child)
{
	siginfo_t end = {};

	must(waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT));
	return end.si_pid;
}

void join(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0));
	check(!status, "a child ended with status %#x", status);
}

void finish(pid_t child)
{
	must(kill(child, SIGTERM));
	join(child);
}

void slay(pid_t child)
{
	int status;

	must(kill(child, SIGKILL));
	must(waitpid(child, &status, 0));
	check(!status || status == SIGKILL, "a child ended with status %#x",
	      status);
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	check(memory != MAP_FAILED, "out of memory");
	return memory;
}

int stay_on(unsigned int cpu)
{
	cpu_set_t set = {};

	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

void become_nobody(void)
{
	must(setgroups(0, NULL));
	must(setgid(NOBODY));
	must(setuid(NOBODY));
}

int put(const char *folder, const char *name, const char *format, ...)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	int fd = open(path, O_WRONLY | O_CLOEXEC), result, code;
	va_list arguments;

	if (fd < 0)
		return fd;

	va_start(arguments, format);
	result = vdprintf(fd, format, arguments);
	va_end(arguments);

	code = errno;
	close(fd);
	errno = code;
	return result;
}

uint64_t get(const char *folder, const char *name)
{
	uint64_t value;

	check(read_number(folder, name, &value), "cannot read %s/%s", folder,
	      name);
	return value;
}

uint64_t get_field(const char *folder, const char *name, const char *key)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_auto(GStrv) lines = read_lines(path);

	for (char **line = lines; *line; line++) {
		const char *text = g_strchug(*line);

		if (g_str_has_prefix(text, key) && text[strlen(key)] == ' ')
			return strtoull(text + strlen(key), NULL, 10);
	}
	give_up(__FILE__, __LINE__, "%s has no %s", path, key);
}

int load_module(const char *name)
{
	g_autofree char *path = NULL;
	struct utsname system;
	int fd, result;

	uname(&system);
	path = g_strdup_printf("%s/%s/%s/%s.ko", getenv("RINGSIDE_BUILD"),
			       strcmp(name, "ringside") ? "selftests/kernel" :
							  "kmod",
			       system.release, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fd;

	result = syscall(SYS_finit_module, fd, "", 0);
	close(fd);
	return result;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK);
}

int open_pest(void)
{
	if (access("/sys/module/ringside_pest", F_OK))
		must(load_module("ringside_pest"));
	return must(open("/dev/ringside_pest", O_RDWR | O_CLOEXEC));
}
