// SPDX-License-Identifier: GPL-2.0-only

#include <gelf.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>

#include "tables/elf/functions.h"

/* The size assumed for a symbol that has none, as is common in assembly code. */
#define UNSIZED_REACH 4096

struct function {
	uint64_t address;
	uint32_t size;
	uint32_t name; /* an offset in the names */
};

struct functions {
	GArray *all; /* by address, with the best of aliases last */
	char *names;
	size_t names_size;
};

/* Among aliases, the one with the fewest underscores wins: write, not __write. */
static int by_address(const void *a, const void *b, void *names)
{
	const struct function *first = a, *second = b;

	if (first->address != second->address)
		return first->address < second->address ? -1 : 1;
	if (!first->size != !second->size)
		return first->size ? 1 : -1;
	return (int)strspn((char *)names + second->name, "_") -
	       (int)strspn((char *)names + first->name, "_");
}

static void add_all(struct functions *functions, Elf_Data *table)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		struct function function = { symbol.st_value,
					     MIN(symbol.st_size, UINT32_MAX),
					     symbol.st_name };
		int type = GELF_ST_TYPE(symbol.st_info);

		if ((type == STT_FUNC || type == STT_GNU_IFUNC) &&
		    symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_name < functions->names_size)
			g_array_append_val(functions->all, function);
	}
	g_array_sort_with_data(functions->all, by_address, functions->names);
}

Elf_Scn *functions_table(Elf *elf, uint32_t type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (gelf_getshdr(section = elf_nextscn(elf, section), &header))
		if (header.sh_type == type)
			return section;
	return NULL;
}

struct functions *functions_read(Elf *elf, uint32_t type)
{
	Elf_Scn *section = functions_table(elf, type);
	struct functions *functions;
	Elf_Data *table, *names;
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return NULL;

	table = elf_getdata(section, NULL);
	names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
	if (!table || !names || !names->d_buf || !names->d_size)
		return NULL;

	functions = g_new(struct functions, 1);
	functions->all = g_array_new(FALSE, FALSE, sizeof(struct function));
	functions->names = g_memdup2(names->d_buf, names->d_size);
	functions->names_size = names->d_size;
	functions->names[names->d_size - 1] = '\0';
	add_all(functions, table);
	return functions;
}

void functions_free(struct functions *functions)
{
	g_array_unref(functions->all);
	g_free(functions->names);
	g_free(functions);
}

struct demangling {
	GString *text;
	jmp_buf full;
};

/* A short symbol can demangle to gigabytes, and only a jump stops the demangler. */
static void append(const char *part, size_t size, void *data)
{
	struct demangling *d = data;

	g_string_append_len(d->text, part, (gssize)size);
	if (d->text->len >= FUNCTION_NAME_MAX)
		longjmp(d->full, 1);
}

static bool demangle(GString *text, const char *name)
{
	struct demangling d = { .text = text };

	if (setjmp(d.full))
		return true;

	/* Rust's older names are valid in C++ too, where they read badly. */
	if (rust_demangle_callback(name, 0, append, &d))
		return true;
	g_string_truncate(text, 0);
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append,
					  &d);
}

static void present(const char *symbol, char shown[FUNCTION_NAME_MAX + 1])
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));
	g_autoptr(GString) text = g_string_new(NULL);

	g_strlcpy(shown, demangle(text, name) ? text->str : name,
		  FUNCTION_NAME_MAX + 1);
}

void functions_find(const struct functions *functions, uint64_t address,
		    struct elf_lookup *lookup)
{
	const struct function *all = (void *)functions->all->data, *found;
	size_t low = 0, high = functions->all->len;
	uint64_t end;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < functions->all->len)
		lookup->range.end = all[low].address;
	if (!low)
		return;

	found = &all[low - 1];
	end = found->address + (found->size ?: UNSIZED_REACH);
	lookup->range.start = address < end ? found->address : end;
	if (address < end) {
		lookup->range.end = MIN(lookup->range.end, end);
		present(functions->names + found->name, lookup->function);
	}
}
