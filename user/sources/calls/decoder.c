// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>

#include "base/spread.h"
#include "sources/calls/decoder.h"
#include "sources/calls/structs.h"
#include "wire/vocabulary.h"

#define ERRNO_MAX 4095
#define CACHE_BITS 8
/* A file's name is made again after about this long, as its mount may have moved. */
#define FILE_LIFE_SHIFT 30

/* Programs repeat the same flags and files, and making text of those is most of the cost. */
struct known_constants {
	const struct constant *list;
	uint64_t number;
	GString *text;
};

struct known_file {
	uint64_t age;
	uint32_t tid;
	GByteArray *object;
	GString *text;
};

struct decoder {
	struct mounts *mounts;
	/* By register, so that two of one call never share a slot. */
	GString *texts[RINGSIDE_RESULT + 1];
	struct known_constants constants[RINGSIDE_RESULT][1 << CACHE_BITS];
	struct known_file files[RINGSIDE_RESULT + 1][1 << CACHE_BITS];
};

/* One argument, while it is being decoded. */
struct operand {
	struct decoder *decoder;
	const struct seen_call *call;
	const struct argument *argument;
	unsigned int index; /* of its register */
	uint64_t value;
	struct note *note;
};

struct decoder *decoder_new(struct mounts *mounts)
{
	struct decoder *decoder = g_new0(struct decoder, 1);

	decoder->mounts = mounts;
	for (int i = 0; i <= RINGSIDE_RESULT; i++)
		decoder->texts[i] = g_string_new(NULL);
	return decoder;
}

static void free_text(GString *text)
{
	if (text)
		g_string_free(text, TRUE);
}

void decoder_free(struct decoder *decoder)
{
	for (int i = 0; i <= RINGSIDE_RESULT; i++) {
		free_text(decoder->texts[i]);
		for (int slot = 0; slot < 1 << CACHE_BITS; slot++) {
			struct known_file *file = &decoder->files[i][slot];

			if (i < RINGSIDE_RESULT)
				free_text(decoder->constants[i][slot].text);
			free_text(file->text);
			g_clear_pointer(&file->object, g_byte_array_unref);
		}
	}
	g_free(decoder);
}

void decoder_index(const struct ringside_item **items, const uint8_t *first,
		   const struct ringside_sized *record)
{
	const uint8_t *end = (const uint8_t *)record + record->size;

	while ((size_t)(end - first) >= sizeof(**items)) {
		const struct ringside_item *item = (const void *)first;

		if (item->size > end - item->data ||
		    item->index > RINGSIDE_RESULT)
			return;
		items[item->index] = item;
		first = item->data + item->size;
	}
}

static GString *emptied(GString **text)
{
	if (G_UNLIKELY(!*text))
		return *text = g_string_new(NULL);
	(*text)->len = 0;
	*(*text)->str = '\0';
	return *text;
}

static GString *text_for(const struct operand *o)
{
	return emptied(&o->decoder->texts[o->index]);
}

static uint64_t earlier(const struct operand *o, unsigned int by)
{
	return o->call->entry->args[o->index - by];
}

static void add_number(struct operand *o, int64_t number)
{
	*o->note++ = (struct note){ o->argument->name, .number = number };
}

static void add_address(struct operand *o)
{
	*o->note++ = (struct note){ o->argument->name,
				    .number = (int64_t)o->value,
				    .is_address = true };
}

static void add_text(struct operand *o, const char *text)
{
	*o->note++ = (struct note){ o->argument->name, .text = text };
}

static void add_octal(struct operand *o)
{
	GString *text = text_for(o);

	g_string_printf(text, "%#03o", (uint16_t)o->value);
	add_text(o, text->str);
}

static void add_constants(struct operand *o, const struct constant *list)
{
	uint64_t number = (uint32_t)o->value;
	struct known_constants *known = &o->decoder->constants[o->index][spread(
		(uintptr_t)list + number, CACHE_BITS)];

	if (known->list != list || known->number != number) {
		constants_append(emptied(&known->text), list, number);
		known->list = list;
		known->number = number;
	}
	add_text(o, known->text->str);
}

static void add_constant_or_number(struct operand *o,
				   const struct constant *list)
{
	if (list)
		add_constants(o, list);
	else
		add_number(o, (int32_t)o->value);
}

