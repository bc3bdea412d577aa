// SPDX-License-Identifier: GPL-2.0-only

#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/files.h"
#include "capture/catalog.h"
#include "doctor/facts.h"
#include "recorder/drain.h"
#include "recorder/note.h"
#include "recorder/sizing.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffcU
#define SECURE_BOOT_VARIABLE \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define DKMS_CERTIFICATE "/var/lib/dkms/mok.pub"
#define UBUNTU_CERTIFICATE "/var/lib/shim-signed/mok/MOK.der"
#define BUILD_LOG "/var/lib/dkms/ringside/" RINGSIDE_VERSION "/build/make.log"
#define DISK_ROOM_MIN (1U << 20)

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

/* No probe is attached, as it is never started. */
static void try_recording(struct facts *facts, struct control *control)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	GError **error = &facts->trial_error;
	struct catalog catalog = catalog_open(control_list(control, error));
	struct setup_config config = { .capture.contact = CONTROL_TRIAL,
				       .catalog = &catalog,
				       .lists.wanted = (char *[]){ NULL } };
	struct drain *drain = NULL;

	facts->has_tried = true;
	if (catalog.fast)
		config.selection =
			selection_new(&catalog, &config.lists, error);
	if (config.selection && choose_ring_size(&config, warnings, error))
		drain = drain_new(control, &config, warnings, error);
	if (drain)
		facts->omissions = drain->checks.omissions;

	g_clear_pointer(&drain, drain_free);
	g_clear_pointer(&config.selection, g_array_unref);
	catalog_clear(&catalog);
}

static void examine_others(struct facts *facts, struct control *control)
{
	g_autoptr(GArray) running = control_status(control, NULL);
	g_autoptr(GArray) ended = control_ended(control, NULL);

	for (unsigned int i = 0; running && i < running->len; i++) {
		const struct recording_status *r =
			&g_array_index(running, struct recording_status, i);
		struct omissions its = note_omissions(r->note);

		for_each_omission(cause, &its)
			if (!facts->omissions.until[cause])
				omit(&facts->omissions, cause, FOR_GOOD,
				     "in recording %u, %s", r->id,
				     its.messages[cause]);
	}
	if (ended && ended->len) {
		const struct recording_status *last = &g_array_index(
			ended, struct recording_status, ended->len - 1);

		facts->fate = note_fate(last);
		facts->ended_id = last->id;
	}
}

static void examine_recordings(struct facts *facts)
{
	struct control *control =
		facts->compatible &&
				facts->lockdown != LOCKDOWN_CONFIDENTIALITY ?
			control_open(NULL) :
			NULL;
	struct statvfs here;

	if (!control)
		return;
	try_recording(facts, control);
	examine_others(facts, control);
	control_close(control);

	read_number("/proc/sys/kernel", "perf_event_max_sample_rate",
		    &facts->sample_rate);
	facts->is_disk_full =
		!statvfs(".", &here) && here.f_blocks &&
		(facts->root ? here.f_bfree : here.f_bavail) * here.f_frsize <
			DISK_ROOM_MIN;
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
	examine_recordings(facts);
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
	g_clear_error(&facts->trial_error);
	g_free(facts->fate);
}
