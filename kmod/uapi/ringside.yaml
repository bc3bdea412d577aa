# SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note

name: ringside
protocol: genetlink
uapi-header: uapi/netlink.h

doc: |
  Control of the Ringside tracer. A recording belongs to an open file of
  /dev/ringside, and ends with that file's last close or unmap. Every request
  names such a file in fd, so the device's permissions are the only gate.

definitions:
  -
    name: name-max
    type: const
    value: 63
  -
    name: event-name-max
    type: const
    value: 255
  -
    name: mark-max
    type: const
    value: 1023
  -
    name: syscall-max
    type: const
    value: 1023
  -
    name: stack-size-max
    type: const
    value: 262144
  -
    name: frequency-max
    type: const
    value: 10000
  -
    name: rules-max
    type: const
    value: 32
  -
    name: cgroup-globs-size
    type: const
    value: 8192
  -
    name: note-max
    type: const
    value: 4000
  -
    name: filter
    type: flags
    entries: [ tasks, syscalls, cgroups ]
  -
    name: recording-state
    type: enum
    entries: [ new, configured, running, stopped ]

attribute-sets:
  -
    name: ringside
    attributes:
      -
        name: fd
        type: u32
        doc: The sender's open descriptor of /dev/ringside.
      -
        name: pad
        type: pad
      -
        name: version
        type: string
        doc: The module's release.
      -
        name: ring-abi
        type: u32
        doc: The layout of rings and records, which is private to a release.
      -
        name: event
        type: string
        doc: An event, as subsystem/name.
        multi-attr: true
        checks:
          max-len: event-name-max
      -
        name: id
        type: u32
        doc: Unique among the recordings since the module was loaded.
      -
        name: name
        type: string
        doc: Unique among the current recordings.
        checks:
          max-len: name-max
      -
        name: contact
        type: string
        doc: Where the owner can be reached. The module only repeats it.
        checks:
          max-len: name-max
      -
        name: ring-size
        type: u64
        doc: Bytes in each CPU's hot ring, rounded up to a power of two.
      -
        name: sched-text-start
        type: u64
        doc: __sched_text_start. Without it, blocked reasons have no caller.
      -
        name: sched-text-end
        type: u64
        doc: __sched_text_end.
      -
        name: cpus
        type: u32
        doc: One more than the highest possible CPU number.
      -
        name: cursor-size
        type: u64
        doc: Length of the writable mapping, and offset of the read-only one.
      -
        name: map-size
        type: u64
        doc: Length of the read-only mapping.
      -
        name: state
        type: u32
        enum: recording-state
      -
        name: pid
        type: u32
        doc: The owner or the task, in the asker's pid namespace; 0 outside it.
      -
        name: uid
        type: u32
        doc: The owner, in the asker's user namespace.
      -
        name: elapsed
        type: u64
        doc: Nanoseconds for which the probes have run.
      -
        name: delivered
        type: u64
        doc: Events that the reader says it has taken.
      -
        name: lost
        type: u64
        doc: Events that were dropped.
      -
        name: task
        type: binary
        doc: A struct ringside_task, in the layout of ring-abi.
      -
        name: realtime
        type: u64
      -
        name: realtime-coarse
        type: u64
      -
        name: monotonic
        type: u64
      -
        name: monotonic-coarse
        type: u64
      -
        name: monotonic-raw
        type: u64
      -
        name: boottime
        type: u64
      -
        name: process
        type: u32
        doc: Selects it and its descendants. In the sender's pid namespace.
        multi-attr: true
      -
        name: children-of
        type: u32
        doc: Selects the children that it makes from now on, and theirs.
      -
        name: cgroup
        type: string
        doc: |
          A path in the unified hierarchy. In a request it selects the tasks at
          and below it, and starts at the sender's cgroup namespace.
        multi-attr: true
      -
        name: cpu
        type: u32
        doc: Selects a CPU.
        multi-attr: true
      -
        name: syscall
        type: u32
        doc: Selects a system call of 64-bit tasks.
        multi-attr: true
        checks:
          max: syscall-max
      -
        name: syscall-32
        type: u32
        doc: Selects a system call of 32-bit tasks.
        multi-attr: true
        checks:
          max: syscall-max
      -
        name: unmatched
        type: u32
        doc: The filters that never let anything through.
        enum: filter
      -
        name: event-id
        type: u32
        doc: An event's id in tracefs.
      -
        name: unfiltered
        type: flag
        doc: The event is about the machine, whichever task causes it.
      -
        name: generic-events
        type: u32
        doc: How many the recording has. Only the first of them are named.
      -
        name: module
        type: string
        doc: A module that the recording keeps busy.
        multi-attr: true
      -
        name: text
        type: string
        doc: A mark's.
        checks:
          max-len: mark-max
      -
        name: marked
        type: u32
        doc: How many recordings took it.
      -
        name: cgroup-id
        type: u64
        doc: The inode number of a cgroup's folder.
      -
        name: file
        type: binary
        doc: A struct ringside_file, in the layout of ring-abi.
      -
        name: memory
        type: binary
        doc: A struct ringside_memory, in the layout of ring-abi.
      -
        name: flight
        type: u64
        doc: |
          Nanoseconds of history that are wanted. If not 0, the rings of events
          overwrite their oldest records, and only identity need be read.
      -
        name: covered
        type: u64
        doc: Nanoseconds that every ring still holds; absent until one overwrites.
      -
        name: trigger
        type: flag
        doc: The event is not recorded by this request, but fires a trigger.
      -
        name: trigger-mark
        type: string
        doc: A glob. Marks and writes to trace_marker that match it fire.
        multi-attr: true
        checks:
          max-len: name-max
      -
        name: trigger-runnable
        type: u64
        doc: A selected task fires by waiting this many ns for a CPU.
      -
        name: trigger-blocked
        type: u64
        doc: A selected task fires by waiting this many ns uninterruptibly.
      -
        name: holdoff
        type: u64
        doc: Nanoseconds after a trigger in which no other of its kind fires.
      -
        name: stack-size
        type: u32
        doc: The most bytes that a sample copies of a user stack.
      -
        name: min-wait
        type: u64
        doc: ringside/off_cpu passes over a wait of fewer ns.
      -
        name: heap-interval
        type: u32
        doc: The mean bytes between samples of ringside/slab; 16 KiB if absent.
      -
        name: heap-interval-max
        type: u32
        doc: What that may grow to while samples come too fast.
      -
        name: heap-tag
        type: u32
        doc: ringside/malloc takes the reports of programs that give this.
      -
        name: perf-type
        type: u32
        doc: As perf_event_attr.type; hardware, software or a tracepoint.
      -
        name: perf-config
        type: u64
        doc: As perf_event_attr.config.
      -
        name: frequency
        type: u32
        doc: Samples a second on each CPU.
      -
        name: period
        type: u64
        doc: Counts between samples.
      -
        name: mapping
        type: binary
        doc: A record whose layout is private to ring-abi.
      -
        name: duration
        type: u64
        doc: Nanoseconds from now.
      -
        name: stop-time
        type: u64
        doc: The boot clock when the recording stopped. Absent until it has.
      -
        name: sleeper
        type: binary
        doc: A struct ringside_sleeper and its objects, in the layout of ring-abi.
      -
        name: start-time
        type: u64
        doc: The boot clock when every probe began to record. Absent until then.
      -
        name: cgroup-glob
        type: string
        doc: |
          Selects the tasks at and below each cgroup whose path, from the host's
          root, matches it, now or when it is made. That is in the unified
          hierarchy, and in each of v1 that has a controller. A star also matches
          slashes. With the cgroups, all may take cgroup-globs-size bytes.
        multi-attr: true
      -
        name: rule
        type: binary
        doc: |
          A struct ringside_rule, in the layout of ring-abi. With the other
          attributes of triggers, there may be rules-max.
        multi-attr: true
      -
        name: note
        type: string
        doc: What the owner has to tell others. The module only repeats it.
        checks:
          max-len: note-max
      -
        name: disarmed
        type: flag
        doc: |
          The kernel does not run kprobes just now, and the recording has some
          or is not configured yet.
      -
        name: throttled
        type: u64
        doc: How often perf has paused the counter, for sampling too fast.
      -
        name: late-cpus
        type: u32
        doc: How often a CPU has come online, and had to wait for its perf counters.
      -
        name: triggers-held
        type: u64
        doc: Triggers that fired in a holdoff.
      -
        name: cgroups-missed
        type: u32
        doc: Cgroups that match the filter, and that it had no room for.
      -
        name: untimed
        type: u64
        doc: Fsyncs and slices that there was no room to time for a trigger.
      -
        name: plan
        type: binary
        doc: A struct ringside_call_plan, in the layout of ring-abi.
        multi-attr: true
      -
        name: function
        type: string
        doc: One of the kernel's, by name.
        checks:
          max-len: event-name-max
      -
        name: program-fd
        type: u32
        doc: An open descriptor of a program or a library.
      -
        name: offset
        type: u64
        doc: |
          Where an instruction begins in that file. Any other place would
          corrupt the programs that run it.
      -
        name: semaphore
        type: u64
        doc: The offset in that file of a static probe's counter, or 0.
      -
        name: address
        type: u64
        doc: In the kernel's code.

