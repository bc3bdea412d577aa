// SPDX-License-Identifier: GPL-2.0-only
/* The verb: a live recording, whose pieces are summed and then shown or served. */

#include <malloc.h>
#include <glib-unix.h>
#include <sys/signalfd.h>

#include "analysis/json/describe.h"
#include "analysis/live/metrics.h"
#include "analysis/load/load.h"
#include "cli/text.h"
#include "cli/top/board.h"
#include "cli/top/feed.h"
#include "cli/top/options.h"
#include "cli/top/terminal.h"
#include "cli/verbs.h"
#include "web/exporter.h"

#define ROWS_DEFAULT 20

struct top {
	struct top_options options;
	struct feed *feed;
	struct activity *activity;
	struct activity *shown; /* the last interval's, or NULL */
	uint64_t intervals;
	int64_t lost;

	struct terminal *terminal; /* each of these may be NULL */
	struct metrics *metrics;
	struct exporter *exporter;
	bool was_full;

	bool is_done;
	GError *error;
};

static void print_table(const struct top *t, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) summary = board_summary(t->shown, t->lost);
	g_autofree char *heading = board_heading(&t->options.query);
	unsigned int count = MIN(rows->len, t->options.rows ?: ROWS_DEFAULT);
	const char *line;

	for_each_of(line, summary, 0)
		puts(line);
	puts(heading);
	for (unsigned int i = 0; i < count; i++) {
		g_autofree char *row = board_row(t->shown, rows->pdata[i]);

		puts(row);
	}
	if (count < rows->len)
		printf("and %u more; --top shows them\n", rows->len - count);
	putchar('\n');
}

static void print_interval(const struct top *t)
{
	g_autoptr(GPtrArray) rows = activity_list(t->shown, &t->options.query);
	g_autoptr(json_t) json = NULL;

	if (t->options.json) {
		json = describe_activity(t->shown, rows,
					 t->options.rows ?: UINT_MAX);
		json_put_number(json, "realtime_ns", g_get_real_time() * 1000);
		json_put_number(json, "lost_in_all", t->lost);
		print_json(json);
	} else {
		print_table(t, rows);
	}
	fflush(stdout);
}

static void end_interval(struct top *t)
{
	struct activity *earlier = t->shown;

	t->shown = activity_take(t->activity);
	t->lost += t->shown->lost;
	t->intervals++;
	if (t->terminal)
		terminal_show(t->terminal, t->shown, t->lost);
	else if (!t->metrics || t->options.json)
		print_interval(t);
	g_clear_pointer(&earlier, activity_free);
}

static void publish(struct top *t)
{
	bool is_full = metrics_are_full(t->metrics);

	if (is_full && !t->was_full)
		say("warning: --max-series is reached, so further cgroups are counted as (other)");
	t->was_full = is_full;
	exporter_publish(t->exporter, metrics_text(t->metrics));
}

static bool take_piece(void *data, const char *path, bool ends_interval)
{
	struct top *t = data;
	int permille;
	struct model *piece = model_load(
		&(struct load_config){ (const char *[]){ path, NULL },
				       .permille = &permille },
		&t->error);

	if (!piece)
		return false;
	activity_add(t->activity, piece);
	if (t->metrics) {
		metrics_add(t->metrics, piece);
		publish(t);
	}
	model_free(piece);
	/* Or else the largest piece so far would stay resident for good. */
	malloc_trim(0);

	if (ends_interval)
		end_interval(t);
	return !ferror(stdout) &&
	       (!t->options.count || t->intervals < t->options.count);
}

static void on_done(void *data, const GError *error)
{
	struct top *t = data;

	if (error && !t->error)
		t->error = g_error_copy(error);
	t->is_done = true;
}

static gboolean on_keys(int fd, GIOCondition condition, void *data)
{
	struct top *t = data;

	t->is_done |= condition & G_IO_HUP || !terminal_read_keys(t->terminal);
	return G_SOURCE_CONTINUE;
}

