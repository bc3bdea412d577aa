/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds and loads the kernel module, as modprobe would. */
#ifndef CAPTURE_MODULE_H
#define CAPTURE_MODULE_H

#include "capture/control.h"

/* The version is empty if there is no such module. */
struct module_info {
	char version[32];
	char checksum[32]; /* of its source */
	bool is_signed;	   /* known only of an installed one */
};

bool module_is_loaded(void);
struct module_info module_loaded(void);
/* The one that modprobe would load into this kernel. */
struct module_info module_installed(void);
/*
 * Fails with ENOENT if it is not installed, EACCES unless we are root, EPERM, ENOKEY
 * or EKEYREJECTED if the kernel refused it so, and otherwise with EIO.
 */
bool module_load(GError **error);
/* control_open(), which first loads the module if it has to. */
struct control *module_open(GError **error);

#endif
