# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# ftrace, brought to file by Perfetto's traced_probes and traced.

daemons=()
probes=(traced_probes)
more_config=
streaming='write_into_file: true file_write_period_ms: 1000'

# Its nearest to Ringside's default set. It has no blocked reasons, throttling,
# paths or request slices, and sees an fsync only in the file system.
if [ ${#events[@]} = 0 ]; then
	events=(sched/sched_{switch,waking,process_{exec,exit,free}} task/task_{newtask,rename}
		power/cpu_{idle,frequency,frequency_limits} block/block_rq_{insert,issue,complete}
		ext4/ext4_sync_file_{enter,exit} ftrace/print
		vmscan/mm_vmscan_{direct,memcg}_reclaim_{begin,end})
	more_config='
		data_sources { config { name: "linux.process_stats" process_stats_config {
			scan_all_processes_on_start: true
			record_thread_names: true
			proc_stats_poll_ms: 1000
		} } }
		data_sources { config { name: "linux.sys_stats" sys_stats_config {
			stat_period_ms: 1000
			meminfo_period_ms: 1000
			vmstat_period_ms: 1000
			psi_period_ms: 1000
			diskstat_period_ms: 1000
		} } }'
fi

config() {
	cat <<-END
		buffers { size_kb: 65536 }
		$more_config
		$streaming
		data_sources { config {
			name: "linux.ftrace"
			ftrace_config {
				$(printf 'ftrace_events: "%s"\n' "${events[@]}")
				buffer_size_kb: $((ring_mib * 1024))
				compact_sched { enabled: true }
			}
		} }
	END
}

# await COMMAND...
await() {
	for _ in {1..100}; do
		"$@" && return
		sleep 0.1
	done
	die "Perfetto's daemons did not start"
}

has_ftrace() { [[ $(perfetto --query) = *linux.ftrace* ]]; }

# Daemons of our own, on sockets of their own.
setup() {
	need traced "${probes[0]}" perfetto
	need_idle_ftrace
	export PERFETTO_PRODUCER_SOCK_NAME=$work/producer
	export PERFETTO_CONSUMER_SOCK_NAME=$work/consumer
	config >"$work/config"

	traced &
	daemons+=($!)
	await test -S "$work/producer"
	"${probes[@]}" &
	daemons+=($!)
	await has_ftrace
}

teardown() {
	[ -z "${client-}" ] || end
	kill "${daemons[@]}"
	wait
}

end() {
	kill "$client"
	tail -s 0.05 --pid "$client" -f /dev/null
	client=
}

record() {
	client=$(perfetto --background-wait --txt -c "$work/config" -o "$trace")
	"$@"
	end
}

record_frozen() { record "$here/frozen.sh" "${daemons[1]}" "$@"; }

count() { pftrace-count "$trace"; }
