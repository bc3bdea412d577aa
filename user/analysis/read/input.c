// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <trace.pb.h>
#include <unistd.h>
#include <zstd.h>

#include "analysis/read/formats.h"
#include "analysis/read/input.h"
#include "analysis/read/stream.h"

#define MIB (1U << 20)
/* Also once it is decompressed. */
#define PACKET_MAX (128 * MIB)
/* All that is decompressed may be this much, and so many times what was read. */
#define EXPANSION_FREE (64 * MIB)
#define EXPANSION_MAX 500
#define STEP MIB
#define ZLIB_OR_GZIP (32 + MAX_WBITS)

struct input {
	struct input_config c;
	struct stream *file;
	uint64_t file_size; /* or 0 */
	GByteArray *buffer;
	GByteArray *expanded;
	uint64_t read;	       /* from the file, once out of its gzip */
	uint64_t decompressed; /* in all */
	uint64_t packets;
	uint64_t damaged;
};

static void note_damage(struct input *in)
{
	in->damaged++;
	in->c.take_damage(false, in->c.data);
}

static struct proto buffered(const struct input *in)
{
	return (struct proto){ in->buffer->data,
			       in->buffer->data + in->buffer->len };
}

static bool check_expansion(struct input *in, GError **error)
{
	uint64_t read = in->file->taken;

	if (in->file_size)
		g_atomic_int_set(in->c.permille, MIN(read, in->file_size) *
							 in->c.share /
							 in->file_size);
	if (in->expanded->len > PACKET_MAX)
		return fail_with(
			error, EFBIG,
			"a packet decompresses to over the limit of %u MiB",
			PACKET_MAX / MIB);
	return in->read + in->decompressed <=
		       (uint64_t)EXPANSION_FREE + read * EXPANSION_MAX ||
	       fail_with(
		       error, EFBIG,
		       "it decompresses to over the limit of %d times its size",
		       EXPANSION_MAX);
}

/* Each decompresses up to @size bytes, and returns whether more may come. */
typedef bool codec(void *state, struct proto *from, void *to, size_t *size);

static bool inflate_some(void *state, struct proto *from, void *to,
			 size_t *size)
{
	z_stream *stream = state;
	int result;

	stream->next_in = from->pos;
	stream->avail_in = proto_size(*from);
	stream->next_out = to;
	stream->avail_out = *size;
	result = inflate(stream, Z_NO_FLUSH);
	*size -= stream->avail_out;
	from->pos = result == Z_STREAM_END ? NULL : stream->next_in;
	return result == Z_OK;
}

static bool unzstd_some(void *state, struct proto *from, void *to, size_t *size)
{
	ZSTD_inBuffer source = { from->pos, proto_size(*from), 0 };
	ZSTD_outBuffer target = { to, *size, 0 };
	size_t result = ZSTD_decompressStream(state, &target, &source);

	*size = target.pos;
	from->pos = result ? from->pos + source.pos : NULL;
	return result && !ZSTD_isError(result) && (target.pos || source.pos);
}

/* A codec that reaches the end of its stream leaves @from absent. */
static bool expand_with(struct input *in, codec *step, void *state,
			struct proto *from, GError **error)
{
	GByteArray *to = in->expanded;
	bool more = true;

	for (g_byte_array_set_size(to, 0); more;) {
		size_t done = to->len, size = STEP;

		g_byte_array_set_size(to, done + size);
		more = step(state, from, to->data + done, &size);
		g_byte_array_set_size(to, done + size);
		in->decompressed += size;
		if (to->len >= STEP && !check_expansion(in, error))
			return false;
	}
	return true;
}

static bool expand(struct input *in, uint32_t tag, struct proto *from,
		   GError **error)
{
	ZSTD_DCtx *context;
	z_stream stream = {};
	bool ok;

	if (tag == TracePacket_compressed_packets_tag) {
		inflateInit2(&stream, ZLIB_OR_GZIP);
		ok = expand_with(in, inflate_some, &stream, from, error);
		inflateEnd(&stream);
	} else {
		context = ZSTD_createDCtx();
		ok = expand_with(in, unzstd_some, context, from, error);
		ZSTD_freeDCtx(context);
	}
	return ok && check_expansion(in, error);
}

static bool is_compressed(uint32_t tag)
{
	return tag == TracePacket_compressed_packets_tag ||
	       tag == TracePacket_zstd_compressed_packets_tag;
}

static bool take_packet(struct input *in, struct proto packet, bool inner,
			GError **error);

static bool take_compressed(struct input *in, uint32_t tag, struct proto bytes,
			    GError **error)
{
	struct proto_field field;

	if (!expand(in, tag, &bytes, error))
		return false;

	field.rest = (struct proto){ in->expanded->data,
				     in->expanded->data + in->expanded->len };
	while (proto_next_of(&field, Trace_packet_tag))
		if (!take_packet(in, field.bytes, true, error))
			return false;
	if (bytes.pos || proto_size(field.rest))
		note_damage(in);
	return true;
}

static bool take_packet(struct input *in, struct proto packet, bool inner,
			GError **error)
{
	struct proto_field field = { .rest = packet };

	while (proto_next(&field)) {
		if (!is_compressed(field.tag) || !field.bytes.pos)
			continue;
		if (inner)
			return fail_with(
				error, EINVAL,
				"its compressed packets nest, past the limit of one level");
		in->packets++;
		return take_compressed(in, field.tag, field.bytes, error);
	}

	if (proto_size(field.rest)) {
		note_damage(in);
		return true;
	}
	in->packets++;
	return in->c.take(packet, in->c.data, error);
}

