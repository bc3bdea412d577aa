/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes network traffic and energy use as counter tracks that start at 0. */
#ifndef SOURCES_COUNTERS_METERS_H
#define SOURCES_COUNTERS_METERS_H

#include "sources/slices/tracks.h"

struct meters;

struct meters *meters_new(struct tracks *tracks);
void meters_free(struct meters *meters);

/* @path has the form of /proc/net/dev. */
void meters_poll_network(struct meters *meters, const char *path,
			 uint64_t time);
/* @pattern is a glob of files that count microjoules. */
void meters_poll_energy(struct meters *meters, const char *pattern,
			uint64_t time);

#endif
