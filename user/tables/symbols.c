// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "tables/symbols.h"

/* kallsyms has no sizes. Past this, an address is in code that has left. */
#define FUNCTION_SIZE_MAX (256U << 10)

#define LOADED UINT64_MAX
#define BPF_MODULE "bpf"
/* Of those that were asked for. Past this, they are forgotten. */
#define ASKED_MAX 65536

/* A function of a module or of a BPF program, or one that was asked for. It owns its name. */
struct loadable {
	struct symbol symbol;
	uint64_t limit; /* where the code that came with it ends */
	uint64_t since;
	uint64_t until;
};

struct symbols {
	char *proc;
	struct namer *namer; /* or NULL, and then kallsyms is read */
	GArray *core;	     /* of struct symbol; both are by address */
	GArray *loadables;
	GStringChunk *names; /* of the core */
	struct range scheduler;
	char *modules; /* that the table has */
	uint64_t first_gone;
	uint64_t last_change;
};

/* What to take from one reading of kallsyms. */
struct reading {
	struct symbols *symbols;
	bool core;
	const struct ringside_code *only; /* or NULL, for every module */
	uint64_t time;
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

static void add_to_core(struct symbols *symbols, struct symbol symbol)
{
	if (!strcmp(symbol.name, "__sched_text_start")) {
		symbols->scheduler.start = symbol.address;
	} else if (!strcmp(symbol.name, "__sched_text_end")) {
		symbols->scheduler.end = symbol.address;
	} else if (strcmp(symbol.name, "_stext") != 0 &&
		   strcmp(symbol.name, "_etext") != 0) {
		symbol.name =
			g_string_chunk_insert(symbols->names, symbol.name);
		g_array_append_val(symbols->core, symbol);
	}
}

static void add_loadable(const struct reading *r, struct symbol symbol)
{
	const struct ringside_code *only = r->only;
	struct loadable loadable = { symbol, .since = r->time,
				     .until = LOADED };

	if (only && (symbol.address - only->start >= only->size ||
		     strcmp(symbol.module, only->name) != 0))
		return;
	loadable.limit = only ? only->start + only->size : 0;
	loadable.symbol.name = g_strdup(symbol.name);
	loadable.symbol.module = g_intern_string(symbol.module);
	g_array_append_val(r->symbols->loadables, loadable);
}

/* "ffffffff81000000 T name\t[module]" */
static void read_line(const struct reading *r, char *line)
{
	char *name, *module;
	uint64_t address = strtoull(line, &name, 16);

	if (!address || strnlen(name, 4) < 4 || !strchr("TtWw", name[1]))
		return;
	name += 3;
	module = strstr(name, "\t[");
	name[strcspn(name, "\t\n")] = '\0';

	/* The padding before each function would double the table. */
	if (g_str_has_prefix(name, "__pfx_"))
		return;

	if (module) {
		module += 2;
		module[strcspn(module, "]")] = '\0';
		add_loadable(r, (struct symbol){ address, name, module });
	} else if (r->core) {
		add_to_core(r->symbols, (struct symbol){ address, name, NULL });
	}
}

static int by_address(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) -
	       (first->address < second->address);
}

static struct loadable *loadable_at(const struct symbols *symbols, size_t index)
{
	return &g_array_index(symbols->loadables, struct loadable, index);
}

/* No record has given these their limits. A module ends soon after its last function. */
static void guess_limits(struct symbols *symbols)
{
	const struct loadable *next = NULL;

	for (size_t i = symbols->loadables->len; i--;) {
		struct loadable *each = loadable_at(symbols, i);

		if (each->limit)
			continue;
		if (!strcmp(each->symbol.module, BPF_MODULE))
			each->limit = each->symbol.address + FUNCTION_SIZE_MAX;
		else if (next && next->symbol.module == each->symbol.module)
			each->limit = next->limit;
		else
			each->limit =
				(each->symbol.address | (getpagesize() - 1)) +
				getpagesize();
		next = each;
	}
}

