#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Each kind of incident leaves a file, and is told."""

import fcntl
import glob
import json
import os
import signal
import subprocess
import time

from harness import (equal, main, make_cgroup, read, sh, spawn, wait_until,
                     write)
from installed import AS_NOBODY, NOBODY, run
from pftrace import Trace
from recorder import Recorder, recordings, ringside

FLIGHT = "--flight 5s -b 512K -e sched_switch,sched_waking"
HOOK = "--on-snapshot 'cat >part$$; mv part$$ news$$.json'"
CRASH = "sh -c 'kill -SEGV $$'"
MARKER = "/sys/kernel/tracing/trace_marker"


def files():
    return sorted(glob.glob("ringside.*"))


def news():
    """The hook's next input."""
    path = wait_until(lambda: glob.glob("news*.json"), 120)[0]
    told = json.loads(read(path))
    os.remove(path)
    return told


def test_a_crash_is_kept_unasked_and_told():
    result = ringside(f"record {FLIGHT} {HOOK} -- {CRASH}")
    equal(result.returncode, 128 + signal.SIGSEGV)
    told = news()
    equal((told["trigger"], told["incident"], told["victim"]["comm"],
           told["file"], told["host"]),
          ("crash", True, "sh", os.path.abspath(files()[0]),
           os.uname().nodename))
    assert "SIGSEGV" in told["finding"], told
    line, = (each for each in result.stderr.splitlines() if "crash:" in each)
    assert all(part in line for part in (
        told["file"], told["finding"], str(told["victim"]["tid"]))), line

    trace = Trace(told["file"])
    equal(trace.slices("trigger crash")[0].notes["status"], signal.SIGSEGV)
    trace.ask_importer("crash")
    equal(ringside(f"record {FLIGHT} -o quiet -- false").returncode, 1)
    equal(glob.glob("quiet*"), [])


def test_a_failing_exit_and_an_oom_kill():
    write("/sys/fs/cgroup/cgroup.subtree_control", "+memory")
    small = make_cgroup("small")
    write(f"{small}/memory.max", "8M")
    write(f"{small}/memory.swap.max", 0)
    recorder = Recorder(f"{FLIGHT} {HOOK} --cooldown 10ms "
                        "--trigger exit:false --trigger oom")
    sh("/bin/true; sh -c 'exit 3'; /bin/false; :")
    equal((told := news())["victim"]["comm"], "false")
    equal([each["trigger"] for each in told["triggers"]], ["exit"])
    sh(f"sh -c 'echo $$ >{small}/cgroup.procs; exec tail /dev/zero'; :")
    equal(((told := news())["trigger"], told["victim"]["comm"]),
          ("oom", "tail"))
    equal(recorder.end()["snapshots"], 2)


def test_a_slow_slice_and_a_slow_fsync():
    recorder = Recorder(f"{FLIGHT} {HOOK} --cooldown 10ms "
                        "--trigger 'slice:GET *:2s' --trigger fsync:2s")
    with open(MARKER, "wb", 0) as marker:
        for name, seconds in ("GET /a", 0), ("PUT /b", 2.3), ("GET /c", 2.3):
            marker.write(f"B|{os.getpid()}|{name}".encode())
            time.sleep(seconds)
            marker.write(f"E|{os.getpid()}".encode())
    equal((told := news())["trigger"], "slice:GET /c")
    equal((told["victim"]["pid"], len(told["triggers"])), (os.getpid(), 1))

    sh("modprobe -a loop dm_mod; truncate -s 16M disk; mkfs.ext4 -q disk")
    loop = sh("losetup -f --show disk")
    sh(f"dmsetup create --noudevsync slow --table '0 32768 linear {loop} 0';"
       "dmsetup mknodes; mkdir slow; mount /dev/mapper/slow slow")
    try:
        sh("echo >slow/f; dmsetup suspend --noudevsync --nolockfs slow")
        syncer = spawn("sync slow/f")
        told = news()
    finally:
        sh("dmsetup resume --noudevsync slow")
        syncer.wait()
        sh(f"umount slow; dmsetup remove --noudevsync slow; losetup -d {loop}")
    equal((told["trigger"], told["victim"]["tid"]), ("fsync", syncer.pid))
    recorder.end()


def test_a_wait_of_one_kind():
    shell = spawn("sh", stdin=subprocess.PIPE, text=True, bufsize=1)
    recorder = Recorder(f"{FLIGHT} {HOOK} -p {shell.pid} "
                        "--trigger wait:lock:1s")
    shell.stdin.write("sleep 2 | cat; flock f sleep 4 & sleep .5;"
                      "flock f true\n")
    equal(((told := news())["trigger"], told["victim"]["comm"]),
          ("wait:lock", "flock"))
    assert "lock" in told["finding"], told
    equal(recorder.end()["snapshots"], 1)


