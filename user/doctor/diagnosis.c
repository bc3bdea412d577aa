// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "doctor/diagnosis.h"

#define DKMS_NAME "ringside/" RINGSIDE_VERSION
/* The kernel lowers its limit by itself, but seldom below this. */
#define SAMPLE_RATE_USUAL 1000

#define conclude(v, level, word, ...)                  \
	((v)->severity = (level), (v)->cause = (word), \
	 (v)->message = g_strdup_printf(__VA_ARGS__))
#define fine(v, ...) conclude(v, SEVERITY_OK, NULL, __VA_ARGS__)
#define warning(v, word, ...) conclude(v, SEVERITY_WARNING, word, __VA_ARGS__)
#define problem(v, word, ...) conclude(v, SEVERITY_PROBLEM, word, __VA_ARGS__)
#define prescribe(v, ...) \
	g_ptr_array_add((v)->commands, g_strdup_printf(__VA_ARGS__))

static bool failed_with(const GError *error, int code)
{
	return g_error_matches(error, FAILURE, code);
}

/* Whether the signature is at fault. Under lockdown the kernel says only EPERM. */
static bool is_rejected(const struct facts *f)
{
	if (failed_with(f->load_error, EACCES))
		return f->needs_signature && !f->installed.is_signed;
	if (failed_with(f->load_error, EPERM))
		return f->lockdown && !f->container;
	return failed_with(f->load_error, EKEYREJECTED) ||
	       failed_with(f->load_error, ENOKEY);
}

static void prescribe_build(const struct facts *f, struct verdict *v)
{
	if (!f->source && f->debian) {
		prescribe(
			v,
			"sudo apt install ringside-dkms  # or, in the source: sudo make install");
	} else if (!f->source) {
		prescribe(v, "sudo make install  # in the source");
	} else if (*f->installed.version) {
		prescribe(v, "sudo dkms build --force " DKMS_NAME);
		prescribe(v, "sudo dkms install --force " DKMS_NAME);
	} else {
		prescribe(v, "sudo dkms install " DKMS_NAME);
	}
}

static void check_headers(const struct facts *f, struct verdict *v)
{
	if (f->container)
		return;
	if (f->headers) {
		fine(v, "those of Linux %s are installed", f->release);
		return;
	}

	conclude(v,
		 *f->installed.version || *f->loaded.version ?
			 SEVERITY_WARNING :
			 SEVERITY_PROBLEM,
		 "no-headers",
		 "the module cannot be built without the headers of Linux %s",
		 f->release);
	prescribe(v,
		  f->debian ? "sudo apt install linux-headers-%s" :
			      "sudo dnf install kernel-devel-%s",
		  f->release);
}

static void check_module(const struct facts *f, struct verdict *v)
{
	if (*f->loaded.version) {
		fine(v, "version %s is loaded", f->loaded.version);
	} else if (f->container) {
		problem(v, "not-loaded",
			"it is not loaded, and this is a container");
		prescribe(v, "sudo modprobe ringside  # on the host");
	} else if (!*f->installed.version && f->build_log) {
		problem(v, "build-failed",
			"it failed to build for Linux %s; %s says why",
			f->release, f->build_log);
		prescribe_build(f, v);
	} else if (!*f->installed.version) {
		problem(v, "no-module", "it is not installed for Linux %s",
			f->release);
		prescribe_build(f, v);
	} else if (is_rejected(f)) {
		/* check_signature() has the cause. */
	} else if (failed_with(f->load_error, EACCES)) {
		problem(v, "not-loaded",
			"it is not loaded, which takes root; the second command has it loaded at each boot");
		prescribe(v, "sudo modprobe ringside");
		prescribe(
			v,
			"echo ringside | sudo tee /etc/modules-load.d/ringside.conf");
	} else {
		problem(v, "load-failed", "%s",
			f->load_error ? f->load_error->message : "it has left");
		prescribe(v, "sudo modprobe -v ringside || sudo dmesg | tail");
	}
}

