/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the sandboxed ELF parser is asked, and the flat data that it answers with.
 * A file may have taken the parser over, so a reply can hold any bytes.
 */
#ifndef TABLES_ELF_PROTOCOL_H
#define TABLES_ELF_PROTOCOL_H

#include <dwarf.h>
#include <limits.h>

#include "base/ranges.h"
#include "uapi/profile.h"

/* A longer name is cut. */
#define FUNCTION_NAME_MAX 2048
#define SEGMENTS_MAX 64
#define RANGES_MAX 64
#define OPS_MAX 128
/* Of one address: its inlined functions and its own, and the room for their names. */
#define PLACES_MAX 64
#define PLACES_TEXT_SIZE 8192
#define SITES_MAX 480
#define PATTERN_MAX 1023

struct build_id {
	uint8_t size;
	uint8_t bytes[RINGSIDE_BUILD_ID_MAX];
};

/* What a file's headers and notes say. */
struct elf_info {
	uint8_t class; /* ELFCLASS32 or ELFCLASS64; 0 if it is no ELF file */
	uint8_t has_interpreter;
	uint8_t has_symtab;
	uint8_t is_go;
	uint8_t nr_segments;
	uint64_t lines_size; /* of the debug sections that tell lines, unpacked; or 0 */
	struct build_id build_id;
	uint32_t debug_checksum;
	char debug_link[NAME_MAX + 1]; /* the debug file's name, or empty */
	/* Of the file that dwz has moved a part of those sections to. */
	struct build_id shared_id;
	char shared_link[NAME_MAX + 1];
	struct segment {
		uint64_t offset;
		uint64_t size;
		uint64_t address;
	} segments[SEGMENTS_MAX]; /* the executable ones */
};

/* The parts of a file that are read. The earlier ones tell where the next is. */
enum elf_part {
	PART_FIRST_SECTION, /* its header, which may hold extended counts */
	PART_HEADERS,
	PART_NOTES,  /* and the sections' names */
	PART_TABLES, /* of symbols and unwind rules */
	PART_LINES
};

/* Our additions to DWARF's operations. They end an expression, and store its value. */
enum {
	SET_CFA = DW_OP_hi_user - 1,
	SET_REGISTER = DW_OP_hi_user
};

/* Unwind rules: a short program that computes the registers of a frame's caller. */
struct rules {
	uint8_t count; /* 0 if there are no rules */
	uint8_t return_reg;
	uint8_t is_signal_frame;
	uint8_t is_outermost;
	uint8_t leaves_stack; /* its caller is on another */
	struct op {
		uint8_t code;
		uint8_t reg;
		int32_t number;
	} ops[];
};

#define RULES_SIZE(count) (sizeof(struct rules) + (count) * sizeof(struct op))

/* The name and the rules at an address. */
struct elf_lookup {
	struct range range; /* the addresses around it that have the same */
	char function[FUNCTION_NAME_MAX + 1]; /* or empty */
	/*
	 * Where it is in the source, innermost first. Each place has a line, or 0, and
	 * two texts: its file and its function. The last is in @function itself.
	 */
	uint8_t nr_places;
	uint32_t lines[PLACES_MAX];
	char texts[PLACES_TEXT_SIZE];
	union {
		struct rules rules;
		char room[RULES_SIZE(OPS_MAX)];
	};
};

enum match_kind {
	MATCH_NO_MORE,
	MATCH_NOT_YET, /* none in as many as one request may look at */
	MATCH_FOUND,
	MATCH_INDIRECT, /* its symbol is that of code which chooses the function */
};

/* A function or a static probe, and where the search goes on. */
struct elf_match {
	uint32_t kind;
	uint64_t next;
	struct range range;
	uint64_t semaphore; /* an offset in the file, or 0 */
	char name[FUNCTION_NAME_MAX + 1];
};

/* What an instruction means for the call that it is in. */
enum site_role {
	SITE_ENTRY = 1 << 0,
	SITE_RETURN = 1 << 1,
	SITE_JUMP = 1 << 2,  /* to a function whose returns are sites too */
	SITE_LEAVE = 1 << 3, /* to other code, whose return will not be seen */
};

enum exits_problem {
	EXITS_FOUND,
	EXITS_UNKNOWN_MACHINE,
	EXITS_UNDECODED,
	EXITS_TOO_MANY,
	EXITS_BAD_ENTRY,
	NR_EXITS_PROBLEMS
};

/* The instructions by which a function is left. */
struct elf_exits {
	uint32_t problem;
	uint32_t count;
	struct elf_site {
		uint64_t address;
		uint64_t function; /* that it is in */
		uint32_t role;
	} sites[SITES_MAX];
};

struct parse_request {
	enum {
		/* These come with a descriptor. */
		PARSE_FIND_PART,
		PARSE_DESCRIBE,
		PARSE_LOAD_SYMBOLS,
		PARSE_LOAD_RULES,
		PARSE_LOAD_SHARED, /* before the lines that refer to it */
		PARSE_LOAD_LINES,
		PARSE_MATCH_STATIC,
		PARSE_FIND_EXITS,

		PARSE_LOOK_UP,
		PARSE_MATCH_FUNCTION,
		PARSE_UNLOAD,
	} operation;
	enum elf_part part;
	int file;	  /* a key for what is loaded */
	uint64_t address; /* or where a search goes on */
	char pattern[PATTERN_MAX + 1];
};

/* A lookup in a file that is not loaded has an empty range. */
union parse_reply {
	struct elf_lookup lookup;
	struct elf_info info;
	struct range part[RANGES_MAX];
	struct elf_match match;
	struct elf_exits exits;
};

#endif
