#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: services.sh OUT_DIR
# In a counting guest: what each flight recorder adds to Redis and PostgreSQL under their own
# benchmarks, and to an idle machine. Appends to OUT_DIR/services.tsv and history.tsv.
set -eu -o pipefail
export LC_ALL=C PATH=$PATH:/usr/lib/postgresql/15/bin PGHOST=127.0.0.1 PGUSER=postgres

here=$(realpath "$(dirname "$0")")
out=$1
work=$(mktemp -d -p /dev/shm)
chmod 755 "$work"

# Perfetto's file chooses the peers' events, which are their nearest to our default set.
# shellcheck disable=SC2034
ring_mib=4 trace=$work/trace events=()
for file in needs busy probes tracers/perfetto; do
	# shellcheck source=/dev/null
	. "$here/$file.sh"
done
# shellcheck disable=SC2034
streaming=

under_none() { "$@"; }

under_ringside() {
	ringside record --background --name bench-services -o "$trace" --flight 10s
	"$@"
	ringside stop bench-services
}

under_ftrace() {
	local list=${events[*]/ftrace\/print/}

	with_ftrace $((ring_mib * 1024)) "${list// /,}" "$@"
}

under_perfetto() (
	trap teardown EXIT
	setup
	record "$@"
)

# Each service has start_, load_ with a number of requests, and stop_.
start_idle() { :; }
load_idle() { sleep "$1"; }
stop_idle() { :; }

start_redis() {
	redis-server --bind 127.0.0.1 --save '' >/dev/null &
	await redis-cli ping
}

load_redis() { redis-benchmark -q -t set,get -n $(($1 / 2)); }

stop_redis() {
	redis-cli shutdown nosave
	wait
}

as_postgres() { (cd "$work" && setpriv --reuid postgres --regid postgres --clear-groups "$@"); }

# Every run starts from the same tables, with the log on a disk that takes time.
start_postgres() {
	tar -xf "$work/postgres.tar" -C "$work"
	mkfs.ext4 -qF -b 4096 -E lazy_itable_init=0 "${FSYNC_DISK:?}"
	mount "$FSYNC_DISK" "${FSYNC_DIR:?}"
	mv "$work/data/pg_wal" "$FSYNC_DIR"
	ln -s "$FSYNC_DIR/pg_wal" "$work/data"
	as_postgres pg_ctl -s -D data -t 3600 -l data/log -o "-k '' -h $PGHOST -c autovacuum=off" start
}

load_postgres() { pgbench -n --random-seed=1 -c 4 -t $(($1 / 4)); }

stop_postgres() {
	as_postgres pg_ctl -s -D data -t 3600 -m "${1:-immediate}" stop
	[ -z "${1-}" ] || tar -chf "$work/postgres.tar" -C "$work" data
	umount "$FSYNC_DIR"
	rm -r "$work/data"
}

# measure SERVICE TRACER REQUESTS
# shellcheck disable=SC2154
measure() {
	local before

	# A recorder's first round reads all tasks.
	sleep 2
	read_busy
	before=$busy
	"load_$1" "$3" >&2
	read_busy
	printf '%s\t%s\t%s\t%s\n' "$@" $((busy - before)) >>"$out/services.tsv"
}

# Prints nothing until the rings have wrapped.
coverage() {
	ringside status --json | jq '.recordings[] | select(.name == "bench-services") |
		select(.flight.covered_ns < .duration_ns * 0.9).flight.covered_ns'
}

# fill_rings SERVICE REQUESTS: the rate is that of the last round.
fill_rings() {
	local began ended covered=

	for _ in {1..40}; do
		began=${EPOCHREALTIME/./}
		"load_$1" "$2" >&2
		ended=${EPOCHREALTIME/./}
		covered=$(coverage)
		[ -z "$covered" ] || break
	done
	printf '%s\t%s\t%s\n' "$1" "${covered:?}" \
		$(($2 * 1000000 / (ended - began))) >>"$out/history.tsv"
}

# serve SERVICE REQUESTS TRACER COMMAND...: with the service warmed up.
serve() {
	"start_$1"
	"load_$1" $(($2 / 5)) >&2
	"under_$3" "${@:4}"
	"stop_$1"
}

# trial SERVICE REQUESTS
trial() {
	for tracer in none ringside ftrace perfetto; do
		printf '  %-8s%s\n' BENCH "$tracer, $1" >&3
		for _ in 1 2 3; do
			serve "$@" $tracer measure "$1" $tracer "$2"
		done
	done
	[ "$1" = idle ] || serve "$@" ringside fill_rings "$@"
}

exec 3>&1 &>"$out/services.log"
for service in $SERVERS; do
	case $service in
	idle) trial idle 10 ;;
	redis) trial redis 40000 ;;
	postgres)
		! mountpoint -q "$FSYNC_DIR" || umount "$FSYNC_DIR"
		cp "${POSTGRES_TAR:?}" "$work/postgres.tar"
		start_postgres
		pgbench -iq
		stop_postgres fast
		trial postgres 1000
		;;
	*) die "no server is called $service" ;;
	esac
done
