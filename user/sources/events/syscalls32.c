// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "capture/syscalls.h"
#include "sources/events/bundle.h"
#include "sources/events/encode.h"
#include "sources/events/syscalls32.h"
#include "wire/vocabulary.h"

static void open_generic(struct smb_writer *writer, uint64_t time, uint32_t tid,
			 const char *event, int id)
{
	generic_open(writer, time, tid, event);
	generic_text(writer, ARG_NAME, syscall_name(id, true) ?: "");
	generic_number(writer, "id", id);
}

void syscall32_write_enter(struct smb_writer *writer, uint64_t time,
			   const struct ringside_sys_enter *record)
{
	struct ringside_sys_enter native = *record;
	char name[] = "arg0";

	native.id = syscall_from_32_bit(record->id);
	if (native.id >= 0) {
		encode_sys_enter(writer, time, &native);
		return;
	}

	open_generic(writer, time, record->tid, GENERIC_SYS_ENTER_32,
		     record->id);
	for (int i = 0; i < RINGSIDE_SYSCALL_ARGS; i++, name[3]++)
		generic_number(writer, name, (uint32_t)record->args[i]);
	event_close(writer);
}

void syscall32_write_exit(struct smb_writer *writer, uint64_t time,
			  const struct ringside_sys_exit *record)
{
	struct ringside_sys_exit native = *record;

	native.id = syscall_from_32_bit(record->id);
	if (native.id >= 0) {
		encode_sys_exit(writer, time, &native);
		return;
	}

	open_generic(writer, time, record->tid, GENERIC_SYS_EXIT_32,
		     record->id);
	generic_number(writer, "ret", record->ret);
	event_close(writer);
}
