/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a file's names as an InodeFileMap packet. */
#ifndef SOURCES_FILES_INODE_MAP_H
#define SOURCES_FILES_INODE_MAP_H

#include "tables/inodes.h"

/* An inode_reporter, whose data is a struct smb_writer that is between packets. */
void inode_map_write(const struct inode_names *names, void *writer);

#endif
