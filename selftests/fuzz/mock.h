/* SPDX-License-Identifier: GPL-2.0-only */
/* Replaces a function of the product in a test program. */
#ifndef FUZZ_MOCK_H
#define FUZZ_MOCK_H

/* The makefiles find each use, and give the linker a --wrap for it. */
#define MOCK(function)                      \
	typeof(function) __wrap_##function; \
	typeof(function) __real_##function

#endif
