/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the model, capacity and frequencies of each CPU into the trace. */
#ifndef SOURCES_CPUS_H
#define SOURCES_CPUS_H

#include "smb/writer.h"

/* A CpuInfo packet. @root is where proc and sys are. */
void cpus_write_info(struct smb_writer *writer, uint64_t time,
		     const char *root);

/* The folder in sysfs of the CPU with that number, or NULL past the last. */
char *cpus_folder(const char *root, unsigned int cpu);

#endif
