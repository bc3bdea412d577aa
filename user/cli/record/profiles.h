/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of profiles. */
#ifndef CLI_RECORD_PROFILES_H
#define CLI_RECORD_PROFILES_H

#include "cli/record/options.h"

/*
 * @text is the value after '=', or NULL. If it is NULL and the word @next looks
 * like a value, these two take that and advance optind.
 */
bool take_profile(struct profile_config *profile, const char *text,
		  const char *next, GError **error);
bool take_off_cpu(struct profile_config *profile, const char *text,
		  const char *next, GError **error);
bool take_heap(struct record_options *options, const char *text,
	       GError **error);
bool take_heap_period(struct profile_config *profile, const char *text,
		      GError **error);
bool take_heap_interval(struct profile_config *profile, const char *text,
			GError **error);
bool take_stack_size(struct profile_config *profile, const char *text,
		     GError **error);

/* Checks that they go together, and fills in the defaults. */
bool complete_profiles(struct record_options *options, GError **error);

#endif
