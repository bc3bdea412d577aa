// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "capture/module.h"
#include "cli/text.h"
#include "cli/verbs.h"
#include "producer/producer.h"

/* Configs that filter by name, or size a producer's buffer, know this one. */
#define DEFAULT_NAME "perfetto.traced_probes"
#define NAME_MAX_SIZE 255
/* Ahead of a busy workload, which would otherwise cost events. */
#define PRODUCER_NICE (-10)

static bool parse(int argc, char **argv, struct producer_options *options,
		  bool *help, GError **error)
{
	static const struct option known[] = {
		{ "socket", required_argument, NULL, 's' },
		{ "consumer-socket", required_argument, NULL, 'c' },
		{ "name", required_argument, NULL, 'n' },
		{ "no-yield", no_argument, NULL, 'y' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int code;

	while ((code = getopt_long(argc, argv, ":h", known, NULL)) != -1) {
		if (code == 's')
			options->socket = optarg;
		else if (code == 'c')
			options->consumer_socket = optarg;
		else if (code == 'n')
			options->name = optarg;
		else if (code == 'y')
			options->yields = false;
		else if (code == 'h')
			*help = true;
		else
			return refuse_option(code, argv, error);
	}

	if (!check_arguments(argc, argv, 0, error))
		return false;
	if (!*options->name || strlen(options->name) > NAME_MAX_SIZE)
		return misuse(error, "--name takes 1 to %d bytes",
			      NAME_MAX_SIZE);
	return true;
}

/* Now, and not at the first trace. It is not held, so that it can be unloaded. */
static bool check_module(GError **error)
{
	struct control *control = module_open(error);

	if (!control)
		return false;
	control_close(control);
	return true;
}

static gboolean on_signal(int fd, GIOCondition condition, void *producer)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) > 0)
		producer_leave(producer);
	return G_SOURCE_CONTINUE;
}

/* GLib's own way takes a thread, and traps if it cannot have one. */
static void take_signals(struct producer *producer)
{
	sigset_t ends;
	int fd;

	sigemptyset(&ends);
	sigaddset(&ends, SIGINT);
	sigaddset(&ends, SIGTERM);
	fd = signalfd(-1, &ends, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd >= 0 && !sigprocmask(SIG_BLOCK, &ends, NULL))
		g_unix_fd_add(fd, G_IO_IN, on_signal, producer);
}

static int run(const struct verb *verb, int argc, char **argv)
{
	struct producer_options options = {
		.name = DEFAULT_NAME,
		.yields = true,
		.log = say,
	};
	struct producer *producer;
	GError *error = NULL;
	bool help = false;

	if (!parse(argc, argv, &options, &help, &error))
		return report(error);
	if (help) {
		fputs(verb->help, stdout);
		return EXIT_SUCCESS;
	}

	producer = check_module(&error) ? producer_new(&options, &error) : NULL;
	if (!producer)
		return report(error);

	if (getpriority(PRIO_PROCESS, 0) > PRODUCER_NICE)
		setpriority(PRIO_PROCESS, 0, PRODUCER_NICE);
	/* A log that has gone away is no reason to end people's traces. */
	signal(SIGPIPE, SIG_IGN);
	take_signals(producer);

	while (!producer_is_done(producer))
		g_main_context_iteration(NULL, TRUE);
	producer_free(producer);
	return EXIT_SUCCESS;
}

const struct verb producer_verb = {
	.name = "producer",
	.summary = "serve Perfetto's traced, in place of traced_probes",
	.help = "usage: ringside producer [OPTION...]\n\n"
		"Offers linux.ftrace, linux.process_stats, linux.sys_stats, linux.system_info,\n"
		"linux.inode_file_map and linux.perf to traced until it is interrupted. Record\n"
		"with 'perfetto'.\n\n"
		"      --socket NAME           traced's or a relay's: a path, @ABSTRACT or HOST:PORT;\n"
		"                              by default $PERFETTO_PRODUCER_SOCK_NAME, or Perfetto's own\n"
		"      --consumer-socket NAME  where to ask traced whether traced_probes is there too\n"
		"      --name NAME             for producer_name_filter; by default " DEFAULT_NAME
		"\n"
		"      --no-yield              record even if traced_probes does\n",
	.run = run,
};
