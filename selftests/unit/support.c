// SPDX-License-Identifier: GPL-2.0-only

#include <ftw.h>
#include <stdio.h>
#include <pb_decode.h>
#include <unistd.h>

#include "support.h"

GBytes *read_back(int fd)
{
	size_t size = lseek(fd, 0, SEEK_END);
	void *data = g_malloc(size);

	assert_int_equal(pread(fd, data, size, 0), size);
	return g_bytes_new_take(data, size);
}

static pb_istream_t stream_of(GBytes *bytes)
{
	return pb_istream_from_buffer(g_bytes_get_data(bytes, NULL),
				      g_bytes_get_size(bytes));
}

/* Leaves @in at the value of the next @field. */
static bool seek(pb_istream_t *in, uint32_t field, pb_wire_type_t *type)
{
	uint32_t found;
	bool eof;

	while (in->bytes_left) {
		assert_true(pb_decode_tag(in, type, &found, &eof));
		if (found == field)
			return true;
		assert_true(pb_skip_field(in, *type));
	}
	return false;
}

GPtrArray *field_bytes(GBytes *message, uint32_t field)
{
	GPtrArray *all =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	pb_istream_t in = stream_of(message);
	pb_wire_type_t type;
	uint32_t size;

	while (seek(&in, field, &type)) {
		const void *start;

		assert_int_equal(type, PB_WT_STRING);
		assert_true(pb_decode_varint32(&in, &size));
		start = in.state;
		assert_true(pb_read(&in, NULL, size));
		g_ptr_array_add(all, g_bytes_new(start, size));
	}
	return all;
}

GArray *field_numbers(GBytes *message, uint32_t field)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	pb_istream_t in = stream_of(message);
	pb_wire_type_t type;

	while (seek(&in, field, &type)) {
		uint64_t value, size = 1;
		size_t left;

		if (type == PB_WT_STRING)
			assert_true(pb_decode_varint(&in, &size));
		for (left = in.bytes_left - size; in.bytes_left > left;) {
			assert_true(pb_decode_varint(&in, &value));
			g_array_append_val(all, value);
		}
	}
	return all;
}

uint64_t field_number(GBytes *message, uint32_t field)
{
	g_autoptr(GArray) all = field_numbers(message, field);

	return all->len ? g_array_index(all, uint64_t, all->len - 1) : 0;
}

GBytes *field_only(GBytes *message, uint32_t field)
{
	g_autoptr(GPtrArray) all = field_bytes(message, field);

	assert_in_range(all->len, 0, 1);
	return all->len ? g_bytes_ref(all->pdata[0]) : NULL;
}

void assert_bytes(GBytes *bytes, const char *text)
{
	g_autofree char *actual = g_strndup(g_bytes_get_data(bytes, NULL) ?: "",
					    g_bytes_get_size(bytes));

	assert_string_equal(actual, text);
}

int scratch_make(void **folder)
{
	*folder = g_dir_make_tmp("ringside-XXXXXX", NULL);
	return !*folder;
}

static int remove_one(const char *path, const struct stat *info, int type,
		      struct FTW *where)
{
	return remove(path);
}

int scratch_remove(void **folder)
{
	g_autofree char *path = *folder;

	return nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

void put_file(const char *folder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *above = g_path_get_dirname(path);

	assert_int_equal(g_mkdir_with_parents(above, 0700), 0);
	assert_true(g_file_set_contents(path, text, -1, NULL));
}
