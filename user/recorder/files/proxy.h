/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A child that opens, writes and names files for the recorder, one at a time.
 *
 * A thread would not do. One that waits for a frozen file system cannot be
 * killed, and nor can one that closes a file whose FUSE server has stopped, so
 * its process could never exit.
 */
#ifndef RECORDER_FILES_PROXY_H
#define RECORDER_FILES_PROXY_H

#include "recorder/files/destination.h"
#include "service/output.h"

enum proxy_request {
	PROXY_OPEN, /* the first file; a write opens each later one */
	PROXY_KEEP,
	PROXY_KEEP_CUT, /* it is not whole */
	PROXY_DISCARD,
	PROXY_PRUNE, /* the series, by age */
	PROXY_WRITE, /* from here on, for proxy.c alone */
	PROXY_WRITE_AND_KEEP,
	PROXY_TAKE_BACK,
	PROXY_LEND,
};

struct proxy;

struct proxy *proxy_new(const struct destination *to, GError **error);
/* Removes a file that was not kept, unless the proxy was abandoned. */
void proxy_free(struct proxy *proxy);
/* Makes every write fail at once, also one that is waiting. */
void proxy_disconnect(struct proxy *proxy);
/* The same, for a child that is stuck. Its file stays. */
void proxy_abandon(struct proxy *proxy);

/*
 * The file for a struct output to write to from its thread. Make no other
 * request of the proxy while that output has data waiting.
 */
struct output_file *proxy_file(struct proxy *proxy);

/* Waits for a file to open, and returns a descriptor to pass on, or -1. */
int proxy_borrow_file(struct proxy *proxy, GError **error);

/* Asking never waits, and nor does the answer once proxy_fd() is readable. */
void proxy_ask(struct proxy *proxy, enum proxy_request request);
/* @text is the whole file. */
void proxy_ask_to_keep_text(struct proxy *proxy, const char *text);
int proxy_fd(const struct proxy *proxy);
bool proxy_answer(struct proxy *proxy, GError **error);

/* What the file is called: its partial name, until it is kept. */
const char *proxy_name(const struct proxy *proxy);
/* A counter that grows while the child makes progress. */
uint64_t proxy_progress(const struct proxy *proxy);

#endif
