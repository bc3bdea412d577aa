/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding and loading the module, through kmod's programs. */
#ifndef CAPTURE_MODULE_H
#define CAPTURE_MODULE_H

#include "capture/control.h"

/* With no version if there is no such module. */
struct module_info {
	char version[32];
	char checksum[32]; /* of its source */
	bool is_signed;	   /* known only of an installed one */
};

bool module_is_loaded(void);
struct module_info module_loaded(void);
/* The one that modprobe would load into this kernel. */
struct module_info module_installed(void);
/* The error's code is EACCES if root could try, and else the kernel's or EIO. */
bool module_load(GError **error);
/* control_open(), which first loads the module if it has to. */
struct control *module_open(GError **error);

#endif
