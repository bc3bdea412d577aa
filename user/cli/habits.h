/* SPDX-License-Identifier: GPL-2.0-only */
/* How to spell here what people are used to typing for perf, strace and trace-cmd. */
#ifndef CLI_HABITS_H
#define CLI_HABITS_H

/* Both return NULL if it is no such habit. */
const char *habit_of_option(const char *verb, const char *option);
const char *habit_of_verb(const char *word);

#endif
