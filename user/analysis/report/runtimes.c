// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/runtimes.h"
#include "analysis/report/survey.h"

#define UNNAMED_PART 20

enum runtime {
	JAVA,
	NODE,
	DOTNET,
	PYTHON,
	OTHER,
	NR_RUNTIMES
};

/* It is known by the name of its program or of a library. */
static const struct {
	const char *files;
	const char *advice;
} runtimes[] = {
	[JAVA] = { "^(java|libjvm\\.so)$",
		   "Java's methods have no names. Run it with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and for their callers with -XX:+PreserveFramePointer, and record until it exits." },
	[NODE] = { "^(lib)?node(js|\\.so.*)?$",
		   "JavaScript's functions have no names. Run Node with --perf-basic-prof --interpreted-frames-native-stack." },
	[DOTNET] = { "^(dotnet|libcoreclr\\.so)$",
		     ".NET's methods have no names. Run it with DOTNET_PerfMapEnabled=1." },
	[PYTHON] = { "^(lib)?python[0-9.]*(\\.so.*)?$",
		     "Python's own functions are not in these stacks. Run Python 3.12 or later with -X perf." },
	[OTHER] = { "",
		    "Generated code has no names, as its program does not list them in /tmp/perf-PID.map." },
};

struct evidence {
	enum runtime runtime;
	bool is_unnamed;
	bool interprets_python;
	bool names_python;
};

/* @known has the answer + 1, by name. */
static enum runtime runtime_of(const struct names *names, uint8_t *known,
			       uint32_t name)
{
	g_autofree char *base = NULL;

	if (!known[name]) {
		base = g_path_get_basename(names_text(names, name));
		while (!g_regex_match_simple(runtimes[known[name]++].files,
					     base, G_REGEX_RAW, 0))
			continue;
	}
	return known[name] - 1;
}

static struct evidence examine(const struct names *names, uint8_t *known,
			       const struct stack_weight *stack)
{
	struct evidence e = { .runtime = runtime_of(
				      names, known,
				      names_find(names, stack->program)) };
	const struct callsite *site;

	for (uint32_t id = names_lines(names, stack->stack)->callsite; id;
	     id = site->parent) {
		const char *function;

		site = names_callsite(names, id);
		function = names_text(names, site->function);
		e.runtime =
			MIN(e.runtime, runtime_of(names, known, site->file));
		e.is_unnamed |= g_str_has_prefix(function, "[anon]");
		e.interprets_python |=
			g_str_has_prefix(function, "_PyEval_Eval");
		e.names_python |= g_str_has_prefix(function, "py::");
	}
	return e;
}

void runtimes_advise(struct profile *profile)
{
	const struct names *names = profile->model->names;
	g_autofree uint8_t *known = g_malloc0(names->texts->len);
	int64_t lacking[NR_RUNTIMES] = {}, python = 0;
	const struct stack_weight *stack;

	for_each_of(stack, profile->stacks, 0) {
		struct evidence e = examine(names, known, stack);

		if (e.names_python)
			accumulate(&python, stack->weight);
		else if (e.interprets_python)
			accumulate(&lacking[PYTHON], stack->weight);
		else if (e.is_unnamed)
			accumulate(&lacking[e.runtime == PYTHON ? OTHER :
								  e.runtime],
				   stack->weight);
	}
	/* The interpreter starts before its flag takes effect. */
	if (python)
		lacking[PYTHON] = 0;

	for (int i = 0; i < NR_RUNTIMES; i++)
		if (lacking[i] > profile->total / UNNAMED_PART)
			g_ptr_array_add(profile->notes,
					g_strdup(runtimes[i].advice));
}
