# SPDX-License-Identifier: GPL-2.0-only
# The results, for people.

def spaces($width): " " * ([$width - length, 0] | max) // "";
def left($width): tostring | . + spaces($width);
def right($width): tostring | spaces($width) + .;

def fixed($places):
  (fabs * pow(10; $places) | round | tostring | ("0" * ($places + 1 - length) // "") + .) as $digits
  | "\(if . < 0 then "-" else "" end)\($digits[:-$places]).\($digits[-$places:])";

def line: "\(.[0] | left(14))\(.[1] | left(14))\(.[2:] | map(right(10)) | add // "")";

# On a real clock, a difference of two runs can come out below zero.
def figure: if . >= 1e5 then round elif . > 0 then fixed(if . < 5 then 2 else 1 end) else "noise" end;

def cost:
  if .error then ([.workload, .tracer] | line) + "could not run: \(.error)"
  else
    ([.workload, .tracer, (.kernel, .to_file, .bytes | figure), .lost] | line)
    + if .lost > 0 then "  LOSSY: the costs are understated" else "" end
  end;

def measured:
  if .ratio then
    "\(.ratio | fixed(3))\(if .ratio < 0.9 then " = 1/\(1 / .ratio | fixed(2))" else "" end)"
    + " of \(.peer)"
  elif .unit == "MiB" then "\(.value | fixed(2)) MiB"
  elif .value then "\(.value) \(.unit)"
  else "" end;

def target:
  "\(.target | left(42))\(if .verdict == "unknown" then "-" else measured end | left(33))"
  + .verdict + if .note then " (\(.note))" else "" end;

"",
"Cost of one event in \(.unit), on Linux \(.release)",
"",
(["workload", "tracer", "kernel", "to file", "bytes", "lost"] | line),
(.costs[] | select(.work == null) | cost),
"",
(.costs | map(select(.work)) | select(. != [])
  | "Cost of the default set, for each message, file or fsync", "",
    (["job", "tracer", "the job", "to file", "bytes", "lost"] | line),
    (.[] | .kernel = .work | cost), ""),
(.costs | map(select(.start_ms and (.workload | IN("sched", "hackbench")))) | select(. != [])
  | "Milliseconds until the command starts, and from its end until the file is whole", "",
    (["workload", "tracer", "start", "stop"] | line),
    (.[] | [.workload, .tracer, (.start_ms, .stop_ms | figure)] | line), ""),
(.start | values | "record -- true costs the machine \(. / 1e6 | fixed(1)) million", ""),
(select(.services != [])
  | "Cost of a flight recorder, for each request, or each second of an idle machine", "",
    (["service", "tracer", "untraced", "added", "spread", "%"] | line),
    (.services[] | [.service, .tracer, (.own, .added, .spread, .added / .own * 100 | figure)] | line),
    (.history[] | "The default rings hold \(.covered_ns / 1e9 | fixed(1)) s of \(.service), "
      + "at \(.rate) requests a second"), ""),
(.capacity | values | "A ring of 1 MiB holds \(.ringside) scheduler events, and ftrace's \(.ftrace)"),
(.scaling[] | "A system call's event with \(.cpus) of 8 CPUs busy: \(.kernel | fixed(1)) instructions"),
(.native | values
  | "On this machine, ns an event: \(.stages | del(.lost) | to_entries | map("\(.key) \(.value)") | join(", "))",
    (.large | "Replaying \(.cpus) CPUs to \(.threads) threads: \(.events) events in \(.seconds) s, \(.lost) lost"),
    ""),
(select(.profiles != [])
  | "Cost of one decoded call, of one malloc() and free(), and of one CPU sample (spin)", "",
    (["workload", "profiler", "program", "to file", "bytes", "slowdown"] | line),
    (.profiles[] | [.workload, .tracer, (.own, .to_file, .bytes, .slowdown | figure)] | line), ""),
(.reading[] | "Reading \(.events) events: \(.load_ns / 1e9 | fixed(2)) s, "
  + "\(.kernel_ns / 1e9 | fixed(2)) s of it in the kernel; "
  + "\(.peak_bytes / 1048576 | fixed(1)) MiB; the slowest rows, \(.rows) of \(.kind), "
  + "\(.rows_ns / 1e6 | fixed(2)) ms"),
(.explaining[] | "Report\(" " + .options | rtrimstr(" ")), \(.shape) of \(.threads) threads: "
  + "\(.report_ns / 1e9 | fixed(2)) s and \(.report_bytes / 1048576 | round) MiB; "
  + "loading alone, \(.load_ns / 1e9 | fixed(2)) s and \(.load_bytes / 1048576 | round) MiB"),
(.querying[] | "A group-by on \(.events) events: \(.query_ns / 1e9 | fixed(2)) s and "
  + "\(.query_bytes / 1048576 | round) MiB; the importer, "
  + if .importer_ns then "\(.importer_ns / 1e9 | fixed(2)) s and \(.importer_bytes / 1048576 | round) MiB"
    else "not run" end),
(.viewing[] | "The timeline of \(.events) events: loaded in \(.load_ns / 1e9 | fixed(2)) s; the slowest screen "
  + "\(.screen_ns / 1e6 | fixed(1)) ms, or \(.path_ns / 1e6 | fixed(1)) ms with a critical path; "
  + "\(.server_bytes / 1048576 | round) MiB, and the model alone \(.model_bytes / 1048576 | round)"),
(.soak[] | "Defaults for \(.seconds) s on \(.cpus) busy CPUs: \(.events) events, \(.lost) lost, "
  + "\(.bridge_mib | fixed(1)) MiB beside \(.rings_kib / 1024 | fixed(1)) MiB of rings"),
(.churn[] | "Churn for \(.seconds) s, \(.mode): \(.bridge_kib / 1024 | fixed(1)) MiB, "
  + "\(.descriptors) descriptors"),
(select(.soak != []) | ""),
(.targets[] | target)
