/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a message by a table of rules. A field that has no rule is dropped. */
#ifndef REDACT_COPIER_H
#define REDACT_COPIER_H

#include "redact/definitions.h"
#include "redact/standins.h"

struct copier {
	GString *out;
	GHmac *key;
	const struct definitions *definitions; /* of the packet's sequence */
};

/* For what a table cannot say. @field is one of those of @message. */
typedef void field_rule(struct copier *c, const struct proto_field *field,
			struct proto message);

/* With nothing but a tag, it drops the field. The first rule for a tag counts. */
struct rule {
	uint32_t tag; /* 0 ends a table */
	bool keeps_number;
	bool keeps_bytes;
	number_rule *number;
	text_rule *text;
	const struct rule *message;
	field_rule *custom;
};

/* Each of these ends in a comma, since NUMBERS() can come to nothing. */
#define RULE(type, name, ...) { .tag = type##_##name##_tag, __VA_ARGS__ },
#define DROP(type, name) RULE(type, name)
#define KEEP(type, name) RULE(type, name, .keeps_number = true)
#define PACKED(type, name) \
	RULE(type, name, .keeps_number = true, .keeps_bytes = true)
#define NUMBER(type, name, rule) RULE(type, name, .number = (rule))
#define TEXT(type, name, rule) RULE(type, name, .text = (rule))
#define CUSTOM(type, name, rule) RULE(type, name, .custom = (rule))
#define NESTED(type, name, rules) RULE(type, name, .message = (rules))
#define MESSAGE(type, name, ...) \
	NESTED(type, name, ((const struct rule[]){ __VA_ARGS__{} }))

/* Keeps the numbers that protos/ declares for that message, and nothing else. */
#define NUMBERS(type) type##_FIELDLIST(NUMBER_FIELD, unused)
#define NUMBER_FIELD(unused, storage, label, type, name, number) \
	{ .tag = (number),                                       \
	  .keeps_number = PB_LTYPE_MAP_##type <= PB_LTYPE_LAST_PACKABLE },

void copy_fields(struct copier *c, struct proto message,
		 const struct rule *rules);
void copy_message(struct copier *c, const struct proto_field *field,
		  const struct rule *rules);
void copy_number(struct copier *c, uint32_t tag, uint64_t number);
void copy_string(struct copier *c, uint32_t tag, const char *text,
		 text_rule *rule);
/* It does nothing if @field is a number. The text ends at its first NUL. */
void copy_text(struct copier *c, const struct proto_field *field,
	       text_rule *rule);

/* What is added between these two becomes the content of a field. */
size_t copy_begin(struct copier *c, uint32_t tag);
void copy_end(struct copier *c, size_t start);

/* "" if it is absent. The caller frees it. */
char *text_of(struct proto bytes);

static inline struct proto copied(const struct copier *c)
{
	const uint8_t *start = (const uint8_t *)c->out->str;

	return (struct proto){ start, start + c->out->len };
}

#endif
