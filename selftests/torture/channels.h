/* SPDX-License-Identifier: GPL-2.0-only */
/* One of each thing that a task can wait for, and how the module should describe it. */
#ifndef TORTURE_CHANNELS_H
#define TORTURE_CHANNELS_H

#include "records.h"

struct channel {
	int fd;	  /* to wait on */
	int peer; /* to end the wait with, or -1 */
	/* The description. What a kind's objects do not have is 0. */
	uint8_t type;
	uint8_t flags;
	uint64_t ino, peer_ino;
	uint16_t port, peer_port;
	const char *address;
	char name[64]; /* how a name ends; "@" stands for a NUL */
};

struct channel_kind {
	const char *name;
	void (*open)(struct channel *channel);
	/* Sleeps in the system call of this number. */
	long call;
	void (*wait)(int fd);
	/* Ends that sleep. It is NULL if the sleep ends by itself. */
	void (*end)(const struct channel *channel);
	/* The events to poll for, or 0 if that would not wait. */
	short events;
};

extern const struct channel_kind channel_kinds[];
extern const size_t nr_channel_kinds;

struct channel channel_open(const struct channel_kind *kind);
void channel_close(struct channel *channel);
/* An anonymous file's id is learnt from the first object that fits otherwise. */
bool channel_is(struct channel *channel, const struct ringside_object *object);

#endif