/* NULL if the descriptor was not open. */
static const char *file_of(const struct operand *o,
			   const struct ringside_item *item)
{
	uint64_t age = o->call->time >> FILE_LIFE_SHIFT;
	uint32_t tid = o->call->entry->sized.tid;
	struct known_file *known;

	if (!item)
		return NULL;
	known = &o->decoder->files[o->index][spread(
		(uint64_t)tid << 32 | (uint32_t)o->value, CACHE_BITS)];
	if (known->age != age || known->tid != tid || !known->object ||
	    known->object->len != item->size ||
	    memcmp(known->object->data, item->data, item->size) != 0) {
		known->age = age;
		known->tid = tid;
		known->object = g_byte_array_append(
			known->object ?
				g_byte_array_set_size(known->object, 0) :
				g_byte_array_new(),
			item->data, item->size);
		append_file(emptied(&known->text), item, o->decoder->mounts,
			    tid);
	}
	return known->text->len ? known->text->str : NULL;
}

static void add_file(struct operand *o, const struct ringside_item *item)
{
	const char *file = file_of(o, item);

	add_number(o, (int32_t)o->value);
	if (file)
		*o->note++ = (struct note){ o->argument->detail, .text = file };
}

static void add_string(struct operand *o, const struct ringside_item *item)
{
	add_text(o, g_string_append_len(text_for(o), (const char *)item->data,
					item->size)
			    ->str);
	if (item->is_cut)
		*o->note++ = (struct note){ o->argument->detail, .number = 1 };
}

static void add_fcntl_argument(struct operand *o)
{
	switch ((int)earlier(o, 1)) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETPIPE_SZ:
		return;
	case F_SETFD:
		return add_constants(o, fd_constants);
	case F_SETFL:
		return add_constants(o, open_constants);
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETPIPE_SZ:
		return add_number(o, (int32_t)o->value);
	default:
		return add_address(o);
	}
}

static const struct constant *options_at(int level)
{
	switch (level) {
	case SOL_SOCKET:
		return socket_option_constants;
	case IPPROTO_TCP:
		return tcp_option_constants;
	case IPPROTO_IP:
		return ip_option_constants;
	case IPPROTO_IPV6:
		return ipv6_option_constants;
	default:
		return NULL;
	}
}

static int futex_command(const struct operand *o)
{
	return (int)o->call->entry->args[1] & FUTEX_CMD_MASK;
}

static bool futex_has_time(int command)
{
	return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET ||
	       command == FUTEX_LOCK_PI || command == FUTEX_WAIT_REQUEUE_PI;
}

/* The kernel gives the address's whole size, even if the program had room for less. */
static bool append_new_address(GString *text, const struct operand *o)
{
	const struct ringside_item *address = o->call->at_exit[o->index];
	const struct ringside_item *room = o->call->at_entry[o->index + 1];
	uint32_t size;

	if (!address || !room || room->size != sizeof(size))
		return false;
	memcpy(&size, room->data, sizeof(size));
	return append_address(text, address->data, MIN(address->size, size));
}

static bool append_message(GString *text, const struct ringside_item *name)
{
	if (!append_address(g_string_append(text, "{msg_name="), name->data,
			    name->size))
		g_string_append(text, "NULL");
	g_string_append(text, ", ...}");
	return true;
}

static bool append_struct(GString *text, const struct operand *o,
			  const struct ringside_item *item)
{
	switch (o->argument->meaning) {
	case AS_strings:
		append_strings(text, item);
		return true;
	case AS_address:
		return append_address(text, item->data, item->size);
	case AS_new_address:
		return append_new_address(text, o);
	case AS_message:
		return append_message(text, item);
	case AS_vectors:
		append_vectors(text, item, layout_word_size(o->call->layout));
		return true;
	case AS_polls:
		append_polls(text, item, o->call->at_exit[o->index]);
		return true;
	case AS_futex_time:
		return futex_has_time(futex_command(o)) &&
		       append_time(text, item);
	case AS_time:
		return append_time(text, item);
	case AS_address_size:
	case AS_fd_pair:
		return append_numbers(text, item);
	case AS_status:
		return o->call->result > 0 && append_status(text, item);
	case AS_open_how:
		return append_leading_flags(text, item, open_constants);
	case AS_clone_args:
		return append_leading_flags(text, item, clone_constants);
	default:
		return false;
	}
}

