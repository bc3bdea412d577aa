// SPDX-License-Identifier: GPL-2.0-only

#include <process_tree.pb.h>

#include "redact/processes.h"
#include "redact/texts.h"

#define PROCESS(name) ProcessTree_Process_##name##_tag
#define KTHREADD 2

/* clang-format off */
const struct rule thread_rules[] = {
	TEXT(ProcessTree_Thread, name, text_as_is)
	NUMBERS(ProcessTree_Thread)
	{}
};

static const struct rule process_rules[] = {
	NESTED(ProcessTree_Process, threads_deprecated, thread_rules)
	NUMBERS(ProcessTree_Process)
	{}
};
/* clang-format on */

/* A server may write anything over its command line, such as "sshd: ann@pts/0". */
static bool is_title(const char *word)
{
	return strpbrk(word, " \t\n:=@");
}

void text_program(const GHmac *key, GString *out, const char *text)
{
	(is_title(text) ? standin_name : standin_program)(key, out, text);
}

/* The name of its main thread, if @tree has that. */
static struct proto comm_of(struct proto process, struct proto tree)
{
	uint64_t pid = proto_number(process, PROCESS(pid));

	proto_for_each(thread, tree, ProcessTree_threads_tag)
		if (proto_number(thread.bytes, ProcessTree_Thread_tid_tag) ==
		    pid)
			return proto_bytes(thread.bytes,
					   ProcessTree_Thread_name_tag);
	return (struct proto){};
}

static bool has_only_name(struct proto process)
{
	return proto_number(process, PROCESS(cmdline_is_comm)) ||
	       proto_number(process, PROCESS(is_kthread)) ||
	       proto_number(process, PROCESS(ppid)) == KTHREADD;
}

/* In a trace of the first release, only its verb tells which process recorded it. */
static void copy_verb(struct copier *c, const char *program,
		      struct proto_field word)
{
	g_autofree char *name = g_path_get_basename(program), *verb = NULL;

	if (strcmp(name, "ringside") != 0 || !proto_next_of(&word, word.tag))
		return;
	verb = text_of(word.bytes);
	if (!strcmp(verb, "record"))
		copy_string(c, word.tag, verb, text_as_is);
}

static void copy_cmdline(struct copier *c, struct proto process,
			 struct proto tree)
{
	struct proto_field word = { .rest = process };
	g_autofree char *program = NULL;
	struct proto comm;

	if (!proto_next_of(&word, PROCESS(cmdline)))
		return;
	program = text_of(word.bytes);

	if (has_only_name(process)) {
		copy_text(c, &word, text_as_is);
	} else if (is_title(program) && (comm = comm_of(process, tree)).pos) {
		word.bytes = comm;
		copy_text(c, &word, text_as_is);
	} else {
		copy_text(c, &word, text_program);
		copy_verb(c, program, word);
	}
}

void copy_process(struct copier *c, const struct proto_field *process,
		  struct proto tree)
{
	size_t start = copy_begin(c, process->tag);

	copy_fields(c, process->bytes, process_rules);
	copy_cmdline(c, process->bytes, tree);
	copy_end(c, start);
}
