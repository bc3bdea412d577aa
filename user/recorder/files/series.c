// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <trace.pb.h>
#include <unistd.h>

#include "recorder/files/series.h"
#include "wire/reader.h"
#include "wire/writer.h"

#define DIGITS_MIN 4

/* Within a stamp. */
#define UUID_SIZE 22
#define UUID_MSB_OFFSET 6
/* Set in both halves, so that their varints always have one size. */
#define TOP_BIT (1ULL << 63)

/* Shared with the children that do the writing. */
struct numbers {
	uint64_t earlier; /* the highest when this run began */
	uint64_t last;	  /* the highest that it has tried */
};

struct series {
	char *folder;
	char *stem; /* with its folder and the dot that follows */
	char *extension;
	unsigned int keep;
	uint64_t run; /* random, and small enough for a file offset */
	struct numbers *numbers;
	GQueue names;
};

struct series *series_new(const char *output, unsigned int keep, GError **error)
{
	const char *base = strrchr(output, '/') ? strrchr(output, '/') + 1 :
						  output;
	const char *dot = *base ? strrchr(base + 1, '.') : NULL;
	void *numbers = mmap(NULL, sizeof(struct numbers),
			     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			     -1, 0);
	struct series *series;

	if (numbers == MAP_FAILED) {
		set_errno_error(error, "cannot map memory");
		return NULL;
	}

	series = g_new0(struct series, 1);
	series->folder = g_path_get_dirname(output);
	series->extension = g_strdup(dot ?: "");
	series->stem = g_strdup_printf(
		"%.*s.", (int)(strlen(output) - strlen(series->extension)),
		output);
	series->keep = keep;
	series->run = (uint64_t)g_random_int() << 30 ^ g_random_int();
	series->numbers = numbers;
	return series;
}

void series_free(struct series *series)
{
	g_queue_clear_full(&series->names, g_free);
	munmap(series->numbers, sizeof(*series->numbers));
	g_free(series->folder);
	g_free(series->stem);
	g_free(series->extension);
	g_free(series);
}

void series_add(struct series *series, const char *name, bool pruned)
{
	g_queue_push_tail(&series->names, g_strdup(name));
	while (pruned && series->keep && series->names.length > series->keep)
		g_free(g_queue_pop_head(&series->names));
}

char **series_names(const struct series *series)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (const GList *name = series->names.head; name; name = name->next)
		g_strv_builder_add(names, name->data);
	return g_strv_builder_end(names);
}

static char *name_of(const struct series *series, uint64_t number)
{
	return g_strdup_printf("%s%0*" PRIu64 "%s", series->stem, DIGITS_MIN,
			       number, series->extension);
}

static void make_stamp(uint8_t *stamp, uint64_t run, const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	g_autofree char *text = g_strdup_printf("%" PRIu64 "/%s", run, base);
	g_autofree char *hash =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	uint8_t *pos = stamp;

	hash[2 * sizeof(uint64_t)] = '\0';
	pos = put_head(pos, Trace_packet_tag, SERIES_STAMP_SIZE - 2);
	pos = put_head(pos, TracePacket_trace_uuid_tag, UUID_SIZE);
	pos = put_field(pos, TraceUuid_msb_tag, run | TOP_BIT);
	put_field(pos, TraceUuid_lsb_tag, strtoull(hash, NULL, 16) | TOP_BIT);
}

bool series_stamp(const struct series *series, int fd, const char *name)
{
	uint8_t stamp[SERIES_STAMP_SIZE];

	make_stamp(stamp, series->run, name);
	errno = ENOSPC; /* for a short write */
	return pwrite(fd, stamp, SERIES_STAMP_SIZE, 0) == SERIES_STAMP_SIZE;
}

