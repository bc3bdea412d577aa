// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <waits.pb.h>

#include "analysis/load/objects.h"
#include "analysis/read/hash.h"

/* What all who use one object agree on. */
struct object_key {
	uint64_t type;
	uint64_t parts[3];
};

struct known_object {
	struct object_key key;
	uint64_t identity;
	uint32_t name;
};

struct objects {
	struct model *model;
	struct names *names;
	GHashTable *by_stored;
	GHashTable *known;
	GHashTable *all;
};

struct endpoint {
	uint32_t address; /* a name */
	uint16_t port;
};

DEFINE_KEY(key, sizeof(struct object_key))
DEFINE_KEY(object, offsetof(struct wait_object, is_connecting) + sizeof(bool))

struct objects *objects_new(struct model *model)
{
	struct objects *objects = g_new(struct objects, 1);

	*objects = (struct objects){
		.model = model,
		.names = model->names,
		.by_stored = g_hash_table_new(hash_pointer, NULL),
		.known =
			g_hash_table_new_full(hash_key, same_key, g_free, NULL),
		.all = g_hash_table_new(hash_object, same_object),
	};
	return objects;
}

void objects_free(struct objects *objects)
{
	g_hash_table_unref(objects->by_stored);
	g_hash_table_unref(objects->known);
	g_hash_table_unref(objects->all);
	g_free(objects);
}

static struct known_object *know(struct objects *objects, struct object_key key)
{
	struct known_object *known = g_hash_table_lookup(objects->known, &key);

	if (!known) {
		known = g_new0(struct known_object, 1);
		known->key = key;
		known->identity = g_hash_table_size(objects->known) + 1;
		g_hash_table_add(objects->known, known);
	}
	return known;
}

#define KNOW(objects, type, ...) \
	know(objects, (struct object_key){ type, { __VA_ARGS__ } })

/*
 * The waiters on one of glibc's condition variables take turns on the two halves of
 * an aligned word. It goes by the address that was seen first.
 */
static void name_futex(struct objects *objects, struct wait_object *object,
		       const struct stored_object *stored)
{
	uint64_t place = stored->inode ? stored->offset : stored->address;
	struct known_object *known =
		KNOW(objects, OBJECT_FUTEX, stored->inode, stored->pid,
		     stored->is_mutex ? place : place & ~7ULL);

	if (!known->name)
		known->name = names_format(objects->names, "0x%" PRIx64,
					   stored->address);
	object->identity = known->identity;
	object->name = known->name;
}

static uint32_t name_endpoint(struct names *names, const char *prefix,
			      struct endpoint end)
{
	const char *address = names_text(names, end.address);

	return names_format(names,
			    strchr(address, ':') ? "%s[%s]:%u" : "%s%s:%u",
			    prefix, address, end.port);
}

static uint64_t endpoint_key(struct endpoint end)
{
	return (uint64_t)end.address << 16 | end.port;
}

/* Such an address means something else in each network namespace. */
static bool is_local(const struct names *names, struct endpoint end)
{
	const char *address = names_text(names, end.address);

	return g_str_has_prefix(address, "127.") || !strcmp(address, "::1") ||
	       !strcmp(address, "0.0.0.0") || !strcmp(address, "::");
}

/* Where neither end is known to have connected, the server has the lower port. */
static bool is_server(const struct stored_object *stored)
{
	if (!stored->remote_port)
		return true;
	return stored->role == ROLE_UNKNOWN ?
		       stored->local_port < stored->remote_port :
		       stored->role != ROLE_CLIENT;
}

static struct known_object *know_inet(struct objects *objects,
				      const struct wait_object *object,
				      struct endpoint server,
				      struct endpoint client)
{
	bool is_private = is_local(objects->names, server);
	uint32_t network = is_private ? object->network : 0;
	uint64_t one = endpoint_key(server), other = endpoint_key(client);