static void read_functions(const struct reading *r)
{
	struct symbols *symbols = r->symbols;
	g_autofree char *path = g_strconcat(symbols->proc, "/kallsyms", NULL);
	FILE *file = symbols->namer ? NULL : fopen(path, "re");
	char line[1024];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		read_line(r, line);
	fclose(file);

	/* Stable, and the kernel lists an address's best name first. */
	if (r->core)
		g_array_sort(symbols->core, by_address);
	g_array_sort(symbols->loadables, by_address);
	guess_limits(symbols);
}

static void clear_loadable(void *loadable)
{
	g_free((char *)((struct loadable *)loadable)->symbol.name);
}

static struct symbols *new_empty(const char *proc)
{
	struct symbols *symbols = g_new(struct symbols, 1);

	*symbols = (struct symbols){
		.proc = g_strdup(proc),
		.core = g_array_new(FALSE, FALSE, sizeof(struct symbol)),
		.loadables = g_array_new(FALSE, FALSE, sizeof(struct loadable)),
		.names = g_string_chunk_new(64U << 10),
		.first_gone = LOADED,
	};
	symbols->modules = read_modules(symbols);
	return symbols;
}

struct symbols *symbols_new(const char *proc)
{
	struct symbols *symbols = new_empty(proc);

	read_functions(&(struct reading){ symbols, .core = true });
	return symbols;
}

struct symbols *symbols_new_asking(const char *proc,
				   const struct control *control)
{
	struct symbols *symbols = new_empty(proc);

	symbols->namer = namer_open(control, &symbols->scheduler);
	if (!symbols->namer)
		g_clear_pointer(&symbols, symbols_free);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	g_clear_pointer(&symbols->namer, namer_close);
	g_array_set_clear_func(symbols->loadables, clear_loadable);
	g_array_unref(symbols->loadables);
	g_array_unref(symbols->core);
	g_string_chunk_free(symbols->names);
	g_free(symbols->modules);
	g_free(symbols->proc);
	g_free(symbols);
}

struct range symbols_scheduler(const struct symbols *symbols)
{
	return symbols->scheduler;
}

uint64_t symbols_settled(const struct symbols *symbols)
{
	return symbols->last_change;
}

