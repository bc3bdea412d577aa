// SPDX-License-Identifier: GPL-2.0-only

#include <clock_snapshot.pb.h>

#include "analysis/read/clock_sync.h"

#define BOOTTIME ClockSnapshot_Clock_BuiltinClocks_BOOTTIME
/* A relay begins a round this often. */
#define ROUND_PERIOD_NS 30000000000

/* The relay reads its clock, and the host reads its own on hearing of that. */
struct exchange {
	int64_t client;
	int64_t host;
};

static bool is_round(struct exchange first, struct exchange second)
{
	return first.client > 0 && first.host > 0 &&
	       second.client >= first.client && second.host >= first.host &&
	       second.client - first.client < ROUND_PERIOD_NS;
}

/* The four readings were taken one after another, on the two machines in turn. */
static void add_round(struct clock_sync *sync, struct exchange first,
		      struct exchange second)
{
	int64_t least =
		MAX(first.client - first.host, second.client - second.host);
	int64_t most = second.client - first.host;

	sync->sum += (first.client + second.client) / 2 - first.host;
	sync->sum += second.client - (first.host + second.host) / 2;
	sync->least = sync->rounds ? MIN(sync->least, least) : least;
	sync->most = sync->rounds ? MAX(sync->most, most) : most;
	sync->host_time = second.host;
	sync->rounds++;
}

void clock_sync_take(struct clock_sync *sync, struct timelines *clocks,
		     struct proto message)
{
	struct exchange last = {};

	proto_for_each(each, message, RemoteClockSync_synced_clocks_tag) {
		struct proto client = proto_bytes(
			each.bytes,
			RemoteClockSync_SyncedClocks_client_clocks_tag);
		struct proto host = proto_bytes(
			each.bytes,
			RemoteClockSync_SyncedClocks_host_clocks_tag);
		struct exchange now = { clock_in(client, BOOTTIME),
					clock_in(host, BOOTTIME) };

		timelines_snapshot(clocks, 0, client);
		if (is_round(last, now))
			add_round(sync, last, now);
		last = now;
	}
}
