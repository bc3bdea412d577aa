// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"

void set_errno_error(GError **error, const char *format, ...)
{
	int code = errno;
	g_autofree char *action = NULL;
	va_list args;

	va_start(args, format);
	action = g_strdup_vprintf(format, args);
	va_end(args);

	g_set_error(error, FAILURE, code, "%s: %s%s", action, g_strerror(code),
		    code == EAGAIN ? OUT_OF_TASKS : "");
}
