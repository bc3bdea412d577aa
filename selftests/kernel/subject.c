// SPDX-License-Identifier: GPL-2.0-only
/* A program whose profiles are known. Its usage is the table at the end. */

#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define FRAME __attribute__((noinline)) static
#else
#define FRAME __attribute__((noipa)) static
#endif
#define MIB (1L << 20)
#define MEMORY PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0

static void *volatile kept;

static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

FRAME void count(void)
{
	for (volatile int i = 0; i < 100000; i++)
		continue;
}

static inline __attribute__((always_inline)) void spin(long ms)
{
	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		count();
}

FRAME void spin_long(long ms)
{
	spin(ms);
}

/* As C++ would name it: shop::Till::spin_short(long). */
FRAME void spin_short(long ms) __asm__("_ZN4shop4Till10spin_shortEl");
FRAME void spin_short(long ms)
{
	spin(ms);
}

/* Three parts to one. */
FRAME void split(long ms)
{
	for (int round = 0; round < 10; round++) {
		spin_long(ms * 3 / 40);
		spin_short(ms / 40);
	}
}

FRAME void nap(long ms)
{
	usleep(ms * 1000); /* NOLINT(bugprone-signal-handler) */
}

/* Each level takes a KiB. */
FRAME void descend(long levels)
{
	volatile char room[1000] = {};

	if (levels)
		descend(levels - 1 + room[0]);
	else
		nap(20);
}

FRAME void on_signal(int number)
{
	nap(20);
}

FRAME void *await_byte(void *fd)
{
	char byte;

	return read(*(int *)fd, &byte, 1) == 1 ? NULL : fd;
}

/* A nap, a thread's wait for its end, and a nap inside a signal's handler. */
FRAME void waits(long ms)
{
	pthread_t thread;
	int ends[2];

	if (pipe(ends) || pthread_create(&thread, NULL, await_byte, ends))
		exit(1);
	nap(ms);
	if (write(ends[1], "", 1) != 1 || pthread_join(thread, NULL))
		exit(1);
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
}

/* Code that is made as the program runs. It keeps a frame pointer if told to. */
static void run_compiled(const char *name, int keeps_frame)
{
	void *code = mmap(NULL, 4096, MEMORY);
	char path[32];
	FILE *list;
#ifdef __x86_64__
	/* push %rbp; mov %rsp,%rbp; mov $20,%edi; call *%rsi; pop %rbp; ret */
	char text[] = "\x55\x48\x89\xe5\xbf\x14\0\0\0\xff\xd6\x5d\xc3";

	if (!keeps_frame)
		text[3] = (char)0xfd; /* mov %rdi,%rbp */
#else
	unsigned int text[] = {
		0xa9bf7bfd, /* stp x29, x30, [sp, #-16]! */
		0x910003fd, /* mov x29, sp */
		0x52800280, /* mov w0, #20 */
		0xd63f0020, /* blr x1 */
		0xa8c17bfd, /* ldp x29, x30, [sp], #16 */
		0xd65f03c0, /* ret */
	};

	if (!keeps_frame)
		text[1] = 0xaa0003fd; /* mov x29, x0 */
#endif
	memcpy(code, text, sizeof(text));
	__builtin___clear_cache(code, (char *)code + sizeof(text));
	mprotect(code, 4096, PROT_READ | PROT_EXEC);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	list = fopen(path, "a");
	fprintf(list, "%p 4 replaced\n%lx %zx %s\r\n", code, (long)code,
		sizeof(text), name);
	fclose(list);
	((void (*)(long, void (*)(long)))code)(1, nap);
}

FRAME void jit(long ms)
{
	run_compiled("JS:*tidy app.js:7", 1);
	run_compiled("JS:*untidy", 0);
	usleep(ms * 1000);
}

FRAME void leak_small(long bytes)
{
	for (; bytes > 0; bytes -= 64)
		kept = malloc(64);
}

FRAME void leak_large(long bytes)
{
	for (; bytes > 0; bytes -= MIB)
		kept = calloc(1024, 1024);
}

FRAME void *leak_in_thread(void *bytes)
{
	void *block;

	for (long left = *(long *)bytes; left > 0; left -= 4096)
		if (!posix_memalign(&block, 64, 4096))
			kept = block;
	return NULL;
}

FRAME void leak_nothing(long bytes)
{
	for (; bytes > 0; bytes -= 3000) {
		kept = realloc(malloc(1000), 2000);
		free(kept);
	}
}

