// SPDX-License-Identifier: GPL-2.0-only
/* What family.sh compiles in place of probes that do not fit this kernel. */

#include <linux/module.h>

MODULE_INFO(left_out, RS_FAMILY);
