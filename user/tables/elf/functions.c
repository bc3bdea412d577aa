// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>

#include "tables/elf/functions.h"

/* The size assumed for a symbol that has none, as is common in assembly code. */
#define UNSIZED_REACH 4096
/* The demangler keeps 100 bytes on the stack for each of a symbol's. */
#define MANGLED_MAX 32768
#define MATCHES_AT_ONCE 2048

struct function {
	uint64_t address;
	uint32_t size : 31; /* without one, how far it may reach */
	uint32_t has_size : 1;
	uint32_t name : 31; /* an offset in the names */
	uint32_t is_indirect : 1;
};

struct functions {
	GArray *all; /* by address, with the best of aliases last */
	char *names;
	size_t names_size;
	bool has_locals; /* so no function lies between two of them */
};

/* Among aliases, the one with the fewest underscores wins, and then the shortest. */
static int by_address(const void *a, const void *b, void *names)
{
	const struct function *first = a, *second = b;
	const char *one = (char *)names + first->name;
	const char *other = (char *)names + second->name;

	if (first->address != second->address)
		return first->address < second->address ? -1 : 1;
	if (first->has_size != second->has_size)
		return first->has_size ? 1 : -1;
	return (int)strspn(other, "_") - (int)strspn(one, "_") ?:
		       (int)strcspn(other, "@") - (int)strcspn(one, "@");
}

/* It ends with its section, or _init would take in the linker's stubs. */
static uint32_t reach_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
		return 1;
	return CLAMP(section.sh_addr + section.sh_size - symbol->st_value, 1,
		     UNSIZED_REACH);
}

static void add_all(struct functions *functions, Elf *elf, Elf_Data *table)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct function function = { symbol.st_value,
					     MIN(symbol.st_size, INT32_MAX),
					     !!symbol.st_size, symbol.st_name,
					     type == STT_GNU_IFUNC };

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) ||
		    symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_name >= functions->names_size)
			continue;
		if (!function.has_size)
			function.size = reach_of(elf, &symbol);
		g_array_append_val(functions->all, function);
		functions->has_locals |= GELF_ST_BIND(symbol.st_info) ==
					 STB_LOCAL;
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

	functions = g_new0(struct functions, 1);
	functions->all = g_array_new(FALSE, FALSE, sizeof(struct function));
	functions->names = g_memdup2(names->d_buf, names->d_size);
	functions->names_size = names->d_size;
	functions->names[names->d_size - 1] = '\0';
	add_all(functions, elf, table);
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
	return cplus_demangle_v3_callback(
		name,
		DMGL_PARAMS | DMGL_ANSI |
			(strlen(name) <= MANGLED_MAX ? DMGL_NO_RECURSE_LIMIT :
						       0),
		append, &d);
}

void symbol_present(const char *symbol, char shown[FUNCTION_NAME_MAX + 1])
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));
	g_autoptr(GString) text = g_string_new(NULL);

	g_strlcpy(shown, demangle(text, name) ? text->str : name,
		  FUNCTION_NAME_MAX + 1);
}

/* How many begin at or below @address. */
static size_t count_up_to(const struct functions *functions, uint64_t address)
{
	const struct function *all = (void *)functions->all->data;
	size_t low = 0, high = functions->all->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void functions_find(const struct functions *functions, uint64_t address,
		    struct elf_lookup *lookup)
{
	const struct function *all = (void *)functions->all->data, *found;
	size_t low = count_up_to(functions, address);
	uint64_t end;

	if (low < functions->all->len)
		lookup->range.end = all[low].address;
	if (!low)
		return;

	found = &all[low - 1];
	end = found->address +
	      (found->has_size || functions->has_locals ? found->size : 1);
	lookup->range.start = address < end ? found->address : end;
	if (address < end) {
		lookup->range.end = MIN(lookup->range.end, end);
		symbol_present(functions->names + found->name,
			       lookup->function);
	}
}

static struct range range_of(const struct function *function)
{
	return (struct range){
		function->address,
		function->address + (function->has_size ? function->size : 0)
	};
}

const char *functions_symbol(const struct functions *functions,
			     uint64_t address, struct range *range)
{
	size_t count = count_up_to(functions, address);
	const struct function *found;

	if (!count)
		return NULL;
	found = &g_array_index(functions->all, struct function, count - 1);
	*range = range_of(found);
	return address < range->end ? functions->names + found->name : NULL;
}

/* A name may hold brackets and stars of its own, so it also matches itself. */
static bool is_match(const char *glob, const char *name)
{
	return !strcmp(glob, name) || !fnmatch(glob, name, 0);
}

/* By the whole of @shown, or without its parameters, or without a clone's suffix. */
static bool is_named(const char *glob, const char *symbol, const char *shown)
{
	static const char *const clones[] = { ".constprop.", ".isra.",
					      ".lto_priv.", ".llvm." };
	g_autofree char *bare = g_strdup(shown);
	char *end = strrchr(bare, ')');

	for (int depth = 0; end && end > bare; end--)
		if (!(depth += (*end == ')') - (*end == '(')))
			break;
	for (size_t i = 0; !end && i < G_N_ELEMENTS(clones); i++)
		end = strstr(bare, clones[i]);
	if (end && !strstr(symbol, ".part."))
		*end = '\0';
	return is_match(glob, symbol) || is_match(glob, shown) ||
	       is_match(glob, bare);
}

void functions_match(const struct functions *functions, const char *glob,
		     uint64_t from, struct elf_match *match)
{
	for (match->next = from; match->next < functions->all->len;) {
		const struct function *function = &g_array_index(
			functions->all, struct function, match->next++);
		const char *symbol = functions->names + function->name;

		symbol_present(symbol, match->name);
		if (!symbol_is_cold(symbol) &&
		    is_named(glob, symbol, match->name)) {
			match->kind = function->is_indirect ? MATCH_INDIRECT :
							      MATCH_FOUND;
			match->range = range_of(function);
			return;
		}
		if (match->next - from == MATCHES_AT_ONCE) {
			match->kind = MATCH_NOT_YET;
			return;
		}
	}
}
