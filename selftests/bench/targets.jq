# SPDX-License-Identifier: GPL-2.0-only
# Adds Ringside's targets to the results, each with what was measured.

def judge($met): .verdict = if $met then "met" else "missed" end;
def unknown($why): .verdict = "unknown" | .note = $why;

# Against the best of these peers. A peer's losses only flatter it, so
# it still counts; Ringside's own losses void its figure.
def against($target; $lane; $workload; $column; $limit; $names):
  (.costs | map(select(.workload == $workload))) as $costs
  | ($costs | map(select(.tracer == $lane and .error == null))[0]) as $ours
  | ($costs | map(select(.tracer | IN($names[])))) as $peers
  | ($peers | map(select(.[$column] > 0)) | min_by(.[$column])) as $best
  | {$target, $limit}
  | if $ours == null then unknown("no figure for \($lane)")
    elif $best == null then unknown("no figure for \($names | join(" or "))")
    elif $ours[$column] <= 0 then unknown("lost in the noise")
    else
      .ratio = $ours[$column] / $best[$column]
      | .peer = $best.tracer
      | judge(.ratio <= $limit and $ours.lost == 0)
      | ($names - ($peers | map(select(.error == null).tracer))) as $absent
      | if $ours.lost > 0 then .note = "ringside lost events"
        elif $absent != [] then .note = "without \($absent | join(", "))"
        else . end
    end;

