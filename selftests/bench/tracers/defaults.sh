# shellcheck shell=bash disable=SC2154,SC2034
# Ringside's whole default set, whichever events the workload is about.

# shellcheck source=/dev/null
. "$here/tracers/ringside.sh"
options=(-b "${ring_mib}M")

# Its bytes are for each of the workload's events, however many more it records.
count() { jq -r '"- \(.lost)"' "$work/result.json"; }
