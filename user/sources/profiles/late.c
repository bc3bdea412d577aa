// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "sources/profiles/late.h"

#define FRAMES_MAX (1U << 18)

static guint hash_frame(const void *key)
{
	return ((const struct frame *)key)->offset;
}

static gboolean same_place(const void *a, const void *b)
{
	const struct frame *first = a, *second = b;

	return first->image == second->image && first->offset == second->offset;
}

GHashTable *late_frames_new(void)
{
	return g_hash_table_new_full(hash_frame, same_place,
				     (GDestroyNotify)frame_unref, NULL);
}

void late_frames_add(GHashTable *frames, const struct stack *stack)
{
	for (unsigned int i = stack->nr_kernel; i < stack->depth; i++) {
		struct frame *frame = stack->frames[i];

		if (!frame->image->is_anonymous ||
		    g_hash_table_contains(frames, frame))
			continue;
		if (g_hash_table_size(frames) == FRAMES_MAX)
			g_hash_table_remove_all(frames);
		g_hash_table_add(frames, frame_ref(frame));
	}
}

static void begin(struct smb_writer *writer, const struct image *image,
		  uint64_t time)
{
	/* As importers join the parts of a mapping's path. */
	g_autofree char *path = g_strconcat("/", image->path, NULL);

	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_module_symbols_tag);
	smb_write_string(writer, ModuleSymbols_path_tag, path);
	smb_write_bytes(writer, ModuleSymbols_build_id_tag,
			image->build_id.bytes, image->build_id.size);
}

static void write_name(struct smb_writer *writer, const struct frame *frame)
{
	smb_message_begin(writer, ModuleSymbols_address_symbols_tag);
	smb_write_varint(writer, AddressSymbols_address_tag, frame->offset);
	smb_message_begin(writer, AddressSymbols_lines_tag);
	smb_write_string(writer, Line_function_name_tag, frame->function);
	smb_message_end(writer);
	smb_message_end(writer);
}

void late_names_write(GHashTable *frames, struct smb_writer *writer,
		      const struct stack *names, uint64_t time)
{
	for (unsigned int i = 0; i < names->depth; i++) {
		if (!g_hash_table_remove(frames, names->frames[i]))
			continue;
		begin(writer, names->frames[i]->image, time);
		write_name(writer, names->frames[i]);
		smb_message_end(writer);
		smb_packet_end(writer);
	}
}