def soaked($target; $limit; $unit; measure):
  . as $results | {$target, $limit, $unit}
  | if $results.soak | length < 2 then unknown($results.soak_error // "the soak did not run")
    else .value = ($results.soak | measure) | judge(.value <= $limit) end;

def flying($target; $limit):
  (.costs | map(select(.tracer == "ringside" and .workload == "sched"))[0].kernel) as $probes
  | .flight_bridge as $bridge | {$target, $limit}
  | if $probes == null or $bridge == null then unknown("it did not run")
    else .ratio = $bridge / $probes | .peer = "the probes" | judge(.ratio < $limit) end;

# The most that either mode grew by between its two readings.
def churned($target; $limit; $unit; reading):
  (.churn | group_by(.mode) | map(select(length == 2) | (.[1] | reading) - (.[0] | reading))) as $growth
  | {$target, $limit, $unit}
  | if $growth | length < 2 then unknown("the churn did not run")
    else .value = ($growth | max) | judge(.value <= $limit) end;

def profiled($target; $limit; $ours; $peer; $column):
  (.profiles | INDEX(.tracer) | map_values(.[$column])) as $of | {$target, $limit, $peer}
  | if $of[$ours] == null or $of[$peer] == null then unknown("it did not run")
    else .ratio = $of[$ours] / $of[$peer] | judge(.ratio <= $limit) end;

def served($target; $limit; $service):
  (.services | map(select(.service == $service))) as $all
  | ($all | map(select(.tracer == "ringside"))[0]) as $ours
  | ($all | map(select(.tracer != "ringside")) | min_by(.added)) as $best
  | {$target, $limit}
  | if $ours == null or $best == null then unknown("it did not run")
    elif $ours.added <= 0 or $best.added <= 0 then unknown("lost in the noise")
    else .ratio = $ours.added / $best.added | .peer = $best.tracer | judge(.ratio <= $limit) end;

def dumped($target; $limit):
  .dumps as $dumps | {$target, $limit, peer: "own tables"}
  | if $dumps.dumps != 100 then unknown("there were not 100 dumps")
    else .ratio = $dumps.shared / $dumps.alone | judge(.ratio <= $limit) end;

# The worst of the figures. With a negative limit, more is better.
def bounded($target; $limit; $unit; figures):
  [figures] as $all | {$target, limit: ($limit | fabs), $unit}
  | if $all == [] then unknown("it did not run")
    else
      .value = ($all | if $limit < 0 then min else max end)
      | judge(if $limit < 0 then .value >= .limit else .value <= .limit end)
      | .value |= (. * 100 | round / 100) end;

.targets = [
  against("sched: kernel cost at most 1/10"; "ringside"; "sched"; "kernel"; 1 / 10; $all_peers),
  against("syscalls: kernel cost at most 1/6"; "ringside"; "syscalls"; "kernel"; 1 / 6; $all_peers),
  against("sched: cost to file at most 1/7"; "ringside"; "sched"; "to_file"; 1 / 7; $all_peers),
  # LTTng has been seen at 899 instructions, though not in this benchmark.
  bounded("sched: to file at most 1/7 of 899"; 128.4; "instructions";
    select(.unit == "instructions").costs[] | select([.tracer, .workload] == ["ringside", "sched"]).to_file | values),
  (("sched-hpet", "sched-acpi_pm") as $workload
   | against("\($workload): kernel cost at most 1/6"; "ringside"; $workload; "kernel"; 1 / 6; ["ftrace", "lttng"])),
  (("faults", "workqueue") as $workload
   | against("\($workload): cost to file at most 1/2"; "ringside"; $workload; "to_file"; 1 / 2; ["ftrace"])),
  against("generic lane: to file level"; "generic"; "sched"; "to_file"; 1; ["ftrace"]),
  bounded("record -- true: at most 150 million"; 150; "million"; select(.unit == "instructions").start | values / 1e6),
  bounded("flight: under 0.5% of PostgreSQL"; 0.5; "%";
    .services[] | select([.service, .tracer] == ["postgres", "ringside"]) | .added / .own * 100),
  (("redis", "postgres") as $service | served("flight, \($service): at most 1/8"; 1 / 8; $service)),
  # LTTng keeps only the arguments that a call has.
  against("syscalls: cost to file at most 1/2"; "ringside"; "syscalls"; "to_file"; 1 / 2;
    $all_peers - ["lttng"]),
  (("kernel", "to_file") as $column
   | against("sched: \($column | sub("_"; " ")) at most 1/2 of BPF"; "ringside"; "sched"; $column; 1 / 2; ["bpf"])),
  against("defaults, sched: kernel at most 1/10"; "defaults"; "sched"; "kernel"; 1 / 10; ["ftrace"]),
  (("tcp", "tcp-pairs") as $workload
   | against("defaults, \($workload): kernel at most 1/5"; "defaults"; $workload; "kernel"; 1 / 5; ["ftrace"])),
  (("sched", "tcp", "tcp-pairs") as $workload | ("no-waits", "ringside") as $less
   | against("defaults, \($workload): bytes at most 1.5"; "defaults"; $workload; "bytes"; 1.5; [$less])),
  (("hackbench", "compile", "fsync") as $job
   | against("defaults, \($job): bytes at most 1.5"; "ringside"; $job; "bytes"; 1.5; ["no-waits"])),
  (("hackbench", "compile") as $job
   | against("defaults, \($job): at most 1/4"; "ringside"; $job; "to_file"; 1 / 4; ["perfetto"])),
  against("defaults, fsync: at most 1/2"; "ringside"; "fsync"; "to_file"; 1 / 2; ["perfetto"]),
  against("the same without blocked reasons"; "no-reasons"; "fsync"; "to_file"; 1 / 2; ["perfetto"]),
  bounded("a ring holds 5 times ftrace's events"; -5; "times"; .capacity | values | .ringside / .ftrace),
  bounded("cost within 5% from 1 to 8 CPUs"; 5; "%";
    .scaling | select(. != []) | map(.kernel) | (max - min) / ([min, 1] | max) * 100),
  bounded("bridge: 30 million events a second"; -30; "million"; .native | values | 1000 / .stages.bridge),
  bounded("256 replayed CPUs lose nothing"; 0; "lost"; .native | values | .large.lost),
  against("sched: bytes at most 1.05 of Perfetto's"; "ringside"; "sched"; "bytes"; 1.05; ["perfetto"]),
  (("sched", "syscalls") as $workload
   | against("\($workload): generic lane at most 1.15"; "generic"; $workload; "kernel"; 1.15; ["ftrace"])),
  (("irq", "softirq", "workqueue", "block", "faults") as $workload
   | against("\($workload): kernel cost at most 1/4"; "ringside"; $workload; "kernel"; 1 / 4; ["ftrace"])),
  soaked("bridge under 32 MiB beside its rings"; 32; "MiB"; map(.bridge_mib) | max),
  soaked("within 1 MiB at ten times the length"; 1; "MiB"; .[1].bridge_mib - .[0].bridge_mib),
  soaked("defaults lose nothing, every CPU busy"; 0; "lost"; map(.lost) | add),
  against("producer: at most 1/4 of traced_probes"; "producer"; "sched"; "to_file"; 1 / 4; ["perfetto"]),
  flying("flight: bridge under 1% of the probes"; 0.01),
  churned("churn: within 1 MiB at ten times"; 1; "MiB"; .bridge_kib / 1024),
  churned("churn: no more descriptors at ten times"; 0; "more"; .descriptors),
  profiled("samples: file at most 1/20"; 1 / 20; "ringside"; "perf-dwarf"; "bytes"),
  profiled("samples: cost to file at most 1.5"; 1.5; "ringside"; "perf-g"; "to_file"),
  profiled("calls: cost to file at most 1/20"; 1 / 20; "ringside-calls"; "strace"; "to_file"),
  profiled("heap: slowdown at most 1/5"; 1 / 5; "ringside-heap"; "heaptrack"; "own"),
  profiled("heap: cost to file at most 1/5"; 1 / 5; "ringside-heap"; "heaptrack"; "to_file"),
  dumped("heap: 100 dumps at most 1/4"; 1 / 4),
  bounded("reading: 10 million events a second"; -10; "million"; .reading[] | .events / .load_ns * 1000),
  bounded("reading: at most 32 bytes an event"; 32; "bytes"; .reading[] | .peak_bytes / .events),
  bounded("rows: any track and zoom in 10 ms"; 10; "ms"; .reading[] | .rows_ns / 1e6),
  bounded("query: at most half of the importer's time"; 0.5; "times";
    .querying[] | select(.importer_ns) | .query_ns / .importer_ns),
  bounded("query: at most half of the importer's memory"; 0.5; "times";
    .querying[] | select(.importer_ns) | .query_bytes / .importer_bytes),
  bounded("view: a pan or zoom in 1/20 of loading's time"; 0.05; "times";
    .viewing[] | (.screen_ns, .path_ns) / .load_ns),
  bounded("view: at most 1.5 times the model's memory"; 1.5; "times"; .viewing[] | .server_bytes / .model_bytes),
  bounded("report: at most twice loading's time"; 2; "times"; .explaining[] | .report_ns / .load_ns),
  bounded("report: at most twice loading's memory"; 2; "times"; .explaining[] | .report_bytes / .load_bytes),
  (("report_ns", "report_bytes") as $column
   | bounded("5,000 threads: \($column | {report_ns: "time", report_bytes: "memory"}[.]) at most twice 500's"; 2; "times";
     .explaining | group_by([.shape, .options])[] | select(length == 2) | sort_by(.threads)
     | .[1][$column] / .[0][$column]))
]
