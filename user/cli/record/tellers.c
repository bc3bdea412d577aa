// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/contact.h"
#include "base/units.h"
#include "cli/record/command.h"
#include "cli/record/readback.h"
#include "cli/record/tellers.h"
#include "cli/summary.h"

#define TELLERS_MAX 8
#define HOOK_LIMIT_NS (60 * NS_PER_SECOND)
#define TURN_PATIENCE_NS (60 * NS_PER_SECOND)
#define LINE_PATIENCE_MS 130000
#define HOOK_PATIENCE_MS 5000
#define HOOK_POLL_US 20000

/* In the background, standard error leads nowhere. */
G_GNUC_PRINTF(2, 3)
static void log_line(const struct record_options *options, const char *format,
		     ...)
{
	g_autofree char *bytes = NULL;
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	bytes = g_strdup_vprintf(format, args);
	va_end(args);

	text = printable(bytes);
	if (options->background)
		syslog(LOG_DAEMON | LOG_NOTICE, "%s", text);
	else
		say("%s", bytes);
}

static void log_snapshot(const struct record_options *options,
			 const struct snapshot_news *news, const char *finding)
{
	const struct trigger *trigger = news->trigger;
	const struct summary *s = news->summary;
	unsigned int others = news->triggers->len -
			      (news->triggers->len && trigger->is_incident);
	g_autoptr(GString) more = g_string_new(NULL);

	if (*trigger->comm)
		g_string_append_printf(more, "; victim: %s [%u]", trigger->comm,
				       trigger->tid);
	if (others)
		g_string_append_printf(more, "; other triggers in it: %u",
				       others);
	if (s->triggers_dropped)
		g_string_append_printf(more, "; triggers dropped: %" PRIu64,
				       s->triggers_dropped);
	if (s->tally.lost)
		g_string_append_printf(more, "; events lost: %" PRIu64,
				       s->tally.lost);
	for_each_omission(cause, &s->omissions)
		g_string_append_printf(more, "; omitted: %s",
				       omission_name(cause));
	if (s->removed.incidents)
		g_string_append_printf(more,
				       "; older incidents removed: %" PRIu64,
				       s->removed.incidents);
	if (finding)
		g_string_append_printf(more, "; %s", finding);

	log_line(options, "%s: wrote %s to %s%s", trigger->text,
		 format_time(s->duration).text,
		 is_stdout(s->file) ? "its caller's file" : s->file, more->str);
}

static json_t *victim_to_json(const struct trigger *trigger)
{
	if (!trigger->is_incident || !trigger->tid)
		return json_null();
	return json_pack("{sI sI so}", "pid", (json_int_t)trigger->tgid, "tid",
			 (json_int_t)trigger->tid, "comm",
			 json_text(trigger->comm));
}

static json_t *time_to_json(uint64_t realtime)
{
	g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
	g_autoptr(GDateTime)
		time = g_date_time_add(epoch, (int64_t)(realtime / 1000));
	g_autofree char *text = g_date_time_format_iso8601(time);

	return json_text(text);
}

static json_t *news_to_json(const struct snapshot_news *news,
			    const char *finding)
{
	const struct summary *s = news->summary;
	json_t *json = json_object(), *triggers;

	json_put_text(json, "file", s->file);
	json_put_text(json, "trigger", news->trigger->text);
	json_put(json, "incident", json_boolean(news->trigger->is_incident));
	json_put(json, "time", time_to_json(news->realtime));
	json_put_text(json, "host", g_get_host_name());
	json_put(json, "victim", victim_to_json(news->trigger));
	json_put(json, "finding", finding ? json_text(finding) : json_null());

	triggers = json_put(json, "triggers", json_array());
	for (unsigned int i = 0; i < news->triggers->len; i++) {
		const struct trigger *each =
			&g_array_index(news->triggers, struct trigger, i);

		json_array_append_new(
			triggers,
			json_pack("{so so so}", "trigger",
				  json_text(each->text), "time",
				  time_to_json(news->realtime + each->time -
					       news->trigger->time),
				  "victim", victim_to_json(each)));
	}
	json_put_number(json, "triggers_dropped",
			(json_int_t)s->triggers_dropped);
	json_put_number(json, "lost", (json_int_t)s->tally.lost);
	json_put(json, "omissions", omissions_to_json(&s->omissions));
	return json;
}

/* A file, so that a hook which never reads it blocks nobody. */
static bool set_input(const json_t *json, GError **error)
{
	g_autofree char *line = json_line(json);
	int fd = memfd_create("snapshot", MFD_CLOEXEC);

	return (fd >= 0 && pwrite(fd, line, strlen(line), 0) > 0 &&
		dup2(fd, STDIN_FILENO) >= 0) ||
	       fail_errno(error, "cannot make its input");
}

