/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sequence has interned, for the rules that depend on where a text is used. */
#ifndef REDACT_DEFINITIONS_H
#define REDACT_DEFINITIONS_H

#include "wire/reader.h"

struct definitions;

struct definitions *definitions_new(void);
void definitions_free(struct definitions *definitions);
/* Takes an InternedData. */
void definitions_add(struct definitions *definitions, struct proto interned);

/* These two take NULL as empty. @table is a field of InternedData. "" if unknown. */
const char *definitions_text(const struct definitions *definitions,
			     uint32_t table, uint64_t iid);
/* Whether a frame in the kernel had that name, in the packet that defined the name. */
bool definitions_is_kernel_function(const struct definitions *definitions,
				    uint64_t iid);

#endif
