/* SPDX-License-Identifier: GPL-2.0-only */
/* What the verb holds of a recorder, which is in this process or under sudo. */
#ifndef CLI_RECORD_HANDLE_H
#define CLI_RECORD_HANDLE_H

#include "cli/record/options.h"
#include "cli/record/tellers.h"
#include "recorder/recorder.h"

struct recorder_handle {
	/* These two may be called again, and after it is done. */
	void (*end)(struct recorder_handle *handle, enum ending how);
	void (*snapshot)(struct recorder_handle *handle);
	void (*free)(struct recorder_handle *handle);
	bool done; /* and it has said how it went */
	bool ok;
	int reloader; /* a socket that asks for a reload, for the owner to take; or -1 */
};

/* Records in this process. Takes @control, and returns once the probes are live. */
struct recorder_handle *local_start(struct control *control,
				    const struct record_options *options,
				    struct tellers *tellers, GError **error);

#endif
