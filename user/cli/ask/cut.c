// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>
#include <sys/eventfd.h>

#include "analysis/cut/cut.h"
#include "analysis/load/load.h"
#include "base/units.h"
#include "cli/ask/scope.h"
#include "cli/text.h"
#include "recorder/files/file.h"
#include "redact/redactor.h"
#include "service/output.h"

/* So that memory does not depend on how fast the file takes its bytes. */
#define BACKLOG_MAX (1U << 20)

struct writing {
	const char *name;
	struct output *output;
};

static bool wait_for_output(const struct writing *w, uint64_t backlog,
			    GError **error)
{
	struct pollfd idle = { output_idle_fd(w->output), POLLIN, 0 };
	struct output_status status;
	eventfd_t count;

	while ((status = output_status(w->output)).waiting > backlog) {
		poll(&idle, 1, -1);
		eventfd_read(idle.fd, &count);
	}
	return !status.error ||
	       fail_with(error, status.error, "cannot write %s: %s", w->name,
			 g_strerror(status.error));
}

static bool write_packet(struct proto packet, void *data, GError **error)
{
	const struct writing *w = data;

	output_packet(w->output, packet.pos, proto_size(packet), "", 0);
	return wait_for_output(w, BACKLOG_MAX, error);
}

static bool write_file(const struct question *q, struct cut_config config,
		       struct new_file *file, GError **error)
{
	struct writing w = { output_name(file->to.name),
			     output_new(file->fd, q->compresses) };
	struct redactor *redactor = NULL;
	bool ok;

	if (!w.output)
		return fail_errno(error, "cannot write %s", w.name);
	if (q->redacts) {
		redactor = redactor_new();
		output_redact(w.output, redactor);
	}
	config.take = write_packet;
	config.data = &w;

	ok = cut_write(&config, error);
	output_flush(w.output);
	ok = ok && wait_for_output(&w, 0, error) &&
	     new_file_keep(file, true, error);
	if (ok)
		say("wrote %s of the trace, in %s, to %s",
		    format_duration(config.window.end - config.window.start)
			    .text,
		    format_size(output_status(w.output).written).text,
		    output_name(file->name));
	if (ok && redactor)
		say("%s", redactor_statement());
	output_free(w.output);
	g_clear_pointer(&redactor, redactor_free);
	return ok;
}

static bool is_same_file(const struct stat *a, const char *path)
{
	struct stat b;

	return !stat(path, &b) && a->st_dev == b.st_dev &&
	       a->st_ino == b.st_ino;
}

static bool check_destination(const struct question *q, struct destination *to,
			      GError **error)
{
	struct stat info;

	if (!to->name)
		return misuse(error,
			      "cut needs -o FILE; see 'ringside help cut'");
	if (!destination_resolve(to, error))
		return false;
	if (to->fd < 0 ? stat(to->name, &info) : fstat(to->fd, &info))
		return true;

	for (const char **file = q->files; *file; file++)
		if (is_same_file(&info, *file))
			return misuse(
				error,
				"%s is to be read, so it cannot be the output too",
				*file);
	return true;
}

static bool place_window(struct question *q, const struct trace_facts *facts,
			 struct period *window, GError **error)
{
	int64_t length = facts->end - facts->start;

	if (!scope_place_window(q, facts, error))
		return false;
	*window = (struct period){ facts->start + q->start,
				   facts->start + MIN(q->end, length) };
	return window->start < window->end ||
	       fail_with(error, ENODATA,
			 "the window is empty, as the trace lasts %s",
			 format_duration(length).text);
}

static bool choose_tasks(struct question *q, struct census *census,
			 struct period window, GError **error)
{
	scope_place_pids(q, census->model);
	scope_warn(q, census->model);
	return census_choose(census, &q->filter, window) ||
	       fail_with(error, ESRCH, "the filter matches no task of the %s",
			 q->typed_start || q->typed_end ? "window" : "trace");
}

static void warn_of_lacks(const struct chain *chain, struct period window)
{
	g_autoptr(GArray) lacks = chain_lacks(chain, window);

	array_for_each(const struct lack, lack, lacks)
		say("warning: %s", lack->message);
}

static bool cut(struct question *q, const struct chain *chain,
		struct census *census, const struct destination *to,
		GError **error)
{
	g_autofree char *workloads =
		q->workloads ? g_strjoinv(",", q->workloads) : NULL;
	struct cut_config config = { chain, .census = census,
				     .workloads = workloads };
	struct new_file *file;
	bool ok;

	if (!place_window(q, &census->model->facts, &config.window, error))
		return false;
	if (!chain_covers_any(chain, config.window))
		return fail_with(
			error, ENODATA,
			"the window is empty, as it lies between two files");
	if (filter_is_set(&q->filter)) {
		if (!choose_tasks(q, census, config.window, error))
			return false;
		config.filter = &q->filter;
	}

	warn_of_lacks(chain, config.window);
	file = new_file_open(to, error);
	ok = file && write_file(q, config, file, error);
	g_clear_pointer(&file, new_file_close);
	return ok;
}

static struct chain *open_chain(const struct question *q, GError **error)
{
	struct model *host, *chosen;
	struct chain *chain = NULL;

	if (!q->machine)
		return chain_new(q->files, ONLY_MACHINE, error);
	host = model_skim(*q->files, error);
	chosen = host ? fleet_find(host->fleet, q->machine, error) : NULL;
	if (chosen)
		chain = chain_new(q->files, chosen->facts.machine.id, error);
	g_clear_pointer(&host, model_free);
	return chain;
}

static int answer(struct question *q)
{
	struct destination to = { .name = q->output };
	struct census *census = NULL;
	struct chain *chain = NULL;
	GError *error = NULL;

	if (check_destination(q, &to, &error))
		chain = open_chain(q, &error);
	if (chain)
		census = census_take(chain, filter_is_set(&q->filter), &error);
	if (census)
		cut(q, chain, census, &to, &error);
	g_clear_pointer(&census, census_free);
	g_clear_pointer(&chain, chain_free);
	return error ? report(error) : EXIT_SUCCESS;
}

const struct verb cut_verb = {
	.name = "cut",
	.summary = "write a part of a trace, or joined pieces, as a trace",
	.help = "usage: ringside cut [FILE]... -o OUT [OPTION...]\n\n"
		"Writes a window, some tasks or several pieces as one trace that stands alone.\n"
		"A filter keeps every switch and waking, but no other task's own events.\n\n"
		"  -o, --output OUT        - is standard output\n" FILTERS_HELP
		"      --redact            leave out arguments, and disguise paths and addresses\n"
		"  -z, --compress\n",
	.run = question_ask,
	.options = { ASK_OUTPUT, ASK_PID, ASK_COMM, ASK_CGROUP, ASK_START,
		     ASK_END, ASK_REDACT, ASK_COMPRESS },
	.answer = answer,
};
