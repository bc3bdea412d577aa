/* SPDX-License-Identifier: GPL-2.0-only */
/* The fast lane: events with probes of our own. Finds those this kernel has, and attaches them. */
#ifndef _RINGSIDE_EVENTS_H
#define _RINGSIDE_EVENTS_H

#include <linux/skbuff.h>

struct rs_tracer;

/* A set of events is a bitmap, by enum ringside_event_id. */
extern unsigned long rs_events_available[];

/* The id of an available event, or -ENOENT. */
int rs_event_find(const char *name);
void rs_events_add_always(unsigned long *set);
bool rs_events_have_hooks(const unsigned long *set);
int rs_events_put_names(struct sk_buff *skb, const unsigned long *set);

/*
 * Attaching and detaching take the kernel's own locks and wait for grace periods,
 * so only a recording's worker does them. @attached starts as an empty list. After
 * a failure it holds what did attach.
 */
int rs_events_attach(struct list_head *attached, struct rs_tracer *tr);
/* Returns once no CPU is inside one of those probes. */
void rs_events_detach(struct list_head *attached);
/* Counts the calls that the kernel could not give to a hook as lost. */
void rs_events_count_missed(struct list_head *attached);

void rs_events_init(void);

#endif
