// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw's own search for an address walks its whole unit each time, and needs an index of
 * units that only GCC writes. So this keeps the ranges of units, and of inlined code.
 */

#include "tables/elf/functions.h"
#include "tables/elf/lines.h"

#define NESTING_MAX 256
#define NO_NAME "[inlined]"
#define CUT_NAME "[inlined frames cut]"

/* One range of a unit's code, or of an inlined call's. */
struct scope {
	struct range range;
	Dwarf_Die die;
};

struct lines {
	GArray *units; /* scopes, by their start */
	GHashTable *
		inlined; /* by unit, its scopes with each before those inside it */
};

bool lines_need(const struct section *section)
{
	static const char *const needed[] = {
		"info",	       "abbrev", "line",   "line_str", "str",
		"str_offsets", "addr",	 "ranges", "rnglists", NULL
	};
	const char *kind = strstr(section->name, "debug_");

	return kind && section->header.sh_type != SHT_NOBITS &&
	       g_strv_contains(needed, kind + strlen("debug_"));
}

Dwarf *lines_open(Elf *elf)
{
	/* Or libdw would read the others too, which an excerpt lacks. */
	for_each_section(section, elf) {
		if (strstr(section.name, "debug_") && !lines_need(&section)) {
			section.header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section.scn, &section.header);
		}
	}
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/* The linker leaves the code that it drops at address 0. */
static void add_scopes(GArray *scopes, Dwarf_Die *die)
{
	struct scope scope = { .die = *die };
	Dwarf_Addr base;

	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(die, next, &base, &scope.range.start,
				  &scope.range.end)) > 0;)
		if (scope.range.start && scope.range.start < scope.range.end)
			g_array_append_val(scopes, scope);
}

static int by_start(const void *a, const void *b)
{
	const struct range *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

struct lines *lines_new(Dwarf *dwarf)
{
	struct lines *lines = g_new(struct lines, 1);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	lines->units = g_array_new(FALSE, FALSE, sizeof(struct scope));
	lines->inlined = g_hash_table_new_full(NULL, NULL, NULL,
					       (GDestroyNotify)g_array_unref);
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (die.addr)
			add_scopes(lines->units, &die);
	g_array_sort(lines->units, by_start);
	return lines;
}

void lines_free(struct lines *lines)
{
	g_hash_table_unref(lines->inlined);
	g_array_unref(lines->units);
	g_free(lines);
}

static Dwarf_Die *unit_at(const struct lines *lines, uint64_t address)
{
	struct scope *all = (void *)lines->units->data;
	size_t low = 0, high = lines->units->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].range.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < all[low - 1].range.end ? &all[low - 1].die :
							 NULL;
}

/* Where a dropped function's code would have been, there is now another's. */
static bool is_dropped(Dwarf_Die *die)
{
	Dwarf_Addr start;

	return dwarf_tag(die) == DW_TAG_subprogram &&
	       !dwarf_lowpc(die, &start) && !start;
}

static void gather(GArray *scopes, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth == NESTING_MAX || is_dropped(parent) ||
	    dwarf_child(parent, &die))
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			add_scopes(scopes, &die);
		gather(scopes, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static GArray *inlined_in(struct lines *lines, Dwarf_Die *unit)
{
	GArray *scopes = g_hash_table_lookup(lines->inlined, unit->addr);

	if (!scopes) {
		scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
		gather(scopes, unit, 0);
		g_hash_table_insert(lines->inlined, unit->addr, scopes);
	}
	return scopes;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* 0 if it has none. */
static uint64_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ?
		       0 :
		       number;
}

struct place {
	const char *file; /* or NULL */
	int line;
};

static struct place place_of_call(Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Files *files;

	if (!dwarf_hasattr(call, DW_AT_call_file) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return (struct place){};
	return (struct place){ dwarf_filesrc(files,
					     number_of(call, DW_AT_call_file),
					     NULL, NULL),
			       (int)number_of(call, DW_AT_call_line) };
}

/* With no room left, a place goes without its texts. That much is kept for each. */
static void add_place(struct elf_lookup *lookup, size_t *used,
		      struct place place, const char *symbol)
{
	size_t room = sizeof(lookup->texts) - *used -
		      (PLACES_MAX - lookup->nr_places) * (sizeof(CUT_NAME) + 1);
	char function[FUNCTION_NAME_MAX + 1], *end = lookup->texts + *used;
	const char *file = place.file ?: "";

	symbol_present(symbol, function);
	if (strlen(file) + strlen(function) > room + strlen(CUT_NAME)) {
		g_strlcpy(function, NO_NAME, sizeof(function));
		file = "";
	}
	lookup->lines[lookup->nr_places++] = *file ? place.line : 0;
	end = stpcpy(stpcpy(end, file) + 1, function) + 1;
	*used = end - lookup->texts;
}

void lines_find(struct lines *lines, uint64_t address,
		struct elf_lookup *lookup)
{
	Dwarf_Die *unit = unit_at(lines, address);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
	struct place place = {};
	GArray *scopes;
	size_t used = 0;

	if (!line)
		return;
	place.file = dwarf_linesrc(line, NULL, NULL);
	dwarf_lineno(line, &place.line);

	scopes = inlined_in(lines, unit);
	for (unsigned int i = scopes->len; i--;) {
		struct scope *scope = &g_array_index(scopes, struct scope, i);

		if (address < scope->range.start || address >= scope->range.end)
			continue;
		if (lookup->nr_places < PLACES_MAX - 2)
			add_place(lookup, &used, place,
				  text_of(&scope->die, DW_AT_linkage_name) ?:
					  text_of(&scope->die, DW_AT_name) ?:
					  NO_NAME);
		else if (lookup->nr_places == PLACES_MAX - 2)
			add_place(lookup, &used, (struct place){}, CUT_NAME);
		place = place_of_call(unit, &scope->die);
	}
	add_place(lookup, &used, place, "");
}