/* As a recorded command does, it runs as the user who called sudo. */
static void run_hook(const struct record_options *options, const json_t *json)
{
	char *argv[] = { "/bin/sh", "-c", (char *)options->hook, NULL };
	uint64_t deadline = boot_time() + HOOK_LIMIT_NS;
	struct command hook = { .argv = argv };
	const char *file = json_text_at(json, "file");
	g_autoptr(GError) error = NULL;

	/* The recorder's socket has to stay open, as its end tells of ours. */
	fcntl(CHILD_SOCKET, F_DUPFD_CLOEXEC, 0);
	if (!set_input(json, &error) || !command_start(&hook, &error)) {
		log_line(options, "--on-snapshot failed for %s: %s", file,
			 error->message);
		return;
	}

	while (!command_reap(&hook) && boot_time() < deadline)
		g_usleep(HOOK_POLL_US);
	if (hook.pid) {
		log_line(
			options,
			"--on-snapshot took over a minute for %s, and is killed",
			file);
		kill(0, SIGKILL);
	}
	if (hook.status)
		log_line(options, "--on-snapshot failed for %s, with status %d",
			 file, hook.status);
}

/* One report at a time, as each may take most of the memory that is free. */
static json_t *report_in_turn(const char *path)
{
	g_autofree char *name = g_path_get_dirname(path);
	int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	uint64_t deadline = boot_time() + TURN_PATIENCE_NS;
	json_t *report = NULL;

	while (flock(folder, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK &&
	       boot_time() < deadline)
		g_usleep(HOOK_POLL_US);
	if (boot_time() < deadline)
		report = report_on(path, NULL, NULL);
	close(folder);
	return report;
}

G_GNUC_NORETURN static void be_teller(const struct record_options *options,
				      const struct snapshot_news *news)
{
	g_autoptr(json_t) report = NULL, json = NULL;
	const char *finding;

	/* An alert goes out even if the recorder ends. */
	prctl(PR_SET_PDEATHSIG, 0);
	setpgid(0, 0);
	dup2(CHILD_FILE, STDERR_FILENO);

	report = report_in_turn(news->summary->file);
	finding = json_string_value(json_object_get(
		json_array_get(json_object_get(report, "findings"), 0),
		"text"));
	log_snapshot(options, news,
		     report ? finding :
			      "no report, for lack of memory or time");
	contact_send(CHILD_SOCKET, 0, NULL, 0);

	json = news_to_json(news, finding);
	if (options->hook)
		run_hook(options, json);
	_exit(EXIT_SUCCESS);
}

static void start_teller(struct tellers *tellers,
			 const struct record_options *options,
			 const struct snapshot_news *news)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *excuse = NULL;
	struct child child;

	tellers_reap(tellers);
	if (g_list_length(tellers->running) >= TELLERS_MAX) {
		(void)fail_with(&error, EBUSY,
				"%d earlier ones are still running",
				TELLERS_MAX);
	} else if (child_fork(&child, RINGSIDE_HELPER_PREFIX "tell",
			      STDERR_FILENO, &error)) {
		if (!child.pid)
			be_teller(options, news);
		tellers->running = g_list_append(
			tellers->running, g_memdup2(&child, sizeof(child)));
		return;
	}
	excuse = g_strdup_printf("no report%s: %s",
				 options->hook ? " and no hook" : "",
				 error->message);
	log_snapshot(options, news, excuse);
}

void tell(struct tellers *tellers, const struct record_options *options,
	  const struct snapshot_news *news)
{
	if (!news->summary)
		log_line(options, "no snapshot for %s: %s", news->trigger->text,
			 news->failure);
	else if (is_stdout(news->summary->file) ||
		 !(news->trigger->is_incident || options->hook))
		log_snapshot(options, news, NULL);
	else
		start_teller(tellers, options, news);
}

static void forget(struct tellers *tellers, GList *link)
{
	child_end(link->data, 0);
	g_free(link->data);
	tellers->running = g_list_delete_link(tellers->running, link);
}

void tellers_reap(struct tellers *tellers)
{
	for (GList *each = tellers->running, *next; each; each = next) {
		next = each->next;
		if (waitpid(((struct child *)each->data)->pid, NULL, WNOHANG))
			forget(tellers, each);
	}
}

/* Waits for a byte or the end, and returns whether one came. */
static bool await(const struct child *teller, int interrupt_fd, int64_t ms)
{
	struct pollfd fds[] = { { teller->socket, POLLIN, 0 },
				{ interrupt_fd, POLLIN, 0 } };

	if (poll(fds, G_N_ELEMENTS(fds), (int)MAX(ms, 0)) <= 0 ||
	    !fds[0].revents)
		return false;
	contact_receive(teller->socket, NULL, 0);
	return true;
}

void tellers_end(struct tellers *tellers, int interrupt_fd)
{
	int64_t deadline;
	bool all_ended = true;

	for (const GList *each = tellers->running; each; each = each->next)
		await(each->data, interrupt_fd, LINE_PATIENCE_MS);

	deadline = g_get_monotonic_time() / 1000 + HOOK_PATIENCE_MS;
	while (tellers->running) {
		all_ended &= await(tellers->running->data, interrupt_fd,
				   deadline - g_get_monotonic_time() / 1000);
		forget(tellers, tellers->running);
	}
	if (!all_ended)
		say("--on-snapshot is still running, and is left to finish");
}
