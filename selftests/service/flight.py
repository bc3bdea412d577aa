#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The flight recorder's unit, run as an operator would. This takes systemd."""

import glob
import http.server
import json
import os
import re
import shutil
import subprocess
import threading
import time

import harness
from harness import TESTS, defer, equal, main, read, sh, spawn, write

UNIT = "ringside-flight"
OPTIONS = f"/etc/default/{UNIT}"
DROP_INS = f"/run/systemd/system/{UNIT}.service.d"
SNAPSHOTS = "/var/log/ringside"
PAGE = read(f"{TESTS}/../../docs/operating.md")
PSQL = "/usr/lib/postgresql/15/bin/psql -XqAt -v ON_ERROR_STOP=1"
AS_POSTGRES = "setpriv --reuid postgres --regid postgres --clear-groups"


def wait_until(condition):
    """Asks seldom, since each question is in the recording."""
    return harness.wait_until(lambda: time.sleep(0.5) or condition(), 180)


def has(text, *parts):
    for part in parts:
        assert part in text, f"no {part!r} in:\n{text}"


def attempt(command):
    return subprocess.run(command, shell=True, text=True, timeout=180,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def refusal(command):
    result = attempt(command)
    assert result.returncode, f"{command} succeeded: {result.stdout}"
    return result.stdout


def show(key, unit=UNIT):
    return sh(f"systemctl show -P {key} {unit}")


def journal():
    """The unit's, since the test began."""
    return sh(f"journalctl --sync; journalctl -u {UNIT} -o cat "
              f"--after-cursor '{read('/run/cursor')}'")


def keep_journal():
    sh(f"journalctl -u {UNIT} -o short-monotonic >/out/journal.log")


def drop_in(text):
    os.makedirs(DROP_INS)
    write(f"{DROP_INS}/test.conf", text)
    sh("systemctl daemon-reload")
    defer(sh, f"rm -r {DROP_INS}; systemctl daemon-reload")


def configure(options):
    write(OPTIONS, f'OPTIONS="{options}"\n')


def reset():
    """As the package leaves it, with no snapshots."""
    sh(f"systemctl stop {UNIT}; systemctl reset-failed; "
       f"rm -f {OPTIONS} {SNAPSHOTS}/*")
    write("/run/cursor", json.loads(sh(
        "journalctl --sync; journalctl -n 1 -o json"))["__CURSOR"])
    defer(keep_journal)


def start(options=""):
    reset()
    configure(options)
    assert not attempt(f"systemctl start {UNIT}").returncode, journal()


def status():
    recording, = json.loads(sh("ringside status --json"))["recordings"]
    equal((recording["name"], recording["state"]), ("flight", "running"))
    return recording


def snapshot():
    return json.loads(sh("ringside snapshot flight --json"))["file"]


def snapshots():
    return sorted(glob.glob(f"{SNAPSHOTS}/*.pftrace"))


def report(file, options=""):
    return json.loads(sh(f"ringside report --json {options} {file}"))


def selected(file):
    """A filter leaves every other program without its command line."""
    everyone = report(file, "--top 1000 --comm '*'")["processes"]
    return {each["process"] for each in everyone
            if each["cmdline"] not in (None, "", each["process"])}


class Pager(http.server.BaseHTTPRequestHandler):
    """What a hook would post to, on the guest's loopback."""

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        self.server.alerts.append(json.loads(self.rfile.read(size)))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def start_with_pager(options=""):
    """Returns a function that waits for the first incident's alert."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Pager)
    server.alerts = []
    threading.Thread(target=server.serve_forever, args=(2,),
                     daemon=True).start()
    defer(server.shutdown)
    defer(sh, f"systemctl stop {UNIT}")
    start(f"{options} --on-snapshot "
          f"'curl -fsS --json @- http://127.0.0.1:{server.server_port}'")

    def first_alert():
        alert = wait_until(lambda: [each for each in server.alerts
                                    if each["incident"]])[0]
        print("#", json.dumps(alert))
        shutil.copy(alert["file"], "/out/" + re.sub(
            r"\W+", "-", alert["trigger"]) + ".pftrace")
        equal((alert["host"], alert["lost"], alert["omissions"]),
              ("server", 0, []))
        line, = [each for each in journal().splitlines()
                 if alert["file"] in each]
        has(line, alert["finding"])
        equal(alert["finding"], report(alert["file"])["findings"][0]["text"])
        return alert

    return first_alert


def run_unit(name, command, options=""):
    sh(f"systemd-run -q --collect --unit {name} {options} {command}")
    defer(attempt, f"systemctl stop {name}")


def test_it_runs_from_boot():
    defer(keep_journal)
    equal((show("ActiveState"), show("NRestarts")), ("active", "0"))
    equal(status()["pid"], int(show("MainPID")))
    equal(sh(f"systemd-analyze verify --man=no {UNIT}.service 2>&1"), "")
    equal(snapshots(), [])


def test_it_loads_the_module_and_is_ready_when_it_says():
    reset()
    sh("modprobe -r --wait 60000 ringside")
    sh(f"systemctl start {UNIT} && ringside snapshot flight")
    equal(show("NRestarts"), "0")
    equal(len(snapshots()), 1)


def test_it_fails_without_the_module():
    reset()
    sh("modprobe -r --wait 60000 ringside; mkdir -p /run/modprobe.d")
    write("/run/modprobe.d/test.conf", "blacklist ringside\n")
    defer(os.remove, "/run/modprobe.d/test.conf")
    refusal(f"systemctl start {UNIT}")
    equal(show("ActiveState"), "failed")
    has(journal(), "load the module", "ringside doctor")
    assert "sudo" not in journal(), journal()


def test_its_privilege_omits_nothing():
    start("--flight 1m -e @default,@fs,signal/signal_generate")
    pid = show("MainPID")
    has(sh(f"ps -o user=,ni= {pid}").split(), "ringside", "-10")
    # CAP_DAC_READ_SEARCH, CAP_SYSLOG and CAP_PERFMON
    has(read(f"/proc/{pid}/status"), "NoNewPrivs:\t1",
        f"CapBnd:\t{1 << 2 | 1 << 34 | 1 << 38:016x}")
    equal(os.readlink(f"/proc/{pid}/ns/mnt"), os.readlink("/proc/1/ns/mnt"))

    # Redis has another user, and mounts of its own.
    sh("redis-cli set key value; redis-cli save")
    file = snapshot()
    equal(status()["omissions"], [])
    has(sh(f"ringside report --strict --comm redis-server --top 20 {file}"),
        "jbd2_log_wait_commit", "/var/lib/redis")
    has(sh(f"ringside dump {file}"), "tcp 127.0.0.1:6379", "signal_generate")
    assert "warning" not in journal(), journal()
    has(refusal(f"runuser -u redis -- cat {file}"), "Permission denied")


def test_a_profile_of_private_mounts_takes_the_manuals_drop_in():
    def stacks(unit):
        start(f"--flight 1m --cgroup {unit} --off-cpu")
        time.sleep(2)
        return sh(f"ringside report --folded=off-cpu {snapshot()}")

    run_unit("private.service", "sh -c 'cp /usr/bin/redis-server /srv; exec "
             "/srv/redis-server --port 0 --unixsocket /srv/socket'",
             "-p TemporaryFileSystem=/srv")
    has(stacks("redis-server"), ";aeMain;")
    assert ";aeMain;" not in stacks("private")
    drop_in(PAGE.split("```ini")[1].split("```")[0])
    has(stacks("private"), ";aeMain;")


def test_a_restart_keeps_the_history():
    start("--flight 1m")
    sh(f"ringside mark before the restart; systemctl restart {UNIT}")
    file, = snapshots()
    has(sh(f"ringside dump -e instant {file}"), "before the restart",
        "trigger end")
    has(journal(), file, "Deactivated successfully")
    status()


def test_an_upgrade_takes_over_roots_snapshots():
    start()
    sh(f"systemctl stop {UNIT}; chown -R root: {SNAPSHOTS}")
    configure("--flight 10s --keep 1 --compress "
              "--trigger event:oom/mark_victim")
    sh(f"systemctl start {UNIT}")
    file = snapshot()
    equal(snapshots(), [file])


def test_options_add_to_the_defaults():
    start("--cgroup redis-server")
    equal(status()["flight"]["asked_ns"], 10e9)
    equal(os.listdir(SNAPSHOTS), [])
    equal(selected(snapshot()), {"redis-server"})


def test_a_typo_fails_the_unit():
    for options, cause in (("--triger crash", "--triger"),
                           ("--cgroup redis-servr", "redis-server"),
                           ("-e no_such_event", "no_such_event")):
        reset()
        configure(options)
        refusal(f"systemctl start {UNIT}")
        equal((show("ActiveState"), show("NRestarts")), ("failed", "0"))
        has(journal(), cause)


def test_a_reload_takes_new_options():
    start("--flight 1m")
    pid = show("MainPID")
    configure("--flight 20s")
    sh(f"ringside mark before the reload; systemctl reload {UNIT}")
    equal(status()["flight"]["asked_ns"], 20e9)
    file, = snapshots()
    has(sh(f"ringside dump -e instant {file}"), "before the reload")

    configure("--flight 30s")
    sh(f"kill -HUP {pid}")
    wait_until(lambda: '"asked_ns":30000000000'
               in sh("ringside status --json").replace(" ", "")
               and show("ActiveState") == "active")
    equal((show("MainPID"), show("NRestarts")), (pid, "0"))
    equal(status()["omissions"], [])


def test_a_bad_reload_changes_nothing():
    start()
    recording = status()["id"]
    for options, cause in (("--triger crash", "--triger"),
                           ("--cgroup redis-servr", "redis-server"),
                           ("-e no_such_event", "no_such_event")):
        configure(options)
        refusal(f"systemctl reload {UNIT}")
        has(journal(), cause)
        equal((show("ActiveState"), status()["id"]), ("active", recording))


def test_a_killed_recorder_comes_back():
    start()
    sh(f"kill -KILL {show('MainPID')}")
    wait_until(lambda: (show("NRestarts"), show("ActiveState"))
               == ("1", "active"))
    snapshot()


def test_it_fits_a_memory_limit():
    drop_in("[Service]\nMemoryMax=64M\n")
    start("--flight 10m -e @default,@syscalls")
    sh("dd if=/dev/zero of=/dev/null bs=1 count=300000 status=none")
    file = snapshot()
    wait_until(lambda: file in journal())
    has(read(f"/sys/fs/cgroup{show('ControlGroup')}/memory.events"),
        "oom_kill 0")
    equal(show("NRestarts"), "0")
    has(sh(f"ringside dump --comm dd -e sys_enter {file} | tail -n 1"), "dd")


def test_postgresql_by_its_plain_name():
    start("--flight 1m --cgroup postgresql")
    sh("systemctl restart postgresql@15-main")
    has(sh(f"{AS_POSTGRES} {PSQL} -c 'select 6 * 7'"), "42")
    file = snapshot()
    programs = selected(file)
    has(programs, "postgres", "pg_ctl")
    assert not programs & {"redis-server", "systemd"}, programs
    assert "6 * 7" not in sh(f"ringside dump -e process {file}")


def run_container(name, command):
    return sh(f"podman --log-level error run -d --network none --name {name} "
              f"localhost/box /bin/{name} {command}")


def test_a_container_by_its_id():
    os.makedirs("box/bin")
    shutil.copy("/bin/busybox", "box/bin")
    for applet in ("watch", "tail", "sh"):
        os.symlink("busybox", f"box/bin/{applet}")
    sh("tar -C box -c . | podman --log-level error import -q - box")
    defer(sh, "podman --log-level error rm -af -t 0")
    container = run_container("sh", "-c 'while :; do busybox sleep 1; echo | "
                              "busybox dd of=/log conv=fsync; done'")
    other = run_container("tail", "-f /bin/busybox")

    start(f"--flight 1m --cgroup {container[:12]}")
    time.sleep(3)
    file = snapshot()
    equal(selected(file), {"sh", "busybox"})
    path, = [each["path"] for each in report(file)["files"]]
    assert path.endswith("/log"), path

    # The same names select from a snapshot of the whole machine.
    start("--flight 1m")
    time.sleep(3)
    file = snapshot()
    for name, programs in ((container, {"sh", "busybox"}),
                           (other[:12], {"tail"})):
        equal({each["process"] for each in report(
            file, f"--top 100 --cgroup {name}")["processes"]}, programs)


def test_a_pod_by_its_uid_before_it_exists():
    """In the slices that a kubelet with systemd's driver makes."""
    ours, other = (f"{digit * 8}-1a2b-4c3d-8e4f-5a6b7c8d9e0f"
                   for digit in "12")
    start(f"--flight 1m --cgroup {ours}")
    for uid, command in ((ours, "sleep 600"), (other, "tail -f /dev/null")):
        run_unit(f"cri-containerd-{uid[0] * 64}.service", command,
                 "-p Type=exec --slice kubepods-burstable-pod"
                 + uid.replace("-", "_"))
    programs = selected(snapshot())
    has(programs, "sleep")
    assert not programs & {"tail", "redis-server", "systemd"}, programs


def test_a_crash_of_redis_is_told():
    first_alert = start_with_pager()
    pid = int(show("MainPID", "redis-server"))
    defer(sh, "systemctl start redis-server")
    sh(f"kill -SEGV {pid}")
    alert = first_alert()
    equal((alert["trigger"], alert["victim"]["pid"], alert["victim"]["comm"]),
          ("crash", pid, "redis-server"))
    has(alert["finding"], "redis-server", "SEGV")


def test_an_oom_kill_is_told():
    first_alert = start_with_pager()
    run_unit("hog", "tail /dev/zero", "-p MemoryMax=16M")
    alert = first_alert()
    equal((alert["trigger"], alert["victim"]["comm"]), ("oom", "tail"))
    has(alert["finding"], "tail", "hog.service")


def test_redis_fires_a_trigger_and_sees_nothing():
    first_alert = start_with_pager("--trigger user:redis")
    refusal("runuser -u postgres -- ringside trigger not mine")
    equal(attempt("runuser -u redis -- ringside trigger slow log").stdout, "")
    alert = first_alert()
    equal(alert["trigger"], "user:slow log")
    equal(snapshots(), [alert["file"]])
    for command in ("ringside status", "ringside snapshot", f"ls {SNAPSHOTS}"):
        refusal(f"runuser -u redis -- {command}")


def test_a_lock_in_postgresql_is_told():
    sh(f"{AS_POSTGRES} {PSQL} -c 'create table stock as select 9 as count'")
    first_alert = start_with_pager(
        "--flight 2m --cgroup shop.service --trigger wait:poll:5s")
    update = "-c 'update stock set count = count - 1'"
    holder = spawn(f"{AS_POSTGRES} {PSQL} -c begin {update} "
                   "-c 'select pg_backend_pid()' -f -",
                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    holder_pid = int(holder.stdout.readline())
    run_unit("shop", f"{PSQL} {update}", "--uid postgres")

    alert = first_alert()
    equal((alert["trigger"], alert["victim"]["comm"]), ("wait:poll", "psql"))
    waiter_pid = sh(f"{AS_POSTGRES} {PSQL} -c \"select pid from "
                    "pg_stat_activity where wait_event_type = 'Lock'\"")
    has(alert["finding"], "psql", f"postgres[{waiter_pid}]")

    # Only its release shows who had the lock.
    holder.communicate(b"commit;\n")
    wait_until(lambda: show("ActiveState", "shop") == "inactive")
    finding = report(snapshot())["findings"][0]["text"]
    print("#", finding)
    has(finding, f"postgres[{waiter_pid}]", f"postgres[{holder_pid}]")


def test_the_manuals_page():
    reset()
    for section in PAGE.split("\n## ")[1:]:
        script = "\n".join(re.findall(r"^    (.*)", section, re.M))
        output = sh(f"set -e\n{script}")
        if section.startswith("Try it"):
            alert = wait_until(lambda: sh(
                "journalctl -t ringside-alert -p alert -o cat"))
            has(alert, "server: ", "sleep", "SEGV", "flight.0002.pftrace")
            print("#", sh(script.splitlines()[-1]).replace("\n", "\n# "))
        elif section.startswith("Read"):
            has(output, "sleep", "SEGV")


main(needs_module=False)
