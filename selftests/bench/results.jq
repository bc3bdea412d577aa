# SPDX-License-Identifier: GPL-2.0-only
# From the raw runs to the cost of an event. report.sh supplies the variables.

def rows($text; $names):
  $text | split("\n") | map(select(. != "") | split("\t")
    | [$names, map(tonumber? // .)] | transpose
    | map({key: .[0], value: .[1]}) | from_entries);

def words: [splits(" +") | select(. != "")];

def median(f): map(f) | sort | .[length / 2 | floor];

# What one more event adds to a column. Start-up is in both runs, and cancels.
def slope(f):
  map(select(.run == "long")) as $long | map(select(.run == "short")) as $short
  | (($long | median(f)) - ($short | median(f))) / ($long[0].events - $short[0].events);

# A tracer's own system calls are its cost, but they are events in its file.
def gross: {
  kernel: (map(select(.run == "frozen")) | median(.loop / .events)),
  start_ms: (map(select(.run != "frozen").start / 1000) | min),
  stop_ms: (map(select(.run != "frozen").stop / 1000) | min),
  to_file: slope(.busy),
  bytes: (slope(.bytes) / ([slope((.recorded | numbers) // .events), 1] | max))
};

# A tracer that holds fewer events than were caused lost them, whatever it says.
def lost: [.lost, (select(.loop > 0) | .events - (.recorded | numbers))] | max;

# A CPU profiler's cost is for each sample, and any other's for each malloc() or system call.
def profile_costs:
  map(select(length == 2) | (.[0] as $short | .[1] | with_entries(
    .key as $key | if .value | type == "number" then .value -= $short[$key] else . end)))
  | .[] as $ran
  | (.[] | select(.job == $ran.job and .tracer == "none" and $ran.tracer != "none")) as $base
  | (if $ran.job == "spin" then $ran.samples else $ran.rounds * 10 end | select(. > 0)) as $count
  | {workload: $ran.job, tracer: $ran.tracer, own: (($ran.own - $base.own) / $count),
     to_file: (($ran.busy - $base.busy) / $count), bytes: ($ran.bytes / $count),
     slowdown: ($ran.own / $base.own)};

# For each request, or for each second of an idle machine. Spread is between the runs.
def service_costs:
  group_by([.service, .tracer])
  | map(.[0] + {busy: median(.busy / .requests), spread: (map(.busy / .requests) | max - min)})
  | .[] as $ran
  | (.[] | select(.service == $ran.service and .tracer == "none" and $ran.tracer != "none")) as $base
  | {service: $ran.service, tracer: $ran.tracer, own: $base.busy, added: ($ran.busy - $base.busy),
     spread: ([$ran.spread, $base.spread] | max)};

rows($runs; ["tracer", "workload", "run", "events", "loop", "busy", "bytes", "recorded", "lost",
  "start", "stop"]) as $runs
| rows($failures; ["tracer", "workload", "reason"]) as $failures

| def of($tracer; $workload): map(select(.tracer == $tracer and .workload == $workload));

  def failure($tracer; $workload):
    ($failures | of($tracer; $workload)[0] | values | .reason // "it failed" | tostring)
    // if $runs | of($tracer; $workload) | any(.run == "long") then null
       else "the run did not finish" end;

  def cost($tracer; $workload):
    ($runs | of("none"; $workload) | gross) as $base
    | $runs | of($tracer; $workload)
    | (map(lost) | add) as $lost | slope(.bytes) as $bytes
    | gross
    | .to_file -= $base.to_file | .start_ms -= $base.start_ms | .stop_ms -= $base.stop_ms
    | .lost = $lost
    # A job's figures are for each of its messages, files or fsyncs.
    | if .kernel then .kernel -= $base.kernel else .work = $base.to_file | .bytes = $bytes end
    | if .bytes < 0.01 and .lost == 0 then {error: "its file did not grow with the workload"}
      else . end;

{
  unit: $unit,
  release: ($release | rtrimstr("\n")),
  costs: [
    ($workloads | words[]) as $workload
    | (rows($trials; ["tracer", "workload"])[] | select(.workload == $workload).tracer
       | select(. != "none")) as $tracer
    | {$tracer, $workload}
      + ((failure($tracer; $workload) // (failure("none"; $workload) | values | "untraced: \(.)")
          | {error: .})
         // cost($tracer; $workload))
  ],
  profiles: (rows($profiles; ["job", "tracer", "rounds", "own", "busy", "bytes", "samples"])
    | group_by([.job, .tracer]) | [profile_costs]),
  services: [rows($services; ["service", "tracer", "requests", "busy"]) | service_costs],
  history: rows($history; ["service", "covered_ns", "rate"]),
  start: ($start | tonumber? // null),
  dumps: $dumps,
  capacity: $capacity[0],
  scaling: $scaling,
  native: $native[0],
  reading: $reading,
  querying: $querying,
  viewing: $viewing,
  explaining: $explaining,
  soak: (rows($soak; ["seconds", "cpus", "events", "lost", "peak_kib", "rings_kib"])
    | map(.bridge_mib = (.peak_kib - .rings_kib) / 1024)),
  churn: rows($churn; ["mode", "seconds", "bridge_kib", "descriptors"]),
  flight_bridge: ($flight | tonumber? // null),
  soak_error: ($failures | of("ringside"; "soak")[0] | if . then .reason // "it failed" else . end)
}
