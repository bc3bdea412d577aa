// SPDX-License-Identifier: GPL-2.0-only

#include <grp.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/files.h"
#include "capture/catalog.h"
#include "doctor/facts.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffcU
#define SECURE_BOOT_VARIABLE \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define DKMS_CERTIFICATE "/var/lib/dkms/mok.pub"
#define UBUNTU_CERTIFICATE "/var/lib/shim-signed/mok/MOK.der"
#define BUILD_LOG "/var/lib/dkms/ringside/" RINGSIDE_VERSION "/build/make.log"

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

static void examine_system(struct facts *facts)
{
	g_autofree char *headers = NULL;
	struct utsname names;
	struct stat pids;

	uname(&names);
	headers =
		g_strdup_printf("/lib/modules/%s/build/include", names.release);

	facts->release = g_strdup(names.release);
	facts->debian = exists("/etc/debian_version");
	facts->container = !stat("/proc/self/ns/pid", &pids) &&
			   pids.st_ino != FIRST_PID_NAMESPACE;
	facts->headers = exists(headers);
	facts->source =
		exists("/usr/src/ringside-" RINGSIDE_VERSION "/dkms.conf");
	/* DKMS moves the log of a build that succeeds. */
	if (file_has(BUILD_LOG, NULL, names.release))
		facts->build_log = g_strdup(BUILD_LOG);
}

static void examine_module(struct facts *facts)
{
	uint64_t users = 0;

	if (!module_is_loaded())
		module_load(&facts->load_error);

	facts->installed = module_installed();
	facts->loaded = module_loaded();
	facts->in_use = read_number(CONTROL_SYSFS, "refcnt", &users) && users;
}

/* Four bytes of attributes, and then the value. */
static bool has_secure_boot(void)
{
	g_autofree char *bytes = NULL;
	size_t size;

	return g_file_get_contents(SECURE_BOOT_VARIABLE, &bytes, &size, NULL) &&
	       size == 5 && bytes[4];
}

static void examine_trust(struct facts *facts)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	if (file_has(lockdown, NULL, "[confidentiality]"))
		facts->lockdown = LOCKDOWN_CONFIDENTIALITY;
	else if (file_has(lockdown, NULL, "[integrity]"))
		facts->lockdown = LOCKDOWN_INTEGRITY;

	facts->needs_signature =
		facts->lockdown ||
		file_has("/sys/module/module/parameters/sig_enforce", NULL,
			 "Y");
	facts->secure_boot = has_secure_boot();
	facts->certificate = exists(UBUNTU_CERTIFICATE) ? UBUNTU_CERTIFICATE :
							  DKMS_CERTIFICATE;
}

static void examine_device(struct facts *facts)
{
	struct control *control = control_open(&facts->open_error);
	g_autoptr(GError) error = NULL;

	facts->device_number = read_text("/sys/class/misc/ringside", "dev");
	facts->compatible = !control || control_is_compatible(control);
	if (!control)
		return;

	/* The module knows, even where securityfs is not mounted. */
	control_dump(control, DUMP_CGROUPS, NULL, NULL, &error);
	if (g_error_matches(error, FAILURE, EPERM))
		facts->lockdown = LOCKDOWN_CONFIDENTIALITY;
	g_strlcpy(facts->loaded.version, control_version(control),
		  sizeof(facts->loaded.version));
	control_close(control);
}

static void examine_user(struct facts *facts)
{
	const mode_t both = S_IRGRP | S_IWGRP;
	const struct group *group;
	struct stat device;

	facts->root = !geteuid();
	facts->user = g_strdup(g_get_user_name());

	group = getgrnam(DEVICE_GROUP);
	if (!group)
		return;
	facts->group_exists = true;
	facts->group_may_open = !stat(CONTROL_DEVICE, &device) &&
				device.st_gid == group->gr_gid &&
				(device.st_mode & both) == both;
	facts->in_group = g_strv_contains((const char *const *)group->gr_mem,
					  facts->user);
}

static void examine_tracefs(struct facts *facts)
{
	facts->tracefs = catalog_open(NULL).tracefs;
	facts->tracefs_mounted = tracefs_tracing_dir_is_mounted(false, NULL) >
				 0;
	facts->has_tracefs = file_has("/proc/filesystems", NULL, "\ttracefs");
}

void facts_gather(struct facts *facts)
{
	*facts = (struct facts){};
	examine_system(facts);
	examine_module(facts);
	examine_trust(facts);
	examine_device(facts);
	examine_user(facts);
	examine_tracefs(facts);
}

void facts_clear(struct facts *facts)
{
	g_free(facts->release);
	g_free(facts->build_log);
	g_clear_error(&facts->load_error);
	g_clear_error(&facts->open_error);
	g_free(facts->device_number);
	g_free(facts->user);
	g_free(facts->tracefs);
}
