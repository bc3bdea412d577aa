// SPDX-License-Identifier: GPL-2.0-only
/*
 * Until its input ends: bursts of getppid, with pauses of up to a quarter second.
 * A call's arguments are the boot clock just before it, and its place in the burst.
 */

#include <poll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BURST 8

int main(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct timespec now;
	int round = 0;

	do {
		for (long i = 0; i < BURST; i++) {
			clock_gettime(CLOCK_BOOTTIME, &now);
			syscall(SYS_getppid,
				now.tv_sec * 1000000000L + now.tv_nsec, i);
		}
	} while (!poll(&input, 1, ++round % 64 ? round % 5 : 250));
	return 0;
}
