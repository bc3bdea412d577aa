// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "web/assets.h"

/* clang-format off */
#define ASSETS(each)							\
	each(index, html) each(page, css) each(icon, svg)		\
	each(address, js) each(api, js) each(batch, js)			\
	each(details, js) each(diff, js) each(dom, js)			\
	each(findings, js) each(flame, js) each(format, js)		\
	each(gestures, js) each(items, js) each(keys, js)		\
	each(layout, js) each(main, js) each(page, js) each(paint, js)	\
	each(path, js) each(report, js) each(search, js) each(sql, js)	\
	each(syscalls, js) each(tables, js) each(theme, js)		\
	each(timeline, js) each(viewport, js) each(why, js)

#define EMBED(stem, ending)						\
	__asm__(".pushsection .rodata\n"				\
		#stem "_" #ending ":\n"					\
		".incbin \"user/web/page/" #stem "." #ending "\"\n"	\
		#stem "_" #ending "_end:\n"				\
		".popsection");						\
	extern const char stem##_##ending[] G_GNUC_INTERNAL,		\
		stem##_##ending##_end[] G_GNUC_INTERNAL;

#define LIST(stem, ending)						\
	{ #stem "." #ending, TYPE_##ending, stem##_##ending, stem##_##ending##_end },
/* clang-format on */

#define TYPE_html "text/html; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_svg "image/svg+xml"

ASSETS(EMBED)

const struct asset *asset_find(const char *name)
{
	static const struct asset assets[] = { ASSETS(LIST) };

	for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
		if (!strcmp(assets[i].name, name))
			return &assets[i];
	return NULL;
}
