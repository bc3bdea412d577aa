/* SPDX-License-Identifier: GPL-2.0-only */
/* The input of the rings target, and its seeds. */
#ifndef FUZZ_RECORDS_H
#define FUZZ_RECORDS_H

/* The input's fields. */
enum {
	STEP_RECORD = 1,
	STEP_OTHER_CPU, /* a record too */
	STEP_STRAY,	/* a record too, for the ring of the last */
	STEP_REPEAT,
	STEP_LOSE,
	STEP_DAMAGE,
	STEP_DRAIN,
	STEP_RESTATE,
	STEP_SPLIT,
	STEP_MODE
};
enum {
	DAMAGE_OFFSET = 1,
	DAMAGE_BYTES
};

#define MODE_PROFILES 1
#define MODE_FLIGHT 2
#define MODE_SHARED 4
#define MODE_WAITS 8

/* The two events of the generic lane that the seeds have records of. */
#define FORMAT(name, id, fields)                                             \
	"name: " name "\nID: " id "\nformat:\n"                              \
	"\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" fields \
	"\nprint fmt: \"\"\n"
#define CONSOLE_FORMAT         \
	FORMAT("console", "1", \
	       "\tfield:__data_loc char[] msg;\toffset:4;\tsize:4;\tsigned:0;\n")
#define SYNC_FORMAT                                                  \
	FORMAT("ext4_sync_file_enter", "2",                          \
	       "\tfield:dev_t dev;\toffset:4;\tsize:4;\tsigned:0;\n" \
	       "\tfield:ino_t ino;\toffset:8;\tsize:4;\tsigned:0;\n")

void seed_records(void);

#endif
