// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <trace.pb.h>
#include <unistd.h>

#include "base/units.h"
#include "base/unique.h"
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
	/* Of routine files and of incidents, the highest that it has removed. */
	uint64_t removed[2];
	struct removals removals;
};

struct member {
	bool is_incident;
	char name[];
};

struct series {
	char *output;
	char *folder;
	char *stem; /* with its folder and the dot that follows */
	char *extension;
	struct keep keep;
	uint64_t run; /* random, and small enough for a file offset */
	struct numbers *numbers;
	GQueue members; /* of this run, oldest first */
};

struct series *series_new(const char *output, const struct keep *keep,
			  GError **error)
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
	series->output = g_strdup(output);
	series->keep = *keep;
	series->run = unique_number() >> 2;
	series->numbers = numbers;
	return series;
}

void series_free(struct series *series)
{
	g_queue_clear_full(&series->members, g_free);
	munmap(series->numbers, sizeof(*series->numbers));
	g_free(series->output);
	g_free(series->folder);
	g_free(series->stem);
	g_free(series->extension);
	g_free(series);
}

static bool is_removed(const struct series *series, const struct member *member)
{
	return strtoull(member->name + strlen(series->stem), NULL, 10) <=
	       series->numbers->removed[member->is_incident];
}

void series_add(struct series *series, const char *name, enum file_kind kind)
{
	struct member *member = g_malloc(sizeof(*member) + strlen(name) + 1);

	member->is_incident = kind == FILE_INCIDENT;
	memcpy(member->name, name, strlen(name) + 1);
	g_queue_push_tail(&series->members, member);

	for (GList *each = series->members.head, *next; each; each = next) {
		next = each->next;
		if (is_removed(series, each->data)) {
			g_free(each->data);
			g_queue_delete_link(&series->members, each);
		} else if (!series->numbers->removed[true] &&
			   !((struct member *)each->data)->is_incident) {
			break;
		}
	}
}

struct removals series_removals(const struct series *series)
{
	return series->numbers->removals;
}

char **series_names(const struct series *series)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (const GList *each = series->members.head; each; each = each->next)
		if (!is_removed(series, each->data))
			g_strv_builder_add(names,
					   ((struct member *)each->data)->name);
	return g_strv_builder_end(names);
}

static char *name_of(const struct series *series, uint64_t number)
{
	return g_strdup_printf("%s%0*" PRIu64 "%s", series->stem, DIGITS_MIN,
			       number, series->extension);
}

static void make_stamp(uint8_t *stamp, uint64_t run, const char *name,
		       enum file_kind kind)
{
	static const char *const kinds[] = { "", "/routine", "/incident" };
	g_autofree char *base = g_path_get_basename(name);
	g_autofree char *text =
		g_strdup_printf("%" PRIu64 "/%s%s", run, base, kinds[kind]);
	g_autofree char *hash =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	uint8_t *pos = stamp;

	hash[2 * sizeof(uint64_t)] = '\0';
	pos = put_head(pos, Trace_packet_tag, SERIES_STAMP_SIZE - 2);
	pos = put_head(pos, TracePacket_trace_uuid_tag, UUID_SIZE);
	pos = put_field(pos, TraceUuid_msb_tag, run | TOP_BIT);
	put_field(pos, TraceUuid_lsb_tag, strtoull(hash, NULL, 16) | TOP_BIT);
}

bool series_stamp(const struct series *series, int fd, const char *name,
		  enum file_kind kind)
{
	uint8_t stamp[SERIES_STAMP_SIZE];

	make_stamp(stamp, series->run, name, kind);
	errno = ENOSPC; /* for a short write */
	return pwrite(fd, stamp, SERIES_STAMP_SIZE, 0) == SERIES_STAMP_SIZE;
}

/* What a file's stamp and its inode say. */
struct stamp {
	uint64_t run;
	enum file_kind kind;
	struct stat info;
};

static bool read_start(const char *path, uint8_t start[SERIES_STAMP_SIZE],
		       struct stat *info)
{
	bool ok;
	int fd;

