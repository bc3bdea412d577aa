// SPDX-License-Identifier: GPL-2.0-only
/* The verb: a recorder, a command, and the signals that end them. */

#include <glib-unix.h>
#include <stdio.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "base/memory.h"
#include "capture/module.h"
#include "cli/record/background.h"
#include "cli/record/command.h"
#include "cli/record/elevate.h"
#include "cli/record/preload.h"
#include "cli/record/reload.h"
#include "cli/record/signals.h"
#include "cli/record/subjects.h"
#include "cli/verbs.h"

/* With a command, 1 and 2 could be that command's exit status. */
#define EXIT_OUR_FAILURE 125
/* Run ahead of a busy workload, or events would be lost. */
#define BRIDGE_NICE (-10)

struct run {
	char **argv;
	struct record_options options;
	struct recorder_handle *recorder;
	struct command command;
	struct signals signals;
	struct subjects subjects;
	struct tellers tellers;
	bool is_local; /* the recorder is in this process */
	bool wants_reload;
	bool is_ending;
	int front; /* these two are -1 if there is none */
	int parent;
};

/* A command is the service, and speaks to systemd for itself. */
static void notify(const struct run *run, const char *state)
{
	if (!run->options.has_command)
		sd_notify(0, state);
}

static bool is_our_cpu_limit(const struct signalfd_siginfo *info)
{
	return info->ssi_signo == SIGXCPU && info->ssi_code == SI_KERNEL;
}

static void handle_signal(struct run *run, const struct signalfd_siginfo *info)
{
	struct recorder_handle *recorder = run->recorder;
	int number = (int)info->ssi_signo;

	if (number == SIGCHLD) {
		if (command_reap(&run->command))
			recorder->end(recorder, END_PATIENTLY);
	} else if (number == SIGUSR1 && run->options.flight.length) {
		recorder->snapshot(recorder);
	} else if (number == SIGHUP && run->is_local &&
		   can_reload(&run->options)) {
		run->wants_reload = true;
	} else if (!run->command.pid || is_our_cpu_limit(info)) {
		run->is_ending = true;
		notify(run, "STOPPING=1");
		recorder->end(recorder, END_NOW);
	} else {
		signals_forward(&run->signals, info, run->command.pid);
		if (signal_asks_for_end(number))
			recorder->end(recorder, END_NOW);
	}
}

static gboolean on_signal(int fd, GIOCondition condition, void *run)
{
	struct signalfd_siginfo info;

	/* Our own SIGPIPE and SIGXFSZ have been errors from write() as well. */
	if (read(fd, &info, sizeof(info)) == sizeof(info) &&
	    (pid_t)info.ssi_pid != getpid())
		handle_signal(run, &info);
	return G_SOURCE_CONTINUE;
}

/* The witness has to be in the command's process group. */
static bool start_witness(struct run *run, GError **error)
{
	return !run->command.argv ||
	       signals_start_witness(&run->signals, error);
}

static bool take_signals(struct run *run, GError **error)
{
	if (!signals_take(&run->signals, error))
		return false;
	g_unix_fd_add(run->signals.fd, G_IO_IN, on_signal, run);
	run->options.interrupt_fd = run->signals.interrupt_fd;
	run->options.front_fd = run->front;
	return true;
}

/* Returns an exit status, having printed the reason for any but 0. */
static int start_recorder(struct run *run)
{
	GError *error = NULL;
	struct control *control = module_open(&error);
	int status;

	/* A service has its own user on purpose, and nobody to type a password. */
	if (g_error_matches(error, FAILURE, EACCES) && geteuid() &&
	    !run->options.options_file) {
		g_clear_error(&error);
		status = elevate(&run->options, &run->recorder);
		return status || take_signals(run, &error) ? status :
							     report(error);
	}

	/* Before the writing thread is made, which inherits it. */
	if (run->command.nice > BRIDGE_NICE)
		setpriority(PRIO_PROCESS, 0, BRIDGE_NICE);

	if (control && take_signals(run, &error))
		run->recorder = local_start(control, &run->options,
					    &run->tellers, &error);
	run->is_local = true;
	return run->recorder ? EXIT_SUCCESS : report(error);
}

