// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <inttypes.h>

#include "base/workload.h"
#include "redact/texts.h"
#include "wire/vocabulary.h"

#define DIGITS "0123456789"
#define DISK_NAME_MAX 32
#define DISKS                                                                \
	"@(@(sd|vd|hd|xvd|dasd|ubd)[a-z]?([a-z])*([0-9])|+([0-9]):+([0-9])|" \
	"@(nvme|mmcblk|loop|dm-|md|nbd|rbd|drbd|sr|fd|zd|ram|zram|pmem|"     \
	"nullb|ublkb|bcache|mtdblock)+([0-9])*([cnp]+([0-9])))"

/* What the kernel calls files that have no path. */
#define ANONYMOUS_FILES                                                   \
	"pipe eventfd eventpoll signalfd timerfd pidfd inotify fanotify " \
	"io_uring userfaultfd perf_event"

static const char *const our_words[] = { CATEGORY_BLOCK,
					 CATEGORY_FSYNC,
					 CATEGORY_FUNCTION,
					 CATEGORY_SYSCALL,
					 CATEGORY_LOG,
					 CATEGORY_MARK,
					 CATEGORY_OFF_CPU,
					 CATEGORY_THROTTLE,
					 CATEGORY_TRIGGER,
					 CATEGORY_OTHER_TRIGGER,
					 CATEGORY_FLIGHT,

					 TRACK_NAME_OFF_CPU,
					 TRACK_NAME_BLOCK,
					 TRACK_NAME_CALLS,
					 TRACK_NAME_FUNCTIONS,
					 TRACK_NAME_ENERGY,
					 TRACK_NAME_NETWORK,
					 "Marks",
					 "Flight recorder",
					 "Kernel log",
					 "CPU quota",
					 "every CPU is covered",

					 HEAP_NAME_MALLOC,
					 HEAP_NAME_MMAP,
					 "[stack cut]",
					 "[unwind failed]",
					 "[ringside]",
					 "[unknown]",
					 "cpu-clock",
					 "cpu-cycles",
					 "bytes",
					 "uJ",
					 NULL };

void text_as_is(const GHmac *key, GString *out, const char *text)
{
	g_string_append(out, text);
}

void text_word(const GHmac *key, GString *out, const char *text)
{
	if (g_strv_contains(our_words, text))
		g_string_append(out, text);
	else
		standin_name(key, out, text);
}

void text_line(const GHmac *key, GString *out, const char *text)
{
	g_autofree char *line = g_strchomp(g_strdup(text));

	standin_name(key, out, line);
	if (g_str_has_suffix(text, "\n"))
		g_string_append_c(out, '\n');
}

/* Cuts a last "|number" off @text, and returns the number or NULL. */
static const char *take_number(char *text)
{
	char *bar = strrchr(text, '|'), *end;

	if (!bar)
		return NULL;
	(void)g_ascii_strtod(bar + 1, &end);
	if (*end || end == bar + 1)
		return NULL;
	*bar = '\0';
	return bar + 1;
}

/* "name", or for these three forms "track|name". */
static void add_marker_names(const GHmac *key, GString *out, char form,
			     char *names)
{
	char *bar = strchr("NGH", form) ? strchr(names, '|') : NULL;

	if (bar)
		*bar = '\0';
	standin_name(key, g_string_append_c(out, '|'), names);
	if (bar)
		standin_name(key, g_string_append_c(out, '|'), bar + 1);
}

/* A counter keeps its value. Any other number is a cookie, and often a pointer. */
static void add_marker_rest(const GHmac *key, GString *out, char form,
			    char *rest)
{
	const char *number = strchr("CSFGH", form) ? take_number(rest) : NULL;

	add_marker_names(key, out, form, rest);
	if (number && form == 'C')
		g_string_append_printf(out, "|%s", number);
	else if (number)
		g_string_append_printf(
			out, "|%" PRIu64,
			standin_pointer(key, strtoull(number, NULL, 10)));
}