static gboolean on_signal(int fd, GIOCondition condition, void *data)
{
	struct signalfd_siginfo info = {};
	struct top *t = data;

	if (read(fd, &info, sizeof(info)) > 0 && info.ssi_signo != SIGWINCH)
		t->is_done = true;
	else if (t->terminal)
		terminal_resize(t->terminal);
	return G_SOURCE_CONTINUE;
}

/* Before any thread is made, which would inherit the old mask. */
static bool take_signals(struct top *t, GError **error)
{
	sigset_t taken;
	int fd;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGWINCH);
	fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0 || sigprocmask(SIG_BLOCK, &taken, NULL))
		return fail_errno(error, "cannot take signals");
	g_unix_fd_add(fd, G_IO_IN, on_signal, t);
	return true;
}

static bool start_recording(struct top *t, GError **error)
{
	struct live_config config = { t->options.interval, take_piece, on_done,
				      t };

	t->feed = feed_start((char **)t->options.record_words->pdata, &config,
			     error);
	return t->feed;
}

static bool start_serving(struct top *t, GError **error)
{
	struct top_options *o = &t->options;
	bool is_v6 = strchr(o->host, ':');

	t->exporter = exporter_start(o->host, &o->port, error);
	if (!t->exporter)
		return false;
	t->activity->watch = metrics_watch;
	t->activity->watcher = t->metrics = metrics_new(o->series_max);
	publish(t);
	say("serving http://%s%s%s:%u/metrics", is_v6 ? "[" : "", o->host,
	    is_v6 ? "]" : "", o->port);
	return true;
}

static bool start_showing(struct top *t, GError **error)
{
	if (t->options.host)
		return start_serving(t, error);
	if (t->options.json || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		return true;
	t->terminal = terminal_open(&t->options.query, error);
	if (t->terminal)
		g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, on_keys, t);
	return t->terminal;
}

static void watch(struct top *t)
{
	t->activity = activity_new();
	if (take_signals(t, &t->error) && start_recording(t, &t->error) &&
	    start_showing(t, &t->error))
		while (!t->is_done)
			g_main_context_iteration(NULL, TRUE);

	g_clear_pointer(&t->terminal, terminal_close);
	g_clear_pointer(&t->exporter, exporter_stop);
	g_clear_pointer(&t->feed, feed_free);
	g_clear_pointer(&t->metrics, metrics_free);
	g_clear_pointer(&t->shown, activity_free);
	activity_free(t->activity);
}

static int run(const struct verb *verb, int argc, char **argv)
{
	struct top t = {};

	if (top_options_parse(&t.options, argc, argv, &t.error) &&
	    t.options.help)
		fputs(verb->help, stdout);
	else if (!t.error)
		watch(&t);
	top_options_clear(&t.options);
	return t.error ? report(t.error) : EXIT_SUCCESS;
}

const struct verb top_verb = {
	.name = "top",
	.summary = "show live who runs, who waits, and for what",
	.help = "usage: ringside top [OPTION...]\n\n"
		"Shares are of one CPU: running, waiting for a CPU, throttled by a quota, and held\n"
		"up by anything else. A wait in brackets is taken to be for work. Into a pipe, it\n"
		"prints a table for each interval.\n\n"
		"  -d, --interval TIME     default 1s\n"
		"  -n, --count COUNT       end after so many\n"
		"      --by WHAT           process, cgroup or thread\n"
		"      --sort WHAT         busy, running, cpu, throttled, held or worst\n"
		"      --top N             so many rows; default 20, and all in JSON\n"
		"      --json              one object for each interval\n"
		"      --metrics [ADDRESS:]PORT  serve Prometheus instead; default 127.0.0.1\n"
		"      --max-series N      of those metrics; default 10000\n\n"
		"As for record:\n"
		"  -p, --pid PIDS\n"
		"      --cgroup NAMES\n"
		"  -C, --cpus CPUS\n"
		"  -b, --buffer-size SIZE\n",
	.run = run,
};