static void watch_subjects(struct run *run)
{
	if (!run->options.has_command && !run->options.front)
		subjects_watch(&run->subjects, run->options.filter.pids,
			       &run->recorder);
}

static void reload_if_asked(struct run *run)
{
	int client = run->recorder->reloader;

	if (run->recorder->done || (client < 0 && !run->wants_reload))
		return;
	run->recorder->reloader = -1;
	run->wants_reload = false;
	subjects_clear(&run->subjects);
	reload(&run->recorder, &run->options, run->argv, &run->tellers, client,
	       &run->is_ending);
	watch_subjects(run);
}

static void wait_for_all(struct run *run)
{
	while (run->recorder && (!run->recorder->done || run->command.pid)) {
		g_main_context_iteration(NULL, TRUE);
		reload_if_asked(run);
	}
}

static int own_status(const struct run *run, int status)
{
	return status && run->options.command ? EXIT_OUR_FAILURE : status;
}

static bool start_command(struct run *run, GError **error)
{
	if (run->options.background && !start_witness(run, error)) {
		run->command.status = EXIT_OUR_FAILURE;
		return false;
	}
	signals_reset_witness(&run->signals);
	return command_start(&run->command, error);
}

static int record(struct run *run)
{
	GError *error = NULL;
	int status = start_recorder(run);

	/* So that a unit can tell what no restart will mend. */
	if (status)
		return own_status(run, run->options.options_file ? EXIT_MISUSE :
								   status);

	/* Only now, since sudo may have needed the terminal. */
	if (run->options.background)
		setsid();

	if (run->command.argv && !start_command(run, &error)) {
		run->recorder->end(run->recorder, END_AND_DISCARD);
		wait_for_all(run);
		report(error);
		return run->command.status;
	}

	if (run->options.background)
		background_ready(run->parent);
	if (run->front >= 0)
		front_serve(run->front, run->recorder);

	watch_subjects(run);
	notify(run, "READY=1\nSTATUS=recording");
	wait_for_all(run);
	return run->recorder && run->recorder->ok ?
		       run->command.status :
		       own_status(run, EXIT_FAILURE);
}

static bool prepare(struct run *run, GError **error)
{
	struct record_options *options = &run->options;

	command_init(&run->command, options->command);
	memory_exit_when_out(own_status(run, EXIT_FAILURE));
	if (options->front) {
		run->front = front_connect(options, error);
		return run->front >= 0;
	}

	if (!record_options_resolve(options, error))
		return false;
	run->command.stdout_to_stderr = is_stdout(options->files.output.name);

	if (options->background) {
		run->parent = background_fork(error);
		if (run->parent < 0)
			return false;
	} else if (!start_witness(run, error)) {
		return false;
	}

	if (options->user_heap)
		run->command.environment = preload_environment(options, error);
	return !options->user_heap || run->command.environment;
}

static int run_record(const struct verb *verb, int argc, char **argv)
{
	struct run run = { argv, .signals = { -1, -1 }, .front = -1,
			   .parent = -1 };
	GError *error = NULL;
	int status = EXIT_SUCCESS;

	if (!record_options_parse(&run.options, argc, argv, &error) ||
	    (!run.options.help && !prepare(&run, &error)))
		status = own_status(&run, report(error));
	else if (run.options.help)
		fputs(verb->help, stdout);
	else
		status = record(&run);

	if (run.recorder)
		run.recorder->free(run.recorder);
	subjects_clear(&run.subjects);
	tellers_end(&run.tellers, run.signals.interrupt_fd);
	if (run.front >= 0)
		front_leave(run.front, status);
	signals_clear(&run.signals);
	g_strfreev(run.command.environment);
	record_options_clear(&run.options);
	return status;
}

