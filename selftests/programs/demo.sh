#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: demo.sh NGINX TRACE
# Records one slow request among others' fast ones, in a guest that counts instructions.
set -eu

here=$(dirname "$0")
site=http://127.0.0.1:8080
others=
trap 'kill $others; wait' EXIT

start() {
	"$@" &
	others="$others $!"
}

cp "$1" "$here/actors/backend" /usr/local/bin
cp "$(command -v curl)" /usr/local/bin/visitor
cp "$here/actors/nginx.conf" /run
mkdir -p /var/lib/nginx

"$here/lib/rehearsal.py" "nginx -v 2>&1 && python3 -IS -c 'import socketserver'"
start backend
start nginx -e /dev/null -c /run/nginx.conf
"$here/lib/rehearsal.py" "ringside record -o /dev/null -- \
	curl -qsf --retry 3600 --retry-delay 1 --retry-all-errors $site/fast 2>/dev/null"
for rate in 7 11; do
	start visitor -qsf --rate $rate/s "$site/fast?[1-1000000]"
done

(cd /run && ringside record -o demo.pftrace -- curl -qsSf $site/slow)
mv /run/demo.pftrace "$2"
