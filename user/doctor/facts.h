/* SPDX-License-Identifier: GPL-2.0-only */
/* Gathers the facts about this machine that decide whether it can record. */
#ifndef DOCTOR_FACTS_H
#define DOCTOR_FACTS_H

#include "capture/module.h"
#include "recorder/omissions.h"

#define DEVICE_GROUP "ringside"

enum lockdown {
	LOCKDOWN_NONE,
	LOCKDOWN_INTEGRITY,
	LOCKDOWN_CONFIDENTIALITY,
};

struct facts {
	char *release; /* of the kernel */
	bool debian;
	bool container;
	bool headers;
	bool source;	 /* DKMS has the source of our version */
	char *build_log; /* of a build that failed, or NULL */

	struct module_info installed;
	struct module_info loaded;
	GError *load_error; /* as from module_load(), or NULL */
	bool in_use;
	bool compatible; /* true unless the module has said otherwise */

	bool needs_signature;
	bool secure_boot;
	const char *certificate; /* where DKMS keeps its own */
	enum lockdown lockdown;

	GError *open_error;  /* as from control_open(), or NULL */
	char *device_number; /* "major:minor", or NULL */
	bool root;
	char *user;
	bool group_exists;
	bool group_may_open;
	bool in_group; /* by the group's list, whatever this login has */

	bool has_tracefs;
	bool tracefs_mounted;
	char *tracefs; /* NULL if it cannot be read */

	bool has_tried;		    /* to configure a default recording */
	GError *trial_error;	    /* or NULL */
	struct omissions omissions; /* of that, and of those that are running */
	char *fate; /* of the last recording that has ended badly, or NULL */
	uint32_t ended_id;
	uint64_t sample_rate; /* the most that the kernel allows, or 0 */
	bool is_disk_full;    /* where a trace would go by default */
};

/* Like a recording, this loads the module and mounts tracefs if it may. */
void facts_gather(struct facts *facts);
void facts_clear(struct facts *facts);

#endif