static void check_signature(const struct facts *f, struct verdict *v)
{
	if (!is_rejected(f)) {
		if (*f->loaded.version)
			fine(v,
			     f->needs_signature ?
				     "the kernel asks for one, and has loaded the module" :
				     "the kernel does not ask for one");
		return;
	}

	problem(v, f->installed.is_signed ? "key-not-enrolled" : "unsigned",
		"the kernel loads only modules signed by a key that it trusts, and %s%s",
		f->installed.is_signed ? "this one's key is not enrolled" :
					 "this one is not signed",
		f->secure_boot ?
			"" :
			"; an enrolled key counts only once Secure Boot is on");
	if (!f->installed.is_signed)
		prescribe_build(f, v);
	prescribe(v, "sudo mokutil --import %s  # choose a password",
		  f->certificate);
	prescribe(v,
		  "sudo reboot  # pick \"Enroll MOK\", and give that password");
}

static bool is_ours(const struct module_info *module)
{
	return !strcmp(module->version, RINGSIDE_VERSION);
}

static void check_version(const struct facts *f, struct verdict *v)
{
	const struct module_info *module = *f->loaded.version ? &f->loaded :
								&f->installed;
	bool replaced = is_ours(&f->installed) &&
			strcmp(module->checksum, f->installed.checksum) != 0;

	if (!*module->version)
		return;
	if (is_ours(module) && f->compatible) {
		fine(v,
		     "the module and the command are both " RINGSIDE_VERSION);
		return;
	}

	conclude(v, f->compatible ? SEVERITY_WARNING : SEVERITY_PROBLEM,
		 "version-mismatch",
		 "the %s module is %s%s, and the command is " RINGSIDE_VERSION,
		 *f->loaded.version ? "loaded" : "installed",
		 is_ours(module) ? "another build of " : "", module->version);
	if (is_ours(module) ? !replaced : !is_ours(&f->installed))
		prescribe_build(f, v);
	if (f->in_use)
		prescribe(
			v,
			"sudo ringside stop  # each that 'ringside status' shows");
	if (*f->loaded.version)
		prescribe(v, "sudo rmmod ringside && sudo modprobe ringside");
}

static void check_lockdown(const struct facts *f, struct verdict *v)
{
	if (f->lockdown != LOCKDOWN_CONFIDENTIALITY) {
		fine(v, f->lockdown ? "integrity, which allows recording" :
				      "none");
		return;
	}

	problem(v, "lockdown",
		"confidentiality forbids all tracing, until a boot without lockdown=confidentiality");
	prescribe(
		v,
		f->debian ?
			"sudo sed -i s/lockdown=confidentiality/lockdown=integrity/ /etc/default/grub && sudo update-grub" :
			"sudo grubby --update-kernel=ALL --args=lockdown=integrity");
	prescribe(v, "sudo reboot");
}

static void check_device(const struct facts *f, struct verdict *v)
{
	g_autofree char *number = g_strdup(f->device_number ?: "");

	if (!*f->loaded.version)
		return;

	if (!f->open_error || failed_with(f->open_error, EACCES)) {
		fine(v, CONTROL_DEVICE " is here");
	} else if (f->container) {
		problem(v, "container",
			"the module is loaded, but this container was not given " CONTROL_DEVICE);
		prescribe(v, "docker run --device " CONTROL_DEVICE
			     " ...  # on the host; podman takes the same");
	} else if (failed_with(f->open_error, ENODEV) && *number) {
		problem(v, "no-device",
			"the module is loaded, but this /dev lacks its device");
		prescribe(v,
			  "sudo rm -f " CONTROL_DEVICE
			  " && sudo mknod -m 600 " CONTROL_DEVICE " c %s",
			  g_strdelimit(number, ":", ' '));
	} else {
		problem(v, "open-failed", "%s", f->open_error->message);
	}
}

static void check_permission(const struct facts *f, struct verdict *v)
{
	g_autofree char *user = g_shell_quote(f->user);

	if (!f->open_error) {
		fine(v,
		     f->root ?
			     "root may record" :
			     "you may record the fast lane; other events and profiles take sudo");
		return;
	}
	if (!failed_with(f->open_error, EACCES))
		return;

	problem(v, "permission",
		"%s may not open " CONTROL_DEVICE
		"; use sudo, or the group " DEVICE_GROUP
		", whose members see what every user runs",
		f->user);
	if (!f->group_exists)
		prescribe(v, "sudo groupadd --system " DEVICE_GROUP);
	if (!f->group_may_open)
		prescribe(v, "sudo chgrp " DEVICE_GROUP " " CONTROL_DEVICE
			     " && sudo chmod 660 " CONTROL_DEVICE);
	if (!f->in_group)
		prescribe(v, "sudo usermod -aG " DEVICE_GROUP " %s", user);
	prescribe(v, "newgrp " DEVICE_GROUP "  # or log in again");
}

