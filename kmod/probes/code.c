// SPDX-License-Identifier: GPL-2.0-only
/* Describing mapped code well enough that the reader never takes another file's. */

#include <linux/cred.h>
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>

#include "probes/code.h"
#include "probes/paths.h"

#define RS_NT_GNU_BUILD_ID	3
#define RS_SEGMENTS_MAX		64

/* The page is the file's, so it holds anything and can change as it is read. */
static bool peek(void *to, const void *page, u64 offset, size_t size)
{
	if (offset > PAGE_SIZE - size)
		return false;
	memcpy(to, page + offset, size);
	return true;
}

static void search_notes(struct ringside_mapping *record, const void *page,
			 u64 offset, u64 size)
{
	struct {
		struct elf32_note head;
		char name[4];
	} note;
	u64 end = offset + size;

	while (offset < end && peek(&note, page, offset, sizeof(note))) {
		offset += sizeof(note.head) + ALIGN((u64)note.head.n_namesz, 4);
		if (note.head.n_type == RS_NT_GNU_BUILD_ID &&
		    !memcmp(note.name, "GNU", sizeof(note.name)) &&
		    note.head.n_descsz <= sizeof(record->build_id) &&
		    peek(record->build_id, page, offset, note.head.n_descsz))
			record->build_id_size = note.head.n_descsz;
		offset += ALIGN((u64)note.head.n_descsz, 4);
	}
}

static void search_segments(struct ringside_mapping *record, const void *page)
{
	union {
		struct elf32_hdr elf32;
		struct elf64_hdr elf64;
	} file;
	struct elf32_phdr phdr32;
	struct elf64_phdr phdr64;
	unsigned int i;

	memcpy(&file, page, sizeof(file));
	if (memcmp(file.elf64.e_ident, ELFMAG, SELFMAG))
		return;

	for (i = 0; i < RS_SEGMENTS_MAX && !record->build_id_size; i++) {
		if (file.elf64.e_ident[EI_CLASS] == ELFCLASS64) {
			if (i < file.elf64.e_phnum &&
			    peek(&phdr64, page, file.elf64.e_phoff + i * sizeof(phdr64),
				 sizeof(phdr64)) && phdr64.p_type == PT_NOTE)
				search_notes(record, page, phdr64.p_offset, phdr64.p_filesz);
		} else if (i < file.elf32.e_phnum &&
			   peek(&phdr32, page, file.elf32.e_phoff + i * sizeof(phdr32),
				sizeof(phdr32)) && phdr32.p_type == PT_NOTE) {
			search_notes(record, page, phdr32.p_offset, phdr32.p_filesz);
		}
	}
}

/* Whoever maps a file has just read its first page, so that is still cached. */
static void find_build_id(struct ringside_mapping *record, struct file *file)
{
	struct page *page;
	void *data;

	/* After a truncation our put is the last, and takes a lock that sleeps there. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return;

	page = find_get_page(file->f_mapping, 0);
	if (!page)
		return;
	if (PageUptodate(page)) {
		data = kmap_local_page(page);
		search_segments(record, data);
		kunmap_local(data);
	}
	put_page(page);
}

void rs_space_describe(struct ringside_space *record, struct task_struct *task)
{
	record->tgid = task->tgid;
	record->parent = 0;
	record->exec_id = READ_ONCE(task->self_exec_id);
	record->own_tgid = rs_own_tgid(task);
	record->start_time = pid_alive(task) ? task->group_leader->start_boottime : 0;
	record->uid = __kuid_val(rs_dereference(task->real_cred)->fsuid);
}

static const char *special_name(struct vm_area_struct *vma)
{
	return vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) ?: "" : "";
}

size_t rs_mapping_measure(struct vm_area_struct *vma, struct file *file)
{
	return sizeof(struct ringside_mapping) +
	       (file ? rs_file_measure_path(file_user_path(file)->dentry) :
		       strlen(special_name(vma)) + 1);
}

void rs_mapping_describe(struct ringside_mapping *record, struct vm_area_struct *vma,
			 struct file *file, struct task_struct *task)
{
	size_t size = record->space.sized.size - sizeof(*record);
	struct timespec64 mtime;
	struct dentry *dentry;
	struct inode *inode;

	memset_after(record, 0, space);
	rs_space_describe(&record->space, task);
	record->start = vma->vm_start;
	record->end = vma->vm_end;
	if (!file) {
		strscpy(record->path, special_name(vma), size);
		return;
	}

	inode = file_inode(file);
	mtime = inode_get_mtime(inode);
	record->is_moved = file != vma->vm_file;
	record->offset = record->is_moved ? vma->vm_start - vma->vm_mm->start_code :
					    (u64)vma->vm_pgoff << PAGE_SHIFT;
	record->version.dev = inode->i_sb->s_dev;
	record->version.ino = inode->i_ino;
	record->version.size = i_size_read(inode);
	record->version.mtime = timespec64_to_ns(&mtime);
	find_build_id(record, file);

	dentry = file_user_path(file)->dentry;
	record->path_dev = dentry->d_sb->s_dev;
	if (!rs_file_copy_path(record->path, size, dentry))
		memset(record->path, 0, size);
}