/* It ends up with just @bytes, and a reservation that is no memory. */
FRAME void leak_mapping(long bytes)
{
	char *start = mremap(mmap(NULL, bytes, MEMORY), bytes, 2 * bytes,
			     MREMAP_MAYMOVE);

	munmap(start + bytes / 2, bytes);
	kept = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Each leaks so many MiB, four threads together. */
FRAME void leak(long mib)
{
	long share = mib * MIB / 4;
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, leak_in_thread, &share);
	leak_small(mib * MIB);
	leak_large(mib * MIB);
	leak_nothing(mib * MIB);
	leak_mapping(mib * MIB);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

FRAME void *churn(void *unused)
{
	for (;;)
		leak_nothing(MIB);
	return NULL;
}

/* Beside a busy thread: one child that leaks, and one that then execs. */
FRAME void family(long mib)
{
	pthread_t thread;

	pthread_create(&thread, NULL, churn, NULL);
	for (int child = 0; child < 2; child++) {
		if (fork())
			continue;
		leak_large(mib * MIB);
		if (child)
			execl("/proc/self/exe", "execed", "grow", "1", NULL);
		_exit(0);
	}
	while (wait(NULL) > 0)
		continue;
}

/* A MiB at each step, ten steps a second. */
FRAME void grow(long steps)
{
	while (steps--) {
		leak_large(MIB);
		nap(100);
	}
}

FRAME void branch(long levels)
{
	if (!levels) {
		leak_large(1);
		return;
	}
	branch(levels - 1);
	branch(levels - 1);
}

/* From here on, a prctl() is fatal. */
FRAME void sandbox(long unused)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
		    &(struct sock_fprog){ 4, rules }))
		exit(1);
}

FRAME void export(long variables)
{
	char name[32];

	while (variables--) {
		snprintf(name, sizeof(name), "V%ld", variables);
		setenv(name, name, 1);
	}
}

static inline __attribute__((always_inline)) void stir(void)
{
	for (volatile int i = 0; i < 100000; i++)
		continue;
}

FRAME void cook(long ms)
{
	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		stir();
}

FRAME void swell(long mib)
{
	void *blocks[64];

	for (int i = 0; i < mib; i++)
		kept = blocks[i] = malloc(MIB);
	while (mib--)
		free(blocks[mib]);
}

/* The block stays, as it cannot grow. */
FRAME void overreach(long mib)
{
	kept = malloc(mib * MIB);
	if (realloc(kept, 1UL << 60))
		exit(1);
}

static void *code_start, *code_end;

static int find_code(struct dl_phdr_info *info, size_t size, void *unused)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *part = &info->dlpi_phdr[i];

		if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
			code_start = (char *)info->dlpi_addr +
				     (part->p_vaddr & -getpagesize());
			code_end = (char *)info->dlpi_addr + part->p_vaddr +
				   part->p_memsz;
		}
	}
	return 1;
}

/* Puts anonymous memory in the place of its own code, as some do for huge pages. */
FRAME void move(long unused)
{
	size_t size;
	void *copy;

	dl_iterate_phdr(find_code, NULL);
	size = (char *)code_end - (char *)code_start;
	copy = memcpy(mmap(NULL, size, MEMORY), code_start, size);
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code_start);
}

/* Goes on as a copy of itself that is only in memory, for one nap. */
FRAME void from_memory(long ms)
{
	int fd = memfd_create("copy", 0);
	char amount[24];

	snprintf(amount, sizeof(amount), "%ld", ms);
	sendfile(fd, open("/proc/self/exe", O_RDONLY), NULL, 1 << 30);
	fexecve(fd, (char *[]){ "copy", "nap", amount, NULL }, environ);
}

/* A filter that the next program inherits. */
FRAME void confined_leak(long mib)
{
	sandbox(0);
	execl("/proc/self/exe", "confined", "grow", "1", NULL);
}

static void *outlive(void *ms)
{
	char byte;

	while (read(STDIN_FILENO, &byte, 1) > 0)
		nap((long)ms);
	return NULL;
}

/* The first thread leaves. Another naps for each byte of its input. */
static void leave(long ms)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, outlive, (void *)ms))
		pthread_exit(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long amount);
	} jobs[] = {
		{ "split", split },
		{ "nap", nap },
		{ "descend", descend },
		{ "waits", waits },
		{ "jit", jit },
		{ "leak", leak },
		{ "grow", grow },
		{ "family", family },
		{ "branch", branch },
		{ "sandbox", sandbox },
		{ "export", export },
		{ "leave", leave },
		{ "cook", cook },
		{ "swell", swell },
		{ "overreach", overreach },
		{ "move", move },
		{ "from-memory", from_memory },
		{ "confined", confined_leak },
	};

	for (int arg = 1; arg + 1 < argc; arg += 2)
		for (size_t i = 0; i < sizeof(jobs) / sizeof(*jobs); i++)
			if (!strcmp(argv[arg], jobs[i].name))
				jobs[i].run(strtol(argv[arg + 1], NULL, 10));
	return 0;
}
