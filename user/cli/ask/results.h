/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the rows of a statement. Each is a rows_taker. */
#ifndef CLI_ASK_RESULTS_H
#define CLI_ASK_RESULTS_H

#include <sqlite3.h>

int print_aligned(sqlite3_stmt *statement, void *unused);
int print_csv(sqlite3_stmt *statement, void *unused);
/* @warnings is a GPtrArray of texts. */
int print_json_rows(sqlite3_stmt *statement, void *warnings);

#endif
