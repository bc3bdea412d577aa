/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the system calls of 32-bit tasks, whose numbers importers do not know. */
#ifndef SOURCES_EVENTS_SYSCALLS32_H
#define SOURCES_EVENTS_SYSCALLS32_H

#include "smb/writer.h"
#include "uapi/records.h"

/*
 * As events of the open bundle: under the 64-bit number of the same call, or
 * by name in the generic form if there is no such call.
 */
void syscall32_write_enter(struct smb_writer *writer, uint64_t time,
			   const struct ringside_sys_enter *record);
void syscall32_write_exit(struct smb_writer *writer, uint64_t time,
			  const struct ringside_sys_exit *record);

#endif
