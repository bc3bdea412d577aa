// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "uapi/ring.h"
#include "tables/elf/reader.h"
#include "tables/elf/sandbox.h"

#define NOBODY 65534
#define SOCKET STDIN_FILENO
#define MEMORY_MAX (1ULL << 30)
/* Of that, lookups may take this much between two loads. */
#define LOOKUP_MEMORY_MAX (128ULL << 20)

/* Root may lack the right to change its ids. It still loses its capabilities. */
static bool drop_privileges(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (!geteuid() &&
	    (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
	     setresuid(NOBODY, NOBODY, NOBODY)) &&
	    errno != EPERM && errno != EINVAL)
		return false;
	return !syscall(SYS_capset, &header, none) &&
	       !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_DUMPABLE, 0);
}

/* Limits are on top of what is mapped, which under ASan is terabytes. */
static rlim_t mapped_size(int statm)
{
	char pages[32] = "";

	return pread(statm, pages, sizeof(pages) - 1, 0) > 0 ?
		       strtoull(pages, NULL, 10) * getpagesize() :
		       0;
}

static bool limit_memory(rlim_t soft, rlim_t hard)
{
	return !setrlimit(RLIMIT_AS, &(struct rlimit){ MIN(soft, hard), hard });
}

/* Other calls fail and do not kill, as libraries try some that they can do without. */
static bool limit_calls(void)
{
	static const int allowed[] = {
		SCMP_SYS(recvmsg),    SCMP_SYS(sendmsg),
		SCMP_SYS(pread64),    SCMP_SYS(newfstatat),
		SCMP_SYS(fstat),      SCMP_SYS(close),
		SCMP_SYS(brk),	      SCMP_SYS(mremap),
		SCMP_SYS(munmap),     SCMP_SYS(madvise),
		SCMP_SYS(exit_group), SCMP_SYS(sigaltstack),
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	bool done = filter;

	for (size_t i = 0; done && i < G_N_ELEMENTS(allowed); i++)
		done = !seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
	/*
	 * Only its own limits, which it has no right to raise past the hard ones,
	 * and no mapping that would write to a file.
	 */
	done = done &&
	       !seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), 1,
				 SCMP_A0(SCMP_CMP_EQ, 0)) &&
	       !seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 1,
				 SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED, 0)) &&
	       !seccomp_load(filter);
	seccomp_release(filter);
	return done;
}

/* Out of memory, the libraries just find nothing. The end of the parser reports it. */
static bool answer(int statm, rlim_t most)
{
	struct parse_request request;
	union parse_reply reply;
	int fd;

	if (!message_receive(SOCKET, &request, sizeof(request), &fd))
		return false;
	if (fd >= 0)
		limit_memory(most, most);

	errno = 0;
	reader_answer(&request, fd, &reply);
	if (errno == ENOMEM)
		return false;

	if (fd >= 0 && !close(fd))
		limit_memory(mapped_size(statm) + LOOKUP_MEMORY_MAX, most);
	return message_send(SOCKET, &reply, sizeof(reply), -1);
}

static void parse(int channel)
{
	int statm = open("/proc/self/statm", O_RDONLY);
	rlim_t most = mapped_size(statm) + MEMORY_MAX;
	struct rlimit inherited;

	if (!getrlimit(RLIMIT_AS, &inherited))
		most = MIN(most, inherited.rlim_max);
	if (statm >= 0 && !prctl(PR_SET_PDEATHSIG, SIGKILL) &&
	    dup2(channel, SOCKET) == SOCKET && !close(channel) &&
	    limit_memory(most, most) && limit_calls())
		while (answer(statm, most))
			;
	_exit(EXIT_FAILURE);
}

static void supervise(void)
{
	pid_t parser = -1;
	int channel;
	char unused;

	signal(SIGCHLD, SIG_DFL);
	while (message_receive(SOCKET, &unused, 1, &channel)) {
		if (parser > 0 && !kill(parser, SIGKILL))
			waitpid(parser, NULL, 0);
		parser = fork();
		if (!parser)
			parse(channel);
		close(channel);
	}
}

/*
 * The supervisor is this program run anew, since a fork would hold the recorder's
 * memory. It takes over before main(), so that any program with this file can be it.
 */
static __attribute__((constructor)) void enter(int argc, char **argv)
{
	if (argc != 1 || strcmp(argv[0], RINGSIDE_PARSER_NAME) != 0)
		return;

	prctl(PR_SET_NAME, RINGSIDE_PARSER_NAME);
	closefrom(SOCKET + 1);
	setpriority(PRIO_PROCESS, 0, MAX(getpriority(PRIO_PROCESS, 0), 0));
	if (drop_privileges())
		supervise();
	_exit(EXIT_SUCCESS);
}

pid_t sandbox_start(int control)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	if (posix_spawn_file_actions_adddup2(&actions, control, SOCKET) ||
	    posix_spawn(&pid, "/proc/self/exe", &actions, NULL,
			(char *[]){ RINGSIDE_PARSER_NAME, NULL }, environ))
		pid = -1;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}
