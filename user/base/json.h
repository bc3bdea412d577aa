/* SPDX-License-Identifier: GPL-2.0-only */
/* Untrusted bytes, made fit for JSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

json_t *json_text(const char *bytes);
/* An array of strings. @texts ends in NULL. */
json_t *json_texts(char **texts);
json_t *json_text_list(const GPtrArray *texts);
/* One line of ASCII, with its newline. */
char *json_line(const json_t *value);

static inline json_t *json_put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
	return value;
}

static inline void json_put_number(json_t *object, const char *key,
				   json_int_t number)
{
	json_put(object, key, json_integer(number));
}

static inline void json_put_text(json_t *object, const char *key,
				 const char *bytes)
{
	json_put(object, key, json_text(bytes));
}

/* Empty if it is not there. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

#endif
