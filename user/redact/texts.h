/* SPDX-License-Identifier: GPL-2.0-only */
/* Texts that have a form, of which some parts are kept and the others replaced. */
#ifndef REDACT_TEXTS_H
#define REDACT_TEXTS_H

#include "redact/standins.h"

text_rule text_as_is;
/* Kept if it is one of Ringside's own words, and else replaced. */
text_rule text_word;
/* A line of a log, with or without its line feed. */
text_rule text_line;
/* What a program wrote to trace_marker. */
text_rule text_marker;
/* Kept if a driver of disks gives such names. */
text_rule text_disk;
text_rule text_interface;
text_rule text_track;
/* The name of a WaitObject. */
text_rule text_object;
/* A kernel symbol, or the label of a sleep, which is in the same table. */
text_rule text_symbol;
/* A list, as --cgroup takes it. */
text_rule text_workloads;

#endif