	/* A server of datagrams has one socket for all clients, often on any address. */
	if (object->type == OBJECT_UDP)
		return KNOW(objects, OBJECT_UDP, network,
			    is_private ? server.port : one);
	return KNOW(objects, OBJECT_TCP, network, MIN(one, other),
		    MAX(one, other));
}

static void name_inet(struct objects *objects, struct wait_object *object,
		      const struct stored_object *stored)
{
	struct endpoint local = { stored->local_address, stored->local_port };
	struct endpoint remote = { stored->remote_address,
				   stored->remote_port };
	struct endpoint server = is_server(stored) ? local : remote;
	struct endpoint client = is_server(stored) ? remote : local;

	object->identity = know_inet(objects, object, server, client)->identity;
	object->name = name_endpoint(
		objects->names, object->type == OBJECT_TCP ? "tcp " : "udp ",
		server);
	if (client.port)
		object->client = name_endpoint(objects->names, "", client);
}

/* A connection goes by its client's inode: the server has none until it accepts. */
static void name_unix(struct objects *objects, struct wait_object *object,
		      const struct stored_object *stored)
{
	uint64_t inode = stored->inode, peer = stored->peer_inode ?: inode;

	if (stored->role == ROLE_UNKNOWN)
		inode = MIN(inode, peer);
	else if (stored->role == ROLE_SERVER)
		inode = peer;

	object->identity = KNOW(objects, OBJECT_UNIX, inode)->identity;
	if (stored->name)
		object->name =
			names_format(objects->names, "unix %s",
				     names_text(objects->names, stored->name));
}

static enum object_type type_of(const struct stored_object *stored)
{
	static const uint8_t types[_WaitObject_Type_ARRAYSIZE] = {
#define TYPE(name) [WaitObject_Type_TYPE_##name] = OBJECT_##name
		TYPE(OTHER),	 TYPE(FUTEX),	 TYPE(PIPE),	 TYPE(FILE),
		TYPE(FILE_LOCK), TYPE(TCP),	 TYPE(UDP),	 TYPE(UNIX),
		TYPE(SOCKET),	 TYPE(TERMINAL), TYPE(POLL_SET), TYPE(CHILD),
		TYPE(TIMER),	 TYPE(SIGNALS),
	};

	return stored->type < G_N_ELEMENTS(types) ? types[stored->type] :
						    OBJECT_OTHER;
}

static struct wait_object convert(struct objects *objects,
				  const struct stored_object *stored)
{
	struct wait_object object = {
		.name = stored->name,
		.network = stored->network,
		.type = type_of(stored),
		.role = stored->role,
		.is_writing = stored->is_writing,
		.is_mutex = stored->is_mutex,
		.is_connecting = stored->is_connecting,
	};

	switch (object.type) {
	case OBJECT_FUTEX:
		name_futex(objects, &object, stored);
		break;
	case OBJECT_TCP:
	case OBJECT_UDP:
		name_inet(objects, &object, stored);
		break;
	case OBJECT_UNIX:
		name_unix(objects, &object, stored);
		break;
	case OBJECT_CHILD:
		object.identity = stored->pid;
		break;
	default:
		object.identity = KNOW(objects, object.type, stored->device,
				       stored->inode)
					  ->identity;
	}
	return object;
}

const struct wait_object *objects_get(struct objects *objects,
				      const struct stored_object *stored)
{
	struct wait_object *kept =
		g_hash_table_lookup(objects->by_stored, stored);
	struct wait_object object;

	if (kept)
		return kept;

	object = convert(objects, stored);
	kept = g_hash_table_lookup(objects->all, &object);
	if (!kept) {
		kept = g_memdup2(&object, sizeof(object));
		g_ptr_array_add(objects->model->objects, kept);
		g_hash_table_add(objects->all, kept);
	}
	g_hash_table_insert(objects->by_stored, (void *)stored, kept);
	return kept;
}