/* How many of @array's elements, which begin as symbols, are at or below @address. */
static size_t count_up_to(GArray *array, uint64_t address)
{
	size_t size = g_array_get_element_size(array), low = 0;

	for (size_t high = array->len; low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct symbol *symbol =
			(const void *)(array->data + middle * size);

		if (symbol->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct loadable *find_loadable(const struct symbols *symbols,
					    uint64_t address, uint64_t time)
{
	const struct loadable *found = NULL;

	for (size_t i = count_up_to(symbols->loadables, address); i--;) {
		const struct loadable *each = loadable_at(symbols, i);

		if (address - each->symbol.address > FUNCTION_SIZE_MAX ||
		    (found && found->symbol.address != each->symbol.address))
			break;
		/* Those that were asked for have exact bounds, and may overlap. */
		if (symbols->namer && address >= each->limit)
			continue;
		if (each->since <= time && time < each->until)
			found = each;
	}
	return found && address < found->limit ? found : NULL;
}

/* An address with no name is kept too, so that it is asked about once. */
static const struct loadable *ask(const struct symbols *symbols,
				  uint64_t address, uint64_t time)
{
	struct loadable asked = {
		{ .address = address }, address + 1, time, LOADED
	};
	GArray *all = symbols->loadables;
	struct naming naming;
	size_t index;

	if (!namer_ask(symbols->namer, address, time, &naming))
		return NULL;
	if (*naming.name)
		asked = (struct loadable){
			{ naming.range.start, g_strdup(naming.name),
			  g_intern_string(naming.module) },
			naming.range.end,
			*naming.module ? time : 0,
			naming.until ? naming.until + 1 : LOADED
		};

	for (; all->len >= ASKED_MAX; g_array_set_size(all, all->len / 2))
		for (index = all->len / 2; index < all->len; index++)
			clear_loadable(loadable_at(symbols, index));
	index = count_up_to(all, asked.symbol.address);
	g_array_insert_val(all, index, asked);
	return loadable_at(symbols, index);
}

const struct symbol *symbols_find(const struct symbols *symbols,
				  uint64_t address, uint64_t time)
{
	const struct loadable *loadable = find_loadable(symbols, address, time);
	const struct symbol *all = (const void *)symbols->core->data, *found;
	size_t count = count_up_to(symbols->core, address);

	if (!loadable && symbols->namer && is_kernel_address(address))
		loadable = ask(symbols, address, time);
	if (loadable)
		return loadable->symbol.name ? &loadable->symbol : NULL;
	if (!count || address - all[count - 1].address > FUNCTION_SIZE_MAX)
		return NULL;

	found = &all[count - 1];
	while (found > all && found[-1].address == found->address)
		found--;
	return found;
}

/* With @module NULL, those of any. */
static void retire(struct symbols *symbols, struct range range,
		   const char *module, uint64_t time)
{
	symbols->last_change = MAX(symbols->last_change, time);
	for (size_t i = count_up_to(symbols->loadables, range.end - 1); i--;) {
		struct loadable *each = loadable_at(symbols, i);

		if (each->symbol.address < range.start)
			break;
		if (each->until == LOADED &&
		    (!module || !g_strcmp0(each->symbol.module, module))) {
			each->until = time;
			symbols->first_gone = MIN(symbols->first_gone, time);
		}
	}
}

/* It gets the name that kallsyms would give it. */
static void add_program(struct symbols *symbols,
			const struct ringside_code *code, uint64_t time)
{
	GString *name = g_string_new("bpf_prog_");
	struct loadable loadable = { { code->start, .module = BPF_MODULE },
				     code->start + code->size,
				     time,
				     LOADED };

	for (size_t i = 0; i < sizeof(code->tag); i++)
		g_string_append_printf(name, "%02x", code->tag[i]);
	if (*code->name)
		g_string_append_printf(name, "_%s", code->name);
	loadable.symbol.name = g_string_free(name, FALSE);
	g_array_insert_val(symbols->loadables,
			   count_up_to(symbols->loadables, code->start),
			   loadable);
}

void symbols_follow(struct symbols *symbols, const struct ringside_code *code,
		    uint64_t time)
{
	/* The module gives addresses only to a reader with CAP_SYSLOG. */
	if (!code->size) {
		symbols_catch_up(symbols, time, code->is_bpf);
		return;
	}

	/* No record says where a module's init code was, or is about to be. */
	retire(symbols,
	       symbols->namer ?
		       (struct range){ 0, UINT64_MAX } :
		       (struct range){ code->start, code->start + code->size },
	       NULL, time);
	if (code->is_bpf) {
		if (!code->is_gone)
			add_program(symbols, code, time);
		return;
	}

	g_free(symbols->modules);
	symbols->modules = read_modules(symbols);
	if (!code->is_gone)
		read_functions(&(struct reading){ symbols, false, code, time });
}

void symbols_catch_up(struct symbols *symbols, uint64_t time, bool after_loss)
{
	const struct range all = { 0, UINT64_MAX };
	char *modules = read_modules(symbols);

	if ((symbols->core->len || symbols->namer) &&
	    strcmp(modules, symbols->modules) != 0) {
		retire(symbols, all, NULL, time);
		read_functions(&(struct reading){ symbols, .time = time });
	} else if (after_loss) {
		retire(symbols, all, BPF_MODULE, time);
	}
	g_free(symbols->modules);
	symbols->modules = modules;
}

void symbols_forget(struct symbols *symbols, uint64_t time)
{
	size_t kept = 0;

	if (time <= symbols->first_gone)
		return;

	symbols->first_gone = LOADED;
	for (size_t i = 0; i < symbols->loadables->len; i++) {
		struct loadable *each = loadable_at(symbols, i);

		if (each->until < time) {
			clear_loadable(each);
			continue;
		}
		symbols->first_gone = MIN(symbols->first_gone, each->until);
		*loadable_at(symbols, kept++) = *each;
	}
	g_array_set_size(symbols->loadables, kept);
}
