// SPDX-License-Identifier: GPL-2.0-only

#include <locale.h>
#include <ncurses.h>
#include <sys/ioctl.h>

#include "cli/text.h"
#include "cli/top/board.h"
#include "cli/top/options.h"
#include "cli/top/terminal.h"

#define KEY_ESCAPE 27
#define ESCAPE_MS 50

/* A cgroup leads to its processes, and a process to its threads. */
struct level {
	struct activity_query query;
	char *title; /* of the row that led here, or NULL */
	/* The cursor keeps to its row as the order changes. It is on the first until it is moved. */
	uint32_t chosen_id;
	char *chosen_cgroup;
};

struct terminal {
	SCREEN *screen;
	struct level levels[NR_GROUPINGS];
	struct level *level;

	const struct activity *activity; /* or NULL */
	GPtrArray *summary;
	GPtrArray *rows;
	int cursor;
	int page; /* how many rows fit */
};

static void put_line(int y, const char *text, attr_t style)
{
	g_autofree char *shown = g_strdup(text);

	while (text_width(shown) > COLS)
		*g_utf8_prev_char(strchr(shown, '\0')) = '\0';
	attrset(style);
	mvprintw(y, 0, "%s%*s", shown, COLS - text_width(shown), "");
	attrset(A_NORMAL);
}

static void draw(struct terminal *t)
{
	const struct level *level = t->level;
	g_autofree char *heading = board_heading(&level->query);
	g_autofree char *keys = NULL;
	const char *line;
	int y = 0, first;

	erase();
	for_each_of(line, t->summary, 0)
		put_line(y++, line, line_at ? A_BOLD : A_NORMAL);
	put_line(y++, level->title ?: "", A_BOLD);
	put_line(y++, heading, A_UNDERLINE);

	t->page = MAX(LINES - y - 1, 1);
	first = t->cursor / t->page * t->page;
	for (int i = first; i < MIN(first + t->page, (int)t->rows->len); i++) {
		g_autofree char *row =
			board_row(t->activity, t->rows->pdata[i]);

		put_line(y++, row, i == t->cursor ? A_REVERSE : A_NORMAL);
	}

	keys = g_strdup_printf(
		"%d of %u  Enter: into  Esc: back  c: by %s  s: sort (%s)  q: quit",
		MIN(t->cursor + 1, (int)t->rows->len), t->rows->len,
		grouping_names[(t->levels->query.grouping + 1) % NR_GROUPINGS],
		ranking_names[level->query.ranking]);
	put_line(LINES - 1, keys, A_DIM);
	refresh();
}

static void update(struct terminal *t)
{
	const struct level *level = t->level;
	const struct usage *row;

	if (t->activity) {
		g_ptr_array_unref(t->rows);
		t->rows = activity_list(t->activity, &level->query);
	}
	t->cursor = 0;
	for_each_of(row, t->rows, 0)
		if (row->pid ? (row->tid ?: row->pid) == level->chosen_id :
			       !g_strcmp0(row->cgroup, level->chosen_cgroup))
			t->cursor = (int)row_at;
}

static void forget_choice(struct level *level)
{
	level->chosen_id = 0;
	g_clear_pointer(&level->chosen_cgroup, g_free);
}

static void move_cursor(struct terminal *t, int rows)
{
	const struct usage *row;

	if (!t->rows->len)
		return;
	t->cursor = CLAMP(t->cursor + rows, 0, (int)t->rows->len - 1);
	row = t->rows->pdata[t->cursor];
	forget_choice(t->level);
	t->level->chosen_id = row->tid ?: row->pid;
	t->level->chosen_cgroup = g_strdup(row->cgroup);
}

static void go_in(struct terminal *t)
{
	struct level *outer = t->level;
	g_autofree char *title = NULL;
	const struct usage *row;

	if (!t->rows->len || outer->query.grouping == PER_THREAD)
		return;
	move_cursor(t, 0);
	row = t->rows->pdata[t->cursor];
	title = row->pid ? g_strdup_printf("The threads of %s[%u]", row->name,
					   row->pid) :
			   g_strdup_printf("The processes of %s", row->name);
	*++t->level =
		(struct level){ { row->pid ? PER_THREAD : PER_PROCESS,
				  outer->query.ranking, row->pid,
				  row->pid ? NULL : outer->chosen_cgroup },
				.title = printable(title) };
}

static void go_out(struct terminal *t)
{
	forget_choice(t->level);
	g_clear_pointer(&t->level->title, g_free);
	t->level -= t->level != t->levels;
}

static void go_to_top(struct terminal *t)
{
	for (size_t i = 0; i < G_N_ELEMENTS(t->levels); i++)
		go_out(t);
}

static void obey(struct terminal *t, int key)
{
	enum ranking *ranking = &t->level->query.ranking;

	switch (key) {
	case KEY_UP:
	case 'k':
		return move_cursor(t, -1);
	case KEY_DOWN:
	case 'j':
		return move_cursor(t, 1);
	case KEY_PPAGE:
		return move_cursor(t, -t->page);
	case KEY_NPAGE:
		return move_cursor(t, t->page);
	case KEY_HOME:
		return forget_choice(t->level);
	case '\n':
	case KEY_ENTER:
	case KEY_RIGHT:
		return go_in(t);
	case KEY_ESCAPE:
	case KEY_BACKSPACE:
	case KEY_LEFT:
		return go_out(t);
	case 'c':
		go_to_top(t);
		t->level->query.grouping =
			(t->level->query.grouping + 1) % NR_GROUPINGS;
		break;
	case 's':
	case '>':
	case '<':
		*ranking = (*ranking + (key == '<' ? NR_RANKINGS - 1 : 1)) %
			   NR_RANKINGS;
		forget_choice(t->level);
		break;
	}
}

bool terminal_read_keys(struct terminal *t)
{
	int key;

	while ((key = getch()) != ERR) {
		if (key == 'q')
			return false;
		obey(t, key);
		update(t);
	}
	draw(t);
	return true;
}

void terminal_show(struct terminal *t, const struct activity *activity,
		   int64_t lost_in_all)
{
	t->activity = activity;
	g_ptr_array_unref(t->summary);
	t->summary = board_summary(activity, lost_in_all);
	update(t);
	draw(t);
}

void terminal_resize(struct terminal *t)
{
	struct winsize size;

	if (!ioctl(fileno(stdout), TIOCGWINSZ, &size))
		resizeterm(size.ws_row, size.ws_col);
	draw(t);
}

struct terminal *terminal_open(const struct activity_query *query,
			       GError **error)
{
	struct terminal *t;
	SCREEN *screen;

	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		(void)fail_with(
			error, ENOTTY,
			"cannot draw on the terminal '%s'; set TERM, or add '| cat'",
			getenv("TERM") ?: "");
		return NULL;
	}
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_MS);
	curs_set(0);

	t = g_new(struct terminal, 1);
	*t = (struct terminal){ screen,
				{ { .query = *query } },
				t->levels,
				.summary = g_ptr_array_new(),
				.rows = g_ptr_array_new() };
	g_ptr_array_add(t->summary, "The first interval is being recorded.");
	draw(t);
	return t;
}

void terminal_close(struct terminal *t)
{
	endwin();
	delscreen(t->screen);
	go_to_top(t);
	g_ptr_array_unref(t->summary);
	g_ptr_array_unref(t->rows);
	g_free(t);
}
