// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: bank ordered|crossed
 * Two threads take two locks over and over. In crossed order they deadlock.
 */
#include <err.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct teller {
	const char *name;
	pthread_mutex_t *first, *second;
};

static pthread_barrier_t both_hold_one;
static int is_crossed;

static void *transfer(void *data)
{
	struct teller *teller = data;

	pthread_setname_np(pthread_self(), teller->name);
	for (;;) {
		pthread_mutex_lock(teller->first);
		if (is_crossed)
			pthread_barrier_wait(&both_hold_one);
		pthread_mutex_lock(teller->second);
		pthread_mutex_unlock(teller->second);
		pthread_mutex_unlock(teller->first);
		usleep(50000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_mutex_t savings = PTHREAD_MUTEX_INITIALIZER;
	static pthread_mutex_t current = PTHREAD_MUTEX_INITIALIZER;
	struct teller tellers[] = { { "deposit", &current, &savings },
				    { "withdraw", &current, &savings } };
	pthread_t threads[2];

	if (argc != 2)
		errx(2, "usage: bank ordered|crossed");
	is_crossed = !strcmp(argv[1], "crossed");
	if (is_crossed)
		tellers[1] = (struct teller){ "withdraw", &savings, &current };

	pthread_barrier_init(&both_hold_one, NULL, 2);
	for (int i = 0; i < 2; i++)
		if (pthread_create(&threads[i], NULL, transfer, &tellers[i]))
			errx(1, "cannot start a thread");
	return pthread_join(threads[0], NULL);
}