static bool read_start(const char *name, uint8_t start[SERIES_STAMP_SIZE])
{
	struct stat info;
	bool ok;
	int fd;

	if (lstat(name, &info) || !S_ISREG(info.st_mode))
		return false;
	fd = open(name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	ok = read(fd, start, SERIES_STAMP_SIZE) == SERIES_STAMP_SIZE;
	close(fd);
	return ok;
}

/* False unless Ringside gave the file that name. */
static bool read_stamp(const char *name, uint64_t *run)
{
	uint8_t found[SERIES_STAMP_SIZE] = {}, wanted[SERIES_STAMP_SIZE];
	struct proto msb = { found + UUID_MSB_OFFSET, found + sizeof(found) };

	if (!read_start(name, found) || !proto_varint(&msb, run))
		return false;
	*run &= ~TOP_BIT;
	make_stamp(wanted, *run, name);
	return !memcmp(found, wanted, sizeof(found));
}

static int highest_first(const void *a, const void *b)
{
	return (*(const uint64_t *)a < *(const uint64_t *)b) -
	       (*(const uint64_t *)a > *(const uint64_t *)b);
}

/* The numbers of the files that are named like ours, whoever wrote them. */
static GArray *list_numbers(const struct series *series)
{
	g_autofree char *prefix = g_path_get_basename(series->stem);
	g_autoptr(GDir) dir = g_dir_open(series->folder, 0, NULL);
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const char *entry;

	while (dir && (entry = g_dir_read_name(dir))) {
		g_autofree char *name = NULL;
		uint64_t number;

		if (!g_str_has_prefix(entry, prefix))
			continue;

		number = strtoull(entry + strlen(prefix), NULL, 10);
		name = name_of(series, number);
		if (number < UINT32_MAX && !strcmp(name + strlen(series->stem),
						   entry + strlen(prefix)))
			g_array_append_val(numbers, number);
	}
	g_array_sort(numbers, highest_first);
	return numbers;
}

static uint64_t highest_number(const struct series *series)
{
	g_autoptr(GArray) numbers = list_numbers(series);

	for (unsigned int i = 0; i < numbers->len; i++) {
		uint64_t number = g_array_index(numbers, uint64_t, i), run;
		g_autofree char *name = name_of(series, number);

		if (read_stamp(name, &run))
			return number;
	}
	return 0;
}

static int open_folder(const struct series *series)
{
	return open(series->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A run shows that it is alive by a lock on one byte of the folder. */
static struct flock lock_of(uint64_t run, short type)
{
	return (struct flock){ .l_type = type,
			       .l_start = (off_t)run,
			       .l_len = 1 };
}

static bool is_running(int folder, uint64_t run)
{
	struct flock lock = lock_of(run, F_WRLCK);

	return !fcntl(folder, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

int series_join(struct series *series)
{
	struct flock lock = lock_of(series->run, F_RDLCK);
	int folder = open_folder(series);

	fcntl(folder, F_OFD_SETLK, &lock);
	series->numbers->earlier = highest_number(series);
	return folder;
}

char *series_next(struct series *series)
{
	uint64_t highest = highest_number(series);
	struct stat info;

	series->numbers->last = MAX(series->numbers->last, highest);
	for (;;) {
		char *name = name_of(series, ++series->numbers->last);

		if (lstat(name, &info))
			return name;
		g_free(name);
	}
}

void series_prune(const struct series *series)
{
	g_autoptr(GArray) numbers = series->keep ? list_numbers(series) : NULL;
	int folder = numbers ? open_folder(series) : -1;
	unsigned int count = 0;

	if (folder < 0)
		return;

	for (unsigned int i = 0; i < numbers->len; i++) {
		uint64_t number = g_array_index(numbers, uint64_t, i), run;
		g_autofree char *name = name_of(series, number);

		if (!read_stamp(name, &run))
			continue;
		if (run != series->run && (number > series->numbers->earlier ||
					   is_running(folder, run)))
			continue;
		if (++count > series->keep)
			unlink(name);
	}
	close(folder);
}
