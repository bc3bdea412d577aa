// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/format.h"
#include "tables/elf/excerpt.h"
#include "tables/fetch/locate.h"

#define DEBUG_ROOT "/usr/lib/debug"
/* The most that is read of a file to compute its checksum. */
#define READ_SIZE_MAX (1U << 30)
#define LIST_SIZE_MAX (128U << 20)
/* Files' times are coarse. */
#define CLOCK_SLACK_NS 20000000

int locate_path(uint32_t tgid, const char *path)
{
	struct handle handle = walk_path(tgid, path);
	int fd = handle_open(&handle);

	handle_close(&handle);
	return fd;
}

static uint64_t time_written(const struct stat *info)
{
	return (uint64_t)info->st_mtim.tv_sec * 1000000000 +
	       info->st_mtim.tv_nsec;
}

static bool has_build_id(int fd, const struct build_id *wanted)
{
	struct elf_info info;
	int excerpt = excerpt_elf(fd, PART_NOTES, &info);

	return excerpt >= 0 && !close(excerpt) &&
	       info.build_id.size == wanted->size &&
	       !memcmp(info.build_id.bytes, wanted->bytes, wanted->size);
}

/* An overlay changes the device, and can change the inode's high bits. */
static bool has_version(int fd, const struct ringside_version *version)
{
	struct stat info;

	return !fstat(fd, &info) && (uint64_t)info.st_size == version->size &&
	       (uint32_t)info.st_ino == (uint32_t)version->ino &&
	       time_written(&info) == (uint64_t)version->mtime;
}

static int keep_if(int fd, bool right)
{
	if (right)
		return fd;
	close(fd);
	return -1;
}

/* Takes @handle, and returns it if it is of the right file. */
static struct handle verify(struct handle handle,
			    const struct identity *identity)
{
	int fd = handle_open(&handle);

	if (fd < 0 ||
	    !(identity->build_id.size ? has_build_id(fd, &identity->build_id) :
					has_version(fd, &identity->version)))
		handle_close(&handle);
	if (fd >= 0)
		close(fd);
	return handle;
}

struct handle locate_binary(const struct identity *identity, const char *path,
			    const struct mapper *mapper, bool *ours)
{
	struct handle found = verify(walk_path(0, path), identity);

	*ours = found.fd >= 0;
	if (found.fd < 0)
		found = verify(walk_mapping(mapper->tgid, mapper->start,
					    mapper->end,
					    user_device(identity->version.dev)),
			       identity);
	if (found.fd < 0)
		found = verify(walk_path(mapper->tgid, path), identity);
	if (found.fd < 0 && mapper->parent)
		found = verify(walk_path(mapper->parent, path), identity);
	return found;
}

static bool has_checksum(int fd, uint32_t wanted)
{
	uint8_t data[16384];
	uint32_t crc = 0;
	struct stat info;
	ssize_t size;

	/* Files in /proc have no size, and a read of one can use up its data. */
	if (fstat(fd, &info) || !info.st_size)
		return false;
	for (off_t done = 0; done < READ_SIZE_MAX; done += size) {
		size = pread(fd, data, sizeof(data), done);
		if (size <= 0)
			break;
		crc = crc32(crc, data, size);
	}
	return crc == wanted;
}

/* Where debuginfod's client keeps what it has fetched, by its own order of choices. */
static void add_cached(GPtrArray *paths, const char *id)
{
	const char *chosen = getenv("DEBUGINFOD_CACHE_PATH");
	g_autofree char *old = g_build_filename(
		g_get_home_dir(), ".debuginfod_client_cache", NULL);
	g_autofree char *new = g_build_filename(g_get_user_cache_dir(),
						"debuginfod_client", NULL);

	g_ptr_array_add(paths,
			g_build_filename(chosen ?: old, id, "debuginfo", NULL));
	if (!chosen)
		g_ptr_array_add(paths,
				g_build_filename(new, id, "debuginfo", NULL));
}

static GPtrArray *paths_by_id(const struct build_id *id)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) hex = g_string_new(NULL);

	if (!id->size)
		return paths;
	for (unsigned int i = 0; i < id->size; i++)
		g_string_append_printf(hex, "%02x", id->bytes[i]);
	g_ptr_array_add(paths,
			g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug",
					hex->str, hex->str + 2));
	add_cached(paths, hex->str);
	return paths;
}

static GPtrArray *debug_paths(const struct build_id *id, const char *link,
			      const char *binary)
{
	g_autofree char *folder = g_path_get_dirname(binary);
	GPtrArray *paths = paths_by_id(id);

	if (*link) {
		g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
		g_ptr_array_add(paths,
				g_build_filename(folder, ".debug", link, NULL));
		g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, folder,
							link, NULL));
	}
	return paths;
}

/* Each path is tried in our root, and then in the mapper's. Without an id, the checksum decides. */
static int open_first(const GPtrArray *paths, const struct build_id *id,
		      uint32_t checksum, const struct mapper *mapper)
{
	int fd = -1;

	for (unsigned int i = 0; fd < 0 && i < 2 * paths->len; i++) {
		fd = locate_path(i % 2 ? mapper->tgid : 0, paths->pdata[i / 2]);
		if (fd >= 0)
			fd = keep_if(fd, id->size ? has_build_id(fd, id) :
						    has_checksum(fd, checksum));
	}
	return fd;
}

int locate_debug_file(const struct elf_info *info, const char *path,
		      const struct mapper *mapper)
{
	g_autoptr(GPtrArray)
		paths = debug_paths(&info->build_id, info->debug_link, path);

	return open_first(paths, &info->build_id, info->debug_checksum, mapper);
}

int locate_shared_file(const struct elf_info *info, const struct mapper *mapper)
{
	g_autoptr(GPtrArray) paths = paths_by_id(&info->shared_id);

	if (*info->shared_link)
		g_ptr_array_add(paths,
				g_build_filename(DEBUG_ROOT, info->shared_link,
						 NULL));
	return open_first(paths, &info->shared_id, 0, mapper);
}

/* Anyone can write there, and an earlier holder of the pid may have. */
static bool is_owners(const struct stat *info, const struct jit_list *list)
{
	return (!info->st_uid || info->st_uid == list->owner.uid) &&
	       time_written(info) + CLOCK_SLACK_NS >= list->born;
}

int locate_jit_list(struct jit_list *list)
{
	const struct ringside_space *owner = &list->owner;
	g_autofree char *path =
		g_strdup_printf("/tmp/perf-%u.map", owner->own_tgid);
	int fd = locate_path(owner->tgid, path);
	struct stat info;

	if (fd < 0 && owner->own_tgid == owner->tgid)
		fd = locate_path(0, path);
	if (fd < 0 ||
	    keep_if(fd, !fstat(fd, &info) && is_owners(&info, list)) < 0)
		return -1;

	list->size = MIN(info.st_size, LIST_SIZE_MAX);
	if (info.st_ino != list->ino || list->size < list->read)
		list->read = 0;
	list->ino = info.st_ino;
	return fd;
}
