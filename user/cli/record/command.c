// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/record/command.h"
#include "base/invoker.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Worked out before the fork, after which nothing may allocate. */
struct launch {
	const struct command *command;
	char **environment;
	bool as_invoker;
	struct invoker invoker;
	gid_t *groups;
	int nr_groups;
};

struct failure {
	int code; /* an errno, or 0 for none */
	const char *action;
};

static void set_variable(struct launch *launch, const char *name,
			 const char *value)
{
	launch->environment =
		value ? g_environ_setenv(launch->environment, name, value,
					 TRUE) :
			g_environ_unsetenv(launch->environment, name);
}

static void undo_sudo(struct launch *launch)
{
	const struct passwd *user = getpwuid(launch->invoker.uid);

	set_variable(launch, "SUDO_UID", NULL);
	set_variable(launch, "SUDO_GID", NULL);
	set_variable(launch, "SUDO_USER", NULL);
	set_variable(launch, "SUDO_COMMAND", NULL);
	if (!user)
		return;

	set_variable(launch, "HOME", user->pw_dir);
	set_variable(launch, "USER", user->pw_name);
	set_variable(launch, "LOGNAME", user->pw_name);
	set_variable(launch, "SHELL", user->pw_shell);

	launch->nr_groups = NGROUPS_MAX;
	launch->groups = g_new(gid_t, NGROUPS_MAX);
	getgrouplist(user->pw_name, launch->invoker.gid, launch->groups,
		     &launch->nr_groups);
}

/* sigaction() refuses the signals that glibc takes for itself and its threads. */
static void raw_sigaction(int number, const void *action, void *old)
{
	syscall(SYS_rt_sigaction, number, action, old, NSIG / CHAR_BIT);
}

void command_init(struct command *command, char **argv)
{
	*command = (struct command){ .argv = argv,
				     .nice = getpriority(PRIO_PROCESS, 0) };
	sigprocmask(SIG_SETMASK, NULL, &command->signal_mask);
	for (int number = 1; number < NSIG; number++)
		raw_sigaction(number, NULL, command->actions[number]);

	/* If it was inherited as ignored, there would be no status to reap. */
	signal(SIGCHLD, SIG_DFL);
}

static bool become_invoker(const struct launch *launch)
{
	return !setgroups(launch->nr_groups, launch->groups) &&
	       !setgid(launch->invoker.gid) && !setuid(launch->invoker.uid);
}

/* Returns only on failure. g_spawn() would reset the signals that are ignored. */
static struct failure execute(const struct launch *launch)
{
	const struct command *command = launch->command;

	setpriority(PRIO_PROCESS, 0, command->nice);
	if (command->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (launch->as_invoker && !become_invoker(launch))
		return (struct failure){ errno, "give up root for" };

	for (int number = 1; number < NSIG; number++)
		raw_sigaction(number, command->actions[number], NULL);
	sigprocmask(SIG_SETMASK, &command->signal_mask, NULL);
	execvpe(*command->argv, command->argv, launch->environment);
	return (struct failure){ errno, "run" };
}

/* The pipe closes at the exec, or else brings the failure. */
static struct failure spawn(const struct launch *launch, pid_t *pid)
{
	struct failure failure = {};
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return (struct failure){ errno, "make a pipe for" };

	*pid = fork();
	if (!*pid) {
		failure = execute(launch);
		(void)!write(ends[1], &failure, sizeof(failure));
		_exit(EXIT_CANNOT_RUN);
	}
	if (*pid < 0)
		failure = (struct failure){ errno, "start a process for" };

	close(ends[1]);
	if (read(ends[0], &failure, sizeof(failure)) > 0)
		waitpid(*pid, NULL, 0);
	close(ends[0]);
	return failure;
}

bool command_start(struct command *command, GError **error)
{
	struct launch launch = { .command = command,
				 .environment =
					 g_strdupv(command->environment) ?:
						 g_get_environ() };
	struct failure failure;

	launch.as_invoker = find_invoker(&launch.invoker);
	if (launch.as_invoker)
		undo_sudo(&launch);

	failure = spawn(&launch, &command->pid);
	g_strfreev(launch.environment);
	g_free(launch.groups);
	if (!failure.code)
		return true;

	command->pid = 0;
	command->status = failure.code == ENOENT ? EXIT_NOT_FOUND :
						   EXIT_CANNOT_RUN;
	return fail_with(error, ENOEXEC, "cannot %s %s: %s", failure.action,
			 *command->argv, g_strerror(failure.code));
}

static bool is_in_foreground(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool in_foreground = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();

	if (terminal >= 0)
		close(terminal);
	return in_foreground;
}

bool command_reap(struct command *command)
{
	int status;

	if (!command->pid ||
	    waitpid(command->pid, &status, WNOHANG | WUNTRACED) <= 0)
		return false;

	/* An editor suspends itself so, and the shell sees only this process. */
	if (WIFSTOPPED(status)) {
		if (WSTOPSIG(status) == SIGTSTP && is_in_foreground())
			raise(SIGTSTP);
		return false;
	}

	command->pid = 0;
	command->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
						WEXITSTATUS(status);
	return true;
}
