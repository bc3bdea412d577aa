/* SPDX-License-Identifier: GPL-2.0-only */
/* The handlers of the probes that users put on functions. ../functions.h attaches them. */
#ifndef _RINGSIDE_PROBES_HITS_H
#define _RINGSIDE_PROBES_HITS_H

#include "compat/tracing.h"
#include "compat/uprobes.h"
#include "probe.h"

/**
 * struct rs_site - a probed function of the kernel's, or instruction of a program's
 * @kretprobe: for the first. Each instance has room for a stack pointer.
 * @uprobe: for the second
 * @tr: whose it is
 * @id: as its owner knows it
 */
struct rs_site {
	union {
		struct kretprobe kretprobe;
		struct rs_uprobe uprobe;
	};
	struct rs_tracer *tr;
	u32 id;
};

RS_UPROBE_HANDLER(rs_hit_instruction);
int rs_hit_entry(struct kretprobe_instance *instance, struct pt_regs *regs);
int rs_hit_return(struct kretprobe_instance *instance, struct pt_regs *regs);

#endif
