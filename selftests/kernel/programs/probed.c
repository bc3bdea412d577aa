// SPDX-License-Identifier: GPL-2.0-only
/* usage: probed SCENE COUNT  Functions that end in every way. It prints a sum of their results. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1 /* NOLINT */
#include <sys/sdt.h>

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa, optimize("O2"))) static
#endif

#define SEMAPHORE(name)         \
	__attribute__((section( \
		".probes"))) volatile unsigned short shop_##name##_semaphore

SEMAPHORE(sale__start);
SEMAPHORE(sale__done);
SEMAPHORE(bell);

static jmp_buf escape;

/* One in twenty is slow. */
FUNCTION long serve(long number)
{
	if (number % 20 == 19)
		usleep(100000);
	return number;
}

FUNCTION long pass_on(long number)
{
	return serve(number + 1);
}

FUNCTION long recurse(long levels)
{
	volatile long below = levels ? recurse(levels - 1) : 0;

	return below + 1;
}

FUNCTION long jump_if_odd(long number)
{
	if (number % 2)
		longjmp(escape, 1);
	return number;
}

FUNCTION long try_jump(long number)
{
	return setjmp(escape) ? 1000 : jump_if_odd(number) + 1;
}

/* Like PostgreSQL's, some probes fire only while a tracer holds their semaphore. */
FUNCTION long sell(long number)
{
	if (shop_sale__start_semaphore)
		STAP_PROBE(shop, sale__start);
	number = serve(number);
	STAP_PROBE(shop, sale__done);
	STAP_PROBE1(shop, bell, number);
	return number;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long (*run)(long number);
	} scenes[] = { { "serve", serve },
		       { "pass-on", pass_on },
		       { "recurse", recurse },
		       { "jump", try_jump },
		       { "sell", sell } };
	long sum = 0;

	for (size_t i = 0; argc == 3 && i < sizeof(scenes) / sizeof(*scenes);
	     i++)
		for (long n = 0;
		     !strcmp(argv[1], scenes[i].name) && n < atol(argv[2]); n++)
			sum += scenes[i].run(n);
	printf("%ld\n", sum);
	return 0;
}
