// SPDX-License-Identifier: GPL-2.0-only

#define TWIN_INIT twin_a_init
#define TWIN_WAIT twin_a_wait
#include "ringside_twin.h"

module_init(twin_a_init);
