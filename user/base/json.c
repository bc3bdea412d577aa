// SPDX-License-Identifier: GPL-2.0-only

#include "base/json.h"

json_t *json_text(const char *bytes)
{
	g_autofree char *valid = g_utf8_make_valid(bytes, -1);

	return json_string(valid);
}

json_t *json_texts(char **texts)
{
	json_t *array = json_array();

	while (*texts)
		json_array_append_new(array, json_text(*texts++));
	return array;
}

json_t *json_text_list(const GPtrArray *texts)
{
	json_t *array = json_array();

	for (unsigned int i = 0; i < texts->len; i++)
		json_array_append_new(array, json_text(texts->pdata[i]));
	return array;
}

char *json_line(const json_t *value)
{
	char *text = json_dumps(value, JSON_ENSURE_ASCII);
	char *line = g_strconcat(text, "\n", NULL);

	free(text);
	return line;
}
