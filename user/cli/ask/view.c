// SPDX-License-Identifier: GPL-2.0-only

#include "cli/ask/question.h"
#include "cli/text.h"
#include "web/server.h"

static void on_listening(const char *url, unsigned int port)
{
	puts(url);
	fflush(stdout);
	say("open that in a browser; Ctrl-C ends this");
	if (getenv("SSH_CONNECTION"))
		say("from your own machine, first run: ssh -L %u:127.0.0.1:%u %s",
		    port, port, g_get_host_name());
}

static void on_loaded(const struct model *model, void *question)
{
	question_warn_of_fleet(question, model);
}

static int answer(struct question *q)
{
	GError *error = NULL;

	return server_run(&(struct server_config){ q->files, q->old_file,
						   q->machine, q->title,
						   MAX(q->port, 0),
						   on_listening, on_loaded, q },
			  &error) ?
		       EXIT_SUCCESS :
		       report(error);
}

const struct verb view_verb = {
	.name = "view",
	.summary = "show a trace as a timeline, in a browser",
	.help = "usage: ringside view [FILE]... [--diff OLD] [--port N] [--machine NAME]\n\n"
		"Prints the address of a timeline, and serves it until it is interrupted.\n"
		"It listens on 127.0.0.1 alone, by default on any free port, and the address\n"
		"holds a secret. Nothing is fetched from anywhere else.\n\n"
		"      --diff OLD          also show what changed since that trace\n",
	.run = question_ask,
	.options = { ASK_PORT, ASK_DIFF },
	.answer = answer,
};
