/* SPDX-License-Identifier: GPL-2.0-only */
/* What --strict refuses: a trace or a question on which a check could pass by mistake. */
#ifndef CLI_ASK_STRICT_H
#define CLI_ASK_STRICT_H

#include "cli/ask/question.h"

/* A new list of the reasons, which is empty if all is well. */
GPtrArray *strict_reasons(const struct question *question,
			  const struct model *model);

#endif