operations:
  list:
    -
      name: version
      doc: The handshake. A reader goes on only if it knows ring-abi.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ version, ring-abi ]
    -
      name: list
      doc: The fast-lane events that this kernel has.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ event ]
    -
      name: configure
      doc: |
        Allocate a new recording's rings, wholly or not at all. fd, ring-abi and
        ring-size are required. Task life-cycle events are always recorded.
        Filters leave out events of other tasks, CPUs and system calls, but no
        switch or waking. A task passes if any selector of tasks selects it.
      attribute-set: ringside
      do:
        request:
          attributes:
            - fd
            - ring-abi
            - ring-size
            - event
            - name
            - contact
            - sched-text-start
            - sched-text-end
            - process
            - children-of
            - cgroup
            - cpu
            - syscall
            - syscall-32
            - flight
            - trigger-mark
            - trigger-runnable
            - trigger-blocked
            - holdoff
            - stack-size
            - min-wait
            - heap-interval
            - heap-interval-max
            - heap-tag
            - cgroup-glob
            - rule
        reply:
          attributes:
            - id
            - ring-size
            - cpus
            - cursor-size
            - map-size
    -
      name: start
      doc: Attach the probes of a configured recording.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
    -
      name: stop
      doc: |
        End the recording. Once this returns, the rings no longer change; the
        probes are detached in the background. It is no error if the kernel has
        stopped the recording already.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ unmatched, elapsed ]
    -
      name: hangup
      doc: |
        Stop recording id once it runs, and tell its owner: its poll reports
        POLLHUP. One that has ended is forgotten. For another user's, this needs
        CAP_KILL.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, id ]
    -
      name: clocks
      doc: The system clocks in nanoseconds, outside any time namespace.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
        reply:
          attributes:
            - realtime
            - realtime-coarse
            - monotonic
            - monotonic-coarse
            - monotonic-raw
            - boottime
            - start-time
            - stop-time
    -
      name: tasks
      doc: |
        Every task, with the time of its description: first all thread group
        leaders, then the other threads. If this file's recording has a filter,
        the tasks that it does not select have no command line.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ boottime, pid, task ]
    -
      name: status
      doc: Every recording that has been configured.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes:
            - id
            - name
            - contact
            - state
            - pid
            - uid
            - ring-size
            - elapsed
            - delivered
            - lost
            - event
            - generic-events
            - module
            - flight
            - covered
            - note
    -
      name: add-event
      doc: |
        Add any trace event to a recording that is configured and not started.
        It takes CAP_PERFMON. Unless it is unfiltered, the event is left out
        when the recording's owner causes it.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, event-id, unfiltered, trigger ]
    -
      name: mark
      doc: Put a text into every running recording.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, text ]
        reply:
          attributes: [ marked ]
    -
      name: cgroups
      doc: Every cgroup of the unified hierarchy, with the host's path.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ cgroup-id, cgroup ]
    -
      name: files
      doc: The files that processes have open or mapped.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ file ]
    -
      name: memory
      doc: Every process that has an address space.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ memory ]
    -
      name: add-counter
      doc: |
        Sample every CPU's stacks by a perf counter, at a frequency or a period.
        The recording has the event ringside/mappings and no counter yet, and is
        not started.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, perf-type, perf-config, frequency, period ]
    -
      name: mappings
      doc: The code that processes have mapped. It takes CAP_PERFMON.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ mapping ]
    -
      name: stop-after
      doc: |
        Have the kernel stop the recording after a duration, whatever its owner
        is doing by then. It is configured or running. A later request replaces
        an earlier one, and time that the machine is suspended does not count.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, duration ]
    -
      name: sleepers
      doc: |
        Every task that is asleep, with what it waits for and the time of that
        description. It works in any state of the recording.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ boottime, sleeper ]
    -
      name: legacy-cgroups
      doc: |
        Every cgroup of the v1 hierarchies that have a controller. From bit 48
        up, its id has that of its hierarchy.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ cgroup-id, cgroup ]
    -
      name: check
      doc: |
        What the kernel withholds from the recording. It names the first few
        generic events that have a BPF program, which may drop them. Calls that
        kprobes have missed by now are counted as lost. It works in any state.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd ]
        reply:
          attributes:
            - disarmed
            - throttled
            - late-cpus
            - triggers-held
            - cgroups-missed
            - untimed
            - event
    -
      name: note
      doc: Replace the recording's note. An empty one removes it.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, note ]
    -
      name: ended
      doc: |
        The last 16 recordings that were closed while they had a note, as happens
        when the owner is killed.
      attribute-set: ringside
      dump:
        request:
          attributes: [ fd ]
        reply:
          attributes: [ id, name, uid, elapsed, lost, realtime, note ]
    -
      name: plan-calls
      doc: |
        Say what ringside/calls is to copy for each system call. The recording has
        that event, and is not started. It takes CAP_PERFMON.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, plan ]
    -
      name: add-probe
      doc: |
        Record each call and return of a kernel function, or each run of one of
        a program's instructions, under an id. The recording has the event
        ringside/functions, and is not started. It takes CAP_SYS_ADMIN. There may
        be 4096, and 256 of them in the kernel.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, id, function, program-fd, offset, semaphore ]
    -
      name: symbol
      doc: |
        Name the function that held an address at a boottime, as sprint_symbol()
        does. stop-time is when that code was unloaded, if it has been. The text
        is empty if that is no longer known. Without an address, the reply has
        the bounds of the scheduler's text, or zeros. It takes CAP_SYSLOG, and
        kernel.kptr_restrict below 2.
      attribute-set: ringside
      do:
        request:
          attributes: [ fd, address, boottime ]
        reply:
          attributes: [ function, stop-time, sched-text-start, sched-text-end ]