static void check_tracefs(const struct facts *f, struct verdict *v)
{
	if (f->lockdown == LOCKDOWN_CONFIDENTIALITY)
		return;

	if (f->tracefs) {
		fine(v, "it is at %s", f->tracefs);
	} else if (f->tracefs_mounted) {
		warning(v, "tracefs-unreadable",
			"%s may not read it, and so has only the fast lane",
			f->user);
		prescribe(v, "sudo ringside record ...");
	} else if (f->has_tracefs) {
		warning(v, "no-tracefs",
			"it is not mounted, so there is only the fast lane");
		prescribe(
			v,
			f->container ?
				"docker run -v /sys/kernel/tracing:/sys/kernel/tracing --cap-add PERFMON ...  # on the host" :
				"sudo mount -t tracefs tracefs /sys/kernel/tracing");
	} else {
		warning(v, "no-tracefs",
			"this kernel was built without it, so there is only the fast lane");
	}
}

static void check_recording(const struct facts *f, struct verdict *v)
{
	if (!f->has_tried)
		return;

	if (!f->trial_error) {
		fine(v, "a default one fits");
	} else if (failed_with(f->trial_error, EBUSY)) {
		problem(v, "too-many-recordings", "%s",
			f->trial_error->message);
		prescribe(
			v,
			"sudo ringside stop ID  # one that 'ringside status' shows");
	} else {
		problem(v,
			failed_with(f->trial_error, ENOMEM) ? "no-memory" :
							      "trial-failed",
			"%s", f->trial_error->message);
	}
}

static void check_sampling(const struct facts *f, struct verdict *v)
{
	if (!f->sample_rate || f->sample_rate >= SAMPLE_RATE_USUAL)
		return;
	warning(v, omission_name(OMIT_THROTTLED),
		"the kernel throttles a profile of more than %" PRIu64
		" samples a second",
		f->sample_rate);
	prescribe(v, "sudo sysctl kernel.perf_event_max_sample_rate=100000");
}

static void check_disk(const struct facts *f, struct verdict *v)
{
	if (f->is_disk_full)
		warning(v, "disk-full",
			"this folder's file system is full, so a trace needs -o to go elsewhere");
}

static void check_ended(const struct facts *f, struct verdict *v)
{
	if (!f->fate)
		return;
	warning(v, "recording-failed", "%s", f->fate);
	prescribe(v, "sudo ringside stop %u  # to forget it", f->ended_id);
}

/* In the order in which their commands have to be run. */
static const struct {
	const char *name;
	void (*run)(const struct facts *f, struct verdict *v);
} checks[] = {
	{ "headers", check_headers },
	{ "module", check_module },
	{ "signature", check_signature },
	{ "version", check_version },
	{ "lockdown", check_lockdown },
	{ "device", check_device },
	{ "permission", check_permission },
	{ "tracefs", check_tracefs },
	{ "recording", check_recording },
	{ "sampling", check_sampling },
	{ "disk", check_disk },
	{ "ended", check_ended },
};

static void clear_verdict(void *data)
{
	struct verdict *verdict = data;

	g_free(verdict->message);
	g_ptr_array_unref(verdict->commands);
}

static struct verdict new_verdict(const char *check)
{
	return (struct verdict){ .check = check,
				 .commands = g_ptr_array_new_with_free_func(
					 g_free) };
}

static void add_omissions(GArray *all, const struct omissions *omissions)
{
	for_each_omission(cause, omissions) {
		struct verdict verdict = new_verdict("withheld");

		warning(&verdict, omission_name(cause), "%s",
			omissions->messages[cause]);
		g_array_append_val(all, verdict);
	}
}

GArray *diagnose(const struct facts *facts)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct verdict));

	g_array_set_clear_func(all, clear_verdict);
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		struct verdict verdict = new_verdict(checks[i].name);

		checks[i].run(facts, &verdict);
		if (verdict.message)
			g_array_append_val(all, verdict);
		else
			clear_verdict(&verdict);
	}
	add_omissions(all, &facts->omissions);
	return all;
}
