// SPDX-License-Identifier: GPL-2.0-only

#include "redact/copier.h"
#include "wire/writer.h"

static void add(struct copier *c, const uint8_t *start, const uint8_t *end)
{
	g_string_append_len(c->out, (const char *)start, end - start);
}

void copy_number(struct copier *c, uint32_t tag, uint64_t number)
{
	uint8_t field[FIELD_MAX];

	add(c, field, put_field(field, tag, number));
}

/* It leaves one byte for the length, which is enough for most. */
size_t copy_begin(struct copier *c, uint32_t tag)
{
	uint8_t head[FIELD_MAX];

	add(c, head, put_head(head, tag, 0));
	return c->out->len;
}

void copy_end(struct copier *c, size_t start)
{
	uint8_t length[VARINT_MAX];
	const uint8_t *end = put_varint(length, c->out->len - start);

	c->out->str[start - 1] = (char)length[0];
	g_string_insert_len(c->out, (gssize)start, (const char *)length + 1,
			    end - length - 1);
}

char *text_of(struct proto bytes)
{
	return g_strndup(bytes.pos ? (const char *)bytes.pos : "",
			 proto_size(bytes));
}

void copy_string(struct copier *c, uint32_t tag, const char *text,
		 text_rule *rule)
{
	size_t start = copy_begin(c, tag);

	rule(c->key, c->out, text);
	copy_end(c, start);
}

void copy_text(struct copier *c, const struct proto_field *field,
	       text_rule *rule)
{
	g_autofree char *text = text_of(field->bytes);

	if (field->bytes.pos)
		copy_string(c, field->tag, text, rule);
}

void copy_message(struct copier *c, const struct proto_field *field,
		  const struct rule *rules)
{
	size_t start;

	if (!field->bytes.pos)
		return;
	start = copy_begin(c, field->tag);
	copy_fields(c, field->bytes, rules);
	copy_end(c, start);
}

void copy_fields(struct copier *c, struct proto message,
		 const struct rule *rules)
{
	const uint8_t *start = message.pos;

	proto_for_all(field, message) {
		const struct rule *rule = rules;

		while (rule->tag && rule->tag != field.tag)
			rule++;

		if (field.bytes.pos ? rule->keeps_bytes : rule->keeps_number)
			add(c, start, field.rest.pos);
		else if (rule->message)
			copy_message(c, &field, rule->message);
		else if (rule->text)
			copy_text(c, &field, rule->text);
		else if (rule->custom)
			rule->custom(c, &field, message);
		else if (rule->number && !field.bytes.pos)
			copy_number(c, field.tag,
				    rule->number(c->key, field.number));
		start = field.rest.pos;
	}
}
