#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: initdb.sh >TAR
# A PostgreSQL cluster with one table. Making it in a guest would take minutes.
set -eu
PATH=$PATH:/usr/lib/postgresql/15/bin

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# PostgreSQL refuses to run as root.
as_owner=
if [ "$(id -u)" = 0 ]; then
	chown postgres .
	as_owner='setpriv --reuid postgres --regid postgres --clear-groups'
fi

TZ=UTC $as_owner initdb -U postgres -A trust --no-locale --no-sync --wal-segsize 1 data >/dev/null
echo 'create table stock as select 1 as item, 100 as count' |
	$as_owner postgres --single -F -D data -c log_checkpoints=off postgres >/dev/null
tar -c --owner postgres --group postgres data
