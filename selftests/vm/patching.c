// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: patching SECONDS
 * Patches an int3 in and out of code that another CPU runs, as the kernel does
 * to a tracepoint but far more often. It fails if that CPU meets the int3 after
 * it has gone, which no real one can: see docs/testing.md.
 */

#include <cpuid.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
	INT3 = 0xcc,
	NOP = 0x90,
	RET = 0xc3
};

static volatile unsigned char *code;
static _Atomic unsigned long calls, traps;

static void on_trap(int number)
{
	traps++;
}

static void *call_for_ever(void *unused)
{
	unsigned int a, b, c, d;

	for (;; calls++) {
		/* This serializes, so the call must see every earlier patch. */
		__cpuid(0, a, b, c, d);
		((void (*)(void))code)();
	}
	return NULL;
}

/* The first may have begun already. The second has not. */
static void wait_for_two_calls(void)
{
	for (unsigned long until = calls + 2; calls < until;)
		continue;
}

int main(int argc, char **argv)
{
	time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 60);
	unsigned long patches = 0, before;
	pthread_t caller;

	code = mmap(NULL, 2, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return 2;
	code[0] = NOP;
	code[1] = RET;
	signal(SIGTRAP, on_trap);
	if (pthread_create(&caller, NULL, call_for_ever, NULL))
		return 2;

	for (; time(NULL) < end; patches++) {
		code[0] = INT3;
		code[0] = NOP;
		__sync_synchronize();
		wait_for_two_calls();
		before = traps;
		wait_for_two_calls();
		if (traps != before) {
			printf("a stale int3 after %lu patches\n", patches);
			return 1;
		}
	}
	printf("no stale int3 in %lu patches\n", patches);
	return 0;
}
