// SPDX-License-Identifier: GPL-2.0-only

#include "cli/text.h"
#include "cli/verbs.h"
#include "doctor/diagnosis.h"

static const char *const severity_names[] = {
	[SEVERITY_OK] = "ok",
	[SEVERITY_WARNING] = "warning",
	[SEVERITY_PROBLEM] = "problem",
};

static json_t *verdict_as_json(const struct verdict *v)
{
	return json_pack("{ss ss ss? so so}", "check", v->check, "status",
			 severity_names[v->severity], "cause", v->cause,
			 "message", json_text(v->message), "commands",
			 json_text_list(v->commands));
}

static void show_json(const struct verdict *all, size_t count, bool ok)
{
	json_t *checks = json_array();
	g_autoptr(json_t)
		answer = json_pack("{sb so}", "ok", ok, "checks", checks);

	for (size_t i = 0; i < count; i++)
		json_array_append_new(checks, verdict_as_json(&all[i]));
	print_json(answer);
}

static void show_text(const struct verdict *all, size_t count, bool ok)
{
	for (const struct verdict *v = all; count--; v++) {
		g_autofree char *message = printable(v->message);

		printf("%-8s %s: %s\n", severity_names[v->severity], v->check,
		       message);
		for (unsigned int i = 0; i < v->commands->len; i++) {
			g_autofree char *command =
				printable(v->commands->pdata[i]);

			printf("%-8s     %s\n", "", command);
		}
	}
	puts(ok ? "\nRingside can record here." :
		  "\nRingside cannot record here as it is.");
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(GArray) all = NULL;
	bool json = false, ok = true;
	struct facts facts;
	int status = parse_plain_options(verb, argc, argv, &json, NULL);

	if (status >= 0)
		return status;

	facts_gather(&facts);
	all = diagnose(&facts);
	facts_clear(&facts);

	for (unsigned int i = 0; i < all->len; i++)
		ok &= g_array_index(all, struct verdict, i).severity !=
		      SEVERITY_PROBLEM;
	(json ? show_json : show_text)((void *)all->data, all->len, ok);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb doctor_verb = {
	.name = "doctor",
	.summary = "say why it does not work here, and what mends it",
	.help = "usage: ringside doctor [--json]\n\n"
		"Checks the module, its headers, signature and version, lockdown, the device,\n"
		"permissions, tracefs, and what the machine withholds. As root it loads the module\n"
		"and mounts tracefs, as 'record' would. Exits with 1 if this user cannot record.\n",
	.run = run,
};
