// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "capture/module.h"

/* Not searched for: /sbin is seldom in a user's PATH. */
#define MODINFO "/sbin/modinfo"
#define MODPROBE "/sbin/modprobe"

bool module_is_loaded(void)
{
	return !access(CONTROL_SYSFS, F_OK);
}

struct module_info module_loaded(void)
{
	g_autofree char *version = read_text(CONTROL_SYSFS, "version");
	g_autofree char *checksum = read_text(CONTROL_SYSFS, "srcversion");
	struct module_info info = {};

	g_strlcpy(info.version, version ?: "", sizeof(info.version));
	g_strlcpy(info.checksum, checksum ?: "", sizeof(info.checksum));
	return info;
}

struct module_info module_installed(void)
{
	char *argv[] = { MODINFO, "ringside", NULL };
	g_autofree char *output = NULL;
	struct module_info info = {};

	/* From the root, or a file named ringside would be taken for it. */
	g_spawn_sync("/", argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
		     &output, NULL, NULL, NULL);
	for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
		sscanf(line, "version: %31s", info.version);
		sscanf(line, "srcversion: %31s", info.checksum);
		info.is_signed |= g_str_has_prefix(line, "sig_id:");
	}
	return info;
}

/* modprobe gives the kernel's answer only in words. */
static int refusal(const char *complaint)
{
	static const int codes[] = { EKEYREJECTED, ENOKEY, EPERM };

	for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
		if (g_str_has_suffix(complaint, g_strerror(codes[i])))
			return codes[i];
	return EIO;
}

static bool modprobe(GError **error)
{
	/* Nobody asked for this by name, so a blacklist stands. */
	char *argv[] = { MODPROBE, "--use-blacklist", "ringside", NULL };
	g_autofree char *complaint = NULL;
	int status;

	if (!g_spawn_sync("/", argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
			  NULL, NULL, &complaint, &status, NULL))
		return fail_with(error, EIO, "cannot run " MODPROBE);
	if (module_is_loaded())
		return true;
	if (!*g_strstrip(complaint))
		return fail_with(error, EIO,
				 "modprobe is set up not to load the module");
	return fail_with(error, refusal(complaint), "%s",
			 g_strdelimit(complaint, "\n", ' '));
}

bool module_load(GError **error)
{
	if (!*module_installed().version)
		return fail_with(error, ENOENT,
				 "the module is not installed for this kernel");
	if (geteuid())
		return fail_with(error, EACCES,
				 "no permission to load the module");
	return modprobe(error);
}

struct control *module_open(GError **error)
{
	g_autoptr(GError) cause = NULL;
	struct control *control = control_open(NULL);

	if (control)
		return control;
	if (module_is_loaded() || module_load(&cause))
		return control_open(error);

	(void)fail_with(error, cause->code, "%s" SEE_DOCTOR, cause->message);
	return NULL;
}
