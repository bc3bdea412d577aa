#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: report.sh OUT_DIR
# Turns the raw runs in OUT_DIR into results.json, and prints that. A missed
# target is a result; only a Ringside that could not be measured is a failure.
set -eu -o pipefail

here=$(dirname "$0")
out=$1

touch "$out"/{trials.tsv,runs.tsv,soak.tsv,churn.tsv,profiles.tsv,flight,start,failures.tsv,release} \
	"$out"/{services,history}.tsv "$out"/{reading,explaining,querying,viewing,capacity,scaling,native}.json
dumps=$([ -s "$out/heap.pftrace" ] && "$here/dumps.py" "$out/heap.pftrace" || echo null)
ours='["ringside", "generic", "producer", "ringside-z", "no-reasons", "defaults", "no-waits"]'
peers=$(basename -s .sh "$here"/tracers/*.sh | jq -Rn "[inputs] - [\"none\", \"perfetto-z\", \"bpf\"] - $ours")

jq -n -f "$here/results.jq" --rawfile runs "$out/runs.tsv" --rawfile soak "$out/soak.tsv" \
	--rawfile failures "$out/failures.tsv" --rawfile release "$out/release" \
	--rawfile churn "$out/churn.tsv" --rawfile flight "$out/flight" \
	--rawfile profiles "$out/profiles.tsv" --argjson dumps "$dumps" \
	--slurpfile reading "$out/reading.json" --slurpfile native "$out/native.json" \
	--slurpfile explaining "$out/explaining.json" --slurpfile querying "$out/querying.json" \
	--slurpfile viewing "$out/viewing.json" --rawfile start "$out/start" \
	--rawfile services "$out/services.tsv" --rawfile history "$out/history.tsv" \
	--slurpfile capacity "$out/capacity.json" --slurpfile scaling "$out/scaling.json" \
	--rawfile trials "$out/trials.tsv" --arg unit "$UNIT" --arg workloads "$WORKLOADS" |
	jq -f "$here/targets.jq" --argjson all_peers "$peers" >"$out/results.json"

jq -r -f "$here/table.jq" "$out/results.json"
printf '\nThe figures are in %s, beside the logs.\n' "$out/results.json"

jq -e --argjson ours "$ours" \
	'.soak_error == null and all(.costs[] | select(.tracer | IN($ours[])); .error == null)' \
	"$out/results.json" >/dev/null
