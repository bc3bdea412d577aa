/* SPDX-License-Identifier: GPL-2.0-only */
/* Converts between system calls' names and numbers, also for 32-bit tasks. */
#ifndef CAPTURE_SYSCALLS_H
#define CAPTURE_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

/* Negative if there is no such call. */
int syscall_number(const char *name, bool is_32_bit);
/* Interned, or NULL if unknown. */
const char *syscall_name(int number, bool is_32_bit);
/* The same by an id of uapi/calls.h, so also for one of socketcall()'s. */
const char *syscall_name_of_id(unsigned int id);

/* The 64-bit number of a 32-bit task's call; negative if it has none. */
int syscall_from_32_bit(int number);

#endif
