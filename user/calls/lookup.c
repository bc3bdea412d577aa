// SPDX-License-Identifier: GPL-2.0-only

#include "calls/table.h"

static const struct {
	const char *name;
	unsigned int trait;
} classes[] = {
	{ "file", CLASS_FILE },	      { "desc", CLASS_DESC },
	{ "network", CLASS_NETWORK }, { "net", CLASS_NETWORK },
	{ "process", CLASS_PROCESS }, { "memory", CLASS_MEMORY },
	{ "signal", CLASS_SIGNAL },   { "ipc", CLASS_IPC },
	{ "all", UINT_MAX },
};

struct index {
	GHashTable *calls[2]; /* by name; native, then 32-bit */
	GHashTable *keys;
};

static void add_table(struct index *index, bool is_32_bit,
		      const struct call *call)
{
	for (; call->name; call++) {
		g_hash_table_insert(index->calls[is_32_bit], (void *)call->name,
				    (void *)call);
		for (const struct argument *a = call->arguments; a->name; a++) {
			g_hash_table_add(index->keys, (void *)a->name);
			g_hash_table_add(index->keys,
					 (void *)(a->detail ?: a->name));
		}
	}
}

static void *make_index(void *data)
{
	struct index *index = data;

	index->keys = g_hash_table_new(g_str_hash, g_str_equal);
	for (const struct argument *a = unknown_call.arguments; a->name; a++)
		g_hash_table_add(index->keys, (void *)a->name);
	for (int is_32_bit = 0; is_32_bit < 2; is_32_bit++) {
		index->calls[is_32_bit] =
			g_hash_table_new(g_str_hash, g_str_equal);
		add_table(index, is_32_bit, call_table);
#ifdef __aarch64__
		add_table(index, is_32_bit, call_table_arm);
#else
		if (is_32_bit)
			add_table(index, is_32_bit, call_table_i386);
#endif
	}
	return index;
}

static const struct index *get_index(void)
{
	static GOnce once = G_ONCE_INIT;
	static struct index index;

	return g_once(&once, make_index, &index);
}

const struct call *call_find(const char *name, bool is_32_bit)
{
	return g_hash_table_lookup(get_index()->calls[is_32_bit], name);
}

bool call_has_key(const char *key)
{
	return g_hash_table_contains(get_index()->keys, key);
}

unsigned int call_class(const char *name)
{
	name += *name == '%';
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (!g_ascii_strcasecmp(name, classes[i].name))
			return classes[i].trait;
	return 0;
}

const char *meaning_name(enum meaning meaning)
{
#define MEANING_NAME(name) [AS_##name] = #name,
	static const char *const names[] = { MEANINGS(MEANING_NAME) };

	return names[meaning];
}
