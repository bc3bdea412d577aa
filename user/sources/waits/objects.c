// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "capture/format.h"
#include "sources/waits/objects.h"

static size_t least_size(uint8_t type)
{
	switch (type) {
	case RINGSIDE_OBJECT_FUTEX:
		return sizeof(struct ringside_futex);
	case RINGSIDE_OBJECT_CHILD:
		return sizeof(struct ringside_child);
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
		return sizeof(struct ringside_inet);
	case RINGSIDE_OBJECT_UNIX:
		return sizeof(struct ringside_unix);
	default:
		return type < RINGSIDE_NR_OBJECT_TYPES ?
			       sizeof(struct ringside_inode) :
			       SIZE_MAX;
	}
}

bool object_is_whole(const struct ringside_object *object, size_t room)
{
	return room >= sizeof(*object) && object->size <= room &&
	       object->size >= least_size(object->type);
}

struct raw_objects objects_of(const struct raw_wait *raw)
{
	struct raw_objects objects = { .rest = (const void *)(raw->wait + 1) };

	while (objects.count < raw->wait->nr_objects) {
		const struct ringside_object *object =
			(const void *)objects.rest;

		if (objects.count == RINGSIDE_OBJECTS_MAX ||
		    !object_is_whole(object, raw->end - objects.rest)) {
			objects.rest = raw->end;
			break;
		}
		objects.at[objects.count++] = object;
		objects.rest += object->size;
	}
	return objects;
}

void format_address(char text[static INET6_ADDRSTRLEN],
		    const uint8_t address[static 16])
{
	struct in6_addr aligned;

	memcpy(&aligned, address, sizeof(aligned));
	if (IN6_IS_ADDR_V4MAPPED(&aligned))
		inet_ntop(AF_INET, &aligned.s6_addr32[3], text,
			  INET6_ADDRSTRLEN);
	else
		inet_ntop(AF_INET6, &aligned, text, INET6_ADDRSTRLEN);
}

/* As ss and /proc/net/unix show it. */
static char *unix_name(const struct ringside_unix *socket)
{
	size_t size = socket->object.size - sizeof(*socket);
	char *name = size ? g_malloc0(size + 1) : NULL;

	for (size_t i = 0; i < size; i++)
		name[i] = socket->name[i] ?: *socket->name ? '\0' : '@';
	return name;
}

static char *inode_name(const struct ringside_inode *inode,
			struct mounts *mounts, uint32_t tid)
{
	g_autofree char *name =
		g_strndup(inode->name, inode->object.size - sizeof(*inode));
	const char *inner = name;

	if (!*name)
		return NULL;
	if (!(inode->object.flags & RINGSIDE_OBJECT_PATH))
		return *name == '[' ?
			       g_strndup(name + 1, strcspn(name + 1, "]")) :
			       g_steal_pointer(&name);

	while (inner[0] == '/' && inner[1] == '/')
		inner++;
	return mounts_path(mounts, user_device(inode->path_dev), inner, tid,
			   false);
}

char *object_name(const struct ringside_object *object, struct mounts *mounts,
		  uint32_t tid)
{
	if (object->type == RINGSIDE_OBJECT_UNIX)
		return unix_name((const void *)object);
	if (object->type >= RINGSIDE_OBJECT_PIPE)
		return inode_name((const void *)object, mounts, tid);
	return NULL;
}

static char *inet_label(const struct ringside_inet *inet)
{
	bool is_client = inet->object.flags & RINGSIDE_OBJECT_CLIENT;
	char address[INET6_ADDRSTRLEN];

	format_address(address, is_client ? inet->remote : inet->local);
	return g_strdup_printf(
		strchr(address, ':') ? "%s [%s]:%u" : "%s %s:%u",
		inet->object.type == RINGSIDE_OBJECT_TCP ? "tcp" : "udp",
		address,
		ntohs(is_client ? inet->remote_port : inet->local_port));
}

char *object_label(const struct ringside_object *object, struct mounts *mounts,
		   uint32_t tid)
{
	g_autofree char *name = object_name(object, mounts, tid);
	const struct ringside_futex *futex = (const void *)object;

	switch (object->type) {
	case RINGSIDE_OBJECT_FUTEX:
		return g_strdup_printf("0x%" PRIx64, (uint64_t)futex->address);
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
		return inet_label((const void *)object);
	case RINGSIDE_OBJECT_UNIX:
		return g_strjoin(" ", "unix", name, NULL);
	case RINGSIDE_OBJECT_PIPE:
		return g_strdup(name ?: "pipe");
	default:
		return g_steal_pointer(&name);
	}
}