/* What was not copied is given as its address. */
static void add_pointer(struct operand *o)
{
	const struct ringside_item *item = o->call->at_exit[o->index] ?:
						   o->call->at_entry[o->index];

	if (item && o->argument->meaning == AS_string)
		add_string(o, item);
	else if (item && append_struct(text_for(o), o, item))
		add_text(o, o->decoder->texts[o->index]->str);
	else
		add_address(o);
}

static int64_t as_long(const struct operand *o)
{
	return o->call->layout->is_32_bit ? (int32_t)o->value :
					    (int64_t)o->value;
}

static int64_t as_offset(const struct operand *o)
{
	if (!o->call->layout->is_32_bit)
		return (int64_t)o->value;
	return (int64_t)(o->call->entry->args[o->index + 1] << 32 | o->value);
}

static void add_argument(struct operand *o)
{
	switch (o->argument->meaning) {
	case AS_int:
		return add_number(o, (int32_t)o->value);
	case AS_unsigned:
		return add_number(o, (uint32_t)o->value);
	case AS_long:
		return add_number(o, as_long(o));
	case AS_size:
		return add_number(o, (int64_t)o->value);
	case AS_offset:
	case AS_split_offset:
		return add_number(o, as_offset(o));
	case AS_hex:
		return o->value ? add_address(o) : add_number(o, 0);
	case AS_open_mode:
		if (earlier(o, 1) & O_CREAT ||
		    (earlier(o, 1) & O_TMPFILE) == O_TMPFILE)
			add_octal(o);
		return;
	case AS_mode:
		return add_octal(o);
	case AS_constants:
		return add_constants(o, o->argument->constants);
	case AS_signal:
		signal_append(text_for(o), (int)o->value);
		return add_text(o, o->decoder->texts[o->index]->str);
	case AS_dirfd:
		if ((int)o->value == AT_FDCWD)
			return add_text(o, "AT_FDCWD");
		/* fall through */
	case AS_fd:
		return add_file(o, o->call->at_entry[o->index]);
	case AS_fcntl_argument:
		return add_fcntl_argument(o);
	case AS_protocol:
		return add_constant_or_number(
			o, (int)earlier(o, 2) == AF_INET ||
					   (int)earlier(o, 2) == AF_INET6 ?
				   protocol_constants :
				   NULL);
	case AS_option:
		return add_constant_or_number(o,
					      options_at((int)earlier(o, 1)));
	case AS_futex_rest:
		if (futex_command(o) > FUTEX_WAKE)
			add_address(o);
		return;
	case AS_futex_time:
		if (futex_command(o) != FUTEX_WAKE)
			add_pointer(o);
		return;
	default:
		return add_pointer(o);
	}
}

static void add_outcome(struct operand *o)
{
	static const struct argument result = {
		ARG_RESULT, .detail = ARG_RESULT SUFFIX_FILE
	};
	const struct seen_call *call = o->call;
	unsigned int traits = call->layout->call->traits;
	int64_t number;

	o->argument = &result;
	o->index = RINGSIDE_RESULT;
	o->value = call->layout->is_32_bit ? (uint32_t)call->result :
					     (uint64_t)call->result;
	number = as_long(o);

	if (number < 0 && number >= -ERRNO_MAX) {
		add_number(o, number);
		*o->note++ = (struct note)TEXT_NOTE(ARG_ERROR,
						    error_name((int)-number));
	} else if (traits & RETURNS_FD) {
		add_file(o, call->at_exit[RINGSIDE_RESULT]);
	} else if (traits & RETURNS_ADDRESS) {
		add_address(o);
	} else {
		add_number(o, (int64_t)o->value);
	}
}

struct note *decode(struct decoder *decoder, const struct seen_call *call,
		    struct note *notes)
{
	const struct layout *layout = call->layout;
	struct operand o = { decoder, call, layout->call->arguments,
			     .note = notes };

	for (const uint8_t *index = layout->registers; o.argument->name;
	     o.argument++, index++) {
		o.index = *index;
		o.value = call->entry->args[o.index];
		add_argument(&o);
	}
	*o.note++ = (struct note)NUMBER_NOTE(ARG_TID, call->entry->sized.tid);
	if (call->has_returned)
		add_outcome(&o);
	return o.note;
}
