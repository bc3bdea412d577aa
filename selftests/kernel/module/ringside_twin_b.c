// SPDX-License-Identifier: GPL-2.0-only

#define TWIN_WAIT twin_b_wait
#include "ringside_twin.h"
