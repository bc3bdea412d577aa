/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each argument of each system call means. The module's plans, the decoding, the
 * classes and the redaction all follow from this table. Calls go by name, as their
 * numbers differ between machines.
 */
#ifndef CALLS_TABLE_H
#define CALLS_TABLE_H

#include "calls/names.h"

#define CALL_ARGUMENTS_MAX 6

/* clang-format off */
#define MEANINGS(each) \
	/* Numbers. An offset has 64 bits, and a split one always takes two registers. */ \
	each(int) each(unsigned) each(long) each(size) each(offset) each(split_offset) \
	each(hex) each(mode) each(constants) each(signal) each(fd) each(dirfd) \
	/* Those whose meaning depends on an earlier argument. */ \
	each(open_mode) each(fcntl_argument) each(protocol) each(option) each(futex_rest) \
	/* From here on they are pointers. What the first leads to is not recorded. */ \
	each(pointer) each(string) each(strings) each(address) each(new_address) \
	each(address_size) each(message) each(vectors) each(polls) each(time) \
	each(futex_time) each(fd_pair) each(status) each(open_how) each(clone_args)
/* clang-format on */

enum meaning {
	AS_NOTHING,
#define MEANING_CODE(name) AS_##name,
	MEANINGS(MEANING_CODE)
#undef MEANING_CODE
};

struct argument {
	const char *name;
	enum meaning meaning;
	const struct constant *constants; /* or NULL */
	const char *detail;		  /* the key of its detail, or NULL */
};

enum call_trait {
	/* The classes, which are strace's. */
	CLASS_FILE = 1 << 0,
	CLASS_DESC = 1 << 1,
	CLASS_NETWORK = 1 << 2,
	CLASS_PROCESS = 1 << 3,
	CLASS_MEMORY = 1 << 4,
	CLASS_SIGNAL = 1 << 5,
	CLASS_IPC = 1 << 6,

	RETURNS_FD = 1 << 8,
	RETURNS_ADDRESS = 1 << 9,
	RETURNS_BYTES = 1 << 10, /* that it has moved */
	RETURNS_NEVER = 1 << 11,
	/* After an interruption it may go on as restart_syscall(). */
	CALL_RESUMES = 1 << 12,
	CALL_EXECS = 1 << 13,
	/* Its times have 64 bits for a 32-bit task too. */
	CALL_TIME_64 = 1 << 14,
};

struct call {
	const char *name; /* NULL ends a table */
	unsigned int traits;
	struct argument arguments[CALL_ARGUMENTS_MAX + 1];
};

extern const struct call call_table[];
/* Those that take other arguments from a 32-bit task, or on Arm. */
extern const struct call call_table_i386[];
extern const struct call call_table_arm[];

/* For a call that is in none of them. It has six numbers, and no name. */
extern const struct call unknown_call;

/* NULL if it is unknown. */
const struct call *call_find(const char *name, bool is_32_bit);

/* The trait of "%file" and the like, UINT_MAX for "all", or else 0. */
unsigned int call_class(const char *name);
#define CALL_CLASSES \
	"%file, %desc, %network, %process, %memory, %signal, %ipc and all"

static inline bool call_is_in(const struct call *call, unsigned int class)
{
	return class == UINT_MAX || call->traits & class;
}

const char *meaning_name(enum meaning meaning);

/* Whether an argument or a detail of any call has this key. */
bool call_has_key(const char *key);

/* Whether a key is that of a string. Stored traces are read by this rule. */
static inline bool call_key_is_string(const char *key)
{
	return g_str_has_suffix(key, "path") || g_str_has_suffix(key, "name");
}

#endif
