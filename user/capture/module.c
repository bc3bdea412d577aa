// SPDX-License-Identifier: GPL-2.0-only

#include <libkmod.h>
#include <unistd.h>

#include "base/files.h"
#include "capture/module.h"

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

/* The module that modprobe would pick, or NULL. */
static struct kmod_module *find_module(void)
{
	struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	struct kmod_list *found = NULL;
	struct kmod_module *module;

	if (!kmod)
		return NULL;
	kmod_set_log_priority(kmod, 0);
	kmod_module_new_from_lookup(kmod, "ringside", &found);
	module = kmod_module_get_module(found);
	kmod_module_unref_list(found);
	kmod_unref(kmod);
	return module;
}

struct module_info module_installed(void)
{
	struct kmod_module *module = find_module();
	struct kmod_list *fields = NULL, *field;
	struct module_info info = {};

	kmod_module_get_info(module, &fields);
	kmod_list_foreach(field, fields) {
		const char *key = kmod_module_info_get_key(field);
		const char *value = kmod_module_info_get_value(field);

		if (!strcmp(key, "version"))
			g_strlcpy(info.version, value, sizeof(info.version));
		if (!strcmp(key, "srcversion"))
			g_strlcpy(info.checksum, value, sizeof(info.checksum));
		info.is_signed |= !strcmp(key, "sig_id");
	}
	kmod_module_info_free_list(fields);
	kmod_module_unref(module);
	return info;
}

/* Runs an install command of modprobe.d. Our own stdout may be carrying a trace. */
static int run_install(struct kmod_module *module, const char *command,
		       void *complaint)
{
	char *argv[] = { "/bin/sh", "-c", (char *)command, NULL };
	g_auto(GStrv)
		env = g_environ_setenv(g_get_environ(), "MODPROBE_MODULE",
				       kmod_module_get_name(module), TRUE);
	g_autofree char *said = NULL;
	int status = -1;

	g_spawn_sync("/", argv, env, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
		     NULL, &said, &status, NULL);
	g_string_append(complaint, said ?: "");
	if (status)
		g_string_append_printf(complaint,
				       "the install command '%s' failed; ",
				       command);
	return status ? -EINVAL : 0;
}

static bool insert_module(GError **error)
{
	struct kmod_module *module = find_module();
	g_autoptr(GString) complaint = g_string_new(NULL);
	/* Nobody asked for it by name, so a blacklist stands. */
	int code = -kmod_module_probe_insert_module(module,
						    KMOD_PROBE_APPLY_BLACKLIST,
						    NULL, run_install,
						    complaint, NULL);

	kmod_module_unref(module);
	if (module_is_loaded())
		return true;

	if (code > 0)
		g_string_append_printf(
			complaint, "could not insert 'ringside': %s",
			code == ENOENT ?
				"Unknown symbol in module, or unknown parameter (see dmesg)" :
				g_strerror(code));
	if (!*g_strstrip(complaint->str))
		return fail_with(error, EIO,
				 "modprobe is set up not to load the module");
	if (code != EKEYREJECTED && code != ENOKEY && code != EPERM)
		code = EIO;
	return fail_with(error, code, "%s",
			 g_strdelimit(complaint->str, "\n", ' '));
}

bool module_load(GError **error)
{
	if (!*module_installed().version)
		return fail_with(error, ENOENT,
				 "the module is not installed for this kernel");
	if (geteuid())
		return fail_with(error, EACCES,
				 "no permission to load the module");
	return insert_module(error);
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