/* What is left of the field that a message begins with, if that is bytes. */
static bool open_field(struct proto *rest, uint32_t *tag, uint64_t *size)
{
	uint64_t key;

	if (!proto_varint(rest, &key) || (key & 7) != PB_WT_STRING ||
	    !proto_varint(rest, size))
		return false;
	*tag = key >> 3;
	return true;
}

/* A last packet that is cut can still hold many whole ones. */
static bool salvage(struct input *in, struct proto rest, GError **error)
{
	uint64_t damaged = in->damaged, size;
	uint32_t tag;

	if (open_field(&rest, &tag, &size) && tag == Trace_packet_tag &&
	    open_field(&rest, &tag, &size) && is_compressed(tag) &&
	    !take_compressed(in, tag, rest, error))
		return false;
	in->damaged = damaged;
	return true;
}

static bool not_a_trace(struct input *in, GError **error)
{
	const char *format = other_format(buffered(in));

	if (!in->read)
		return fail_with(error, EINVAL, "it is empty");
	return fail_with(error, EINVAL, "it is not a Perfetto trace%s%s",
			 format ? ", but " : "", format ?: "");
}

/* Returns the bytes that were added; 0 at the end, and -1 with an error. */
static int read_more(struct input *in, GError **error)
{
	size_t kept = in->buffer->len;
	ssize_t size;

	g_byte_array_set_size(in->buffer, kept + STEP);
	size = stream_read(in->file, in->buffer->data + kept, STEP);
	if (size < 0) {
		g_set_error_literal(error, FAILURE, errno, g_strerror(errno));
		return -1;
	}
	g_byte_array_set_size(in->buffer, kept + size);
	in->read += size;
	return check_expansion(in, error) ? (int)size : -1;
}

/* Whether more bytes could make a field of @rest, which is not one yet. */
static bool may_go_on(struct proto rest, GError **error)
{
	struct proto body = rest;
	uint64_t size;
	uint32_t tag;

	if (!open_field(&body, &tag, &size))
		return proto_size(rest) < 20;
	if (tag == Trace_packet_tag && size > PACKET_MAX)
		return fail_with(error, EFBIG,
				 "a packet of %" PRIu64
				 " bytes is over the limit of %u MiB",
				 size, PACKET_MAX / MIB);
	return tag && size <= PACKET_MAX;
}

/* Text that begins with a newline begins as a trace does. */
static bool begins_well(struct input *in)
{
	struct proto_field first = { .rest = buffered(in) };

	return in->buffer->len &&
	       *in->buffer->data == (Trace_packet_tag << 3 | PB_WT_STRING) &&
	       (!proto_next(&first) || proto_is_whole(first.bytes)) &&
	       !other_message(buffered(in));
}

static void warn_of_end(struct input *in, size_t left, bool is_cut)
{
	if (!left && in->file->is_damaged) {
		in->c.take_damage(true, in->c.data);
		g_ptr_array_add(
			in->c.warnings,
			g_strdup(
				"the trace's gzip is damaged or fails its checksum, so some of what was read may be wrong"));
	} else if (left || in->file->is_cut) {
		in->c.take_damage(true, in->c.data);
		g_ptr_array_add(
			in->c.warnings,
			g_strdup_printf("the trace is %s after %" PRIu64
					" bytes; all before that has been read",
					is_cut ? "truncated" : "damaged",
					in->read - left));
	}
	if (in->damaged)
		g_ptr_array_add(in->c.warnings,
				g_strdup_printf("%" PRIu64
						" damaged packets are left out",
						in->damaged));
}

static bool read_all(struct input *in, GError **error)
{
	int added = read_more(in, error);
	struct proto_field field = {};

	if (added < 0 || !begins_well(in))
		return added >= 0 && not_a_trace(in, error);

	while (added > 0) {
		field.rest = buffered(in);
		while (proto_next_of(&field, Trace_packet_tag))
			if (!take_packet(in, field.bytes, false, error))
				return false;
		if (!may_go_on(field.rest, error))
			break;
		g_byte_array_remove_range(in->buffer, 0,
					  field.rest.pos - in->buffer->data);
		added = read_more(in, error);
		field.rest = buffered(in);
	}

	if (*error || (!added && !salvage(in, field.rest, error)))
		return false;
	if (!in->packets)
		return not_a_trace(in, error);
	warn_of_end(in, proto_size(field.rest),
		    !added && !in->file->is_damaged);
	return true;
}

bool input_read(const char *path, const struct input_config *config,
		GError **error)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) :
					  dup(STDIN_FILENO);
	struct input in = { .c = *config };
	struct stat info;
	bool ok;

	if (fd < 0 || fstat(fd, &info))
		return fail_with(error, errno, "%s", g_strerror(errno));

	in.file = stream_new(fd);
	in.file_size = S_ISREG(info.st_mode) ? info.st_size : 0;
	in.buffer = g_byte_array_new();
	in.expanded = g_byte_array_new();
	ok = read_all(&in, error);
	g_byte_array_unref(in.buffer);
	g_byte_array_unref(in.expanded);
	stream_free(in.file);
	return ok;
}
