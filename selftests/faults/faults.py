# SPDX-License-Identifier: GPL-2.0-only
"""
Each fault replaces one piece of text in one file, and names the kselftest that
must then fail. When the code moves, point the fault at its new place.
"""

import collections

Fault = collections.namedtuple("Fault", "name path old new program test")

SCHED = "kmod/probes/sched.c"
HOT = "user/sources/events/hot.c"
SELDOM = "({ static unsigned int calls; ++calls % 100 == 0; })"

FAULTS = [
    Fault("module-loses-a-record", SCHED,
          "write_wakeup(ring, RINGSIDE_REC_WAKEUP,",
          f"if (!{SELDOM}) write_wakeup(ring, RINGSIDE_REC_WAKEUP,",
          "events.py", "scheduler"),
    Fault("module-counts-no-loss-in-interrupts", "kmod/ring.c",
          "local_add(count, (local_t *)&ring->shared->lost)",
          "local_add(in_task() ? count : 0, (local_t *)&ring->shared->lost)",
          "loss.py", "nested_writers_overflow"),
    Fault("module-is-a-microsecond-late", "kmod/clock.c",
          "tk->offs_boot", "tk->offs_boot + 1000",
          "clock.py", "at_a_steady_rate"),
    Fault("module-swaps-pids", SCHED,
          "record->tid = current->pid;", "record->tid = next->pid;",
          "events.py", "every_uninterruptible_wait_has_a_reason"),
    Fault("module-takes-rare-states-for-sleep", SCHED,
          "__task_state_index(prev_state, prev->exit_state)",
          "TASK_INTERRUPTIBLE",
          "events.py", "scheduler"),

    Fault("bridge-loses-a-record", HOT,
          "encode_sys_exit(", f"if (!{SELDOM}) encode_sys_exit(",
          "events.py", "syscalls"),
    Fault("bridge-miscounts-a-loss", HOT,
          "mark_loss(hot, index, span.lost)",
          "mark_loss(hot, index, span.lost - 1)",
          "loss.py", "each_gap_is_marked_with_its_count"),
    Fault("bridge-is-a-microsecond-early", HOT,
          "encode_idle(hot->writer, time,",
          "encode_idle(hot->writer, time - 1000,",
          "events.py", "times_are_within_a_microsecond_of_ftraces"),
    Fault("bridge-names-the-wrong-cpu", HOT,
          "bundle_begin(hot->writer, cpu,",
          "bundle_begin(hot->writer, cpu ^ 1,",
          "events.py", "syscalls"),
    Fault("bridge-takes-a-process-for-its-parent",
          "user/sources/processes/processes.c",
          "PROCESS(ppid), task->ppid", "PROCESS(ppid), task->tid",
          "identity.py", "tasks_from_before_the_start"),
]
