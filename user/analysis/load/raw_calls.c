// SPDX-License-Identifier: GPL-2.0-only
#include <seccomp.h>

#include "analysis/load/raw_calls.h"
#include "wire/vocabulary.h"

static uint32_t architecture(const char *machine)
{
	if (g_str_has_prefix(machine, "arm"))
		return SCMP_ARCH_ARM;
	return *machine == 'i' ? SCMP_ARCH_X86 :
				 seccomp_arch_resolve_name(machine);
}

const char *raw_call_name(const struct model *model, struct raw_calls *calls,
			  const struct trace_event *event)
{
	uint64_t number = MIN((uint64_t)event_number(event, "id"),
			      G_N_ELEMENTS(calls->names) - 1);
	uint32_t *name = &calls->names[number];
	char *known;

	if (*event_text(event, ARG_NAME))
		return event_text(event, ARG_NAME);
	if (!*name) {
		known = seccomp_syscall_resolve_num_arch(
			architecture(
				model_text(model, model->facts.architecture)),
			(int)number);
		*name = names_id(model->names, known ?: "unknown system call");
		free(known);
	}
	return model_text(model, *name);
}
