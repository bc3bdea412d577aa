// SPDX-License-Identifier: GPL-2.0-only
/* The work beside a trial: a little of all that has a probe. */

#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "trials.h"
#include "uapi/profile.h"

#define LOAD_CGROUP CGROUPS "/torture-load"

static pid_t loader;

static void run_program(void *data)
{
	must(prctl(PR_SET_NAME, "renamed"));
	must(execl("/bin/true", "true", "with", "arguments", NULL));
}

static void run_programs(void)
{
	join(spawn(run_program, NULL));
}

/* One name fits in its dentry, and the other does not. */
static void change_files(void)
{
	g_autofree char *lengthy = g_strnfill(200, 'n');
	int fd;

	must(mkdir("short", 0700));
	fd = must(open("short/file", O_RDWR | O_CREAT, 0600));
	must(write(fd, lengthy, 200));
	must(fsync(fd));
	for (int i = 0; i < 4; i++) {
		must(rename("short", lengthy));
		must(rename(lengthy, "short"));
	}
	close(fd);
	must(unlink("short/file"));
	must(rmdir("short"));
}

static void write_markers(void)
{
	struct control *control = control_open(NULL);

	must(put(TRACEFS, "trace_marker", "B|1|a marker"));
	/* The module may be away. */
	if (control) {
		insist(control_mark(control, "a mark", &(uint32_t){ 0 },
				    &error));
		control_close(control);
	}
}

static void report_heap(void)
{
	for (int type = RINGSIDE_REC_SAMPLE_MALLOC;
	     type <= RINGSIDE_REC_RELEASE_MMAP; type++)
		prctl(RINGSIDE_HEAP_CALL, HEAP_TAG << 8 | type, 4096, 64, 64);
}

static void overspend(void *data)
{
	must(put(LOAD_CGROUP, "cgroup.procs", "0"));
	for (int64_t end = now_ms() + 40; now_ms() < end;)
		;
	must(put(TRIAL_CGROUP, "cgroup.procs", "0"));
}

static void get_throttled(void)
{
	must(g_mkdir_with_parents(LOAD_CGROUP, 0755));
	must(put(LOAD_CGROUP, "cpu.max", "5000 10000"));
	join(spawn(overspend, NULL));
	must(rmdir(LOAD_CGROUP));
}

/* Each raises a softirq. The debug kernel has no INET, and does without. */
static void send_datagrams(void)
{
	struct sockaddr_in to = {
		AF_INET, htons(9), { htonl(INADDR_LOOPBACK) }, {}
	};
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	for (int i = 0; fd >= 0 && i < 20; i++)
		must(sendto(fd, "", 1, 0, (void *)&to, sizeof(to)));
	close(fd);
}

/* Each ends in a disk's interrupt. */
static void read_directly(void)
{
	static _Alignas(4096) char block[4096];
	int fd = must(open("direct", O_RDWR | O_CREAT | O_DIRECT, 0600));

	must(pwrite(fd, block, sizeof(block), 0));
	for (int i = 0; i < 8; i++)
		must(pread(fd, block, sizeof(block), 0));
	close(fd);
}

/* An unmount waits for an expedited grace period. */
static void change_mounts(void)
{
	must(g_mkdir_with_parents("mounted", 0700));
	must(mount("none", "mounted", "tmpfs", 0, NULL));
	close(must(creat("mounted/file", 0600)));
	must(umount2("mounted", MNT_DETACH));
}

static void load(void *data)
{
	static void (*const chores[])(void) = {
		run_programs,  change_files,   write_markers, report_heap,
		get_throttled, send_datagrams, read_directly, change_mounts,
	};

	while (!told_to_finish) {
		chores[below(G_N_ELEMENTS(chores))]();
		g_usleep(below(100000));
	}
}

void need_load(void)
{
	loader = loader ?: spawn(load, NULL);
}

void end_load(void)
{
	if (loader)
		finish(loader);
}

/* Returns one that has not come often enough, or 0. */
static uint8_t missing_type(struct recording *r, unsigned int count)
{
#define R(name) RINGSIDE_REC_##name
	static const uint8_t types[] = {
		R(SWITCH),
		R(SLEEP) + RINGSIDE_STATE_BLOCKED,
		ringside_waking_type(RINGSIDE_ENDING_THREAD, RINGSIDE_IN_TASK),
		R(LONG_WAKING),
		R(WAKEUP),
		R(BLOCKED),
		R(SYS_ENTER),
		R(SYS_EXIT),
		R(irq_handler_entry),
		R(softirq_entry),
		R(workqueue_execute_start),
		R(GENERIC),
		R(PRINT),
		R(TASK_NEW),
		R(TASK_EXEC),
		R(TASK_RENAME),
		R(TASK_MOVE),
		R(TASK_EXIT),
		R(TASK_FREE),
		R(CGROUP),
		R(TRIGGER),
		R(BLOCK_SUBMIT),
		R(BLOCK_ISSUE),
		R(BLOCK_COMPLETE),
		R(FSYNC_BEGIN),
		R(FSYNC_END),
		R(THROTTLE),
		R(UNTHROTTLE),
		R(MARK),
		R(FILE),
		R(FILE_GONE),
		R(STACK_PIECE),
		R(SAMPLE_CPU),
		R(SAMPLE_WAIT),
		R(SAMPLE_SLAB),
		R(SAMPLE_MALLOC),
		R(RELEASE_SLAB),
		R(RELEASE_MMAP),
		R(SPACE_NEW),
		R(SPACE_GONE),
		R(MAPPING),
	};
#undef R

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (r->census.of_type[types[i]] < count)
			return types[i];
	return 0;
}

/* The other trials are only as good as the load is thorough. */
void try_load(unsigned int count)
{
	int64_t end = now_ms() + PATIENCE * 1000;
	struct recording r = {};
	uint8_t type;

	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	recording_add_extras(&r);
	recording_start(&r);

	need_load();
	while ((type = missing_type(&r, count))) {
		check(now_ms() < end, "too few records of type %u", type);
		recording_follow(&r);
	}
	recording_stop(&r);
}
