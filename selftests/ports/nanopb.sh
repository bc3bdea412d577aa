#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: nanopb.sh SOURCE DIR
# Lays nanopb out in DIR as Debian does not: it cannot allocate, its library has
# 32-bit sizes though its header does not say so, and its headers are in a folder.
set -eu

mkdir -p "$2/include/nanopb"
cp -p "$1"/pb*.h "$2/include/nanopb"
for part in common decode encode; do
	${CC:-cc} -DPB_FIELD_32BIT -g -c -o "$2/pb_$part.o" "$1/pb_$part.c"
done
ar rcs "$2/libprotobuf-nanopb.a" "$2"/pb_*.o
