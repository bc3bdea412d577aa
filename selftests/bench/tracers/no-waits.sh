# shellcheck shell=bash disable=SC2154
# Ringside's default set without the kinds and objects of waits.

# shellcheck source=/dev/null
. "$here/tracers/defaults.sh"
options+=(--exclude ringside/waits)
