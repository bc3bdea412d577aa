// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>
#include <trace.pb.h>

#include "smb/writer.h"
#include "sources/files/inode_map.h"

#define POINTS_MAX 32

void inode_map_write(const struct inode_names *names, void *writer)
{
	const GPtrArray *points = names->mount_points;

	smb_packet_begin_at(writer, names->since);
	smb_message_begin(writer, TracePacket_inode_file_map_tag);
	smb_write_varint(writer, InodeFileMap_block_device_id_tag,
			 names->device);
	for (unsigned int i = 0; points && i < MIN(points->len, POINTS_MAX);
	     i++)
		smb_write_string(writer, InodeFileMap_mount_points_tag,
				 points->pdata[i]);

	smb_message_begin(writer, InodeFileMap_entries_tag);
	smb_write_varint(writer, InodeFileMap_Entry_inode_number_tag,
			 names->number);
	for (const GSList *path = names->paths; path; path = path->next)
		smb_write_string(writer, InodeFileMap_Entry_paths_tag,
				 path->data);
	smb_write_varint(
		writer, InodeFileMap_Entry_type_tag,
		S_ISREG(names->mode) ? InodeFileMap_Entry_Type_FILE :
		S_ISDIR(names->mode) ? InodeFileMap_Entry_Type_DIRECTORY :
				       InodeFileMap_Entry_Type_UNKNOWN);
	smb_message_end(writer);
	smb_message_end(writer);
	smb_packet_end(writer);
}
