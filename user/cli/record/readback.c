// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "cli/record/readback.h"

#define TIME_LIMIT_NS (60 * NS_PER_SECOND)
#define REPORT_NICE 10

G_GNUC_NORETURN static void be_report(const char *path, int output,
				      uint64_t memory)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(output, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	setpriority(PRIO_PROCESS, 0, REPORT_NICE);
	setrlimit(RLIMIT_DATA, &(struct rlimit){ memory, memory });
	execl("/proc/self/exe", "ringside", "report", "--json", "--", path,
	      NULL);
	_exit(EXIT_FAILURE);
}

static uint64_t memory_to_spare(void)
{
	uint64_t machine = sysconf(_SC_PHYS_PAGES) * getpagesize();
	uint64_t cgroup = memory_limit_in("").room;

	return MIN(machine / 4, cgroup / 4 * 3);
}

static json_t *receive(int fd, void (*beat)(void *data), void *data)
{
	uint64_t deadline = boot_time() + TIME_LIMIT_NS;
	g_autoptr(GString) text = g_string_new(NULL);
	char bytes[16384];
	ssize_t size = 1;

	while (size > 0 && boot_time() < deadline) {
		if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1,
			 WATCH_PERIOD_MS) > 0) {
			size = read(fd, bytes, sizeof(bytes));
			g_string_append_len(text, bytes, MAX(size, 0));
		} else if (beat) {
			beat(data);
		}
	}
	return json_loads(text->str, 0, NULL);
}

json_t *report_on(const char *path, void (*beat)(void *data), void *data)
{
	uint64_t memory = memory_to_spare();
	json_t *report;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	child = fork();
	if (!child)
		be_report(path, ends[1], memory);

	close(ends[1]);
	report = receive(ends[0], beat, data);
	close(ends[0]);
	/* One that has not answered may be stuck in a file system, so do not wait for it. */
	if (child > 0 && !kill(child, SIGKILL))
		waitpid(child, NULL, report ? 0 : WNOHANG);
	return report;
}
