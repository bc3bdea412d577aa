// SPDX-License-Identifier: GPL-2.0-only

#include <zlib.h>

#include "capture/format.h"
#include "base/memory.h"
#include "tables/stacks/binaries.h"

#define VDSO "[vdso]"
/* A file this small is read once it is mapped, as builds soon remove their programs. */
#define SMALL_FILE (2U << 20)
#define HELD_MAX 256
/* Limits on the binaries that are kept though no process maps them. */
#define IDLE_MAX 1024
#define IDLE_SIZE_MAX (64U << 20)
/* Between tries of a file that could not be read in time. */
#define RETRY_US (5LL * G_USEC_PER_SEC)

struct binary {
	struct identity identity;
	struct binaries *owner;
	unsigned int users;
	GList idle; /* its link, without users */
	size_t idle_size;

	char *path;
	bool ours;	      /* it was found at that path in our own root */
	struct handle handle; /* held if it was not, until it is read */
	struct locations *locations; /* or NULL */
	struct fetch_state fetch;
	int64_t tried; /* when it was last read */
};

struct binaries {
	struct mounts *mounts;
	struct fetcher *fetcher;
	GHashTable *all;
	GQueue idle; /* oldest first */
	size_t idle_size;
	unsigned int held;
};

static guint hash_identity(const void *key)
{
	return crc32(0, key, sizeof(struct identity));
}

static gboolean same_identity(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct identity));
}

static void let_go(struct binary *binary)
{
	if (binary->handle.fd < 0)
		return;
	fetch_release(binary->owner->fetcher, binary->handle, NO_ELF_FILE);
	binary->handle = NO_HANDLE;
	binary->owner->held--;
}

static void free_binary(void *data)
{
	struct binary *binary = data;

	g_clear_pointer(&binary->locations, locations_free);
	g_free(binary->path);
	g_free(binary);
}

struct binaries *binaries_new(struct mounts *mounts, struct fetcher *fetcher)
{
	struct binaries *binaries = g_new0(struct binaries, 1);

	binaries->mounts = mounts;
	binaries->fetcher = fetcher;
	binaries->all = g_hash_table_new_full(hash_identity, same_identity,
					      NULL, free_binary);
	return binaries;
}

void binaries_free(struct binaries *binaries)
{
	g_hash_table_unref(binaries->all);
	g_free(binaries);
}

static struct binary *add(struct binaries *binaries,
			  const struct identity *identity,
			  const struct ringside_mapping *mapping)
{
	struct binary *binary = g_new(struct binary, 1);
	const char *path = mapping->path;

	*binary = (struct binary){ .identity = *identity,
				   .owner = binaries,
				   .users = 1,
				   .idle.data = binary,
				   .handle = NO_HANDLE };
	g_hash_table_insert(binaries->all, &binary->identity, binary);

	while (g_str_has_prefix(path, "//"))
		path++;
	if (mapping->version.ino)
		binary->path = mounts_path(binaries->mounts,
					   user_device(mapping->path_dev), path,
					   mapping->space.sized.tid, false);
	else if (identity->version.size == sizeof(void *))
		binary->locations = locations_read(binaries->fetcher,
						   &binary->fetch, &NO_HANDLE,
						   VDSO, &(struct mapper){});
	if (!mapping->version.ino && !binary->locations)
		binary->locations = locations_unknown(VDSO, NULL);
	return binary;
}

struct binary *binaries_get(struct binaries *binaries,
			    const struct ringside_mapping *mapping)
{
	struct identity identity = {
		mapping->version,
		{ MIN(mapping->build_id_size, RINGSIDE_BUILD_ID_MAX), {} }
	};
	struct binary *binary;

	if (!mapping->version.ino && strcmp(mapping->path, VDSO) != 0)
		return NULL;

	/* There is a vDSO for each size of word. */
	if (!mapping->version.ino)
		identity.version.size = mapping->end >> 32 ? 8 : 4;
	memcpy(identity.build_id.bytes, mapping->build_id,
	       identity.build_id.size);

	binary = g_hash_table_lookup(binaries->all, &identity);
	return binary ? binary_get(binary) : add(binaries, &identity, mapping);
}

static void end_idling(struct binary *binary)
{
	g_queue_unlink(&binary->owner->idle, &binary->idle);
	binary->owner->idle_size -= binary->idle_size;
}

struct binary *binary_get(struct binary *binary)
{
	if (binary && !binary->users++)
		end_idling(binary);
	return binary;
}

void binary_put(struct binary *binary)
{
	struct binaries *binaries;

	if (!binary || --binary->users)
		return;

	/* An open file would keep its file system busy. */
	let_go(binary);
	binaries = binary->owner;
	binary->idle_size =
		binary->locations ? locations_size(binary->locations) : 0;
	binaries->idle_size += binary->idle_size;
	g_queue_push_tail_link(&binaries->idle, &binary->idle);

	while (binaries->idle.length > IDLE_MAX ||
	       (binaries->idle.length > 1 &&
		binaries->idle_size > memory_share(IDLE_SIZE_MAX, 16))) {
		binary = g_queue_peek_head(&binaries->idle);
		end_idling(binary);
		g_hash_table_remove(binaries->all, &binary->identity);
	}
}

/* A file that the parser failed on is not tried again, as that can take seconds. */
static void find(struct binary *binary, const struct mapper *mapper)
{
	struct fetch_request request = { FETCH_FIND, *mapper,
					 .identity = binary->identity };
	struct fetch_reply reply;

	if (binary->handle.fd >= 0 || binary->fetch.counted_unparsed)
		return;

	g_strlcpy(request.path, binary->path, sizeof(request.path));
	fetch(binary->owner->fetcher, &binary->fetch, &request, &reply);
	binary->handle = reply.handle;
	binary->ours = reply.ours;
	binary->owner->held += binary->handle.fd >= 0;
}

static void read_found(struct binary *binary, const struct mapper *mapper)
{
	struct locations *read = NULL;

	if (binary->handle.fd >= 0)
		read = locations_read(binary->owner->fetcher, &binary->fetch,
				      &binary->handle, binary->path, mapper);
	if (read) {
		g_clear_pointer(&binary->locations, locations_free);
		binary->locations = read;
	} else if (!binary->locations) {
		binary->locations = locations_unknown(
			binary->path, &binary->identity.build_id);
	}
	let_go(binary);
	binary->tried = g_get_monotonic_time();
}

void binary_secure(struct binary *binary, const struct mapper *mapper)
{
	if (!binary->path || binary->ours ||
	    (binary->locations && locations_are_known(binary->locations)))
		return;

	find(binary, mapper);
	if (binary->handle.fd < 0)
		return;

	if (binary->locations || binary->identity.version.size <= SMALL_FILE)
		read_found(binary, mapper);
	else if (binary->ours || binary->owner->held > HELD_MAX)
		let_go(binary);
}

/* A binary is not read again if only its debug file stalled. */
static bool is_worth_a_retry(const struct binary *binary)
{
	return binary->path && binary->fetch.stalled &&
	       !locations_are_known(binary->locations) &&
	       g_get_monotonic_time() - binary->tried > RETRY_US;
}

struct locations *binary_locations(struct binary *binary,
				   const struct mapper *mapper)
{
	if (!binary->locations || is_worth_a_retry(binary)) {
		binary->fetch.stalled = false;
		find(binary, mapper);
		read_found(binary, mapper);
	}
	return binary->locations;
}
