/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the objects that follow a struct ringside_wait, and makes text of their parts. */
#ifndef SOURCES_WAITS_OBJECTS_H
#define SOURCES_WAITS_OBJECTS_H

#include <arpa/inet.h>

#include "tables/mounts.h"
#include "uapi/waits.h"

/* A wait as the module describes it. */
struct raw_wait {
	const struct ringside_wait *wait;
	const uint8_t *end; /* of its record */
	uint32_t tid;	    /* of the sleeper */
};

struct raw_objects {
	const struct ringside_object *at[RINGSIDE_OBJECTS_MAX];
	unsigned int count;
	const uint8_t *rest; /* of the record */
};

bool object_is_whole(const struct ringside_object *object, size_t room);

/* It stops at the first that is not whole, and then there is no rest. */
struct raw_objects objects_of(const struct raw_wait *raw);

/* A path, or the kernel's name for it. NULL if it has none. */
char *object_name(const struct ringside_object *object, struct mounts *mounts,
		  uint32_t tid);
/* The same, but a socket goes by its server and a futex by its address. */
char *object_label(const struct ringside_object *object, struct mounts *mounts,
		   uint32_t tid);
void format_address(char text[static INET6_ADDRSTRLEN],
		    const uint8_t address[static 16]);

#endif
