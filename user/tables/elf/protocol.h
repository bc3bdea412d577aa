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

struct build_id {
	uint8_t size;
	uint8_t bytes[RINGSIDE_BUILD_ID_MAX];
};

/* What a file's headers and notes say. */
struct elf_info {
	uint8_t class; /* ELFCLASS32 or ELFCLASS64; 0 if it is no ELF file */
	uint8_t has_interpreter;
	uint8_t has_symtab;
	uint8_t nr_segments;
	struct build_id build_id;
	uint32_t debug_checksum;
	char debug_link[NAME_MAX + 1]; /* the debug file's name, or empty */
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
	PART_NOTES, /* and the sections' names */
	PART_TABLES /* of symbols and unwind rules */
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
	union {
		struct rules rules;
		char room[RULES_SIZE(OPS_MAX)];
	};
};

struct parse_request {
	enum {
		/* These four come with a descriptor. */
		PARSE_FIND_PART,
		PARSE_DESCRIBE,
		PARSE_LOAD_SYMBOLS,
		PARSE_LOAD_RULES,

		PARSE_LOOK_UP,
		PARSE_UNLOAD,
	} operation;
	enum elf_part part;
	int file; /* a key for what is loaded */
	uint64_t address;
};

/* A lookup in a file that is not loaded has an empty range. */
union parse_reply {
	struct elf_lookup lookup;
	struct elf_info info;
	struct range part[RANGES_MAX];
};

#endif
