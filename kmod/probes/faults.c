// SPDX-License-Identifier: GPL-2.0-only
/* Page faults. One that a probe causes nests in it, like an interrupt. */

#include "probe.h"

RS_DEFINE_EVENT(page_fault_user,
		TP_PROTO(unsigned long address, struct pt_regs *regs, unsigned long error_code),
		TP_ARGS(address, regs, error_code))
{
	record->address = address;
	record->ip = instruction_pointer(regs);
	record->error_code = error_code;
}

RS_DEFINE_EVENT(page_fault_kernel,
		TP_PROTO(unsigned long address, struct pt_regs *regs, unsigned long error_code),
		TP_ARGS(address, regs, error_code))
{
	record->address = address;
	record->ip = instruction_pointer(regs);
	record->error_code = error_code;
}
