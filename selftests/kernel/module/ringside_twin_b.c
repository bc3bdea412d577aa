// SPDX-License-Identifier: GPL-2.0-only

#define TWIN_INIT twin_b_init
#define TWIN_WAIT twin_b_wait
#include "ringside_twin.h"

module_init(twin_b_init);