def test_a_trigger_in_the_cooldown_is_in_a_file_or_counted():
    recorder = Recorder(f"{FLIGHT} --flight 1h --trigger 'mark:*'")
    write(MARKER, "one")
    wait_until(files)
    for text in "two", "three":
        time.sleep(0.2)
        write(MARKER, text)
    equal(recorder.end()["triggers_dropped"], 0)
    equal({each.name for each in Trace(files()[1]).slices("trigger")},
          {f"trigger mark:{text}" for text in ("one", "two", "three")})

    recorder = Recorder(f"{FLIGHT} --trigger 'mark:*' --cooldown 1h -o storm")
    sh("ringside mark first")
    wait_until(lambda: os.path.exists("storm.0001"))
    for _ in range(500):
        write(MARKER, "more")
    summary = recorder.end()
    equal((summary["snapshots"], summary["triggers_dropped"]), (1, 500))


def test_routine_snapshots_push_out_no_incident():
    recorder = Recorder(f"{FLIGHT} --keep 2 --trigger crash")
    sh(f"{CRASH}; :")
    wait_until(lambda: os.path.exists("ringside.0001.pftrace"))
    sh("for i in 2 3 4; do ringside snapshot 2>&-; done")
    left = ["ringside.0001.pftrace", "ringside.0004.pftrace"]
    equal((recorder.end()["files"], files()),
          (list(map(os.path.abspath, left)), left))

    recorder = Recorder(f"{FLIGHT} --keep 1s")
    wait_until(lambda: not files())
    recorder.end()


def test_keep_counts_leftovers():
    for _ in range(3):
        process = Recorder("-e cpu_idle --split 1h --keep 2").process
        process.kill()
        process.wait()
        wait_until(lambda: not recordings())
        ringside("stop")
    equal(len(files()), 2)


def test_a_bad_hook_holds_nothing_up():
    recorder = Recorder(f"{FLIGHT} --on-snapshot "
                        "'touch ran$$; flock -s gate true; exit 7'")
    with open("gate", "w") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        sh("ringside snapshot 2>&-; ringside snapshot 2>&-")
        wait_until(lambda: len(glob.glob("ran*")) == 2, 120)
        sh("ringside snapshot -o mine 2>&-; ringside stop 2>&-")
    equal(recorder.process.communicate()[1].count("with status 7"), 2)
    equal(recorder.process.returncode, 0)


def test_a_user_fires_a_trigger_and_sees_nothing():
    assert "no such flight" in run("trigger early", AS_NOBODY).stderr
    recorder = Recorder(f"{FLIGHT} {HOOK} --trigger user:{NOBODY}")
    stranger = "setpriv --reuid=1 --regid=1 --clear-groups"
    assert "may not fire" in run("trigger mine", stranger).stderr

    result = run("trigger slow checkout", AS_NOBODY)
    equal((result.returncode, result.stdout, result.stderr), (0, "", ""))
    equal((told := news())["trigger"], "user:slow checkout")
    assert subprocess.call(f"{AS_NOBODY} test -r {told['file']}", shell=True)
    equal(run("status", AS_NOBODY).returncode, 1)
    recorder.end()
    equal(os.listdir("/run/ringside"), [])


def test_a_reload_takes_good_options_and_refuses_bad_ones():
    write("options", 'OPTIONS="--flight 2s"\n')
    recorder = Recorder(f"{FLIGHT} --snapshot-at-end --options-file options")

    def lengths():
        return [each["flight"]["asked_ns"] for each in recordings()]

    for bad in "--fligth 3s", "-e nothing", "-o /missing/t":
        write("options", f'OPTIONS="{bad}"\n')
        result = ringside("reload")
        equal((result.returncode, lengths()), (1, [2e9]))
        assert bad.split()[bad[1] != "-"] in result.stderr, result.stderr

    write("options", 'OPTIONS="--flight 3s"\n')
    recorder.process.send_signal(signal.SIGHUP)
    wait_until(lambda: lengths() == [3e9])
    recorder.end()
    equal([Trace(path).slices("trigger")[0].name for path in files()],
          ["trigger end"] * 3)


def test_it_ends_with_its_processes():
    first, last = spawn("sleep 100"), spawn("sleep 100")
    recorder = Recorder(f"-e sched_switch -p {first.pid},{last.pid}")
    first.kill()
    time.sleep(0.5)
    equal(recordings()[0]["state"], "running")
    last.kill()
    equal(recorder.process.wait(60), 0)


main()
