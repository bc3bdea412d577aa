// SPDX-License-Identifier: GPL-2.0-only
/* A DataSourceConfig, which anyone who may use traced can write. */

#include "../fuzz.h"
#include "cli/text.h"
#include "producer/config.h"
#include "producer/events.h"
#include "producer/perf.h"

static void choose_events(const FtraceConfig *config, struct notes *notes)
{
	g_autoptr(GTree) names = catalog_names_new();
	struct capture_filter filter = {};

	events_add(small_catalog(), config, names, &filter, notes);
	g_array_unref(events_select(small_catalog(), names, false, notes));
	g_clear_pointer(&filter.syscalls, g_array_unref);
	g_clear_pointer(&filter.syscalls_32, g_array_unref);
}

static void choose_samples(const PerfEventConfig *config, struct notes *notes)
{
	struct capture_filter filter = {};
	g_autoptr(GError) error = NULL;
	struct profile_config profile;

	if (perf_read(config, &profile, &filter, notes, &error))
		profile.wants(1, NULL, profile.wants_data);
	g_clear_pointer(&filter.cpus, g_array_unref);
}

static void run(struct proto input, char *text)
{
	g_autoptr(GBytes) encoded = g_bytes_new(input.pos, proto_size(input));
	struct notes *notes = notes_new(say, 1);
	struct sink sink = sink_open();
	struct config config;

	config_read(&config, encoded);
	config_review(&config, encoded, notes);
	if (config.kind == SOURCE_FTRACE)
		choose_events(&config.fields.ftrace_config, notes);
	else if (config.kind == SOURCE_PERF)
		choose_samples(&config.fields.perf_event_config, notes);
	notes_write(notes, sink.writer, 1);

	config_clear(&config);
	notes_free(notes);
	sink_close(&sink);
}

const struct target config_target = { "config", run, .is_protobuf = true };
