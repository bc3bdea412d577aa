// SPDX-License-Identifier: GPL-2.0-only
/* Where the kernel's own code comes and goes: modules, and BPF programs. */

#include <linux/filter.h>
#include <linux/module.h>
#include <trace/events/module.h>

#include "probe.h"

static struct ringside_code *write_code(struct rs_tracer *tr, struct rs_ring *ring,
					const void *start, size_t size, const char *name)
{
	size_t name_size = strnlen(name, MODULE_NAME_LEN) + 1;
	struct ringside_code *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_CODE, sizeof(*record) + name_size);
	if (!record)
		return NULL;

	memset_after(record, 0, sized);
	strscpy(record->name, name, name_size);
	if (tr->config.sees_addresses) {
		record->start = (unsigned long)start;
		record->size = size;
	}
	return record;
}

/* Its symbols must be read before it is unloaded. */
RS_DEFINE_PROBE(probe_load, IDENTITY, TP_PROTO(struct module *module), TP_ARGS(module))
{
	write_code(tr, ring, rs_module_text(module), rs_module_text_size(module), module->name);
	rs_ring_hurry(ring);
}

RS_DEFINE_PROBE(probe_free, IDENTITY, TP_PROTO(struct module *module), TP_ARGS(module))
{
	struct ringside_code *record;

	record = write_code(tr, ring, rs_module_text(module), rs_module_text_size(module),
			    module->name);
	if (record)
		record->is_gone = true;
}

RS_DEFINE_SOURCES(modules, RS_TRACEPOINT(module_free, probe_free),
		  RS_TRACEPOINT(module_load, probe_load));

static bool write_program(struct rs_tracer *tr, struct rs_ring *ring, struct bpf_prog *prog,
			  bool is_gone)
{
	struct ringside_code *record;

	if (!prog->jited)
		return true;

	/* A subprogram's name is only in its BTF. */
	record = write_code(tr, ring, prog->bpf_func, prog->jited_len,
			    prog->is_func ? "" : prog->aux->name);
	if (record) {
		memcpy(record->tag, prog->tag, sizeof(record->tag));
		record->is_bpf = true;
		record->is_gone = is_gone;
	}
	return true;
}

static bool on_add(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return write_program(tr, ring, rs_hook_argument(regs, 0), false);
}

static bool on_delete(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct bpf_prog *prog = rs_hook_argument(regs, 0);
	u32 i;

	for (i = 0; i < prog->aux->func_cnt; i++)
		write_program(tr, ring, prog->aux->func[i], true);
	return write_program(tr, ring, prog, true);
}

static const struct rs_hook hooks[] = {
	{ "bpf_prog_kallsyms_del_all", RINGSIDE_RING_IDENTITY, on_delete },
	{ "bpf_prog_kallsyms_add", RINGSIDE_RING_IDENTITY, on_add },
	{}
};

RS_DEFINE_SOURCES(bpf_programs, { .hooks = hooks });
