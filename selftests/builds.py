#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""
usage: builds.py KERNEL_DIR BUILD_DIR [WORD]
How the module's build takes a kernel or a compiler that it does not fit.
Runs the tests with WORD in their names.
"""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import traceback

TOP = pathlib.Path(__file__).resolve().parents[1]
KERNEL, BUILD = (os.path.abspath(path) for path in sys.argv[1:3])
WORD = "".join(sys.argv[3:])
FEATURES = pathlib.Path("kmod/compat/features.h")
BROKEN = "ringside: cannot probe this kernel's features"


def run(*command):
    environment = {**os.environ, "MAKEFLAGS": ""}
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True,
                            stderr=subprocess.STDOUT, env=environment)
    return result.returncode, result.stdout


def make(*arguments, fails=False):
    """Kbuild alone, as DKMS runs it. Returns our own lines of its output."""
    status, output = run(
        "make", "-s", "-C", f"{KERNEL}/headers", f"M={os.getcwd()}/kmod",
        "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments)
    assert bool(status) == fails, output
    return [line for line in output.splitlines()
            if line.startswith("ringside: ")]


def edit(path, old, new):
    text = pathlib.Path(path).read_text()
    assert old in text, f"{path} has changed"
    pathlib.Path(path).write_text(text.replace(old, new))


def compiler(pattern, action):
    """gcc, but for a shell's action on a command line that matches."""
    script = pathlib.Path("cc").resolve()
    script.write_text(f'#!/bin/sh\ncase "$*" in {pattern}) {action} ;; esac\n'
                      'exec gcc "$@"\n')
    script.chmod(0o755)
    return f"CC={script}"


def refused(reason, *arguments):
    said = make("hotplug.o", *arguments, fails=True)
    assert len(said) == 1 and reason in said[0], said
    assert not FEATURES.exists()


def left_out(*families):
    return [f"ringside: the {family} probes do not fit this kernel, "
            "and are left out" for family in families]


def test_quick_an_old_kernel_gets_one_error():
    status, output = run("sh", "kmod/compat/features.sh", "5.4", "", "false")
    assert (status, output) == (1, "ringside: needs Linux 5.10 or later, "
                                   "and these headers are of 5.4\n"), output
    refused("needs Linux 5.10 or later", "VERSION=5", "PATCHLEVEL=9")


def test_quick_a_compiler_that_dies_is_no_missing_feature():
    refused(BROKEN, compiler("*-fsyntax-only*", "kill -9 $$"))


def test_quick_a_compiler_that_takes_anything_is_no_present_feature():
    refused(BROKEN, compiler("*-fsyntax-only*", "cat >/dev/null; exit 0"))


def test_unusable_headers_are_no_missing_feature():
    refused(BROKEN, "KCFLAGS=-Dvma_pages=1")


def test_a_missing_feature_is_no_error():
    shutil.copy("kmod/compat/features/absent.c", "kmod/compat/features/no.c")
    shutil.copy("kmod/compat/features/baseline.c",
                "kmod/compat/features/yes.c")
    assert make("hotplug.o") == []
    assert "HAVE_YES" in FEATURES.read_text().split()
    assert "HAVE_NO" not in FEATURES.read_text().split()


def test_only_a_misfit_is_left_out_and_only_until_it_fits():
    assert not make("probes/idle.o", compiler("*probes/idle.c", "kill -9 $$"),
                    fails=True)

    # Only a header changes, as a kernel's would.
    header = pathlib.Path("kmod/misfit.h")
    header.write_text("#error no longer\n")
    edit("kmod/probes/idle.c", '#include "events.h"',
         '#include "events.h"\n#include "misfit.h"')
    assert make("probes/idle.o") == left_out("idle")
    header.write_text("")
    assert make("probes/idle.o") == []
    assert "rs_idle_events" in run("nm", "kmod/probes/idle.o")[1]

    header.write_text("#error no longer\n")
    assert not make("probes/idle.o", "KCFLAGS=-Werror", fails=True)


def test_the_rest_record_without_the_families_that_are_left_out():
    edit("kmod/probes/irq.c", "void *data, int irq,", "void *data, long irq,")
    edit("kmod/probes/filter.c", "<linux/cgroup.h>", "<linux/gone.h>")
    edit("kmod/probes/waits.c", "ktime_get_mono_fast_ns()",
         "({ extern u64 unexported; unexported; })")
    said = make(f"-j{len(os.sched_getaffinity(0))}", "modules")
    assert sorted(said) == left_out("filter", "irq", "waits")
    assert run("/sbin/modinfo", "-F", "left_out", "kmod/ringside.ko") == (
        0, "filter\nirq\nwaits\n")

    status, output = run(f"{TOP}/selftests/vm/run.sh", KERNEL, "out", f"""
        set -ex
        PATH={BUILD}:$PATH
        insmod kmod/ringside.ko
        ringside record -e sched_switch,softirq_entry -- sleep 0.5
        ringside dump | grep -c sched_switch
        ringside dump | grep -c softirq_entry
        ringside record -t 1s -p 1 2>&1 | grep 'built without filters'
        ringside record -t 1s --flight 1s --trigger blocked:1s 2>&1 |
            grep 'built without triggers on waits'""")
    assert status == 0, output


def main():
    status = 0
    for name, test in list(globals().items()):
        if not name.startswith("test_") or WORD not in name:
            continue
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            os.chdir(folder)
            shutil.copytree(TOP / "kmod", "kmod")
            shutil.copy(TOP / "dkms.conf", ".")
            try:
                test()
                print("ok", name[len("test_"):], flush=True)
            except Exception:
                traceback.print_exc()
                print("not ok", name[len("test_"):], flush=True)
                status = 1
            os.chdir(TOP)
    return status


sys.exit(main())