	if (lstat(path, info) || !S_ISREG(info->st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	ok = read(fd, start, SERIES_STAMP_SIZE) == SERIES_STAMP_SIZE;
	close(fd);
	return ok;
}

/* False unless Ringside stamped the file at @path with @name. */
static bool read_stamp(const char *path, const char *name, struct stamp *stamp)
{
	uint8_t found[SERIES_STAMP_SIZE] = {}, wanted[SERIES_STAMP_SIZE];
	struct proto msb = { found + UUID_MSB_OFFSET, found + sizeof(found) };

	if (!read_start(path, found, &stamp->info) ||
	    !proto_varint(&msb, &stamp->run))
		return false;
	stamp->run &= ~TOP_BIT;
	for (stamp->kind = 0; stamp->kind < NR_FILE_KINDS; stamp->kind++) {
		make_stamp(wanted, stamp->run, name, stamp->kind);
		if (!memcmp(found, wanted, sizeof(found)))
			return true;
	}
	return false;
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
		uint64_t number = g_array_index(numbers, uint64_t, i);
		g_autofree char *name = name_of(series, number);
		struct stamp stamp;

		if (read_stamp(name, name, &stamp))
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

static bool is_by_default(const struct keep *keep)
{
	return keep->has_default && !keep->count && !keep->size;
}

static struct stored_file stored_file_of(const char *name, uint64_t number,
					 const struct stamp *stamp)
{
	return (struct stored_file){
		.name = g_strdup(name),
		.number = number,
		.size = stamp->info.st_size,
		.time = stamp->info.st_mtim.tv_sec * NS_PER_SECOND +
			stamp->info.st_mtim.tv_nsec,
		.is_incident = number && stamp->kind == FILE_INCIDENT,
	};
}

/* Unasked, only files that are known for snapshots are removed. */
static bool may_remove(const struct series *series, const struct stamp *stamp)
{
	return stamp->kind != FILE_PIECE || !is_by_default(&series->keep);
}

static void add_numbered(const struct series *series, int folder,
			 const char *newest, GArray *files)
{
	g_autoptr(GArray) numbers = list_numbers(series);

	for (unsigned int i = 0; i < numbers->len; i++) {
		uint64_t number = g_array_index(numbers, uint64_t, i);
		g_autofree char *name = name_of(series, number);
		struct stored_file file;
		struct stamp stamp;

		if (!read_stamp(name, name, &stamp) ||
		    !may_remove(series, &stamp))
			continue;
		if (stamp.run != series->run &&
		    (number > series->numbers->earlier ||
		     is_running(folder, stamp.run)))
			continue;
		file = stored_file_of(name, number, &stamp);
		file.is_new = !g_strcmp0(name, newest);
		g_array_append_val(files, file);
	}
}

/* The partial files of recorders that were killed. */
static void add_leftovers(const struct series *series, int folder,
			  GArray *files)
{
	g_autoptr(GDir) dir = g_dir_open(series->folder, 0, NULL);
	const char *entry;

	while (dir && (entry = g_dir_read_name(dir))) {
		g_autofree char *path =
			g_build_filename(series->folder, entry, NULL);
		struct stored_file file;
		struct stamp stamp;
		unsigned int at = 0;

		if (!g_str_has_suffix(entry, strrchr(PARTIAL_SUFFIX, '.')) ||
		    !read_stamp(path, series->output, &stamp) ||
		    !may_remove(series, &stamp) || stamp.run == series->run ||
		    is_running(folder, stamp.run))
			continue;
		file = stored_file_of(path, 0, &stamp);
		while (at < files->len &&
		       g_array_index(files, struct stored_file, at).time >
			       file.time)
			at++;
		g_array_insert_val(files, at, file);
	}
}

/* Frees @files. */
static void remove_chosen(const struct series *series, const struct keep *keep,
			  GArray *files)
{
	struct numbers *numbers = series->numbers;

	keep_choose(keep, files, g_get_real_time() * 1000);
	for (unsigned int i = 0; i < files->len; i++) {
		const struct stored_file *file =
			&g_array_index(files, struct stored_file, i);
		uint64_t *highest = &numbers->removed[file->is_incident];

		if (file->is_removed && !unlink(file->name)) {
			*highest = MAX(*highest, file->number);
			numbers->removals.files++;
			numbers->removals.incidents += file->is_incident;
		}
		g_free(file->name);
	}
	g_array_unref(files);
}

static struct keep limits_of(const struct series *series, int folder)
{
	struct keep keep = series->keep;
	struct statvfs fs = {};

	if (is_by_default(&keep)) {
		fstatvfs(folder, &fs);
		keep.size =
			keep_default_size((uint64_t)fs.f_blocks * fs.f_frsize);
	}
	return keep;
}

static bool has_limits(const struct keep *keep)
{
	return keep->count || keep->size || keep->age || keep->has_default;
}

static GArray *new_files(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct stored_file));
}

void series_prune(const struct series *series, const char *newest)
{
	int folder = has_limits(&series->keep) ? open_folder(series) : -1;
	struct keep keep = { .age = series->keep.age };
	GArray *files;

	if (folder < 0)
		return;
	if (newest)
		keep = limits_of(series, folder);
	files = new_files();
	add_numbered(series, folder, newest, files);
	add_leftovers(series, folder, files);
	remove_chosen(series, &keep, files);
	close(folder);
}

/* Or a recorder that is always killed before its first file is whole would fill the disk. */
static void prune_leftovers(const struct series *series, int folder)
{
	struct stored_file coming = { .is_new = true };
	struct keep keep = limits_of(series, folder);
	GArray *files = new_files();

	add_leftovers(series, folder, files);
	g_array_prepend_val(files, coming);
	remove_chosen(series, &keep, files);
}

int series_join(struct series *series)
{
	struct flock lock = lock_of(series->run, F_RDLCK);
	int folder = open_folder(series);

	fcntl(folder, F_OFD_SETLK, &lock);
	series->numbers->earlier = highest_number(series);
	if (folder >= 0 && has_limits(&series->keep))
		prune_leftovers(series, folder);
	return folder;
}
