/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names that the recorder writes into a trace and that the analysis looks
 * for there. Stored traces hold them, so none may change. Names that the kernel
 * or Perfetto chose are not listed.
 */
#ifndef WIRE_VOCABULARY_H
#define WIRE_VOCABULARY_H

/* Categories of slices and instants. */
#define CATEGORY_BLOCK "block"
#define CATEGORY_FLIGHT "flight"
#define CATEGORY_FSYNC "fsync"
#define CATEGORY_FUNCTION "function"
#define CATEGORY_LOG "log"
#define CATEGORY_MARK "mark"
#define CATEGORY_OFF_CPU "off_cpu"
#define CATEGORY_SYSCALL "syscall"
#define CATEGORY_THROTTLE "throttle"
#define CATEGORY_TRIGGER "trigger"
/* A trigger that fired within a snapshot, and is not that snapshot's cause. */
#define CATEGORY_OTHER_TRIGGER "other_trigger"

/* A trigger is named by the first, its text, and the second if that is so. */
#define TRIGGER_PREFIX "trigger "
#define TRIGGER_MISSED " (before this file)"

/* Keys of their arguments, and of the generic events' fields. */
#define ARG_BYTES "bytes"
#define ARG_CGROUP "cgroup"
#define ARG_COMM "comm"
#define ARG_CPU "cpu"
#define ARG_CUT_BY_LOSS "cut_by_loss"
#define ARG_DEVICE "device"
#define ARG_NAME "name"
#define ARG_PATH "path"
#define ARG_TID "tid"
/* On the end of a slice that was still open where its file ended. */
#define ARG_UNFINISHED "unfinished"
#define ARG_WAITED "waited_ns"

/*
 * A system call has its arguments in order, then ARG_TID, and then those of these that
 * apply. An argument can be followed by a detail, whose key is its own and a suffix.
 */
#define ARG_RESULT "result"
#define ARG_ERROR "error"
#define ARG_LATENCY "latency_ns"
#define ARG_RESUMES "resumes"
#define ARG_ENTRY_UNSEEN "entry_unseen"
#define SUFFIX_FILE "_file"
#define SUFFIX_CUT "_cut"
/* On a function that ended by jumping to another, whose time it lacks. */
#define ARG_TAIL_CALL "tail_call"

/* Tracks under a thread, and top-level tracks that group others. */
#define TRACK_NAME_CALLS "system calls"
#define TRACK_NAME_FSYNC "fsync"
#define TRACK_NAME_FUNCTIONS "functions"
#define TRACK_NAME_OFF_CPU "off CPU"
#define TRACK_NAME_BLOCK "Block requests"
#define TRACK_NAME_ENERGY "Energy"
#define TRACK_NAME_NETWORK "Network"

/* The slice of a block request is named by one of these, a space and its device. */
#define REQUEST_READ "read"
#define REQUEST_WRITE "write"
#define REQUEST_DISCARD "discard"
#define REQUEST_FLUSH "flush"
#define REQUEST_COMMAND "command"

/* Our own generic events. The first has an ARG_PATH, and the others an ARG_NAME. */
#define GENERIC_TASK_CGROUP "task_cgroup"
#define GENERIC_SYS_ENTER_32 "sys_enter_32"
#define GENERIC_SYS_EXIT_32 "sys_exit_32"

/* As the first, for the v1 hierarchy of the CPU controller. */
#define GENERIC_TASK_CPU_CGROUP "task_cpu_cgroup"

/* Samples, which stand for ARG_US of their thread's time. The first three have an ARG_NAME. */
#define GENERIC_IN_CALL "in_call"
#define GENERIC_IN_SOFTIRQ "in_softirq"
#define GENERIC_IN_IRQ "in_irq"
#define GENERIC_IN_FAULT "in_fault"
#define GENERIC_IN_RECLAIM "in_reclaim"
#define GENERIC_IN_SWAP "in_swap"
#define GENERIC_IN_HYPERVISOR "in_hypervisor"
#define ARG_US "us"

/* These have an ARG_CGROUP, unless that is unknown or, for a kill, is the machine. */
#define GENERIC_MEMORY_LIMIT "memory_limit"
#define GENERIC_OOM_KILL "oom_kill"
#define ARG_LIMIT "limit"
#define ARG_RESIDENT "resident"

/* It has the fields of signal_generate. uapi/events.h gives it this name. */
#define GENERIC_SIGNAL_SENT "signal_sent"
/* Its ARG_STATUS is as wait() gives it, and is left out if it is 0. */
#define GENERIC_EXIT "exit"
#define ARG_STATUS "status"

/* It has the fields dev, ino, pos, len and direct. uapi/events.h gives it this name. */
#define GENERIC_FILE_WRITE "file_write"

/* The causes of the omissions that cutting or joining adds. */
#define OMISSION_DAMAGED "damaged"
#define OMISSION_GAP "gap"
#define OMISSION_HEAPS "heaps-of-pieces"
#define OMISSION_OPEN_SLICES "open-slices"
#define OMISSION_TRUNCATED "truncated"

/* The last word of a command line that went on. */
#define CMDLINE_CUT "[cut]"

#define HEAP_NAME_MALLOC "libc.malloc"
#define HEAP_NAME_MMAP "mmap"

#endif
