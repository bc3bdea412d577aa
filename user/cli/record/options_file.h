/* SPDX-License-Identifier: GPL-2.0-only */
/* A file such as /etc/default/ringside-flight, with a line OPTIONS="...". */
#ifndef CLI_RECORD_OPTIONS_FILE_H
#define CLI_RECORD_OPTIONS_FILE_H

#include "base/error.h"

/* Returns the words of its last OPTIONS. A file that is missing has none. */
char **options_file_read(const char *path, GError **error);

#endif
