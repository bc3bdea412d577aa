// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "cli/record/options_file.h"

#define SIZE_MAX_BYTES (64U << 10)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ASSIGNMENT "^[ \t]*(export[ \t]+)?OPTIONS[ \t]*=[ \t]*"

/* As UTF-8, with plain line ends. */
static GString *read_plain(const char *path, GError **error)
{
	g_autofree char *bytes = g_malloc0(SIZE_MAX_BYTES + 2);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(bytes, 1, SIZE_MAX_BYTES + 1, file) : 0;
	int code = file && !ferror(file) ? 0 : errno;
	GString *text;

	if (file)
		fclose(file);
	if (code && code != ENOENT) {
		(void)misuse(error, "cannot read it: %s", g_strerror(code));
		return NULL;
	}
	if (size > SIZE_MAX_BYTES || strlen(bytes) < size) {
		(void)misuse(error, "it is not UTF-8 text of at most 64 KiB");
		return NULL;
	}

	text = g_string_new(bytes);
	g_string_replace(text, BYTE_ORDER_MARK, "", 0);
	g_string_replace(text, "\r\n", "\n", 0);
	g_string_replace(text, "\r", "\n", 0);
	g_string_replace(text, "\u00a0", " ", 0);
	return text;
}

/* Of the line at @text, and those that a quote or a backslash joins to it. */
static size_t statement_length(const char *text)
{
	const char *pos = text;
	char quote = '\0';

	for (; *pos && (quote || *pos != '\n'); pos++) {
		if (*pos == '\\' && quote != '\'' && pos[1])
			pos++;
		else if (*pos == quote)
			quote = '\0';
		else if (!quote && strchr("'\"", *pos))
			quote = *pos;
		else if (!quote && *pos == '#' &&
			 (pos == text || g_ascii_isspace(pos[-1])))
			return pos + strcspn(pos, "\n") - text;
	}
	return pos - text;
}

static char **split_words(const char *text, GError **error)
{
	g_autoptr(GError) cause = NULL;
	char **words = NULL;

	if (g_shell_parse_argv(text, NULL, &words, &cause))
		return words;
	if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
		return g_new0(char *, 1);
	(void)misuse(error, "a quote in OPTIONS is not closed");
	return NULL;
}

/* A value in quotes is one word to the shell, and holds the options. */
static char **split_value(const char *value, GError **error)
{
	g_auto(GStrv) words = split_words(value, error);

	if (!words || !*value || !strchr("'\"", *value))
		return g_steal_pointer(&words);
	if (!words[1])
		return split_words(words[0], error);
	(void)misuse(error, "'%s' follows the quote that closes OPTIONS",
		     words[1]);
	return NULL;
}

static bool take_statement(const char *statement, char ***words, GError **error)
{
	g_autoptr(GRegex) regex = g_regex_new(ASSIGNMENT, G_REGEX_RAW, 0, NULL);
	const char *first = statement + strspn(statement, " \t");
	g_autoptr(GMatchInfo) match = NULL;
	int end;

	if (!*first || strchr("#;", *first))
		return true;
	if (!g_regex_match(regex, statement, 0, &match))
		return misuse(
			error,
			"'%.60s' is neither OPTIONS=\"...\" nor a comment",
			first);
	if (strstr(statement, "\u201c") || strstr(statement, "\u2018"))
		return misuse(error,
			      "OPTIONS has curly quotes; type plain ones");

	g_match_info_fetch_pos(match, 0, NULL, &end);
	g_strfreev(*words);
	*words = split_value(statement + end, error);
	return *words;
}

char **options_file_read(const char *path, GError **error)
{
	g_autoptr(GString) text = read_plain(path, error);
	g_auto(GStrv) words = g_new0(char *, 1);
	bool ok = text;

	for (const char *pos = ok ? text->str : ""; ok && *pos;) {
		size_t length = *pos == ';' ? strcspn(pos, "\n") :
					      statement_length(pos);
		g_autofree char *statement = g_strndup(pos, length);

		ok = take_statement(statement, &words, error);
		pos += length + !!pos[length];
	}
	if (ok)
		return g_steal_pointer(&words);
	g_prefix_error(error, "%s: ", path);
	return NULL;
}
