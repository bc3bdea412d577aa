/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocates and frees the tables that a recording's probes use. */
#ifndef _RINGSIDE_TRACER_H
#define _RINGSIDE_TRACER_H

#include "probe.h"
#include "uapi/calls.h"

/* Allocates the tables that the events of @tr->config need. */
int rs_tracer_init(struct rs_tracer *tr);
/* Once the probes are detached: waits for the interrupts that they raised. */
void rs_tracer_sync(struct rs_tracer *tr);
void rs_tracer_uninit(struct rs_tracer *tr);

/* For a tracer with ringside/calls, before its probes are attached. */
int rs_tracer_plan_call(struct rs_tracer *tr, const struct ringside_call_plan *plan);

#endif