/* "B|12|name", "E|12", "C|12|name|7", "S|12|name|cookie" and their kin. */
void text_marker(const GHmac *key, GString *out, const char *text)
{
	g_autofree char *line = g_strchomp(g_strdup(text));
	char *rest = line + 1;

	if (!*line || !strchr("BECISFNGH", *line) ||
	    (*rest != '|' && strcmp(line, "E") != 0)) {
		text_line(key, out, text);
		return;
	}

	if (*rest)
		rest += 1 + strspn(rest + 1, DIGITS);
	g_string_append_len(out, line, rest - line);
	if (*rest)
		add_marker_rest(key, out, *line, rest + (*rest == '|'));
	if (g_str_has_suffix(text, "\n"))
		g_string_append_c(out, '\n');
}

static bool is_disk(const char *name)
{
	return strlen(name) < DISK_NAME_MAX &&
	       !fnmatch(DISKS, name, FNM_EXTMATCH);
}

void text_disk(const GHmac *key, GString *out, const char *text)
{
	(is_disk(text) ? text_as_is : standin_name)(key, out, text);
}

void text_interface(const GHmac *key, GString *out, const char *text)
{
	(strcmp(text, "lo") ? standin_name : text_as_is)(key, out, text);
}

void text_track(const GHmac *key, GString *out, const char *text)
{
	const char *space = strchrnul(text, ' ');
	g_autofree char *first = g_strndup(text, space - text);

	if (*text == '/' || *text == '(') {
		standin_path(key, out, text);
	} else if (*space && is_one_of(space + 1, "received sent")) {
		text_interface(key, out, first);
		g_string_append(out, space);
	} else {
		(is_disk(text) ? text_as_is : text_word)(key, out, text);
	}
}

void text_object(const GHmac *key, GString *out, const char *text)
{
	(is_one_of(text, ANONYMOUS_FILES) ? text_as_is : standin_path)(key, out,
								       text);
}

/* "127.0.0.1:80" or "[::1]:80". */
static void add_endpoint(const GHmac *key, GString *out, const char *text)
{
	const char *port = strrchr(text, ':');
	bool is_ipv6 = *text == '[';
	g_autofree char *address = NULL;

	if (!port || port - text < 2 || port[1 + strspn(port + 1, DIGITS)]) {
		standin_name(key, out, text);
		return;
	}
	address = g_strndup(text + is_ipv6, port - text - (is_ipv6 ? 2 : 0));
	standin_address(key, g_string_append(out, is_ipv6 ? "[" : ""), address);
	g_string_append_printf(out, "%s%s", is_ipv6 ? "]" : "", port);
}

static void add_label(const GHmac *key, GString *out, const char *object)
{
	const char *space = strchrnul(object, ' '), *rest = space + !!*space;
	g_autofree char *first = g_strndup(object, space - object);

	if (is_one_of(first, "tcp udp unix"))
		(strcmp(first, "unix") ? add_endpoint : standin_path)(
			key, g_string_append_len(out, object, rest - object),
			rest);
	else if (g_str_has_prefix(object, "0x"))
		g_string_append_printf(
			out, "0x%" PRIx64,
			standin_pointer(key, strtoull(object, NULL, 16)));
	else
		text_object(key, out, object);
}

/* A label is the name of a call, a space and an object. A symbol has no space. */
void text_symbol(const GHmac *key, GString *out, const char *text)
{
	const char *space = strchrnul(text, ' ');

	g_string_append_len(out, text, space - text);
	if (*space)
		add_label(key, g_string_append_c(out, ' '), space + 1);
}

void text_workloads(const GHmac *key, GString *out, const char *text)
{
	g_auto(GStrv) names = workload_split(text);

	for (char **name = names; *name; name++) {
		standin_path(key, out, *name);
		if (name[1])
			g_string_append(out, ", ");
	}
}
