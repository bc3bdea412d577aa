/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets share. They are one program, and run one at a time. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <glib.h>
#include <stdio.h>

#include "mock.h"
#include "wire/reader.h"
#include "smb/writer.h"

struct catalog;

struct target {
	const char *name;
	/* @text is the same bytes, with a NUL after them. */
	void (*run)(struct proto input, char *text);
	/* For seeds that our own C writes, or NULL. seeds.py has the others. */
	void (*seed)(void);
	bool is_protobuf;
};

extern const struct target chunks_target, config_target, elf_target,
	events_target, ipc_target, jit_target, markers_target, options_target,
	proc_target, query_target, question_target, rings_target, trace_target,
	tracefs_target;

/* Unlike assert(), never compiled out. */
#define require(condition) \
	((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

static inline struct proto proto_of(const GByteArray *bytes)
{
	return (struct proto){ bytes->data, bytes->len ?
						    bytes->data + bytes->len :
						    bytes->data };
}

/* targets.c. Each target has its own folder of seeds in $FUZZ_SEEDS. */
extern const struct target *const targets[];
char *target_seeds(const struct target *target);
void target_seed(const struct target *target);
void target_run(const struct target *target, const uint8_t *data, size_t size);
void add_seed(const void *data, size_t size);

/* support.c */
void append_field(GByteArray *to, uint32_t tag, const void *data, size_t size);
void append_number(GByteArray *to, uint32_t tag, uint64_t number);
/* A file with @bytes alone, at a descriptor that stays the same. */
int input_file(struct proto bytes);
const char *input_path(struct proto bytes);
/* A folder that lasts as long as the program. */
const char *scratch(void);
/* These make @name in it, with the folders above. */
void scratch_file(const char *name, const char *text);
void scratch_link(const char *name, const char *to);
/* Some fast events, and a small tracefs in that folder. */
const struct catalog *small_catalog(void);
/* An argv, from one argument a line. */
char **arguments_in(const char *verb, const char *text);

/* sink.c: an embedded service, each of whose packets must be well formed. */
struct sink {
	struct service *service;
	struct smb_arbiter *arbiter;
	struct smb_writer *writer;
};

struct sink sink_open(void);
/* Frees it, and requires that the service had nothing to refuse. */
void sink_close(struct sink *sink);
void sink_free(struct sink *sink);
/* The trace since the last sink_open(). */
GByteArray *sink_trace(void);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
/* mutate.c: changes one field, or adds one of @other unless that is absent. */
size_t mutate_message(uint8_t *data, size_t size, size_t room,
		      struct proto other, unsigned int seed);

#endif
