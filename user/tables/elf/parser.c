// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "tables/elf/parser.h"
#include "tables/elf/sandbox.h"

/* A wait is many short sleeps, so that the fetcher sees that it is no stall. */
#define TICK_MS 100
#define REQUEST_TICKS 50
#define START_TICKS 500

/* What is loaded of a file, by how often the parser has failed on it. */
enum {
	TRY_ALL,
	TRY_ALL_AGAIN, /* other files may have filled the first parser's memory */
	TRY_WITHOUT_LINES,
	TRY_SYMBOLS,
	TRY_RULES,
	TRY_NOTHING
};

static GMutex lock;
static pid_t supervisor;
static int control, channel;
static __thread bool gave_up;

static void replace_parser(void)
{
	int ends[2] = { -1, -1 };

	close(channel);
	if (!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		message_send(control, "", 1, ends[1]);
		close(ends[1]);
	}
	channel = ends[0];
}

static bool exchange(struct parse_request request, int fd,
		     union parse_reply *reply, int ticks)
{
	bool sent = message_send(channel, &request, sizeof(request), fd);

	while (sent && ticks && !message_wait(channel, TICK_MS))
		ticks--;
	if (sent && ticks &&
	    message_receive(channel, reply, sizeof(*reply), NULL))
		return true;

	replace_parser();
	return false;
}

bool parser_start(void)
{
	union parse_reply reply;
	int ends[2];

	supervisor = control = channel = -1;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	control = ends[0];
	supervisor = sandbox_start(ends[1]);
	close(ends[1]);
	replace_parser();

	/* Any answer shows that the sandbox could be set up. */
	return exchange((struct parse_request){ .operation = PARSE_UNLOAD }, -1,
			&reply, START_TICKS);
}

void parser_stop(void)
{
	close(channel);
	close(control);
	if (supervisor > 0 && !kill(supervisor, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(supervisor, NULL, 0));
}

bool parser_gave_up(void)
{
	bool result = gave_up;

	gave_up = false;
	return result;
}

static bool ask_twice(struct parse_request request, int fd,
		      union parse_reply *reply)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	for (int try = 0; try < 2; try++)
		if (exchange(request, fd, reply, REQUEST_TICKS))
			return true;
	gave_up = true;
	return false;
}

bool parser_find_part(int fd, enum elf_part part,
		      struct range ranges[RANGES_MAX])
{
	union parse_reply reply;

	if (!ask_twice((struct parse_request){ PARSE_FIND_PART, .part = part },
		       fd, &reply))
		return false;
	memcpy(ranges, reply.part, sizeof(reply.part));
	return true;
}

bool parser_describe(int fd, struct elf_info *info)
{
	union parse_reply reply;

	if (!ask_twice((struct parse_request){ .operation = PARSE_DESCRIBE },
		       fd, &reply))
		return false;
	*info = reply.info;
	info->debug_link[NAME_MAX] = '\0';
	info->shared_link[NAME_MAX] = '\0';
	if (strstr(info->shared_link, ".."))
		*info->shared_link = '\0';
	/* The link is a file's name. A path could lead us to any file at all. */
	if (strchr(info->debug_link, '/'))
		*info->debug_link = '\0';
	return info->class && info->nr_segments <= SEGMENTS_MAX &&
	       info->build_id.size <= RINGSIDE_BUILD_ID_MAX &&
	       info->shared_id.size <= RINGSIDE_BUILD_ID_MAX;
}

static bool ask_about(const struct elf_file *file, int operation, int fd,
		      uint64_t address, union parse_reply *reply)
{
	return exchange((struct parse_request){ operation, .file = file->fd,
						.address = address },
			fd, reply, REQUEST_TICKS);
}

bool parser_load_symbols(const struct elf_file *file)
{
	return ask_about(file, PARSE_LOAD_SYMBOLS,
			 file->debug < 0 ? file->fd : file->debug, 0,
			 &(union parse_reply){});
}

static bool load_lines(const struct elf_file *file, union parse_reply *reply)
{
	if (file->lines < 0 || file->failures >= TRY_WITHOUT_LINES)
		return true;
	return (file->shared < 0 ||
		ask_about(file, PARSE_LOAD_SHARED, file->shared, 0, reply)) &&
	       ask_about(file, PARSE_LOAD_LINES, file->lines, 0, reply);
}

static bool try_lookup(const struct elf_file *file, uint64_t address,
		       union parse_reply *reply)
{
	if (!ask_about(file, PARSE_LOOK_UP, -1, address, reply))
		return false;
	if (reply->lookup.range.end)
		return true;

	return (file->failures == TRY_RULES || parser_load_symbols(file)) &&
	       (file->failures == TRY_SYMBOLS ||
		ask_about(file, PARSE_LOAD_RULES, file->fd, 0, reply)) &&
	       load_lines(file, reply) &&
	       ask_about(file, PARSE_LOOK_UP, -1, address, reply);
}

static bool are_in_bounds(const struct rules *rules)
{
	if (rules->count > OPS_MAX || rules->return_reg >= RINGSIDE_REGS_MAX)
		return false;
	for (int i = 0; i < rules->count; i++)
		if (rules->ops[i].reg >= RINGSIDE_REGS_MAX)
			return false;
	return true;
}

void parser_look_up(struct elf_file *file, uint64_t address,
		    struct elf_lookup *lookup)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	union parse_reply reply;

	while (file->failures < TRY_NOTHING &&
	       !try_lookup(file, address, &reply))
		file->failures += 1 + (file->failures == TRY_ALL_AGAIN &&
				       file->lines < 0);
	if (file->failures == TRY_ALL_AGAIN)
		file->failures = TRY_ALL;
	gave_up |= file->failures != TRY_ALL;

	if (file->failures == TRY_NOTHING)
		*lookup = (struct elf_lookup){ .range.end = UINT64_MAX };
	else
		*lookup = reply.lookup;
	lookup->function[FUNCTION_NAME_MAX] = '\0';
	lookup->texts[PLACES_TEXT_SIZE - 1] = '\0';
	lookup->nr_places = MIN(lookup->nr_places, PLACES_MAX);
	if (!are_in_bounds(&lookup->rules))
		lookup->rules.count = 0;
}

bool parser_match(const struct elf_file *file, const char *glob, bool is_static,
		  struct elf_match *match)
{
	struct parse_request request = { is_static ? PARSE_MATCH_STATIC :
						     PARSE_MATCH_FUNCTION,
					 .file = file->fd };
	union parse_reply reply;

	g_strlcpy(request.pattern, glob, sizeof(request.pattern));
	do {
		request.address = match->next;
		if (!exchange(request, is_static ? file->fd : -1, &reply,
			      REQUEST_TICKS))
			return false;
		*match = reply.match;
		if (match->kind && match->next <= request.address)
			return false;
	} while (match->kind == MATCH_NOT_YET);
	match->name[FUNCTION_NAME_MAX] = '\0';
	return true;
}

bool parser_find_exits(const struct elf_file *file, uint64_t address,
		       struct elf_exits *exits)
{
	union parse_reply reply;

	if (!ask_about(file, PARSE_FIND_EXITS, file->fd, address, &reply))
		return false;
	*exits = reply.exits;
	return exits->count <= SITES_MAX && exits->problem < NR_EXITS_PROBLEMS;
}

void parser_forget(const struct elf_file *file)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	union parse_reply reply;

	if (file->fd < 0)
		return;
	ask_about(file, PARSE_UNLOAD, -1, 0, &reply);
	close(file->fd);
	if (file->debug >= 0)
		close(file->debug);
	if (file->shared >= 0)
		close(file->shared);
}
