// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <stdio.h>

#include "base/files.h"
#include "tables/symbols.h"

/* kallsyms has no sizes. Past this, an address is in code that has left. */
#define FUNCTION_SIZE_MAX (256U << 10)

struct symbols {
	char *proc;
	GArray *functions; /* by address */
	GStringChunk *names;
	struct range scheduler;
	struct range core;
	char *modules; /* that were loaded at the last check */
	bool expired;
};

/* Each one's name and address, without the use counts between them. */
static char *read_modules(const struct symbols *symbols)
{
	g_autofree char *text = read_text(symbols->proc, "modules");
	GString *modules = g_string_new(NULL);
	char name[64], address[24];

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (sscanf(line, "%63s %*s %*s %*s %*s %23s", name, address) ==
		    2)
			g_string_append_printf(modules, "%s %s\n", name,
					       address);
	return g_string_free(modules, FALSE);
}

static uint64_t *boundary(struct symbols *symbols, const char *name)
{
	if (!strcmp(name, "__sched_text_start"))
		return &symbols->scheduler.start;
	if (!strcmp(name, "__sched_text_end"))
		return &symbols->scheduler.end;
	if (!strcmp(name, "_stext"))
		return &symbols->core.start;
	if (!strcmp(name, "_etext"))
		return &symbols->core.end;
	return NULL;
}

/* "ffffffff81000000 T name\t[module]" */
static void read_line(struct symbols *symbols, char *line)
{
	struct symbol symbol = {};
	char *name, *module;
	uint64_t *bound;

	symbol.address = strtoull(line, &name, 16);
	if (!symbol.address || strnlen(name, 4) < 4 || !strchr("TtWw", name[1]))
		return;
	name += 3;
	module = strstr(name, "\t[");
	name[strcspn(name, "\t\n")] = '\0';

	/* The padding before each function would double the table. */
	if (g_str_has_prefix(name, "__pfx_"))
		return;

	bound = *name == '_' ? boundary(symbols, name) : NULL;
	if (bound) {
		*bound = symbol.address;
		return;
	}
	if (module) {
		module += 2;
		module[strcspn(module, "]")] = '\0';
		symbol.module =
			g_string_chunk_insert_const(symbols->names, module);
	}
	symbol.name = g_string_chunk_insert(symbols->names, name);
	g_array_append_val(symbols->functions, symbol);
}

static int by_address(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) -
	       (first->address < second->address);
}

static void read_functions(struct symbols *symbols)
{
	g_autofree char *path = g_strconcat(symbols->proc, "/kallsyms", NULL);
	FILE *file = fopen(path, "re");
	char line[1024];

	g_array_set_size(symbols->functions, 0);
	g_string_chunk_clear(symbols->names);
	if (!file)
		return;

	while (fgets(line, sizeof(line), file))
		read_line(symbols, line);
	fclose(file);

	/* Stable, and the kernel lists an address's best name first. */
	g_array_sort(symbols->functions, by_address);
}

/* The names of one that has only left may still be asked for. */
static bool has_newcomer(const char *modules, const char *before)
{
	g_auto(GStrv) lines = g_strsplit(modules, "\n", -1);

	for (char **line = lines; before && *line; line++)
		if (!strstr(before, *line))
			return true;
	return !before;
}

void symbols_refresh(struct symbols *symbols)
{
	char *modules = read_modules(symbols);

	if (g_strcmp0(modules, symbols->modules) &&
	    has_newcomer(modules, symbols->modules))
		read_functions(symbols);
	g_free(symbols->modules);
	symbols->modules = modules;
	symbols->expired = false;
}

struct symbols *symbols_new(const char *proc)
{
	struct symbols *symbols = g_new0(struct symbols, 1);

	symbols->proc = g_strdup(proc);
	symbols->functions = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	symbols->names = g_string_chunk_new(64U << 10);
	symbols_refresh(symbols);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	g_array_unref(symbols->functions);
	g_string_chunk_free(symbols->names);
	g_free(symbols->modules);
	g_free(symbols->proc);
	g_free(symbols);
}

struct range symbols_scheduler(const struct symbols *symbols)
{
	return symbols->scheduler;
}

const struct symbol *symbols_find(struct symbols *symbols, uint64_t address)
{
	const struct symbol *all, *found;
	size_t low = 0, high;

	if (symbols->expired &&
	    (address < symbols->core.start || address >= symbols->core.end))
		symbols_refresh(symbols);

	all = (const void *)symbols->functions->data;
	for (high = symbols->functions->len; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - all[low - 1].address > FUNCTION_SIZE_MAX)
		return NULL;

	found = &all[low - 1];
	while (found > all && found[-1].address == found->address)
		found--;
	return found;
}

void symbols_expire(struct symbols *symbols)
{
	symbols->expired = true;
}