const struct verb record_verb = {
	.name = "record",
	.summary = "record the whole machine to a Perfetto trace",
	.help = "usage: ringside record [OPTION...] [-- COMMAND...]\n"
		"\n"
		"Records the whole machine until the time is up, COMMAND ends, a signal\n"
		"comes, or 'ringside stop' is run.\n"
		"\n"
		"  -o, --output FILE       default ringside.pftrace, with the one before it kept\n"
		"                          as ringside.pftrace.old; - is standard output\n"
		"  -t, --time TIME         such as 500ms, 1.5s or 2m\n"
		"  -e, --events EVENTS     events, globs, subsystems and groups, between commas;\n"
		"                          replaces @default. See 'ringside list'\n"
		"      --exclude EVENTS    leaves these out\n"
		"      --generic-lane      use it even for events that have a fast lane\n"
		"      --poll-every TIME   of the counters; default 1s\n"
		"  -b, --buffer-size SIZE  of each CPU's ring; default 4M\n"
		"      --strict            fail if any event is lost, or anything is withheld\n"
		"      --json[=FILE]       end with a summary in JSON\n"
		"      --redact            leave out arguments and texts, and disguise names\n"
		"      --options-file FILE  adds its OPTIONS=\"...\"; see 'ringside help reload'\n"
		"      --background        return once the probes are live\n"
		"      --name NAME         for 'ringside stop' and 'ringside status'\n"
		"\n"
		"Filters. Every switch and waking is still recorded, so neighbours show.\n"
		"  -p, --pid PIDS          these processes and their descendants, until they exit\n"
		"      --only-command      the same for COMMAND\n"
		"      --cgroup NAMES      cgroups, units, containers or pods, with their subtrees\n"
		"  -C, --cpus CPUS         such as 0,2-3\n"
		"\n"
		"Calls\n"
		"      --syscalls CALLS    names, or %file, %desc, %network, %process, %memory,\n"
		"                          %signal, %ipc or all; with their paths and results\n"
		"      --function WHICH    slices for PATH:NAME or kernel:NAME, or instants for\n"
		"                          usdt:PATH:NAME; a name can be a glob\n"
		"\n"
		"Profiles, with kernel and user stacks\n"
		"      --profile[=HZ]      sample the CPUs; default 99 times a second\n"
		"      --off-cpu[=MIN]     where threads waited at least MIN; default 1ms\n"
		"      --heap kernel|user  sample the slab, or COMMAND's malloc and mmap\n"
		"      --heap-every TIME   dump heaps this often, and not only at the end\n"
		"      --heap-interval SIZE  between samples; default 16K, and more when busy\n"
		"      --stack-size SIZE   the most to copy of a user stack; default 32K\n"
		"\n"
		"Long recordings\n"
		"  -z, --compress          deflate, which every Perfetto reads\n"
		"      --max-size SIZE     stop there\n"
		"      --split SIZE|TIME   into numbered files that each stand alone\n"
		"      --keep LIMITS       of those or of snapshots: a count, a size or an age\n"
		"\n"
		"Flight recorder. 'ringside snapshot', SIGUSR1 and triggers each write a file.\n"
		"      --flight TIME       keep this much history, and write nothing until asked\n"
		"      --trigger WHEN      crash, exit, oom, fsync:TIME, slice:GLOB:TIME,\n"
		"                          wait:KIND:TIME, runnable:TIME, blocked:TIME,\n"
		"                          mark:GLOB, event:NAME or user:USER\n"
		"      --after TIME        go on for this long past each\n"
		"      --cooldown TIME     between the files of triggers; default --flight\n"
		"      --on-snapshot CMD   run by sh for each file, with JSON on its input\n"
		"      --snapshot-at-end   write one more when the recording ends\n"
		"\n"
		"Exits with 0, with 1 on failure or with 2 on misuse. With a command it exits\n"
		"as that did, with 125 on any fault of its own, or with 126 or 127 if the\n"
		"command cannot run.\n",
	.run = run_record,
};
